"""Writes the parts on which the limits of `e3sym bop` are chosen, and scores the command on them.

    python bench/pose_parts.py FOLDER [SEED]     # needs manifold3d, numpy, opencv and trimesh

A part's label follows from how it is built. A feature that gives it its purpose, such as a keyway,
a head or a spoke, breaks a turn. A detail, such as a thread, lettering or a pin hole, does not.
"""

from __future__ import annotations

import json
import subprocess
import sys
from collections.abc import Callable, Iterator
from pathlib import Path

import cv2
import numpy as np
import trimesh
from manifold3d import CrossSection, Manifold

Draw = Callable[[float, float], float]
Parts = Iterator[tuple[str, str, Manifold]]


def rod(radius: float, low: float, high: float, sides: int = 48) -> Manifold:
    return Manifold.cylinder(high - low, radius, radius, sides).translate((0, 0, low))


def box(x: float, y: float, z: float, at: tuple[float, float, float] = (0, 0, 0)) -> Manifold:
    return Manifold.cube((x, y, z), True).translate(at)


def ring(part: Manifold, count: int) -> Manifold:
    return sum((part.rotate((0, 0, 360 * i / count)) for i in range(count)), Manifold())


def thread(radius: float, pitch: float, length: float) -> Manifold:
    turns = length / pitch
    section = CrossSection.circle(radius - 0.3 * pitch, 24).translate((0.3 * pitch, 0))
    return Manifold.extrude(section, length, int(12 * turns), 360 * turns)


def toothed(count: int, height: float, width: float) -> Manifold:
    angles = np.arange(4 * count) * np.pi / (2 * count)
    radii = 1 - height * np.tile([0, 0, 1, 1], count)
    outline = np.c_[radii * np.cos(angles), radii * np.sin(angles)]
    return Manifold.extrude(CrossSection([outline]), width)


def long_parts(u: Draw) -> Parts:
    length = u(8, 16)
    shaft, key = rod(1, 0, length), u(0.25, 0.4) * length
    yield "pin", "Dinf", shaft
    yield "keyway", "C1", shaft - box(0.7, 0.6, key, (1, 0, 0.6 * key))
    yield "flat", "C1", shaft - box(2 * u(0.25, 0.4), 2, key, (1, 0, key / 2))
    yield "step", "Cinf", rod(u(0.6, 0.8), 0, length) + rod(1, 0, u(0.6, 0.8) * length)
    yield "nail", "Cinf", rod(1, 0, u(25, 60)) + rod(u(2, 2.6), 0, u(0.5, 1))
    yield "bolt", "C6", rod(1, 0, u(4, 12)) + rod(1.9, -1.3, 0, 6)
    yield "screw", "Cinf", thread(1, u(0.25, 0.33), u(3, 8)) + rod(1.6, -1.5, 0.1)
    yield "stud", "Dinf", thread(1, u(0.25, 0.33), u(6, 10))
    yield "spacer", "D6", rod(1, 0, u(3, 8), 6) - rod(0.5, -1, 9)
    yield "angle", "C2", box(2, 2, length) - box(2, 2, 20, (0.2, 0.2, 0))
    yield "uneven-angle", "C1", box(2, u(2.6, 3.5), length) - box(2, 4, 20, (0.2, 0.9, 0))


