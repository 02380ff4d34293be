# What libe3sym-io needs.
PACKAGES += libexpat1-dev libjansson-dev liblzf-dev libstb-dev zlib1g-dev
IO_PACKAGES := expat jansson liblzf zlib
IO_CPPFLAGS := $(patsubst -I%,-isystem %,$(shell pkg-config --silence-errors --cflags $(IO_PACKAGES)))
IO_LIBS := $(shell pkg-config --silence-errors --libs $(IO_PACKAGES))
E3_CPPFLAGS += $(IO_CPPFLAGS)

IO_TESTS := $(patsubst tests/%.c,$(BUILD)/tests/%,$(wildcard tests/test_io_*.c))
$(IO_TESTS): $(BUILD)/obj/tests/io/files.o
test-io_write: $(BUILD)/locales/de_DE.UTF-8
test-io_write: export LOCPATH = $(abspath $(BUILD))/locales
$(BUILD)/tests/test_io_write: TEST_LIBS += -lstb
$(BUILD)/bench/read: TEST_LIBS += -lassimp
