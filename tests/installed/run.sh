#!/bin/bash
# Installs to a temporary folder, then builds and runs the examples there, outside the checkout.
set -euo pipefail
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
checkout=$PWD
prefix=$work/prefix
passed=0

run_make() {
    "${MAKE:-make}" -s --no-print-directory -C "$checkout" PREFIX="$prefix" LDCONFIG=true "$@"
}

# expect TEXT COMMAND...
expect() {
    local output
    output=$("${@:2}")
    if [[ $output != *"$1"* ]]; then
        printf '%s\nprinted\n%s\nand not\n%s\n' "${*:2}" "$output" "$1" >&2
        exit 1
    fi
    passed=$((passed + 1))
}

# As a package is made: staged, then moved into place.
run_make install DESTDIR="$work/staging area"
[ ! -e "$prefix" ]
mv "$work/staging area$prefix" "$prefix"
cp examples/*.* tests/installed/*.c "$work"
cd "$work"
export PKG_CONFIG_PATH=$prefix/lib/pkgconfig

expect "$(pkg-config --modversion e3sym)" "$prefix/bin/e3sym" --version
expect ".TH" cat "$prefix/share/man/man1/e3sym.1"
"$prefix/bin/e3sym" sample chair -o chair.ply >/dev/null

strict=(-Wall -Wextra -Wpedantic -Werror)
read -ra shared < <(pkg-config --cflags --libs e3sym-io)
read -ra static < <(pkg-config --static --cflags --libs e3sym-io |
    sed -E 's/-l(e3sym[-a-z]*)/-l:lib\1.a/g')

cc -std=c99 "${strict[@]}" detect_file.c "${static[@]}" -o static
expect "group Cs" ./static chair.ply

CMAKE_PREFIX_PATH=$prefix cmake -S . -B cmake >/dev/null
MAKEFLAGS='' cmake --build cmake >/dev/null
expect "group Cs" cmake/detect_file chair.ply
expect "group C4v" cmake/detect_mesh

export LD_LIBRARY_PATH=$prefix/lib
cc -std=c99 "${strict[@]}" detect_file.c "${shared[@]}" -o from_c
c++ -std=c++17 "${strict[@]}" detect_mesh.cpp "${shared[@]}" -o from_cpp
expect "[libe3sym-io.so.0]" readelf -d from_c
expect "group Cs" ./from_c chair.ply
expect "group C4v" ./from_cpp
expect "group Td" "${PYTHON:-python3}" with_ctypes.py
expect "group D2h" "${PYTHON:-python3}" with_cffi.py

cc -std=gnu11 "${strict[@]}" older_program.c "${shared[@]}" -o older_program
expect "group Cs" ./older_program

cc -std=gnu11 "${strict[@]}" reload.c -I"$prefix/include" -o reload
expect "group Cs, 200 times" ./reload libe3sym.so.0

run_make uninstall
expect "left: ." echo "left: $(find "$prefix" ! -type d)."
echo "installed: $passed passed, 0 failed"
