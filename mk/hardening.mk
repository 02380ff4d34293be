# The tests again, in builds that watch for faults. Each build has a folder of its own.
.PHONY: sanitize sanitize-address sanitize-thread coverage fuzz-replay replay-corpora
CI_PACKAGES += clang libclang-rt-dev libomp-dev llvm

# $(call variant,FOLDER,CC,CXX,CFLAGS) followed by the goals.
variant = --no-print-directory BUILD=$(BUILD)/$1 CC=$2 CXX=$3 CFLAGS='$4'

# A sanitizer's checks keep `omp simd` loops from being vectorized, which clang would warn of.
SANITIZER_FLAGS := -gline-tables-only -fno-omit-frame-pointer -Wno-pass-failed
ADDRESS_FLAGS := -O2 $(SANITIZER_FLAGS) -DE3_SEPARATE_BLOCKS \
    -fsanitize=address,undefined -fno-sanitize-recover=all

# LLVM 14 guesses where glibc keeps a thread's storage, and at some addresses its leak check crashes.
export ASAN_OPTIONS := allocator_may_return_null=1:intercept_tls_get_addr=0

# The build for ASan also counts the lines that are run, which spares a build and a run of the tests.
PROFILES := $(BUILD)/address/profiles
under_asan = UBSAN_OPTIONS=print_stacktrace=1 LLVM_PROFILE_FILE=$(abspath $(PROFILES))/%m.profraw \
    $(MAKE) $(call variant,address,clang,clang++,$(ADDRESS_FLAGS) -fprofile-instr-generate -fcoverage-mapping)

sanitize: sanitize-address sanitize-thread ## run the tests under ASan, UBSan and TSan

sanitize-address:
	rm -rf $(PROFILES)
	+CK_EXCLUDE_TAGS=slow $(under_asan) test-programs

# Archer, in clang's OpenMP, tells TSan about the runtime's own locks and barriers.
sanitize-thread:
	TSAN_OPTIONS='ignore_noninstrumented_modules=1 halt_on_error=1' CK_INCLUDE_TAGS=threads \
	    $(MAKE) $(call variant,thread,clang,clang++,-O1 $(SANITIZER_FLAGS) -fsanitize=thread) \
	    $(patsubst tests/test_%.c,test-%,$(shell grep -l 'set_tags.*"threads' $(TEST_SOURCES)))

LEAST_COVERAGE := 90

# llvm-cov takes its first object bare, and no archives.
COUNTED_OBJECTS := $(patsubst $(BUILD)/%,$(BUILD)/address/%,$(CORE_OBJECTS) $(IO_OBJECTS))
COUNTED := $(firstword $(COUNTED_OBJECTS)) $(COUNTED_OBJECTS:%=-object=%)

coverage: sanitize-address ## measure the lines of lib/ that the tests run under ASan
	llvm-profdata merge $(PROFILES)/*.profraw -o $(PROFILES)/all
	llvm-cov report -instr-profile $(PROFILES)/all -show-region-summary=0 -show-branch-summary=0 \
	    $(COUNTED) lib >$(BUILD)/coverage.txt
	awk '$$1 == "TOTAL" { share = $$NF + 0 } END { print "lines run: " share "%"; \
	    exit share < $(LEAST_COVERAGE) }' $(BUILD)/coverage.txt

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
	+$(under_asan) replay-corpora

replay-corpora: $(FUZZ_NAMES:%=replay-%)
replay-%: $(BUILD)/fuzzers/%
	$< tests/fuzz/$*/* >$<.log 2>&1 || { cat $<.log; exit 1; }
	@echo "$*: replayed $$(grep -c ^Executed $<.log) inputs"
