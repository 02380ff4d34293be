# How to compile and link for Windows with mingw-w64; linux.mk explains the variables.
# gcc aligns the stack there to only 16 bytes, yet spills wider vectors with aligned moves.
SYSTEM_CFLAGS := -fopenmp -D_FILE_OFFSET_BITS=64 -Wa,-muse-unaligned-vector-move

# All is linked in, so that no other DLL is needed. lib/base/os/windows_files.c explains the wrap.
SYSTEM_LIBS := -static -fopenmp -lzlib -Wl,--wrap=localeconv,--undefined=__wrap_localeconv
PROGRAM_SUFFIX := .exe

shared_name = $1.dll
shared_flags = -shared -Wl,--out-implib,$(@D)/lib$1.dll.a \
    -Wl,--version-script=abi/exports.map,--exclude-libs,ALL

# A hidden copy of a function would clash with its import, so e3sym-io.dll copies all that it calls.
WITH_CORE :=

LAPACK_LIBS ?= -llapack
