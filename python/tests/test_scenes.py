"""Parts, copies and patterns."""

import gc

import e3sym
import numpy as np
import pytest


@pytest.fixture
def scene_file(tmp_path):
    """A gear, a chiral shape, and the mirror image of that."""
    gear, chiral = e3sym.sample("gear:11"), e3sym.sample("C3")
    points = [gear.points, chiral.points + np.array([3, 0, 0]), np.array([6, 0, 0]) - chiral.points]
    first, second = np.cumsum([len(p) for p in points[:2]]).tolist()
    faces = [gear.faces, chiral.faces + first, chiral.faces[:, ::-1] + second]
    e3sym.write(tmp_path / "scene.ply", (np.vstack(points), np.vstack(faces)))
    return tmp_path / "scene.ply"


def test_parts_agree_with_the_command(command, scene_file):
    ours, theirs = e3sym.parts(scene_file), command("parts", "--json", "--members", scene_file)
    wanted = [("D11h", 0, False), ("C3", 1, False), ("C3", 1, True)]
    assert [(p.result.group, p.design, p.mirrored) for p in ours.parts] == wanted
    assert [(p["group"], p["design"], p["mirrored"]) for p in theirs["parts"]] == wanted
    assert [p.members.tolist() for p in ours.patterns] == [
        p["triangles"] for p in theirs["patterns"]
    ]
    assert ours.ground is theirs["ground"] is None and ours.render((90, 30)).std() > 0
    assert "3 separate bodies" in command("detect", scene_file)


def test_a_part_outlives_its_scene(scene_file):
    part = e3sym.parts(scene_file).parts[2]
    gc.collect()
    assert e3sym.deviation(part.shape, part.result).rms < 1e-4


def test_parts_are_written_and_compared(command, scene_file, tmp_path):
    command("parts", scene_file, "-o", tmp_path / "part.ply")
    files = [tmp_path / f"part-{i}.ply" for i in range(3)]
    assert e3sym.compare(files[1], files[2]).verdict == "mirrored"
    assert command("compare", "--json", files[1], files[2])["verdict"] == "mirrored"
    different = e3sym.compare(files[0], files[1])
    assert different.verdict == "different" and different.differences and different.rms > 0.01
    command("parts", scene_file, "--point-labels", "-o", tmp_path / "labels.csv")
    labels = np.genfromtxt(tmp_path / "labels.csv", delimiter=",", names=True)["part"]
    assert labels.tolist() == e3sym.parts(scene_file).labels.tolist()


def test_molecules_are_compared_by_their_elements(command, tmp_path):
    """Each file, and each array of text, numbers its elements in its own way."""
    atoms = np.array([[0, 0, 0], [1, 1, 1], [1, -1, -1], [-1, 1, -1], [-1, -1, 1]]) * 0.9
    names = np.array(["C", "H", "F", "Cl", "Br"])
    for name, order, sign in ("r", [0, 1, 2, 3, 4], 1), ("s", [4, 2, 0, 3, 1], -1):
        rows = [f"{names[i]} " + " ".join(map(str, sign * atoms[i])) for i in order]
        (tmp_path / f"{name}.xyz").write_text("\n".join(["5", name, *rows, ""]))
    right, left = tmp_path / "r.xyz", tmp_path / "s.xyz"
    assert command("compare", "--json", right, left)["verdict"] == "mirrored"
    assert e3sym.compare(right, left).verdict == "mirrored"
    assert e3sym.compare(right, e3sym.Shape(atoms + 2, labels=names)).verdict == "same"
    other = e3sym.compare(right, e3sym.Shape(atoms, labels=np.array(["C", "I", "F", "Cl", "Br"])))
    assert other.verdict == "different" and np.allclose(other.differences[0].center, atoms[1])
