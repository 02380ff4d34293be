#!/bin/sh
# A folder of lib/ includes only itself and those before it, and no type name has two definitions.
set -eu
allowed=
failed=0
for folder in base index group samples shape fit propose detect ops render train io; do
    allowed="$allowed${allowed:+|}$folder"
    if grep -rnE '^#include "[a-z0-9]+/' "lib/$folder" | grep -vE "#include \"($allowed|\.\.)/"; then
        failed=1
    fi
done
for folder in lib/*/; do
    basename "$folder" | grep -qxE "$allowed" || { echo "$folder has no layer"; failed=1; }
done
twice=$(grep -rhoE '^(\}|typedef [^(]*) e3_[a-z0-9_]+;' lib | sed 's/.* //' | sort | uniq -d)
[ -z "$twice" ] || { echo "defined twice: $twice"; failed=1; }
[ $failed = 0 ] && echo "layers: no cycle"
