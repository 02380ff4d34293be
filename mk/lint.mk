# Formatting and static analysis. Each check of a C file leaves a stamp, so that -j shares them out.
.PHONY: lint lint-format lint-tidy lint-python lint-shell format
CI_PACKAGES += clang clang-format clang-tidy libomp-dev shellcheck

CODE_FOLDERS := $(wildcard include lib import src tests bench examples python plugins)
C_AND_CPP := $(shell find $(CODE_FOLDERS) -name '*.[ch]' -o -name '*.[ch]pp')
TYPED_PYTHON := $(wildcard python/e3sym plugins/blender examples/*.py)

# A plugin needs its host's headers, which are not there before `make setup-hosts`.
TIDY_SOURCES := $(filter-out plugins/%,$(filter %.c %.cpp,$(C_AND_CPP)))
TIDY_FLAGS = $(E3_CPPFLAGS) -Itests $(CPPFLAGS) $(if $(filter %.c,$<),$(E3_CFLAGS),-std=c++17) \
    $(if $(filter %_simd.c,$<),$(SIMD_FLAGS_$(firstword $(SIMD_SETS))))

# The analyzer follows this many steps of each function. Its default, 225,000, is too slow for CI.
ANALYZER_FLAGS ?= -Xclang -analyzer-config -Xclang max-nodes=50000

lint: lint-format lint-tidy lint-python lint-shell ## check formatting, and run the linters

lint-format: $(TOOLS)/installed
	clang-format --dry-run --Werror $(C_AND_CPP)
	$(TOOLS)/ruff format --check --quiet

lint-tidy: $(TIDY_SOURCES:%=$(BUILD)/tidy/%.ok)
$(BUILD)/tidy/%.ok: % .clang-tidy $(filter %.h,$(C_AND_CPP))
	@mkdir -p $(@D)
	clang-tidy --quiet $< -- $(TIDY_FLAGS) $(ANALYZER_FLAGS) -fno-caret-diagnostics
	@touch $@

lint-python: $(TOOLS)/installed
	$(TOOLS)/ruff check --quiet
	$(TOOLS)/mypy $(TYPED_PYTHON)

lint-shell:
	shellcheck .ci/run $(shell find mk $(CODE_FOLDERS) -name '*.sh')

format: $(TOOLS)/installed ## format all the code
	clang-format -i $(C_AND_CPP)
	$(TOOLS)/ruff format --quiet
