"""What the operating system could break. These run on Linux, and on Windows under Wine."""

import json
import os
import shutil
import subprocess
import sys
import sysconfig
import zipfile
from pathlib import Path

import e3sym
import numpy as np
import pytest

FOREIGN = "Schädel 頭蓋 череп 💀"
COMMAND = shutil.which("e3sym", path=sysconfig.get_path("scripts")) or shutil.which("e3sym")


@pytest.fixture
def folder(tmp_path):
    (tmp_path / FOREIGN).mkdir()
    return tmp_path / FOREIGN


def run(*arguments, status=0, **settings):
    line = [COMMAND, *map(str, arguments)]
    done = subprocess.run(line, capture_output=True, **settings)
    assert done.returncode == status, done.stderr
    return (done.stderr if status else done.stdout).decode()


def records(printed):
    return [json.loads(line) for line in printed.splitlines()]


@pytest.mark.parametrize("extension", ["ply", "obj", "stl", "off", "glb", "3mf"])
def test_a_mesh_comes_back_from_a_foreign_path(chair, folder, extension):
    path = folder / f"{FOREIGN}.{extension}"
    for _ in range(2):
        e3sym.write(path, chair)
    assert os.listdir(folder) == [path.name]
    result = e3sym.detect(path)
    assert result.group == "Cs"
    assert abs(np.dot(result.planes[0].normal, e3sym.detect(chair).planes[0].normal)) > 0.9999
    path.unlink()  # which Windows refuses while a file is open


def test_each_verb_of_the_command_takes_foreign_paths(folder):
    name = f"{FOREIGN}.ply"
    run("sample", "gear:7", "-o", name, cwd=folder)
    (found,) = records(run("detect", "--json", folder))
    assert (found["group"], Path(found["file"])) == ("D7h", folder / name)
    for verb in ["align", "deviation", "symmetrize"]:
        run(verb, name, "-o", f"{verb} ü.ply", cwd=folder)
        assert e3sym.detect(folder / f"{verb} ü.ply").group == "D7h"
    run("view", name, "-o", "ü.png", cwd=folder)
    assert (folder / "ü.png").read_bytes().startswith(b"\x89PNG\r\n\x1a\n")
    table = run("pairs", name, cwd=folder)
    assert table.startswith("point,partner,distance\n0,")
    assert f"{FOREIGN}.stl" in run("detect", f"{FOREIGN}.stl", status=1, cwd=folder)
    assert not [name for name in os.listdir(folder) if name.startswith(".")]


def test_the_input_is_known_under_another_name(chair, folder):
    e3sym.write(folder / "a.ply", chair)
    before = (folder / "a.ply").read_bytes()
    other = "A.PLY" if sys.platform == "win32" else f"../{FOREIGN}/a.ply"
    done = subprocess.run([COMMAND, "align", "a.ply", "-o", other], cwd=folder, capture_output=True)
    assert done.returncode and b"input" in done.stderr
    assert (folder / "a.ply").read_bytes() == before


@pytest.mark.parametrize("threads", [1, 2])
def test_the_shell_or_the_command_expands_wildcards(folder, threads):
    groups = ["C2v", "C3v", "D2h", "Td"]
    for group in groups:
        e3sym.write(folder / f"ü{group}.stl", e3sym.sample(group))
    line = f'"{COMMAND}" detect --json --threads {threads} *.stl'
    printed = subprocess.run(line, shell=True, cwd=folder, check=True, capture_output=True).stdout
    assert sorted(record["group"] for record in records(printed.decode())) == groups


def test_a_spreadsheets_unicode_text_is_read(folder):
    text = "x\ty\r\n0\t3\r\n1,5\t1\r\n-1,5\t1\r\n2\t-1\r\n-2\t-1\r\n"
    (folder / "kite.txt").write_bytes(text.encode("utf-16"))
    assert e3sym.read(folder / "kite.txt").points[1].tolist() == [1.5, 1]


def test_a_picture_is_read_and_a_damaged_one_is_refused(folder):
    """The decoders leave by longjmp, which on Windows unwinds the stack."""
    e3sym.write(folder / "a.ply", e3sym.sample("gear:7"))
    run("view", "a.ply", "-o", "ü.png", cwd=folder)
    assert "error" not in records(run("detect", "--json", "ü.png", cwd=folder))[0]
    (folder / "ä.png").write_bytes((folder / "ü.png").read_bytes()[:200])
    (folder / "ä.jpg").write_bytes(b"\xff\xd8\xff\xe0" + bytes(200))
    for name in ["ä.png", "ä.jpg"]:
        assert name in run("detect", name, status=1, cwd=folder)


def test_a_batch_resumes_and_keeps_other_runs_out(chair, folder):
    e3sym.write(folder / "ä.ply", chair)
    (folder / "ö.ply").write_text("not yet")
    output = folder / "results.jsonl"
    assert ["error" in record for record in e3sym.detect_many(folder, output)] == [False, True]
    e3sym.write(folder / "ö.ply", chair)
    results = e3sym.detect_many(folder, output, retry_failed=True)
    assert [result["group"] for result in results] == ["Cs", "Cs"]

    script = "import e3sym, sys; e3sym.detect_many(*sys.argv[1:])"
    with output.open("a+b") as file:
        e3sym._system.lock(file)
        other = subprocess.run([sys.executable, "-c", script, folder, output], capture_output=True)
    assert b"another run is writing" in other.stderr


def test_ctrl_c_during_a_write_leaves_no_temporary_file(folder):
    """The interpreter ends while another thread writes."""
    script = """
import e3sym, numpy, os, signal, threading, time
points = numpy.random.default_rng(0).random((1_000_000, 3))
e3sym.write("a.csv", points[:9])
threading.Thread(target=e3sym.write, args=("a.csv", points), daemon=True).start()
time.sleep(0.1)
signal.signal(signal.SIGINT, signal.default_int_handler)
signal.raise_signal(signal.SIGINT)
"""
    done = subprocess.run([sys.executable, "-c", script], cwd=folder, capture_output=True)
    assert b"KeyboardInterrupt" in done.stderr
    assert os.listdir(folder) == ["a.csv"]
    assert len(e3sym.read(folder / "a.csv").points) in (9, 1_000_000)


def test_the_blender_zip_works_alone_and_names_its_platform(folder):
    (addon,) = Path(os.environ["E3SYM_BUILD"]).glob("e3sym_blender-*.zip")
    with zipfile.ZipFile(addon) as archive:
        archive.extractall(folder)
    root = folder / "e3sym_blender"
    platform = "windows" if sys.platform == "win32" else sys.platform
    assert f'platforms = ["{platform}-' in (root / "blender_manifest.toml").read_text()
    assert "liblapack-dev.txt" in os.listdir(root / "e3sym/lib/licenses")
    script = (
        "import os, sys; sys.path.insert(0, os.getcwd()); import e3sym;"
        "print('blender' in e3sym.__file__, e3sym.detect(e3sym.sample('D5d')).group)"
    )
    done = subprocess.run([sys.executable, "-c", script], cwd=root, capture_output=True)
    assert done.stdout.split() == [b"True", b"D5d"], done.stderr