def flat_parts(u: Draw) -> Parts:
    width, thick = u(1.1, 1.5), u(0.04, 0.2)
    plate, hole = box(2, width, thick), rod(u(0.13, 0.2), -1, 1)
    yield "square", "D4", box(2, 2, thick)
    yield "plate", "D2", plate
    yield "holes", "C1", plate - hole.translate((0.6, 0.25, 0)) - hole.translate((-0.1, -0.3, 0))
    yield "notch", "C1", plate - box(u(0.7, 1), u(0.6, 0.8), 1, (1, width / 2, 0))
    yield "cam", "C2", rod(1, 0, thick) - hole.translate((0.6, 0, 0))
    yield "gusset", "C1", Manifold.extrude(CrossSection([[(0, 0), (2, 0), (0, width)]]), thick)
    yield "pin-hole", "D2", plate - rod(u(0.02, 0.05), -1, 1).translate((0.6, 0.25, 0))
    rise = u(0.004, 0.012)
    letters = sum(
        (box(0.03, 0.2, 2 * rise, (0.1 * i, 0.2, thick / 2)) for i in range(6)), Manifold()
    )
    yield "lettered", "D2", plate + letters
    yield "oval", "D2", rod(1, 0, thick).scale((u(1.2, 1.4), 1, 1))
    yield "nut", "D6", rod(1, 0, u(0.5, 0.9), 6) - rod(0.5, -1, 2)
    spokes = int(u(3, 8))
    rim = rod(1, -thick, thick) - rod(u(0.75, 0.88), -1, 1) + rod(0.25, -thick, thick)
    yield "wheel", f"D{spokes}", rim + ring(box(0.9, u(0.12, 0.25), thick, (0.45, 0, 0)), spokes)
    for name, teeth in (("pinion", int(u(10, 26))), ("gear", int(u(30, 61)))):
        gear = toothed(teeth, 4.5 / (teeth + 2), u(0.2, 0.5))
        yield name, f"C{teeth}", gear + rod(0.5, 0, 0.9) - rod(0.25, -1, 2)
    bolts = int(u(3, 7))
    flange = rod(1, 0, 0.2) + rod(0.45, 0, u(0.5, 0.9)) - rod(0.3, -1, 2)
    yield (
        "flange",
        f"C{bolts}",
        flange - ring(rod(u(0.12, 0.16), -1, 1).translate((0.74, 0, 0)), bolts),
    )


def squat_parts(u: Draw) -> Parts:
    height = u(1.6, 2.6)
    cup = rod(1, 0, height) - rod(0.9, 0.15, 3)
    handle = (rod(0.6, -0.1, 0.1) - rod(0.45, -1, 1)).rotate((90, 0, 0))
    yield "mug", "C1", cup + (handle.translate((1.05, 0, height / 2)) - rod(0.95, 0, 3))
    yield "knurled", "Cinf", toothed(int(u(40, 70)), 0.03, 0.7) + rod(0.5, 0, height)
    cap = rod(1, 0, 1.2) + thread(0.7, 0.2, height) - rod(0.45, 0.5, 3)
    flutes = ring(rod(0.25, -1, u(0.4, 0.7)).translate((1.25 - u(0.05, 0.1), 0, 0)), int(u(6, 10)))
    yield "fluted", "Cinf", cap - flutes
    socket = cup + rod(1.15, 0, 0.6) + rod(0.4, 0, 0.9)
    clips = ring(box(0.3, u(0.2, 0.35), 0.3, (1.15, 0, 0.3)), 2)
    yield "socket", "Cinf", socket - clips - ring(rod(0.08, -1, 1).translate((0.65, 0, 0)), 2)
    case = box(3, 2, 1.4) + box(2.6, 1.6, 0.4, (0, 0, 0.7)) - box(2.4, 1.5, 1, (0, 0, -0.6))
    gland = rod(u(0.15, 0.22), 0, u(0.2, 0.35)).rotate((0, 90, 0)).translate((1.5, 0, 0))
    yield "gland", "C2", case + gland
    yield "latch", "C2", case + box(u(0.3, 0.6), 0.2, 0.3, (0.5, 1, 0))
    yield "ribbed", "C2", case + box(0.08, 1.5, 0.3, (u(0.3, 0.8), 0, -0.2))
    yield "window", "C1", case - box(u(1, 1.3), u(1, 1.3), 1.4, (0.6, 0, 0.9))
    yield (
        "spout",
        "C1",
        case + rod(u(0.4, 0.5), 0, u(0.8, 1.2)).rotate((0, 90, 0)).translate((1.5, 0, 0)),
    )
    yield (
        "slanted",
        "C1",
        cup - box(4, 4, 2).rotate((u(14, 22), 0, 0)).translate((0, 0, height + 0.7)),
    )
    yield "hollow", "O", box(2, 2, 2) - box(1, u(0.5, 1), 0.7, (0.3, 0.2, 0.1))


