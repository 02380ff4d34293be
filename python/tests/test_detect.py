import gc
import json
import pickle

import e3sym
import numpy as np
import open3d
import pytest
import trimesh
from IPython.core.formatters import DisplayFormatter

SQUARE = np.array([[1, 1], [-1, 1], [-1, -1], [1, -1]])


def assert_is_chairs(result, motion):
    truth = motion[:3, :3] @ e3sym.detect(e3sym.sample("chair")).planes[0].normal
    assert result.group == "Cs"
    (plane,) = result.planes
    assert plane.holds and abs(plane.normal @ truth) > 0.9999
    assert abs(plane.normal @ result.center + plane.offset) < 1e-3


def unaligned(points):
    return np.frombuffer(b"\0" + points.tobytes(), offset=1).reshape(points.shape)


LAYOUTS = {
    "float32": lambda p: p.astype(np.float32),
    "fortran": np.asfortranarray,
    "reversed": lambda p: p[::-1].copy()[::-1],
    "columns of a table": lambda p: np.hstack([p, p * 9])[:, :3],
    "every other column": lambda p: np.repeat(p, 2, axis=1)[:, ::2],
    "big-endian": lambda p: p.astype(">f8"),
    "unaligned": unaligned,
    "read-only": lambda p: np.broadcast_to(p, p.shape),
    "list": lambda p: p.tolist(),
    "structured": lambda p: np.rec.fromarrays(
        [p[:, 2], p[:, 0], p[:, 0], p[:, 1]], names="z,i,x,y"
    ),
    "masked": lambda p: np.ma.masked_equal(np.vstack([p, [[99, 99, 99]]]), 99),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_any_layout(scan, motion, layout):
    result = e3sym.detect(LAYOUTS[layout](scan))
    assert_is_chairs(result, motion)
    assert result.cloud.points == len(scan)
    assert result.diameter == pytest.approx(e3sym.detect(scan).diameter, rel=1e-2)


def test_rows_with_gaps_are_not_copied(scan):
    table = np.hstack([scan, scan])
    assert np.shares_memory(e3sym.read(table, dimensions=3).points, table)


def test_meshes_of_other_packages(chair, chair_file, motion):
    vertices, faces = chair.points, chair.faces.astype(np.int64)
    legacy = open3d.io.read_triangle_mesh(str(chair_file))
    scene = trimesh.Scene()
    local = e3sym.sample("chair")
    scene.add_geometry(trimesh.Trimesh(local.points, local.faces), transform=motion)
    for mesh in (
        chair_file,
        str(chair_file),
        (vertices, faces),
        (vertices.tolist(), np.asfortranarray(faces.astype(np.int32))),
        trimesh.Trimesh(vertices, faces),
        scene,
        legacy,
        open3d.t.geometry.TriangleMesh.from_legacy(legacy),
    ):
        result = e3sym.detect(mesh)
        assert_is_chairs(result, motion)
        assert result.cloud.triangles == len(faces)


def test_clouds_of_other_packages_keep_their_colours(scan, motion):
    colors = np.random.default_rng(0).integers(0, 256, scan.shape, np.uint8)
    legacy = open3d.geometry.PointCloud(open3d.utility.Vector3dVector(scan))
    assert_is_chairs(e3sym.detect(legacy), motion)
    legacy.colors = open3d.utility.Vector3dVector(colors / 255)
    tensor = open3d.t.geometry.PointCloud.from_legacy(legacy)
    for cloud in (trimesh.PointCloud(scan, colors), legacy, tensor):
        assert_is_chairs(e3sym.detect(cloud), motion)
        assert np.array_equal(e3sym.read(cloud).colors, colors)


def test_labels_and_weights():
    assert e3sym.detect(SQUARE).group == "D4"
    assert e3sym.detect(SQUARE, labels=["H", "O", "H", "O"]).group == "D2"
    assert e3sym.detect(SQUARE, labels=[1, 1, 2, 2]).group == "D1"
    assert e3sym.detect(np.vstack([SQUARE, [3, 0.2]]), weights=[1, 1, 1, 1, 0]).group == "D4"


def test_elements_map_the_points_onto_themselves():
    result = e3sym.detect(SQUARE + 10)
    assert len(result.elements) == result.order == 8
    assert result.axes[0].order == 4 and result.axes[0].point == pytest.approx([10, 10])
    for element in result.elements:
        moved = e3sym.transform(SQUARE + 10, element.matrix).points
        assert sorted(moved.round(5).tolist()) == sorted((SQUARE + 10).tolist())


def test_the_spectral_method_in_four_dimensions():
    half = np.random.default_rng(3).normal(size=(12, 4))
    points = np.vstack([half, half * [1, 1, 1, -1]])
    result = e3sym.detect(points, dimensions=4, method="spectral")
    assert np.abs(result.planes[0].normal) == pytest.approx([0, 0, 0, 1], abs=1e-5)
    assert np.all(np.diff(result.eigenvalues) <= 0) and len(result.eigenvalues) > 1
    mirror = next(a for a in result.alignments if a.operation == "mirror" and not a.is_false)
    assert mirror.ends == pytest.approx(points[mirror.pairs], abs=1e-5)
    assert set(mirror.pairs.max(axis=1) - mirror.pairs.min(axis=1)) == {12}


def assert_contains(ours, theirs):
    if isinstance(theirs, dict):
        for key in theirs:
            assert_contains(ours[key], theirs[key])
    elif isinstance(theirs, list):
        for pair in zip(ours, theirs, strict=True):
            assert_contains(*pair)
    else:
        assert ours == pytest.approx(theirs, abs=1e-7)


def test_to_dict_has_what_the_command_prints(command, tmp_path):
    e3sym.write(tmp_path / "shape.ply", e3sym.sample("C3v"))
    printed = command("detect", "--json", tmp_path / "shape.ply")
    del printed["seconds"]
    assert_contains(json.loads(json.dumps(e3sym.detect(tmp_path / "shape.ply").to_dict())), printed)


def test_repr_is_short_and_names_the_findings():
    shown = repr(e3sym.detect(e3sym.sample("D12h")))
    assert "D12h" in shown and "Axis(order=12" in shown and "13 planes in all" in shown
    assert len(shown.splitlines()) < 30


def test_a_notebook_gets_a_picture(chair, chair_file):
    for shape in (chair, chair_file, SQUARE):
        shown, _ = DisplayFormatter().format(e3sym.detect(shape))
        assert shown["image/png"].startswith(b"\x89PNG") and "Result" in shown["text/plain"]
    result = e3sym.detect(chair_file)
    chair_file.unlink()
    assert result._repr_png_() is None


def test_a_pickled_result_is_whole_and_still_usable(chair):
    result = e3sym.detect(chair, tolerance=0.02)
    pickled = pickle.dumps(result)
    assert len(pickled) < 5000
    copy = pickle.loads(pickled)
    assert copy.to_dict() == result.to_dict() and len(copy.elements) == 2
    assert np.array_equal(
        e3sym.align(chair, copy.planes[0]).matrix, e3sym.align(chair, result.planes[0]).matrix
    )


def test_arrays_outlive_what_they_came_from(chair_file):
    points, expected = e3sym.read(chair_file).points, e3sym.read(chair_file).points.copy()
    gc.collect()
    others = [e3sym.sample("gear") for _ in range(10)]
    assert others and np.array_equal(points, expected)


TRIANGLE = np.identity(3)


@pytest.mark.parametrize(
    ("shape", "options", "error", "words"),
    [
        ("missing.ply", {}, e3sym.FileError, "missing.ply"),
        ("a\0.ply", {}, e3sym.ArgumentError, "null"),
        (np.ones((100, 3)), {}, e3sym.ShapeError, ""),
        (np.ones((0, 3)), {}, e3sym.ShapeError, ""),
        (np.ones((3, 100)), {}, e3sym.ArgumentError, "a row for each point"),
        (np.ones((100, 6)), {}, e3sym.ArgumentError, "dimensions=3"),
        (TRIANGLE * 1j, {}, TypeError, "real numbers"),
        (None, {}, TypeError, "NoneType"),
        ((TRIANGLE, [[0, 1, 3]]), {}, e3sym.Error, "3"),
        ((TRIANGLE, [[0, 1, -1]]), {}, e3sym.ArgumentError, "-1"),
        ((TRIANGLE, [[0, 1, 2**32 + 2]]), {}, e3sym.ArgumentError, "out of range"),
        ((TRIANGLE, [[0, 1]]), {}, e3sym.ArgumentError, "three or more"),
        (TRIANGLE, {"weights": [1, 1]}, e3sym.ArgumentError, "weights"),
        (TRIANGLE, {"labels": "element"}, e3sym.ArgumentError, "only of a file"),
        (TRIANGLE, {"tolerance": -1}, e3sym.ArgumentError, "tolerance"),
        (TRIANGLE, {"threads": 2**32}, e3sym.ArgumentError, "threads"),
        (TRIANGLE, {"method": "magic"}, e3sym.ArgumentError, "spectral"),
        (TRIANGLE, {"sensor": [0, 0]}, e3sym.ArgumentError, "sensor"),
        (TRIANGLE, {"tolerence": 0.1}, TypeError, "tolerence"),
    ],
)
def test_bad_input_names_the_cause(shape, options, error, words):
    with pytest.raises(error, match=words or None):
        e3sym.detect(shape, **options)
