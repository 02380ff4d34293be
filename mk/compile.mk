# How C becomes objects. A file named *_simd.c is compiled once for each instruction set.
# WERROR=1 makes warnings errors.
MACHINE := $(shell $(CC) -dumpmachine 2>/dev/null)
SYSTEM := $(if $(findstring mingw,$(MACHINE)),windows,$(if $(findstring apple,$(MACHINE)),macos,linux))
include mk/system/$(SYSTEM).mk

CFLAGS ?= -O3 -g
WARNINGS := -Wall -Wextra $(if $(WERROR),-Werror)
C_WARNINGS := $(WARNINGS) -Wpedantic -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wvla
E3_CPPFLAGS := -Iinclude -Ilib -D_GNU_SOURCE
E3_CFLAGS := -std=c11 $(C_WARNINGS) $(SYSTEM_CFLAGS) -fPIC -fvisibility=hidden -fno-math-errno
COMPILE = $(CC) $(E3_CPPFLAGS) $(CPPFLAGS) $(E3_CFLAGS) $(CFLAGS) -MMD -MP

SIMD_SETS := $(if $(filter x86_64%,$(MACHINE)),avx2 avx512,$(if $(filter aarch64% arm64%,$(MACHINE)),neon))
SIMD_FLAGS_avx2 := -mavx2 -mfma -mbmi -mbmi2 -mpopcnt
SIMD_FLAGS_avx512 := $(SIMD_FLAGS_avx2) -mavx512f -mavx512bw -mavx512dq -mavx512vl

# $(call objects,SOURCES)
objects = $(patsubst %.c,$(BUILD)/obj/%.o,$(filter-out %_simd.c,$1)) \
    $(foreach set,$(SIMD_SETS),$(patsubst %.c,$(BUILD)/obj/%.$(set).o,$(filter %_simd.c,$1)))

$(BUILD)/obj/%.o: %.c
	@mkdir -p $(@D)
	$(COMPILE) -c $< -o $@

# C++ is only for the libraries that tests and benchmarks compare against.
$(BUILD)/obj/%.o: %.cpp
	@mkdir -p $(@D)
	$(CXX) $(E3_CPPFLAGS) $(CPPFLAGS) -std=c++17 $(WARNINGS) $(CFLAGS) -MMD -MP -c $< -o $@

define simd_rule
$$(BUILD)/obj/%.$1.o: %.c
	@mkdir -p $$(@D)
	$$(COMPILE) $$(SIMD_FLAGS_$1) -ffp-contract=fast -c $$< -o $$@
endef
$(foreach set,$(SIMD_SETS),$(eval $(call simd_rule,$(set))))

-include $(shell find $(BUILD)/obj -name '*.d' 2>/dev/null)
