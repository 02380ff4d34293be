#!/bin/sh
# usage: unpack_packages.sh ARCHITECTURE FOLDER PACKAGE...
# Unpacks Debian packages of another architecture into a folder. It keeps package lists of its own,
# so it needs no root and changes nothing about this machine's packages.
set -eu
architecture=$1
mkdir -p "$2/apt/lists/partial"
cd "$2/apt"
shift 2

apt_get() {
    apt-get -qq -o APT::Architecture="$architecture" -o APT::Architectures="$architecture" \
        -o Dir::State::Lists="$PWD/lists" -o Dir::State::Status=/dev/null -o Dir::Cache="$PWD" \
        -o APT::Sandbox::User="$(id -un)" "$@"
}

apt_get update
apt_get download "$@"
for package in *.deb; do
    dpkg-deb -x "$package" ..
done
rm -r "$PWD"
