import json
import pickle

import e3sym
import numpy as np
import pytest
import trimesh


@pytest.fixture(scope="module")
def dented():
    """An egg with two mirrors, a vertex of which is pushed in by 0.02."""
    ball = trimesh.creation.icosphere(4)
    points = np.array(ball.vertices) * [0.5, 0.8, 1]
    points[:, :2] *= 1 + 0.3 * points[:, 2:]
    dent = int(np.argmax(ball.vertices @ [1, 1, 0.5]))
    points[dent] -= 0.02 * trimesh.Trimesh(points, ball.faces).vertex_normals[dent]
    return e3sym.Shape(points, ball.faces), dent


def test_info_and_read(chair, chair_file, command):
    found, mesh = e3sym.info(chair_file), trimesh.Trimesh(chair.points, chair.faces)
    assert (found.points, found.triangles) == (len(chair.points), len(chair.faces))
    assert found.area == pytest.approx(mesh.area) == command("info", "--json", chair_file)["area"]
    assert np.array([found.min, found.max]) == pytest.approx(mesh.bounds)
    assert np.array_equal(e3sym.read(chair_file).faces, chair.faces)


def test_columns_of_a_table(tmp_path):
    (tmp_path / "marks").write_text("x,y,kind\n1,1,a\n-1,1,b\n-1,-1,a\n1,-1,b\n")
    assert e3sym.detect(tmp_path / "marks", format="csv", dimensions=2, labels="kind").group == "D2"


def test_write_guards_its_source_and_warns_of_losses(chair_file, tmp_path):
    before, posed = chair_file.read_bytes(), e3sym.align(chair_file).shape
    with pytest.raises(e3sym.Error):
        e3sym.write(chair_file, posed)
    assert chair_file.read_bytes() == before
    e3sym.write(chair_file, posed, replace_source=True)
    assert e3sym.read(chair_file).points == pytest.approx(posed.points, abs=1e-6)
    with pytest.warns(e3sym.LossWarning):
        e3sym.write(tmp_path / "points.xyz", posed)


def test_align(chair):
    for axis, name in enumerate("xy"):
        pose = e3sym.align(chair, mirror=name, ground=True)
        assert e3sym.check(pose.shape, e3sym.mirror(np.identity(3)[axis])).rms < 1e-4
        assert pose.shape.points[:, 2].min() == pytest.approx(0, abs=1e-6)
    assert np.linalg.det(pose.matrix) == pytest.approx(1)


def test_an_aligned_file_keeps_its_normals_and_turns_them(chair, tmp_path):
    mesh = trimesh.Trimesh(chair.points, chair.faces)
    mesh.export(tmp_path / "in.ply", vertex_normal=True)
    pose = e3sym.align(tmp_path / "in.ply")
    e3sym.write(tmp_path / "out.ply", pose.shape)
    with open(tmp_path / "out.ply", "rb") as file:
        written = trimesh.exchange.ply.load_ply(file)
    assert written["vertices"] == pytest.approx(pose.shape.points, abs=1e-5)
    turned = mesh.vertex_normals @ pose.matrix[:3, :3].T
    assert written["vertex_normals"] == pytest.approx(turned, abs=1e-5)


def test_a_change_of_units_keeps_polygons_and_a_stretch_warns(tmp_path):
    (tmp_path / "in.obj").write_text("v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\nf 1 2 3 4\n")
    e3sym.write(tmp_path / "out.obj", e3sym.transform(tmp_path / "in.obj", np.diag([5, 5, 5, 1])))
    assert "f 1 2 3 4" in (tmp_path / "out.obj").read_text()
    assert e3sym.info(tmp_path / "out.obj").area == 25
    with pytest.warns(e3sym.LossWarning):
        e3sym.transform(tmp_path / "in.obj", np.diag([1, 2, 1, 1]))


def test_check_scores_and_refines(chair):
    plane = e3sym.detect(chair).planes[0]
    off = e3sym.mirror(plane.normal, plane.offset + 0.04)
    assert e3sym.check(chair, plane) and not e3sym.check(chair, off)
    normal, offset = e3sym.plane_of(e3sym.check(chair, off, refine=True).matrix)
    assert offset * (normal @ plane.normal) == pytest.approx(plane.offset, abs=1e-2)
    gear = e3sym.sample("gear:11")
    assert e3sym.check(gear, e3sym.detect(gear).axes[0])
    assert not e3sym.check(gear, e3sym.rotation([0, 0, 1], [0, 0, 0], np.pi / 11))


