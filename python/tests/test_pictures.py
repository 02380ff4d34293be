"""Labels for pose estimation, and what is drawn."""

import e3sym
import numpy as np
import pytest
import trimesh


@pytest.fixture
def painted():
    """A square pyramid with one red side."""
    mesh = trimesh.creation.cone(1, 0.7, 4)
    colors = np.full((len(mesh.faces), 3), 200, np.uint8)
    colors[np.argmax(mesh.face_normals @ [1, 1, 1])] = 200, 0, 0
    return e3sym.Shape(mesh.vertices, mesh.faces, paint=e3sym.Paint(colors=colors))


def test_bop_sees_paint_unless_told_not_to(painted):
    assert e3sym.bop(painted).group == "C1"
    assert e3sym.bop(painted, use_colors=False).group == "C4"


def test_a_picture_shows_paint(painted):
    pixels = e3sym.render(painted, size=(300, 100)).astype(int)
    assert np.count_nonzero((pixels[..., 0] > 80) & (pixels[..., 1] < 25)) > 100


@pytest.mark.filterwarnings("ignore:.*borderline")
def test_any_meshes_are_labelled_as_by_the_command(command, tmp_path):
    parts = tmp_path / "parts"
    parts.mkdir()
    e3sym.write(parts / "table.stl", e3sym.sample("table"))
    e3sym.write(parts / "obj_007.obj", e3sym.sample("chair"))
    e3sym.write(parts / "points.xyz", e3sym.sample("chair").points)
    e3sym.write(tmp_path / "fan.ply", e3sym.sample("propeller:3"))
    given = [parts, tmp_path / "fan.ply"]
    ours = e3sym.models_info(given, sheet=tmp_path / "ours.png")
    theirs = command("bop", *given, "--sheet", tmp_path / "theirs.png")
    for models in (ours, theirs):
        turns = {key: len(entry.get("symmetries_discrete", [])) for key, entry in models.items()}
        assert turns == {"7": 0, "table": 1, "fan": 2}
    assert (tmp_path / "ours.png").read_bytes() == (tmp_path / "theirs.png").read_bytes()
    with pytest.raises(e3sym.ArgumentError, match="same name"):
        e3sym.models_info([tmp_path / "fan.ply"] * 2)


def test_exceptions_are_drawn_in_a_scene(tmp_path):
    boss = trimesh.creation.box([0.4, 0.4, 0.3]).apply_translation([3, 1, 0.55])
    plate = trimesh.creation.box([10, 6, 1]) + boss
    (ball,) = (g for g in e3sym.glyphs(plate, exceptions=True) if g.operation == "identity")
    assert ball.shape.points.mean(axis=0) == pytest.approx([3, 1, 0.55], abs=0.2)
    assert trimesh.Trimesh(ball.shape.points, ball.shape.faces).is_volume
    e3sym.view(plate, tmp_path / "plate.glb")
    assert ball.name in trimesh.load(tmp_path / "plate.glb").graph.nodes
