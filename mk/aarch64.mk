# The core for aarch64, with the NEON kernels, under qemu. Debian's archive has its libraries.
.PHONY: test-aarch64
CI_PACKAGES += gcc-aarch64-linux-gnu libc6-dev-arm64-cross qemu-user

ARM_ROOT := $(BUILD)/aarch64/root
ARM_LIBS := $(ARM_ROOT)/usr/lib/aarch64-linux-gnu

# qemu emulates vector floats in software, up to hundreds of times slower. So by default it runs the
# tests of the kernels and the quick ones of whole calls. Any test of the core alone can be named.
ARM_TESTS ?= kdtree triangle_tree surface_kernels net_kernels gradients group clustering \
    spectral partial_parts pinned

$(ARM_ROOT)/unpacked:
	mk/unpack_packages.sh arm64 $(@D) check libsubunit-dev liblapack-dev libblas-dev
	touch $@

test-aarch64: $(ARM_ROOT)/unpacked ## run tests of the core for aarch64, under qemu
	CK_EXCLUDE_TAGS=slow $(MAKE) $(call variant,aarch64,aarch64-linux-gnu-gcc,false,-O2) \
	    AR=aarch64-linux-gnu-ar IO_OBJECTS= IO_LIBS= \
	    LAPACK_LIBS='$(ARM_LIBS)/lapack/liblapack.a $(ARM_LIBS)/blas/libblas.a' \
	    CHECK_LIBS='$(ARM_LIBS)/libcheck_pic.a $(ARM_LIBS)/libsubunit.a -lm' \
	    TEST_RUNNER='qemu-aarch64 -cpu cortex-a72 -L /usr/aarch64-linux-gnu' $(ARM_TESTS:%=test-%)
