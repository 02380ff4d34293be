# Every task; `make help` lists them. All output goes to $(BUILD). Each file in mk/ adds the tasks
# of one part, and the Debian packages that they need.
BUILD ?= build
VERSION := $(shell sed -n 's/^\#define E3SYM_VERSION "\(.*\)"/\1/p' include/e3sym.h)

.DEFAULT_GOAL := all
.DELETE_ON_ERROR:
.SECONDARY:

AFTER_SETUP := $(if $(filter setup,$(MAKECMDGOALS)),$(filter-out setup,$(MAKECMDGOALS)))
ifneq ($(AFTER_SETUP),)

# The rules ask the compiler and pkg-config about the machine, so they are read anew after setup.
.PHONY: setup $(AFTER_SETUP)
setup:
	@$(MAKE) --no-print-directory setup
	@$(MAKE) --no-print-directory $(if $(filter -j%,$(MAKEFLAGS)),,-j$$(nproc)) $(AFTER_SETUP)
$(AFTER_SETUP): setup
	@:

else

FIRST := mk/setup.mk mk/compile.mk mk/libraries.mk mk/tests.mk
include $(FIRST) $(filter-out $(FIRST),$(sort $(wildcard mk/*.mk)))

.PHONY: all demo clean help
all: ## the libraries and the command

demo: $(BUILD)/e3sym ## generate a chair, and find its symmetry
	$< sample chair -o $(BUILD)/chair.ply
	$< detect $(BUILD)/chair.ply

clean: ## remove all output
	rm -rf $(BUILD)

help:
	@awk -F ':.*## ' '/^[a-z%-]+:.*## / {printf "  %-16s %s\n", $$1, $$2}' Makefile mk/*.mk

endif
