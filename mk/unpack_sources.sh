#!/bin/sh
# usage: unpack_sources.sh FOLDER PACKAGE...
# Unpacks the Debian source of each binary package as FOLDER/PACKAGE, with Debian's patches. It keeps
# package lists of its own, so it needs no root and no deb-src line.
set -eu
mkdir -p "$1/apt/lists/partial"
cd "$1/apt"
shift
apt-cache madison "$@" | awk '{ sub("/", " ", $6); print "deb-src", $5, $6 }' | sort -u >sources.list

apt_get() {
    apt-get -qq -o Dir::Etc::SourceList="$PWD/sources.list" -o Dir::Etc::SourceParts=- \
        -o Dir::State::Lists="$PWD/lists" -o Dir::Cache="$PWD" \
        -o APT::Sandbox::User="$(id -un)" "$@"
}

apt_get update
apt_get source --download-only "$@" >/dev/null
for package; do
    source=$(apt-cache show --no-all-versions "$package" | awk '/^(Package|Source):/ { name = $2 } END { print name }')
    dpkg-source -q --no-copy -x "$source"_*.dsc "../$package" >/dev/null 2>&1
done
rm -r "$PWD"
