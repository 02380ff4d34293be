#!/bin/sh
# usage: make_toolchain.sh FOLDER LAPACK_ROUTINE...
# Fills FOLDER with `cc`, a compiler for macOS on arm64; openmp/, LLVM's runtime for it; and stubs/,
# which tell the linker what two libraries of the system export.
set -eu
mkdir -p "$1/stubs/Accelerate.framework"
python3 -m venv "$1/zig"
"$1/zig/bin/pip" install --quiet --disable-pip-version-check --no-compile --target "$1" \
    -r python/requirements/zig.txt
rm -r "$1/zig"
CONDA_OVERRIDE_OSX=11.0 micromamba create -q -y -p "$1/openmp" --platform osx-arm64 --no-deps \
    -c conda-forge llvm-openmp=22
cd "$1"
shift

cat >cc <<'END'
#!/bin/sh
[ "$1" != -dumpmachine ] || exec echo arm64-apple-darwin # as Apple's clang answers
exec "${0%/*}/ziglang/zig" cc -target aarch64-macos.11.0 "$@"
END
chmod +x cc

# stub PATH_ON_MACOS SYMBOLS
stub() {
    printf '%s\n' '--- !tapi-tbd' 'tbd-version: 4' 'targets: [ arm64-macos ]' "install-name: $1" \
        'exports:' '  - targets: [ arm64-macos ]' "    symbols: [ ${2%, } ]" '...'
}
stub /usr/lib/libiconv.2.dylib '_iconv, _iconv_close, _iconv_open' >stubs/libiconv.tbd
stub /System/Library/Frameworks/Accelerate.framework/Versions/A/Accelerate "$(printf '_%s_, ' "$@")" \
    >stubs/Accelerate.framework/Accelerate.tbd
