# How to compile and link for macOS; linux.mk explains the variables. Apple's clang compiles OpenMP
# but brings no runtime, so LIBOMP names where one is installed.
ifndef LIBOMP
LIBOMP := $(shell brew --prefix libomp)
endif

# Whether clang vectorizes an `omp simd` loop depends on its version, so a miss is no error.
SYSTEM_CFLAGS := -Xclang -fopenmp -Wno-pass-failed -isystem $(LIBOMP)/include
SYSTEM_LIBS := -L$(LIBOMP)/lib -lomp -liconv
PROGRAM_SUFFIX :=

shared_name = lib$1$2.dylib
shared_flags = -dynamiclib -Wl,-dead_strip \
    -Wl,-install_name,@rpath/$(call shared_name,$1,.$(ABI_VERSION))
WITH_CORE = $(CORE_SHARED) -Wl,-rpath,@loader_path

LAPACK_LIBS ?= -framework Accelerate
