# The two libraries, static and shared, and the command.
.PHONY: shared
CORE_OBJECTS := $(call objects,$(filter-out lib/io/%,$(wildcard lib/*/*.c lib/*/*/*.c)))
IO_OBJECTS := $(call objects,$(wildcard lib/io/*.c lib/io/*/*.c))
COMMAND_OBJECTS := $(call objects,$(wildcard src/*.c src/*/*.c))
CORE_LIBS = $(LAPACK_LIBS) -fopenmp -lm

# Raise this with any change that `make abi` shows would break a program built before it.
ABI_VERSION := 0
CORE_SHARED := $(BUILD)/libe3sym.so.$(VERSION)
IO_SHARED := $(BUILD)/libe3sym-io.so.$(VERSION)

all: $(BUILD)/libe3sym.a $(BUILD)/libe3sym-io.a shared $(BUILD)/e3sym
shared: $(CORE_SHARED) $(IO_SHARED)

$(BUILD)/libe3sym.a: $(CORE_OBJECTS)
$(BUILD)/libe3sym-io.a: $(IO_OBJECTS)
$(BUILD)/%.a:
	@mkdir -p $(@D)
	rm -f $@ && $(AR) rcs $@ $^

# --exclude-libs hides what comes from an archive, so that a host's LAPACK and ours stay apart.
# With nodelete, dlclose cannot unmap the OpenMP runtime under its own idle threads.
SHARED_FLAGS := -shared -Wl,--version-script=abi/exports.map,--exclude-libs,ALL,--gc-sections \
    -Wl,--as-needed,-z,nodelete,-z,defs,-z,relro,-z,now

# $(call link_shared,INPUTS) also makes the links by soname and by plain name.
define link_shared
$(CC) $(CFLAGS) $(LDFLAGS) $(SHARED_FLAGS) -Wl,-soname,$(@F:.$(VERSION)=.$(ABI_VERSION)) $1 -o $@
ln -sf $(@F) $(@:.$(VERSION)=.$(ABI_VERSION))
ln -sf $(@F) $(@:.$(VERSION)=)
endef

$(CORE_SHARED): $(CORE_OBJECTS) abi/exports.map
	$(call link_shared,$(CORE_OBJECTS) $(CORE_LIBS))

# The core exports none of its internals, so this takes a hidden copy of the few that it uses.
FIND_BESIDE := -Wl,-rpath,'$$ORIGIN'
$(IO_SHARED): $(IO_OBJECTS) $(CORE_SHARED) $(BUILD)/libe3sym.a
	$(call link_shared,$^ $(FIND_BESIDE) $(IO_LIBS) $(CORE_LIBS))

$(BUILD)/e3sym: $(COMMAND_OBJECTS) $(BUILD)/libe3sym-io.a $(BUILD)/libe3sym.a
	$(CC) $(CFLAGS) $(LDFLAGS) $^ $(COMMAND_LIBS) $(IO_LIBS) $(CORE_LIBS) -o $@
