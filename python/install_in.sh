#!/bin/sh
# usage: install_in.sh PACKAGES FOLDER SOURCE
# Makes an environment in FOLDER that has e3sym from SOURCE, which is anything that pip takes. It
# borrows every other package from the environment PACKAGES, since those take long to install.
set -eu
site() { "$1/bin/python" -c 'import sysconfig; print(sysconfig.get_path("purelib"))'; }

"$1/bin/python" -m venv --clear --without-pip "$2"
site "$1" >"$(site "$2")/borrowed.pth"
"$2/bin/python" -m pip install --quiet --disable-pip-version-check --no-deps "$3"
