# The tests again, in builds that watch for faults. Each build has a folder of its own.
.PHONY: sanitize sanitize-address sanitize-thread coverage fuzz-replay replay-corpora
CI_PACKAGES += clang libclang-rt-dev libomp-dev llvm

# $(call variant,FOLDER,CC,CXX,CFLAGS) followed by the goals.
variant = --no-print-directory BUILD=$(BUILD)/$1 CC=$2 CXX=$3 CFLAGS='$4'

# A sanitizer's checks keep `omp simd` loops from being vectorized, which clang would warn of.
SANITIZER_FLAGS := -O2 -gline-tables-only -fno-omit-frame-pointer -Wno-pass-failed
ADDRESS_FLAGS := $(SANITIZER_FLAGS) -DE3_SEPARATE_BLOCKS \
    -fsanitize=address,undefined -fno-sanitize-recover=all

# LLVM 14 guesses where glibc keeps a thread's storage, and at some addresses its leak check crashes.
export ASAN_OPTIONS := allocator_may_return_null=1:intercept_tls_get_addr=0

sanitize: sanitize-address sanitize-thread ## run the tests under ASan, UBSan and TSan

sanitize-address:
	UBSAN_OPTIONS=print_stacktrace=1 CK_EXCLUDE_TAGS=slow \
	    $(MAKE) $(call variant,address,clang,clang++,$(ADDRESS_FLAGS)) test-programs

# Archer, in clang's OpenMP, tells TSan about the runtime's own locks and barriers.
sanitize-thread:
	TSAN_OPTIONS='ignore_noninstrumented_modules=1 halt_on_error=1' CK_INCLUDE_TAGS=threads \
	    $(MAKE) $(call variant,thread,clang,clang++,$(SANITIZER_FLAGS) -fsanitize=thread) \
	    $(patsubst tests/test_%.c,test-%,$(shell grep -l 'set_tags.*"threads' $(TEST_SOURCES)))

LEAST_COVERAGE := 90

# Atomic counters, the default with OpenMP, are many times slower. Plain ones race, which changes
# results where gcc runs a loop on its counter. So it may not, and OpenMP keeps to one thread here.
COVERAGE_FLAGS := -O1 --coverage -fprofile-update=single -fno-tree-loop-im -fno-ivopts

coverage: $(TOOLS)/installed ## measure the lines of lib/ that the tests run
	[ ! -d $(BUILD)/coverage ] || find $(BUILD)/coverage -name '*.gcda' -delete
	OMP_THREAD_LIMIT=1 $(MAKE) $(call variant,coverage,gcc,g++,$(COVERAGE_FLAGS)) test-programs
	$(TOOLS)/gcovr $(BUILD)/coverage/obj/lib --filter lib/ -j $$(nproc) \
	    --gcov-ignore-parse-errors negative_hits.warn_once_per_file --gcov-suspicious-hits-threshold 0 \
	    --txt $(BUILD)/coverage/lines.txt --print-summary --fail-under-line $(LEAST_COVERAGE)

# Each tests/fuzz/NAME.c is a libFuzzer target, and tests/fuzz/NAME/ holds its seeds and findings.
FUZZ_NAMES := $(patsubst tests/fuzz/%.c,%,$(wildcard tests/fuzz/*.c))
FUZZ_SECONDS ?= 600
FUZZ_FLAGS := $(ADDRESS_FLAGS) -fsanitize=fuzzer-no-link

# main comes from libFuzzer, which clang links before the test support.
$(BUILD)/fuzzers/%: TEST_LIBS += -fsanitize=fuzzer
$(BUILD)/fuzzers/%: $(BUILD)/obj/tests/fuzz/%.o $(TEST_ARCHIVES)
	$(link_test_program)

fuzz-%: ## run tests/fuzz/%.c for FUZZ_SECONDS
	$(MAKE) $(call variant,fuzz,clang,clang++,$(FUZZ_FLAGS)) $(BUILD)/fuzz/fuzzers/$*
	@mkdir -p $(BUILD)/fuzz/corpus/$*
	$(BUILD)/fuzz/fuzzers/$* -max_total_time=$(FUZZ_SECONDS) -timeout=30 $(FUZZ_OPTIONS) \
	    -artifact_prefix=$(BUILD)/fuzz/$*- $(BUILD)/fuzz/corpus/$* tests/fuzz/$*

fuzz-replay: ## run each fuzz target once on its seeds and findings
	$(MAKE) $(call variant,address,clang,clang++,$(ADDRESS_FLAGS)) replay-corpora

replay-corpora: $(FUZZ_NAMES:%=replay-%)
replay-%: $(BUILD)/fuzzers/%
	$< tests/fuzz/$*/* >$<.log 2>&1 || { cat $<.log; exit 1; }
	@echo "$*: replayed $$(grep -c ^Executed $<.log) inputs"
