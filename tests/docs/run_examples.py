"""Runs the sh, c and python blocks of Markdown pages against an installed copy.

A page's blocks run in order, in one folder. A C block is a whole program, which is saved as
example.c, built and run. A page's Python blocks share their variables. The folder is empty, unless
the page uses the checkout, by running make or a program in build/: then it holds a copy of that.
"""

import os
import re
import shutil
import subprocess
import sys
import tempfile
import textwrap
import traceback
from pathlib import Path

BLOCK = re.compile(r"^ *```(\w*)\n(.*?)^ *```$", re.MULTILINE | re.DOTALL)
USES_CHECKOUT = re.compile(r"(^|\s)(make\s|build/)")
BUILD_AND_RUN = """
cc -std=c11 -Wall -Wextra -Werror example.c $(pkg-config --cflags --libs e3sym-io) -lm -o example
./example
"""


def blocks_of(page):
    text = page.read_text()
    return [
        (text.count("\n", 0, found.start()) + 1, found[1], textwrap.dedent(found[2]))
        for found in BLOCK.finditer(text)
        if found[1] in ("sh", "c", "python")
    ]


def copy_checkout(folder):
    shutil.copytree(".", folder, ignore=shutil.ignore_patterns(".*", "build"), dirs_exist_ok=True)
    Path(folder, "build").symlink_to(Path("build").resolve())


def run_block(language, code, variables):
    if language == "python":
        exec(code, variables)
        return
    if language == "c":
        Path("example.c").write_text(code)
    script = BUILD_AND_RUN if language == "c" else code
    subprocess.run(["bash", "-e", "-o", "pipefail", "-c", script], check=True)


def run_page(page, folder):
    blocks = blocks_of(page)
    if any(language == "sh" and USES_CHECKOUT.search(code) for _, language, code in blocks):
        copy_checkout(folder)
    os.chdir(folder)
    variables = {"__name__": "__main__"}
    for line, language, code in blocks:
        try:
            run_block(language, code, variables)
        except Exception:
            traceback.print_exc()
            sys.exit(f"{page}:{line}: this {language} block failed")


def install(prefix):
    """Returns an environment that finds the installed copy, and knows nothing of this make."""
    make = os.environ.get("MAKE", "make")
    command = [make, "-s", "install", f"PREFIX={prefix}", "LDCONFIG=true"]
    subprocess.run(command, check=True, close_fds=False)
    environment = {key: value for key, value in os.environ.items() if not key.startswith("MAKE")}
    return environment | {
        "PATH": f"{prefix}/bin:{Path(sys.executable).parent}:{os.environ['PATH']}",
        "PKG_CONFIG_PATH": f"{prefix}/lib/pkgconfig",
        "LD_LIBRARY_PATH": f"{prefix}/lib",
        "CMAKE_PREFIX_PATH": prefix,
    }


def passes(page, environment):
    with tempfile.TemporaryDirectory() as folder:
        command = [sys.executable, __file__, "--page", page, folder]
        run = subprocess.run(command, env=environment, capture_output=True, text=True)
    if run.returncode:
        print(run.stdout, run.stderr)
    return run.returncode == 0


def main(pages):
    pages = [page for page in pages if blocks_of(Path(page))]
    with tempfile.TemporaryDirectory() as prefix:
        environment = install(prefix)
        passed = sum(passes(page, environment) for page in pages)
    print(f"pages: {passed} passed, {len(pages) - passed} failed")
    sys.exit(0 if pages and passed == len(pages) else 1)


if __name__ == "__main__":
    if sys.argv[1] == "--page":
        run_page(Path(sys.argv[2]), sys.argv[3])
    else:
        main(sys.argv[1:])
