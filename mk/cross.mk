# The core on other platforms. Both need Debian, whose archive has every architecture.
.PHONY: test-aarch64 windows
CI_PACKAGES += gcc-aarch64-linux-gnu libc6-dev-arm64-cross qemu-user gcc-mingw-w64-x86-64-posix

# ---- aarch64, with the NEON kernels, under qemu ----

ARM_ROOT := $(BUILD)/aarch64/root
ARM_LIBS := $(ARM_ROOT)/usr/lib/aarch64-linux-gnu

# qemu emulates vector floats in software, up to hundreds of times slower. So by default it runs the
# tests of the kernels and the quick ones of whole calls. Any test of the core alone can be named.
ARM_TESTS ?= kdtree triangle_tree surface_kernels net_kernels gradients group spectral \
    clustering partial_parts align bop render invariance

$(ARM_ROOT)/unpacked:
	mk/unpack_packages.sh arm64 $(@D) check libsubunit-dev liblapack-dev libblas-dev
	touch $@

test-aarch64: $(ARM_ROOT)/unpacked ## run tests of the core for aarch64, under qemu
	CK_EXCLUDE_TAGS=slow $(MAKE) $(call variant,aarch64,aarch64-linux-gnu-gcc,false,-O2) \
	    AR=aarch64-linux-gnu-ar IO_OBJECTS= IO_LIBS= \
	    LAPACK_LIBS='$(ARM_LIBS)/lapack/liblapack.a $(ARM_LIBS)/blas/libblas.a' \
	    CHECK_LIBS='$(ARM_LIBS)/libcheck_pic.a $(ARM_LIBS)/libsubunit.a -lm' \
	    TEST_RUNNER='qemu-aarch64 -cpu cortex-a72 -L /usr/aarch64-linux-gnu' $(ARM_TESTS:%=test-%)

# ---- Windows, compiled and linked but not run ----

MINGW := x86_64-w64-mingw32

# gcc aligns the Windows stack to only 16 bytes, yet spills wider vectors with aligned moves.
WINDOWS_FLAGS := -O3 -Wa,-muse-unaligned-vector-move

windows: ## cross-compile the core to build/windows/e3sym.dll
	$(MAKE) $(call variant,windows,$(MINGW)-gcc-posix,false,$(WINDOWS_FLAGS)) \
	    $(BUILD)/windows/e3sym.dll

# Debian has no LAPACK for Windows, so the DLL imports what it calls from a liblapack.dll.
$(BUILD)/lapack.def: $(CORE_OBJECTS)
	{ echo 'LIBRARY liblapack.dll'; echo EXPORTS; \
	    $(MINGW)-nm -u -j $^ | grep -E -x '[ds][a-z0-9]{3,5}_' | sort -u; } >$@

$(BUILD)/e3sym.dll: $(CORE_OBJECTS) $(BUILD)/lapack.def
	$(MINGW)-dlltool -d $(BUILD)/lapack.def -l $(BUILD)/liblapack.dll.a
	$(CC) $(CFLAGS) $(LDFLAGS) -shared -static $(CORE_OBJECTS) $(BUILD)/liblapack.dll.a -fopenmp \
	    -Wl,--out-implib,$(BUILD)/libe3sym.dll.a -o $@
