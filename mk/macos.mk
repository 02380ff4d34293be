# macOS on arm64, cross-compiled by zig's clang. Nothing here can run it.
.PHONY: macos
MACOS_ROOT = $(CACHE)/macos-$(call digest,echo $(LAPACK_ROUTINES); \
    cat python/requirements/zig.txt mk/macos/*)

# The core is linked. libe3sym-io and the command are compiled against the headers of macOS, with
# those that the Windows build has of the libraries that they use.
macos: ## cross-compile the core to build/macos/libe3sym.dylib; needs micromamba
	$(call cached,$(MACOS_ROOT),mk/macos/make_toolchain.sh "$$part" $(LAPACK_ROUTINES))
	$(call cached,$(WINDOWS_LIBRARIES),$(build_windows_libraries))
	+PKG_CONFIG_LIBDIR=$(WINDOWS_LIBRARIES)/lib/pkgconfig PKG_CONFIG_PATH= $(MAKE) \
	    $(call variant,macos,$(MACOS_ROOT)/cc,false,$(MACOS_CFLAGS)) LIBOMP=$(MACOS_ROOT)/openmp \
	    LDFLAGS='-F$(MACOS_ROOT)/stubs -L$(MACOS_ROOT)/stubs' \
	    CPPFLAGS='-isystem $(WINDOWS_LIBRARIES)/include' for-macos

# Since nothing runs it, it is optimized no further than is quick.
MACOS_CFLAGS ?= -O1 -g0

ifeq ($(MAKECMDGOALS),for-macos)
.PHONY: for-macos
$(IO_OBJECTS) $(COMMAND_OBJECTS): override CFLAGS += -O0
for-macos: $(CORE_SHARED) $(IO_OBJECTS) $(COMMAND_OBJECTS)
endif