def test_deviation_finds_the_dent(dented, tmp_path):
    shape, dent = dented
    found = e3sym.deviation(shape)
    assert found.largest_point == dent
    assert found.distances[dent] == pytest.approx(-0.02, rel=0.1)
    red, _, blue = found.colors()[dent]
    assert blue > red
    found.write(tmp_path / "painted.ply")
    assert b" deviation\n" in (tmp_path / "painted.ply").read_bytes()
    assert np.array_equal(e3sym.read(tmp_path / "painted.ply").colors, found.colors())


def test_symmetrize(dented):
    shape, dent = dented
    mirror = e3sym.mirror([1, 0, 0])
    mean = e3sym.symmetrize(shape, mirror)
    assert mean.only_moved and mean.largest_move == pytest.approx(0.01, rel=0.1)
    assert e3sym.deviation(mean.shape, mirror).largest < 1e-6
    for sign, keeps_dent in ((1, True), (-1, False)):
        points = e3sym.symmetrize(shape, mirror, side=[sign, 0, 0]).shape.points
        assert (np.linalg.norm(points - shape.points[dent], axis=1).min() < 1e-6) == keeps_dent


def test_pairs(dented):
    shape, _ = dented
    found = e3sym.pairs(shape, e3sym.mirror([1, 0, 0]))
    gaps = np.linalg.norm(shape.points * [-1, 1, 1] - shape.points[found.partners], axis=1)
    assert gaps == pytest.approx(found.distances, abs=1e-6)
    assert np.count_nonzero(gaps > 1e-6) == 2


def test_complete(chair, scan):
    plane = e3sym.detect(chair).planes[0]
    side = scan @ plane.normal + plane.offset
    hole = np.linalg.norm(scan - scan[np.argmax(side)], axis=1) < 0.2
    whole = e3sym.complete(scan[~hole])
    assert whole.added_points == pytest.approx(hole.sum(), rel=0.4)
    assert np.array_equal(whole.shape.points[: np.count_nonzero(~hole)], scan[~hole])


def test_a_hole_is_stitched_and_its_patch_is_closed(dented):
    shape, _ = dented
    place, mirror = shape.points[shape.points[:, 0].argmax()], e3sym.mirror([1, 0, 0])
    kept = np.linalg.norm(shape.points[shape.faces[:, 0]] - place, axis=1) > 0.25
    holed = e3sym.Shape(shape.points, shape.faces[kept])
    for patch_only in (False, True):
        made = e3sym.complete(holed, mirror, at=place, patch_only=patch_only)
        assert made.open_edges == 0 and made.added_triangles > 0
        assert trimesh.Trimesh(made.shape.points, made.shape.faces).is_watertight


def test_sector_agrees_with_the_command(command, tmp_path):
    gear = e3sym.sample("gear:12")
    e3sym.write(tmp_path / "gear.ply", gear)
    piece = e3sym.sector(gear, group="C12")
    assert piece.group == "C12" and piece.matrices.shape == (12, 4, 4)
    volume = trimesh.Trimesh(piece.shape.points, piece.shape.faces).volume
    assert 12 * volume == pytest.approx(trimesh.Trimesh(gear.points, gear.faces).volume, rel=1e-3)
    assert piece.corner_weights.sum(axis=2) == pytest.approx(1, abs=1e-5)
    paths = tmp_path / "gear.ply", "-o", tmp_path / "piece.ply"
    assert command("sector", "--json", "--group", "C12", *paths)["copies"] == 12


def test_align_nearest_and_up_in_gltf(tmp_path):
    vase = e3sym.sample("vase")
    assert e3sym.align(vase, nearest=True).matrix == pytest.approx(np.identity(4), abs=1e-3)
    e3sym.write(tmp_path / "vase.glb", vase)
    axis = e3sym.detect(e3sym.align(tmp_path / "vase.glb").shape).axes[0]
    assert abs(axis.direction[1]) == pytest.approx(1, abs=1e-4)


def test_an_operation_without_its_symmetry_fails():
    with pytest.raises(e3sym.NoSymmetryError):
        e3sym.pairs(e3sym.sample("blob"))
    with pytest.raises(e3sym.ArgumentError, match="shape"):
        e3sym.pairs(e3sym.sample("C1"), np.identity(3))


