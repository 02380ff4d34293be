# Every task. All output goes to $(BUILD). Each file in mk/ adds the tasks of one part.
BUILD ?= build
VERSION := $(shell sed -n 's/^\#define E3SYM_VERSION "\(.*\)"/\1/p' include/e3sym.h)

.DEFAULT_GOAL := all
.DELETE_ON_ERROR:
.SECONDARY:
.PHONY: all clean

FIRST := mk/compile.mk mk/libraries.mk mk/tests.mk
include $(FIRST) $(filter-out $(FIRST),$(sort $(wildcard mk/*.mk)))

clean:
	rm -rf $(BUILD)
