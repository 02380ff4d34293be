#!/bin/sh
# usage: build_libraries.sh FOLDER LAPACK_ROUTINE...
# Builds for Windows, from Debian's sources, the static libraries that Debian has only for Linux.
# FOLDER gets include/, lib/ and lib/pkgconfig/.
set -eu
target=x86_64-w64-mingw32
prefix=$1
shift
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
"$(dirname "$0")/../unpack_sources.sh" "$work" \
    check libexpat1-dev libjansson-dev libjpeg62-turbo-dev liblapack-dev liblzf-dev libpng-dev
mkdir -p "$prefix/include" "$prefix/lib/pkgconfig"

# with_cmake FOLDER TARGET OPTION... builds in FOLDER/out.
with_cmake() {
    cd "$work/$1"
    goal=$2
    shift 2
    cmake -B out -G Ninja -DCMAKE_SYSTEM_NAME=Windows -DCMAKE_SYSTEM_PROCESSOR=x86_64 \
        -DCMAKE_C_COMPILER=$target-gcc-posix -DCMAKE_RC_COMPILER=$target-windres \
        -DCMAKE_INSTALL_PREFIX=/ -DCMAKE_BUILD_TYPE=None -DCMAKE_C_FLAGS='-O2 -DNDEBUG' "$@"
    cmake --build out --target "$goal"
}

# provide NAME ARCHIVE HEADER... installs a library under its name in pkg-config.
provide() {
    name=$1
    cp "$2" "$prefix/lib/lib${name#lib}.a"
    shift 2
    [ $# = 0 ] || cp "$@" "$prefix/include"
    printf 'Name: %s\nDescription:\nVersion: 0\nLibs: -l%s\n' "$name" "${name#lib}" \
        >"$prefix/lib/pkgconfig/$name.pc"
}

compile() {
    $target-gcc-posix -O2 -c "$@"
    $target-ar rcs out.a ./*.o
}

small_libraries() {
    cd /usr/$target
    provide zlib lib/libz.a include/zlib.h include/zconf.h

    cd "$work/liblzf-dev"
    compile -D_int64=__int64 lzf_c.c lzf_d.c
    provide liblzf out.a lzf.h

    cd "$work/libpng-dev"
    cp scripts/pnglibconf.h.prebuilt pnglibconf.h
    rm pngtest.c
    compile -DPNG_INTEL_SSE png*.c intel/*.c
    provide libpng out.a png.h pngconf.h pnglibconf.h

    cd "$work/libexpat1-dev/expat/lib"
    printf '#define %s\n' 'BYTEORDER 1234' 'XML_CONTEXT_BYTES 1024' 'XML_DTD 1' 'XML_GE 1' \
        'XML_NS 1' >expat_config.h
    compile -I. xmlparse.c xmlrole.c xmltok.c
    provide expat out.a expat.h expat_external.h

    cd "$work/libjansson-dev/src"
    sed 's/@json_inline@/inline/; s/@json_have_[a-z_]*@/1/' jansson_config.h.in >jansson_config.h
    printf '#define %s 1\n' HAVE_ATOMIC_BUILTINS HAVE_SCHED_H HAVE_SCHED_YIELD HAVE_STDINT_H \
        HAVE_UNISTD_H USE_WINDOWS_CRYPTOAPI >jansson_private_config.h
    compile -I. -DHAVE_CONFIG_H ./*.c
    sed -i 's/format(printf/format(gnu_printf/' jansson.h # the printf that it is linked with
    provide jansson out.a jansson.h jansson_config.h

    with_cmake check check -DBUILD_TESTING=OFF -DCMAKE_C_FLAGS=-O0
    sed -i 's/FORMAT(printf/FORMAT(gnu_printf/' out/src/check.h
    provide check out/src/libcheck.a out/src/check.h out/check_stdint.h
}

# Only the given routines, and those that they call. The library has its own xerbla.
lapack() {
    cd "$work/liblapack-dev"
    fortran="$target-gfortran-posix -O2 -frecursive -cpp -c"
    $fortran SRC/la_constants.f90 SRC/la_xisnan.F90
    while [ $# != 0 ]; do
        for routine; do
            $fortran "$(find SRC BLAS/SRC INSTALL -maxdepth 1 -name "$routine.[fF]*" | head -1)"
        done
        # shellcheck disable=SC2046 # one word a routine
        set -- $($target-nm -g ./*.o | awk '$NF ~ /^[a-z0-9]+_$/ && $NF != "xerbla_" {
            seen[$NF]; if ($2 == "T") defined[$NF] }
            END { for (name in seen) if (!(name in defined)) print substr(name, 1, length(name) - 1) }')
    done
    $target-ar rcs out.a ./*.o
    provide lapack out.a
}

jpeg() {
    with_cmake libjpeg62-turbo-dev jpeg-static -DENABLE_SHARED=OFF -DWITH_TURBOJPEG=OFF -DREQUIRE_SIMD=ON
    provide libjpeg out/libjpeg.a jpeglib.h jerror.h jmorecfg.h out/jconfig.h
}

small_libraries >"$work/small.log" 2>&1 &
small=$!
(lapack "$@"; jpeg) >"$work/large.log" 2>&1 &
wait $! || { tail -40 "$work/large.log"; exit 1; }
wait $small || { tail -40 "$work/small.log"; exit 1; }
