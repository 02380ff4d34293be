#!/bin/bash
# usage: collect_licenses.sh FOLDER ITEM...
# Fills a folder with the licences of what a package of ours carries. An item is a Debian package
# whose code is linked in, or a Linux binary whose shared libraries are bundled.
set -euo pipefail
folder=$1
shift
rm -rf "$folder"
mkdir -p "$folder"

# What a manylinux wheel takes from the machine.
system='/(ld-linux.*|lib(c|m|mvec|dl|rt|pthread|gcc_s|stdc\+\+|z|e3sym.*))\.so'

# Prints each package, and the library that it brings.
packages() {
    for item; do
        if [[ $item != */* ]]; then
            echo "$item linked-in"
            continue
        fi
        ldd "$item" | awk '$3 ~ /^\// { print $3 }' | { grep -vE "$system" || true; } |
            while read -r library; do
                file=$(realpath "$library") # which dpkg may know without its /usr
                owner=$(dpkg-query -S "*${file#/usr}")
                echo "${owner%%:*} ${file##*/}"
            done
    done
}

{
    echo "This package carries the code below, as Debian builds it. Each NAME.txt here has its terms,"
    echo "and 'apt-get source SOURCE=VERSION' on Debian fetches its source."
    echo
    packages "$@" | sort -u | while read -r package file; do
        cp -L "/usr/share/doc/$package/copyright" "$folder/$package.txt"
        dpkg-query -W -f "$package.txt: $file, from \${source:Package}=\${source:Version}\n" "$package"
    done
    if compgen -G "$folder/libjpeg*" >/dev/null; then
        printf '\nThis software is based in part on the work of the Independent JPEG Group.\n'
    fi
} >"$folder/README"

# Debian's files refer to one copy of each common licence.
for text in /usr/share/common-licenses/*; do
    if grep -qE "common-licenses/${text##*/}([^-.[:alnum:]]|\.?\$|\.[^0-9])" "$folder"/*.txt; then
        cp -L "$text" "$folder"
    fi
done
