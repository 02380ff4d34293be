# How to compile and link for Linux. Each file in this folder sets the same variables.
SYSTEM_CFLAGS := -fopenmp
SYSTEM_LIBS := -fopenmp -lm -ldl
PROGRAM_SUFFIX :=

# $(call shared_name,NAME,SUFFIX) is a shared library's file, where SUFFIX is a dot and a version.
shared_name = lib$1.so$2

# $(call shared_flags,NAME) links one. --exclude-libs hides what comes from an archive, so that a
# host's LAPACK and ours stay apart. With nodelete, dlclose cannot unmap the OpenMP runtime under its
# own idle threads.
shared_flags = -shared -Wl,-soname,$(call shared_name,$1,.$(ABI_VERSION)) \
    -Wl,--version-script=abi/exports.map,--exclude-libs,ALL,--gc-sections \
    -Wl,--as-needed,-z,nodelete,-z,defs,-z,relro,-z,now

# What links libe3sym-io to the core, which it finds beside itself.
WITH_CORE = $(CORE_SHARED) -Wl,-rpath,'$$ORIGIN'

# The reference LAPACK, linked statically: it starts no threads, and a host's copy cannot take over
# its symbols. Debian keeps it apart from whichever LAPACK the system has chosen.
PACKAGES += liblapack-dev libblas-dev
reference_archive = $(or $(wildcard /usr/lib/$(shell $(CC) -print-multiarch)/$1/lib$1.a),-l$1)
ifndef LAPACK_LIBS
LAPACK_LIBS := $(call reference_archive,lapack) $(call reference_archive,blas)
endif
