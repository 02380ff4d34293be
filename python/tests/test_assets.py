"""Textures, polygons and scenes through the package."""

import pickle
import subprocess
import sys
import warnings
from pathlib import Path

import e3sym
import numpy as np
import pytest

ROOT = Path(__file__).parents[2]
FIGURE = ROOT / "tests/fuzz/gltf/figure.glb"
PYRAMID = np.array([[0, 0, 0], [2, 0, 0], [2, 1, 0], [0, 1, 0], [1, 0.5, 1]])
FACES = [[3, 2, 1, 0], [0, 1, 4], [1, 2, 4], [2, 3, 4], [3, 0, 4]]

BESIDE_NUMPY = """
import sys, threading, numpy as np, e3sym
started, done = threading.Event(), threading.Event()
def multiply():
    square = np.ones((300, 300))
    while not done.is_set():
        square @ square
        started.set()
threading.Thread(target=multiply).start()
started.wait()
try:
    print([len(e3sym.read(path).faces) for path in sys.argv[1:] * 3])
finally:
    done.set()
"""


def test_scenes_are_read_beside_a_busy_numpy_thread(monkeypatch):
    monkeypatch.setenv("OPENBLAS_NUM_THREADS", "2")  # its fork handler waits for its workers
    paths = [FIGURE] if sys.platform == "win32" else [FIGURE, ROOT / "tests/files/box.dae"]
    command = [sys.executable, "-c", BESIDE_NUMPY, *paths]
    printed = subprocess.run(command, capture_output=True, text=True, timeout=120, check=True)
    assert printed.stdout.strip() == str([2, 12][: len(paths)] * 3)


def test_faces_may_be_polygons():
    assert e3sym.detect((PYRAMID, FACES)).group == "C2v"
    assert e3sym.info((PYRAMID, np.array(FACES[:1]))).area == pytest.approx(2)
    with pytest.raises(e3sym.ArgumentError, match="face 1 has 2 corners"):
        e3sym.Shape(PYRAMID, [[0, 1, 2, 3], [0, 1]])


def test_paint_breaks_a_symmetry():
    colors = np.zeros((6, 3), np.uint8)
    colors[2] = 255
    shape = e3sym.Shape(PYRAMID, FACES, paint=e3sym.Paint(colors))
    assert e3sym.detect(shape).group == "C2v"
    assert e3sym.detect(pickle.loads(pickle.dumps(shape)), use_colors=True).group == "Cs"


def test_a_missing_texture_matters_only_to_colours(tmp_path):
    path = tmp_path / "tinted.gltf"
    path.write_bytes((ROOT / "tests/files/tinted.gltf").read_bytes())
    assert e3sym.detect(path).group == "D4h"
    with pytest.raises(e3sym.Error, match=r"four colours\.png"):
        e3sym.detect(path, use_colors=True)


def test_a_moved_and_mirrored_scene_loses_nothing(tmp_path):
    turn = np.array([[0, -1, 0, 5], [1, 0, 0, 0], [0, 0, 1, 0], [0, 0, 0, 1.0]])
    moved = e3sym.transform(e3sym.read(FIGURE), turn)
    repair = e3sym.symmetrize(moved, np.diag([1, -1, 1, 1.0]), side=[0, 1, 0])
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        e3sym.write(tmp_path / "out.glb", repair.shape)
    written = e3sym.info(tmp_path / "out.glb")
    assert np.allclose([written.min, written.max], [[4, -3, 1], [5, 3, 1]])
    assert b"wave" in (tmp_path / "out.glb").read_bytes()
