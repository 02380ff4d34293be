"""Pictures and volumes."""

import pickle

import e3sym
import numpy as np
import pytest


@pytest.fixture(scope="module")
def pinwheel():
    """Five curled arms about (90, 70), and so no mirror."""
    y, x = np.mgrid[:150, :200] - np.array([70, 90])[:, None, None]
    r = np.hypot(x, y)
    arms = np.clip(4 * np.cos(5 * np.arctan2(y, x) + r / 12), 0, 1) * np.clip(55 - r, 0, 1)
    return (255 * arms).astype(np.uint8)


@pytest.fixture(scope="module")
def head():
    """Blobs that the plane i = 19.5 mirrors, and their place in the world."""
    places = np.moveaxis(np.indices((40, 44, 30)), 0, -1) - [19.5, 22, 15]
    places[..., 0] = abs(places[..., 0])
    centers = [(9, 10, 3), (4, -12, 6), (11, -3, -7), (0, 4, -4)]
    values = sum(np.exp(-np.square(places - at).sum(-1) / 16) for at in centers)
    to_world = e3sym.rotation([1, 2, 3], [5, 0, 9], 0.6) @ np.diag([2, 2, 2.5, 1])
    return e3sym.volume(values.astype("f4"), to_world)


def test_a_picture_as_an_array_and_as_a_file(pinwheel, tmp_path):
    e3sym.write(tmp_path / "a.png", pinwheel)
    assert np.array_equal(e3sym.read(tmp_path / "a.png").values, pinwheel)
    for given in (
        pinwheel,
        np.dstack([pinwheel] * 3),
        e3sym.picture(pinwheel / 255),
        tmp_path / "a.png",
    ):
        result = e3sym.detect(given)
        assert (result.group, result.cloud.kind) == ("C5", "picture")
        assert np.allclose(result.axes[0].point, [90, 70], atol=0.2)
        assert 50 < result.axes[0].radius < 62
    assert result._repr_png_().startswith(b"\x89PNG")
    assert e3sym.check(pinwheel, result.axes[0])
    with pytest.raises(e3sym.FileError, match="is the input"):
        e3sym.write(tmp_path / "a.png", e3sym.symmetrize(tmp_path / "a.png").shape)


@pytest.mark.parametrize("order", ["C", "F"])
def test_a_volume_in_either_order(head, order):
    plane = e3sym.detect(e3sym.volume(head.values.copy(order), head.to_world)).planes[0]
    assert abs(plane.normal @ head.to_world[:3, 0]) == pytest.approx(2, abs=1e-3)
    assert abs(plane.normal @ (head.to_world @ [19.5, 0, 0, 1])[:3] + plane.offset) < 0.3


@pytest.mark.parametrize("name", ["a.nii.gz", "a.nrrd"])
def test_a_volume_comes_back_from_a_file(head, tmp_path, name):
    e3sym.write(tmp_path / name, head)
    read = pickle.loads(pickle.dumps(e3sym.read(tmp_path / name)))
    assert np.array_equal(read.values, head.values)
    assert np.allclose(read.to_world, head.to_world, atol=1e-5)


def test_the_operations(head):
    marked = e3sym.volume(head.values.copy(), head.to_world)
    marked.values[27:30, 30:33, 16:19] += 0.5
    result = e3sym.detect(head)
    deviation = e3sym.deviation(marked, result)
    assert deviation.shape.values[28, 31, 17] == pytest.approx(0.5, abs=0.02)
    assert deviation.colors().shape == e3sym.render(head).shape == (512, 1536, 3)
    even = e3sym.symmetrize(marked, result).shape.values
    assert np.allclose(even, even[::-1], atol=0.02)
    upright = e3sym.detect(e3sym.align(head).shape).planes[0]
    assert np.allclose([*upright.normal, upright.offset], [1, 0, 0, 0], atol=0.1)


@pytest.mark.parametrize("region", [(90, 70, 62), (25, 5, 155, 135)])
def test_a_region_of_a_picture_has_no_z(pinwheel, region):
    both = np.hstack([pinwheel, pinwheel[::-1, ::-1]])
    axis = e3sym.detect(both, only=region).axes[0]
    assert axis.order == 5 and np.allclose(axis.point, [90, 70], atol=0.5)


def test_a_depth_picture(tmp_path):
    e3sym.write(tmp_path / "d.png", e3sym.picture(np.array([[0, 1000], [2000, 500]], np.uint16)))
    scan = e3sym.read_depth(tmp_path / "d.png", [500, 250, 0, 0], 0.001)
    assert np.allclose(scan.points, [[0.002, 0, 1], [0, 0.008, 2], [0.001, 0.002, 0.5]])
