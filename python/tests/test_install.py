"""Each way of installing gives a package and a command that work."""

import os
import re
import subprocess
import sys
from pathlib import Path

import e3sym
import pytest

# What a manylinux wheel may expect of any machine.
SYSTEM_LIBRARY = re.compile(r"(ld-linux.*|lib(c|m|mvec|dl|rt|pthread|gcc_s|stdc\+\+|z))\.so")

LOADED_LIBRARIES = """
import hashlib, numpy, tempfile
def mapped(): return {line.split()[-1] for line in open("/proc/self/maps") if ".so" in line}
before = mapped()
import e3sym
e3sym.write("chair.glb", e3sym.sample("chair"))
assert e3sym.detect("chair.glb").group == "Cs"
print(*(path for path in mapped() - before if "lib-dynload" not in path))
"""


def output_of(*line, **settings):
    return subprocess.run(line, check=True, stdout=subprocess.PIPE, text=True, **settings).stdout


def test_the_wheel_brings_every_library_that_it_needs(tmp_path, checkout):
    assert checkout not in Path(e3sym.__file__).parents
    loaded = output_of(sys.executable, "-c", LOADED_LIBRARIES, cwd=tmp_path).split()
    (command,) = Path(e3sym.__file__).parents[1].glob("e3sym.scripts/e3sym")
    helper = Path(e3sym.__file__).with_name("lib") / "e3sym-import"
    linked = [re.findall(r"=> (\S+)", output_of("ldd", program)) for program in (command, helper)]
    for paths in (loaded, *linked):
        foreign = [p for p in paths if not SYSTEM_LIBRARY.match(os.path.basename(p))]
        assert foreign
        assert all(Path(sys.prefix).resolve() in Path(p).resolve().parents for p in foreign), (
            foreign
        )


@pytest.mark.parametrize("name", ["box.fbx", "box.dae"])
def test_the_wheel_brings_its_own_helper(name, checkout):
    path, alone = checkout / "tests/files" / name, {"PATH": ""}
    script = "import e3sym, sys; print(len(e3sym.read(sys.argv[1]).faces))"
    assert output_of(sys.executable, "-c", script, path, env=alone) == "12\n"
    assert "12" in output_of(Path(sys.prefix, "bin/e3sym"), "info", path, env=alone)


def test_each_bundled_library_has_its_licence():
    package = Path(e3sym.__file__).parent
    index = (package / "lib/licenses/README").read_text()
    bundled = os.listdir(package.with_name("e3sym.libs"))
    assert any("assimp" in name for name in bundled)
    for name in bundled:
        stem = re.sub(r"-[0-9a-f]{8}\..*", "", name)  # auditwheel adds a hash
        notice = re.search(rf"^(\S+): {re.escape(stem)}\.", index, re.MULTILINE)
        assert notice and (package / "lib/licenses" / notice[1]).stat().st_size, name


@pytest.mark.parametrize("source", ["{}", "git+file://{}"])
def test_pip_builds_from_source(source, checkout, tmp_path):
    environment = dict(os.environ)
    if source.startswith("git"):
        if not (checkout / ".git").exists():
            pytest.skip("this source tree is not a repository")
        del environment["E3SYM_BUILD"]
        environment["CFLAGS"] = "-O0"  # it compiles everything anew
    packages = Path(os.environ["E3SYM_BUILD"], "hosts", "tests")
    output_of(
        checkout / "python/install_in.sh",
        packages,
        tmp_path / "env",
        source.format(checkout),
        env=environment,
    )
    script = "import e3sym; e3sym.write('a.stl', e3sym.sample('C3v')); print(e3sym.__file__)"
    assert str(tmp_path) in output_of(tmp_path / "env/bin/python", "-c", script, cwd=tmp_path)
    assert "C3v" in output_of(tmp_path / "env/bin/e3sym", "detect", "a.stl", cwd=tmp_path)
