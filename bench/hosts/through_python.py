"""Each feature through Python, beside the C calls in it. Arguments are numbers of points."""

import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

import e3sym
import numpy as np
import trimesh
from timing import print_heading, print_row


def features(points: np.ndarray, file: Path) -> dict[str, Callable[[], object]]:
    found = e3sym.detect(points)
    half = points[points @ [0.3, 0.8, 0.5] < np.quantile(points @ [0.3, 0.8, 0.5], 0.75)]
    return {
        "detect, and read its planes": lambda: e3sym.detect(points).planes,
        "detect, method e3sym": lambda: e3sym.detect(points, method="e3sym").planes,
        "detect, method spectral": lambda: e3sym.detect(points, method="spectral").planes,
        "detect, partial": lambda: e3sym.detect(half, partial=True).planes,
        "write PLY": lambda: e3sym.write(file, points),
        "read PLY": lambda: e3sym.read(file),
        "check": lambda: e3sym.check(points, found.planes[0]),
        "align, and move the points": lambda: e3sym.align(points, found).shape,
        "deviation": lambda: e3sym.deviation(points, found),
        "pairs": lambda: e3sym.pairs(points, found),
        "symmetrize": lambda: e3sym.symmetrize(points, found),
        "complete": lambda: e3sym.complete(half, found),
        "render": lambda: e3sym.render(points, found),
        "features": lambda: e3sym.features(points),
    }


def main() -> None:
    chair = e3sym.transform(e3sym.sample("chair", 7), e3sym.rotation([1, 2, 3], [1, 0, 0], 1))
    mesh = trimesh.Trimesh(chair.points, chair.faces)
    with tempfile.TemporaryDirectory() as folder:
        for count in map(int, sys.argv[1:] or [500, 10_000, 1_000_000, 10_000_000]):
            points = np.array(trimesh.sample.sample_surface(mesh, count, seed=1)[0])
            print_heading(f"{count:,} points of a chair", "Python")
            for label, run in features(points, Path(folder, "points.ply")).items():
                print_row(e3sym, label, run)
    print_heading("Meshes", "Python")
    print_row(e3sym, "detect, a trimesh", lambda: e3sym.detect(mesh).planes)
    print_row(e3sym, "bop", lambda: e3sym.bop(mesh))
    print_row(
        e3sym,
        "train, one epoch of 16 shapes",
        lambda: e3sym.train([mesh] * 16, epochs=1, epoch_size=16),
    )


main()
