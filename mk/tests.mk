# Each tests/test_NAME.c is a program of its own: `make test-NAME` runs one, and `make test` all.
.PHONY: test
TEST_NAMES := $(patsubst tests/test_%.c,%,$(wildcard tests/test_*.c))
TEST_SUPPORT := $(call objects,$(wildcard tests/support/*.c))

$(BUILD)/obj/tests/%.o: E3_CPPFLAGS += -Itests
$(BUILD)/libtest-support.a: $(TEST_SUPPORT)

TEST_ARCHIVES := $(BUILD)/libtest-support.a $(BUILD)/libe3sym-io.a $(BUILD)/libe3sym.a

define link_test_program
@mkdir -p $(@D)
$(CC) $(CFLAGS) $(LDFLAGS) $(filter %.o,$^) $(filter %.a,$^) $(TEST_LIBS) $(IO_LIBS) $(CORE_LIBS) \
    $$(pkg-config --libs check) -o $@
endef

$(BUILD)/tests/test_%: $(BUILD)/obj/tests/test_%.o $(TEST_ARCHIVES)
	$(link_test_program)

test-%: $(BUILD)/tests/test_%
	$<

test: $(TEST_NAMES:%=test-%)