def test_view(chair, tmp_path):
    e3sym.view(chair, tmp_path / "a.PNG", size=(300, 200))
    assert (tmp_path / "a.PNG").read_bytes()[16:24] == (300 << 32 | 200).to_bytes(8, "big")
    assert len(np.unique(e3sym.render(chair, size=(90, 60)).reshape(-1, 3), axis=0)) > 10
    e3sym.view(chair, tmp_path / "a.glb")
    (glyph,) = e3sym.glyphs(chair)
    assert len(e3sym.read(tmp_path / "a.glb").faces) == len(chair.faces) + len(glyph.shape.faces)
    with pytest.raises(e3sym.ArgumentError, match="replace"):
        e3sym.view(tmp_path / "a.glb", tmp_path / "a.glb")


def test_bop_agrees_with_the_command(command, tmp_path):
    e3sym.write(tmp_path / "obj_000001.ply", e3sym.sample("C4v"))
    e3sym.write(tmp_path / "obj_000012.ply", trimesh.creation.cone(1, 3, 90))
    ours, theirs = e3sym.models_info(tmp_path), command("bop", tmp_path)
    assert len(ours["1"]["symmetries_discrete"]) == 3 and ours["12"]["symmetries_continuous"]
    assert {k: set(v) for k, v in ours.items()} == {k: set(v) for k, v in theirs.items()}
    for key, value in theirs["1"].items():
        assert np.array(ours["1"][key]) == pytest.approx(np.array(value), abs=1e-6)


def test_features_ignore_pose(chair, tmp_path):
    upright = e3sym.sample("chair")
    here = e3sym.features(chair, chair.points[:50])
    there = e3sym.features(upright, upright.points[:50])
    assert here.values.shape == (50, 128)
    same, other = (np.abs(here.values - x).sum() for x in (there.values, there.values[::-1]))
    assert same < other / 2
    here.write(tmp_path / "features.ply")
    assert np.array_equal(e3sym.read(tmp_path / "features.ply").colors, here.colors)


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "shapes").mkdir()
    for seed in range(6):
        e3sym.write(tmp_path / "shapes" / f"{seed}.ply", e3sym.sample("chair", seed))
    return tmp_path / "shapes"


def test_training_resumes_and_agrees_with_the_command(folder, tmp_path, command):
    out, epochs = tmp_path / "ours.model", []
    with pytest.raises(e3sym.CancelledError):
        e3sym.train(
            folder, out=out, epochs=2, epoch_size=8, seed=3, on_epoch=lambda now: now.epoch == 1
        )
    assert not out.exists()
    model = e3sym.train(folder, out=out, epochs=2, epoch_size=8, seed=3, on_epoch=epochs.append)
    assert epochs[0].resumed and (epochs[-1].epoch, epochs[-1].resumed) == (2, False)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["ours.model", "shapes"]
    command(
        "train",
        folder,
        "--out",
        tmp_path / "theirs.model",
        "--epochs",
        2,
        "--epoch-size",
        8,
        "--seed",
        3,
    )
    assert out.read_bytes() == (tmp_path / "theirs.model").read_bytes() == model.to_bytes()
    assert pickle.loads(pickle.dumps(model)).to_bytes() == model.to_bytes()


def test_a_model_is_used_and_a_damaged_file_is_named(folder, chair, tmp_path):
    (folder / "broken.ply").write_text("ply\n")
    with pytest.warns(UserWarning, match="broken.ply"):
        e3sym.train(folder, out=tmp_path / "initial", epochs=0)
    initial = e3sym.features(chair, model=tmp_path / "initial")
    assert not np.array_equal(initial.values, e3sym.features(chair).values)
    with pytest.raises(e3sym.FormatError):
        e3sym.detect(chair, model=folder / "broken.ply")


def test_evaluate_agrees_with_the_command(folder, tmp_path, command):
    plane = e3sym.detect(folder / "0.ply").planes[0]
    labels = {f"{seed}.ply": [[*plane.normal, plane.offset]] for seed in range(4)}
    labels.update({"4.ply": [[0, 0, 1, 0]], "5.ply": []})
    (tmp_path / "labels.json").write_text(json.dumps(labels))
    score = e3sym.evaluate((folder / name, planes) for name, planes in labels.items())
    assert 0.5 < score.f_score < 1
    printed = command("eval", "--json", folder, tmp_path / "labels.json")
    assert vars(score) == pytest.approx({key: printed[key] for key in vars(score)})
