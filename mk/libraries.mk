# The two libraries, static and shared, and the command.
.PHONY: shared
CORE_OBJECTS := $(call objects,$(filter-out lib/io/%,$(wildcard lib/*/*.c lib/*/*/*.c)))
IO_OBJECTS := $(call objects,$(wildcard lib/io/*.c lib/io/*/*.c))
COMMAND_OBJECTS := $(call objects,$(wildcard src/*.c src/*/*.c))
CORE_LIBS = $(LAPACK_LIBS) $(SYSTEM_LIBS)

# Raise this with any change that `make abi` shows would break a program built before it.
ABI_VERSION := 0
CORE_SHARED := $(BUILD)/$(call shared_name,e3sym,.$(VERSION))
IO_SHARED := $(BUILD)/$(call shared_name,e3sym-io,.$(VERSION))

# The names by which they are loaded.
CORE_NAME := $(call shared_name,e3sym,.$(ABI_VERSION))
IO_NAME := $(call shared_name,e3sym-io,.$(ABI_VERSION))

all: $(BUILD)/libe3sym.a $(BUILD)/libe3sym-io.a shared $(BUILD)/e3sym
shared: $(CORE_SHARED) $(IO_SHARED)

$(BUILD)/libe3sym.a: $(CORE_OBJECTS)
$(BUILD)/libe3sym-io.a: $(IO_OBJECTS)
$(BUILD)/%.a:
	@mkdir -p $(@D)
	rm -f $@ && $(AR) rcs $@ $^

# $(call shared_links,NAME) are its other names: by soname, and plain. Windows has only the one.
shared_links = $(filter-out $(call shared_name,$1,.$(VERSION)), \
    $(call shared_name,$1,.$(ABI_VERSION)) $(call shared_name,$1))

# $(call link_shared,NAME,INPUTS)
define link_shared
$(CC) $(CFLAGS) $(LDFLAGS) $(call shared_flags,$1) $2 -o $@
for link in $(call shared_links,$1); do ln -sf $(@F) $(@D)/$$link; done
endef

# $(call link_program,INPUTS). Rules name a program without Windows' suffix, so that is a link.
define link_program
@mkdir -p $(@D)
$(CC) $(CFLAGS) $(LDFLAGS) $1 -o $@$(PROGRAM_SUFFIX)
$(if $(PROGRAM_SUFFIX),ln -sf $(@F)$(PROGRAM_SUFFIX) $@)
endef

$(CORE_SHARED): $(CORE_OBJECTS) abi/exports.map
	$(call link_shared,e3sym,$(CORE_OBJECTS) $(CORE_LIBS))

# The core exports none of its internals, so this takes a hidden copy of the few that it uses.
IO_INPUTS = $(IO_OBJECTS) $(WITH_CORE) $(BUILD)/libe3sym.a
$(IO_SHARED): $(IO_OBJECTS) $(CORE_SHARED) $(BUILD)/libe3sym.a
	$(call link_shared,e3sym-io,$(IO_INPUTS) $(IO_LIBS) $(CORE_LIBS))

$(BUILD)/e3sym: $(COMMAND_OBJECTS) $(BUILD)/libe3sym-io.a $(BUILD)/libe3sym.a
	$(call link_program,$^ $(COMMAND_LIBS) $(IO_LIBS) $(CORE_LIBS))
