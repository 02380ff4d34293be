# What libe3sym-io needs. Linking assimp would add 1.5 ms to every start of a program, so it is
# loaded when a file first needs it. A package that bundles its libraries, such as a wheel, sets
# BUNDLE_ASSIMP=1 to link it after all, so that the bundler sees it.
PACKAGES += libassimp-dev libexpat1-dev libjansson-dev liblzf-dev libstb-dev zlib1g-dev
IO_PACKAGES := expat jansson liblzf zlib
IO_CPPFLAGS := $(patsubst -I%,-isystem %,$(shell pkg-config --silence-errors --cflags $(IO_PACKAGES) assimp))
IO_LIBS := $(shell pkg-config --silence-errors --libs $(IO_PACKAGES)) -ldl $(if $(BUNDLE_ASSIMP),-lassimp)

# A sanitizer looks for the C++ runtime at the start, and cannot pass on assimp's exceptions without.
ifneq ($(findstring -fsanitize,$(CFLAGS)),)
IO_LIBS += -Wl,--push-state,--no-as-needed -lstdc++ -Wl,--pop-state
endif

ASSIMP_MAJOR := $(firstword $(subst ., ,$(shell pkg-config --silence-errors --modversion assimp)))
E3_CPPFLAGS += $(IO_CPPFLAGS) -DE3_ASSIMP_MAJOR=$(ASSIMP_MAJOR) $(if $(BUNDLE_ASSIMP),-DE3_BUNDLE_ASSIMP)

IO_TESTS := $(patsubst tests/%.c,$(BUILD)/tests/%,$(wildcard tests/test_io_*.c))
$(IO_TESTS): $(BUILD)/obj/tests/io/files.o
test-io_write: $(BUILD)/locales/de_DE.UTF-8
test-io_write: export LOCPATH = $(abspath $(BUILD))/locales
$(BUILD)/tests/test_io_write: TEST_LIBS += -lstb
$(BUILD)/bench/read: TEST_LIBS += -lassimp
