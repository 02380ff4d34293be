#!/bin/sh
# Installs those of the named Debian packages that are missing, as root or through sudo.
set -eu

if ! command -v apt-get >/dev/null; then
    echo "This is not Debian or Ubuntu. Install your system's equivalents of: $*" >&2
    exit 1
fi

missing=
for package; do
    dpkg-query -W -f '${Status}\n' "$package" 2>/dev/null | grep -q 'ok installed' ||
        missing="$missing $package"
done
[ -n "$missing" ] || exit 0

as_root=
[ "$(id -u)" = 0 ] || as_root=sudo
$as_root apt-get -q update
# shellcheck disable=SC2086 # one word a package
$as_root env DEBIAN_FRONTEND=noninteractive \
    apt-get -q -y -o DPkg::Lock::Timeout=600 --no-install-recommends install $missing
