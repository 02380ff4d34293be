# What the e3sym command needs beyond the two libraries.
PACKAGES += libjansson-dev
COMMAND_LIBS = -ljansson

$(BUILD)/tests/test_command: TEST_LIBS += -ljansson
$(BUILD)/tests/test_command: | $(BUILD)/e3sym
