"""Runs the plugin in a copy of meshlabserver, in a prefix that has it among the plugins."""

import os
import re
import shutil
import subprocess
from pathlib import Path

import e3sym
import numpy as np
import pytest
import trimesh
from egg import DEPTH, dented_egg

PLACE = e3sym.rotation([1, 2, 3], [4, 0, 1], 0.7)
MIRROR = PLACE @ e3sym.mirror([1, 0, 0]) @ np.linalg.inv(PLACE)


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    prefix = tmp_path_factory.mktemp("prefix")
    (system,) = Path("/usr/lib").glob("*/meshlab")
    plugins = prefix / system.relative_to("/usr") / "plugins"
    plugins.mkdir(parents=True)
    (plugins.parent / "libmeshlab-common.so").symlink_to(system / "libmeshlab-common.so")
    shutil.copy(system / "plugins/libio_base.so", plugins)
    shutil.copy(Path(os.environ["E3SYM_BUILD"], "libfilter_e3sym.so"), plugins)
    (prefix / "bin").mkdir()
    return shutil.copy("/usr/bin/meshlabserver", prefix / "bin")


# This meshlabserver aborts on a script that leaves a parameter out.
SHARED = {"tolerance": 0.0, "partial": False}
DEFAULTS = {
    "Detect": SHARED,
    "Align": {**SHARED, "symmetry": 0, "up": 2, "mirror": 0, "ground": False, "freeze": True},
    "Align Nearest": {**SHARED, "symmetry": 0, "up": 2, "ground": False, "freeze": True},
    "Deviation": {**SHARED, "symmetry": 0, "color": False},
    "Symmetrize": {**SHARED, "symmetry": 0, "blend": 0, "side": (0, 0, 0)},
}


def parameter(name, value):
    if isinstance(value, tuple):
        return '<Param name="{}" type="RichPoint3f" x="{}" y="{}" z="{}"/>'.format(name, *value)
    kind = {bool: "RichBool", float: "RichFloat", int: "RichEnum"}[type(value)]
    return f'<Param name="{name}" type="{kind}" value="{str(value).lower()}" enum_cardinality="0"/>'


@pytest.fixture
def run(server, tmp_path):
    """Runs a filter on a layer that has a matrix, and returns the log. It saves each layer."""

    def run_filter(name, shape, matrix, layers=1, **parameters):
        e3sym.write(tmp_path / "in.ply", e3sym.transform(shape, np.linalg.inv(matrix)))
        rows = "".join(" ".join(map(str, row)) + " \n" for row in matrix)
        (tmp_path / "in.mlp").write_text(
            '<MeshLabProject><MeshGroup><MLMesh label="in.ply" filename="in.ply">'
            f"<MLMatrix44>\n{rows}</MLMatrix44></MLMesh></MeshGroup></MeshLabProject>"
        )
        settings = "".join(parameter(*pair) for pair in {**DEFAULTS[name], **parameters}.items())
        script = f'<FilterScript><filter name="Symmetry: {name}">{settings}</filter></FilterScript>'
        (tmp_path / "run.mlx").write_text(script)
        line = ["xvfb-run", "-a", server, "-p", "in.mlp", "-s", "run.mlx"]
        for layer in range(layers):
            line += ["-o", f"{layer}.ply", "-l", str(layer), "-m", "vq", "vc"]
        done = subprocess.run(line, cwd=tmp_path, capture_output=True, text=True, timeout=300)
        print(done.stdout, done.stderr)
        return done.stdout

    return run_filter


@pytest.fixture(scope="module")
def egg():
    points, faces, dent = dented_egg()
    return e3sym.transform((points, faces), PLACE), dent


# The stored vertices have no symmetry: only where this puts them do they have one.
STRETCH = e3sym.rotation([0, 1, 1], [1, 1, 1], 2) @ np.diag([1, 2, 0.5, 1])


def test_detect_draws_a_new_layer(run, egg, tmp_path):
    log = run("Detect", egg[0], STRETCH, layers=2)
    assert (
        "Group C1" in log and "Overall C2v" in log and len(re.findall("Mirror: normal", log)) == 2
    )
    (place,) = re.findall(r"Exception: feature at (\S+) (\S+) (\S+),", log)
    assert np.array(place, float) == pytest.approx(egg[0].points[egg[1]], abs=0.05)
    drawn = e3sym.transform(tmp_path / "1.ply", np.linalg.inv(PLACE))
    flat = [np.abs(drawn.points[i : i + 4]).max(axis=0) < 1e-3 for i in (0, 4)]
    assert np.sum(flat, axis=0).tolist() == [1, 1, 0]
    assert len(drawn.faces) > 4 and len(np.unique(drawn.colors, axis=0)) > 1


def test_detect_in_a_point_cloud(run, egg):
    assert "Group C2v" in run("Detect", egg[0].points, np.identity(4), tolerance=2.0)


def test_align(run, egg, tmp_path):
    run("Align", egg[0], STRETCH, ground=True)
    for normal in ([1, 0, 0], [0, 1, 0]):
        assert e3sym.check(tmp_path / "0.ply", e3sym.mirror(normal)).rms < 1e-3
    assert e3sym.info(tmp_path / "0.ply").min[2] == pytest.approx(0, abs=1e-4)


def test_align_nearest_leaves_a_lying_shape_lying(run, tmp_path):
    lying = e3sym.transform(dented_egg(depth=0)[:2], e3sym.rotation([0, 1, 0], [0, 0, 0], 1.5))
    run("Align Nearest", lying, np.identity(4))
    sides = np.ptp(e3sym.read(tmp_path / "0.ply").points, axis=0)
    assert sides == pytest.approx(np.ptp(dented_egg(depth=0)[0], axis=0)[::-1], abs=1e-3)


def test_deviation_becomes_quality(run, egg, tmp_path):
    run("Deviation", egg[0], STRETCH, color=True)
    saved = trimesh.load(tmp_path / "0.ply", process=False).metadata["_ply_raw"]["vertex"]["data"]
    assert np.argmin(saved["quality"]) == egg[1]
    assert saved["quality"].min() == pytest.approx(-DEPTH, rel=0.1)
    assert saved["blue"][egg[1]] > saved["red"][egg[1]]


def test_symmetrize_moves_vertices_in_place(run, egg, tmp_path):
    run("Symmetrize", egg[0], STRETCH)
    saved = e3sym.read(tmp_path / "0.ply")
    repaired = e3sym.transform((saved.points, saved.faces), STRETCH)
    assert np.array_equal(repaired.faces, egg[0].faces)
    assert e3sym.deviation(repaired).rms < 1e-6 < e3sym.deviation(egg[0], MIRROR).rms


def test_symmetrize_puts_new_faces_in_a_new_layer(run, egg, tmp_path):
    ball = trimesh.creation.icosphere(4).apply_transform(PLACE @ PLACE)
    points = ball.vertices - ball.vertices.mean(axis=0)
    lopsided = e3sym.Shape(points * [0.5, 0.8, 1], ball.faces)
    run("Symmetrize", lopsided, np.identity(4), layers=2, blend=1, side=(1, 1, 1))
    assert e3sym.read(tmp_path / "0.ply").points == pytest.approx(lopsided.points, abs=1e-6)
    assert e3sym.deviation(tmp_path / "1.ply").largest < 1e-4 < e3sym.deviation(lopsided).largest


def test_a_failure_is_reported(run):
    log = run("Deviation", e3sym.sample("chair"), np.identity(4), symmetry=2)
    assert "Problem with filter" in log and "axes" in log
