# The tests named *_faults get an allocator that fails on demand, and an arena that asks it for each
# array.
FAULT_TESTS := $(patsubst %,$(BUILD)/tests/test_%,$(filter %_faults,$(TEST_NAMES)))

$(BUILD)/obj/tests/faults/arena.o: lib/base/arena.c
	@mkdir -p $(@D)
	$(COMPILE) -DE3_SEPARATE_BLOCKS -c $< -o $@

$(FAULT_TESTS): $(call objects,$(wildcard tests/faults/*.c)) $(BUILD)/obj/tests/faults/arena.o
$(FAULT_TESTS): TEST_LIBS += -Wl,--wrap=malloc,--wrap=calloc,--wrap=realloc,--wrap=strdup,--wrap=free

# A locale with a decimal comma, which the machine need not have.
$(BUILD)/locales/de_DE.UTF-8:
	@mkdir -p $(@D)
	localedef -i de_DE -f UTF-8 $@.part
	mv $@.part $@

test-host test-os: $(BUILD)/locales/de_DE.UTF-8
test-host test-os: export LOCPATH = $(abspath $(BUILD))/locales

# The program that test_os.c starts.
CHILD_FLAGS_linux := -Wl,--wrap=open
$(BUILD)/tests/child: $(BUILD)/obj/tests/children/child.o $(BUILD)/libe3sym.a
	$(call link_program,$^ $(CHILD_FLAGS_$(SYSTEM)) $(CORE_LIBS))
test-os: $(BUILD)/tests/child
