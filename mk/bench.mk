# Each bench/NAME.c is a program of its own: `make bench-NAME` runs one, and `make bench` all.
.PHONY: bench bench-programs
BENCH_NAMES := $(patsubst bench/%.c,%,$(wildcard bench/*.c))

$(BUILD)/obj/bench/%.o: E3_CPPFLAGS += -Itests

$(BUILD)/bench/%: $(BUILD)/obj/bench/%.o $(call objects,bench/support/timing.c) $(TEST_ARCHIVES)
	$(link_test_program)

bench-%: $(BUILD)/bench/%
	$<

bench-programs: $(BENCH_NAMES:%=$(BUILD)/bench/%)

# One at a time, even under -j, so that none slows another.
bench: bench-programs ## run every benchmark; bench-NAME runs one
	@set -e; for name in $(BENCH_NAMES); do $(BUILD)/bench/$$name; done
