#!/bin/sh
# usage: fetch_headers.sh FOLDER
# Debian has no package of MeshLab's headers, so this unpacks the source of the installed version.
# It keeps package lists of its own, so it needs no root and no deb-src line.
set -eu
rm -rf "$1"
mkdir -p "$1/apt/lists/partial"
cd "$1/apt"

version=$(dpkg-query -W -f '${source:Version}' meshlab)
apt-cache madison meshlab | awk '{ sub("/", " ", $6); print "deb-src", $5, $6 }' | sort -u >sources.list

apt_get() {
    apt-get -qq -o Dir::Etc::SourceList="$PWD/sources.list" -o Dir::Etc::SourceParts=- \
        -o Dir::State::Lists="$PWD/lists" -o Dir::Cache="$PWD" \
        -o APT::Sandbox::User="$(id -un)" "$@"
}

apt_get update
apt_get source "meshlab=$version" >/dev/null
mv meshlab-*/src meshlab-*/vcglib ..
rm -r "$PWD"