def painted_cans(rng: np.random.Generator) -> Iterator[tuple[str, str, np.ndarray]]:
    """Textures for a can's side. Each has grain, dirt, and the shading of a scan."""
    u, side = rng.uniform, 256
    around, along = np.meshgrid(np.arange(side) / side, np.arange(side) / side)
    base, ink = rng.uniform(150, 240, 3), rng.uniform(10, 90, 3)
    logo = (abs(around - 0.25) < u(0.05, 0.09)) & (abs(along - 0.5) < u(0.12, 0.2))
    prints = {
        "plain": ("Cinf", along < 0),
        "logo": ("C1", logo),
        "two-logos": ("C2", logo | np.roll(logo, side // 2, 1)),
        "banded": ("Cinf", abs(along - 0.3) < 0.1),
        "stamped": ("Cinf", (abs(around - 0.25) < 0.03) & (abs(along - 0.2) < 0.03)),
    }
    for name, (group, printed) in prints.items():
        light = 1 - u(0.1, 0.18) * (1 + np.sin(2 * np.pi * (around + u())))
        light *= 1 + 0.08 * np.sin(90 * around + 5 * np.sin(9 * along))
        for x, y in rng.random((40, 2)):
            light[np.hypot(around - x, along - y) < u(0.003, 0.01)] *= 0.5
        pixels = np.where(printed[..., None], ink, base) * light[..., None]
        yield name, group, np.clip(pixels + rng.normal(0, 6, pixels.shape), 0, 255).astype(np.uint8)


def write_can(path: Path, texture: np.ndarray, height: float) -> None:
    """An open cone, so that its shape is Cinf."""
    around, along = np.tile(np.linspace(0, 1, 49), 2), np.repeat([0, 1], 49)
    rim = np.exp(2j * np.pi * around) * (1 + 0.3 * along)
    rows = np.c_[rim.real, rim.imag, height * along, around, along]
    cv2.imwrite(str(path.with_suffix(".png")), texture)
    lines = ["ply", "format ascii 1.0", f"comment TextureFile {path.stem}.png", "element vertex 98"]
    lines += [f"property float {name}" for name in ("x", "y", "z", "texture_u", "texture_v")]
    lines += ["element face 48", "property list uchar int vertex_indices", "end_header"]
    lines += [" ".join(map(str, row)) for row in rows]
    lines += [f"4 {i} {i + 1} {i + 50} {i + 49}" for i in range(48)]
    path.write_text("\n".join(lines) + "\n")


def write_parts(folder: Path, rng: np.random.Generator, copy: int) -> Iterator[tuple[str, str]]:
    for family in (long_parts, flat_parts, squat_parts):
        for name, group, part in family(rng.uniform):
            made = part.to_mesh()
            mesh = trimesh.Trimesh(made.vert_properties[:, :3], made.tri_verts)
            mesh.apply_transform(trimesh.transformations.random_rotation_matrix(rng.random(3)))
            mesh.export(folder / f"{name}-{copy}.ply")
            yield f"{name}-{copy}", group
    for name, group, texture in painted_cans(rng):
        write_can(folder / f"{name}-{copy}.ply", texture, rng.uniform(2, 3))
        yield f"{name}-{copy}", group


def group_of(entry: dict[str, list[list[float]]]) -> str:
    turns = np.reshape(entry.get("symmetries_discrete", []), (-1, 4, 4))[:, :3, :3]
    if "symmetries_continuous" in entry:
        return "Dinf" if len(turns) else "Cinf"
    halves = int((np.trace(turns, axis1=1, axis2=2) < -0.9999).sum())
    order = len(turns) + 1
    return "O" if (order, halves) == (24, 9) else f"D{order // 2}" if halves > 1 else f"C{order}"


def main(folder: Path, seed: int) -> None:
    rng = np.random.default_rng(seed)
    folder.mkdir(parents=True, exist_ok=True)
    labels = dict(label for copy in range(3) for label in write_parts(folder, rng, copy))
    run = subprocess.run(["e3sym", "bop", folder], capture_output=True, check=True, text=True)
    found = {name: group_of(entry) for name, entry in json.loads(run.stdout).items()}
    wrong = [name for name in labels if found[name] != labels[name]]
    for name in wrong:
        print(f"{name}: {found[name]}, not {labels[name]}")
    doubtful = {name for name in labels if f"{name}.ply" in run.stderr}
    print(
        f"{len(labels) - len(wrong)} of {len(labels)} right; {len(doubtful)} borderline,", end=" "
    )
    print(f"among them {len(doubtful.intersection(wrong))} of the {len(wrong)} wrong ones")


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]) if len(sys.argv) > 2 else 0)
