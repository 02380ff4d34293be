# Each tests/test_NAME.c is a program of its own: `make test-NAME` runs one, and `make test` all.
.PHONY: test test-programs test-exports test-layers
TEST_SOURCES := $(wildcard tests/test_*.c)
TEST_NAMES := $(TEST_SOURCES:tests/test_%.c=%)
TEST_ARCHIVES := $(BUILD)/libtest-support.a $(BUILD)/libe3sym-io.a $(BUILD)/libe3sym.a
CHECK_LIBS = $$(pkg-config --libs check) $(CHECK_FLAGS_$(SYSTEM))
CHECK_FLAGS_windows := -Wl,--wrap=tcase_fn_start

# What runs a test program, such as an emulator.
TEST_RUNNER =

$(BUILD)/obj/tests/%.o: E3_CPPFLAGS += -Itests
$(BUILD)/libtest-support.a: $(call objects,$(wildcard tests/support/*.c))

link_test_program = $(call link_program,$(filter %.o,$^) $(filter %.a,$^) $(TEST_LIBS) $(IO_LIBS) \
    $(CHECK_LIBS) $(CORE_LIBS))

$(BUILD)/tests/test_%: $(BUILD)/obj/tests/test_%.o $(TEST_ARCHIVES)
	$(link_test_program)

# Tests run side by side under -j, where a spinning thread would only take another's turn.
test-%: $(BUILD)/tests/test_%
	OMP_WAIT_POLICY=passive $(TEST_RUNNER) $<$(PROGRAM_SUFFIX)

test: test-programs test-exports test-layers ## run the tests; test-NAME runs tests/test_NAME.c alone
test-programs: $(TEST_NAMES:%=test-%)

test-exports: shared $(BUILD)/libe3sym.a $(BUILD)/libe3sym-io.a
	tests/exports.sh $(BUILD)

test-layers:
	tests/layers.sh
