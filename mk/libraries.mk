# The two libraries and the command.
CORE_OBJECTS := $(call objects,$(filter-out lib/io/%,$(wildcard lib/*/*.c)))
IO_OBJECTS := $(call objects,$(wildcard lib/io/*.c lib/io/*/*.c))
COMMAND_OBJECTS := $(call objects,$(wildcard src/*.c))
CORE_LIBS = $(LAPACK_LIBS) -fopenmp -lm

all: $(BUILD)/libe3sym.a $(if $(strip $(COMMAND_OBJECTS)),$(BUILD)/e3sym)

$(BUILD)/libe3sym.a: $(CORE_OBJECTS)
$(BUILD)/libe3sym-io.a: $(IO_OBJECTS)
$(BUILD)/%.a:
	rm -f $@ && $(AR) rcs $@ $^

$(BUILD)/e3sym: $(COMMAND_OBJECTS) $(BUILD)/libe3sym-io.a $(BUILD)/libe3sym.a
	$(CC) $(CFLAGS) $(LDFLAGS) $^ $(COMMAND_LIBS) $(IO_LIBS) $(CORE_LIBS) -o $@
