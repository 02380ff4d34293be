#!/bin/sh
# What the Windows binaries in a build folder show, and which DLLs they need.
set -eu
cd "$1"
headers() { x86_64-w64-mingw32-objdump -p "$@"; }

foreign=$(headers e3sym.dll e3sym-io.dll e3sym.exe | awk '/DLL Name:/ { print tolower($3) }' |
    grep -vxE '(advapi32|kernel32|msvcrt)\.dll' || true)
[ -z "$foreign" ] || { echo "needed, and no part of Windows: $foreign"; exit 1; }

declared=$(grep -h -A1 '^E3SYM_API' "$OLDPWD"/include/*.h | grep -o 'e3sym_[a-z0-9_]*(' | tr -d '(' | sort -u)
exported=$(headers e3sym.dll e3sym-io.dll | awk '/^\t\[ *[0-9]+\] [_a-zA-Z][_a-zA-Z0-9]*$/ { print $NF }')
odd=$(printf '%s\n' "$declared" "$exported" | sort | uniq -c | grep -v ' 2 ' || true)
[ -z "$odd" ] || { echo "declared or exported, but not both, once: $odd"; exit 1; }
echo "Windows binaries: exports as declared, and no DLL but the system's"
