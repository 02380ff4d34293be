import json
import subprocess
import sysconfig
from pathlib import Path

import e3sym
import numpy as np
import pytest


@pytest.fixture(scope="session")
def checkout():
    return Path(__file__).parents[2]


@pytest.fixture(scope="session")
def command():
    """Runs the wheel's own e3sym command, and parses what it prints."""

    def run(*arguments):
        line = [Path(sysconfig.get_path("scripts"), "e3sym"), *map(str, arguments)]
        printed = subprocess.run(line, check=True, capture_output=True, text=True).stdout
        return json.loads(printed) if printed.startswith("{") else printed

    return run


@pytest.fixture(scope="session")
def motion():
    matrix = e3sym.rotation([1, 2, 3], [0, 0, 0], 0.7)
    matrix[:3, 3] = [5, -2, 1]
    return matrix


@pytest.fixture(scope="session")
def chair(motion):
    """A mesh with one mirror, in no special pose."""
    return e3sym.transform(e3sym.sample("chair"), motion)


@pytest.fixture
def chair_file(chair, tmp_path):
    e3sym.write(tmp_path / "chair.ply", chair)
    return tmp_path / "chair.ply"


@pytest.fixture(scope="session")
def scan(chair):
    """10,000 points of the chair."""
    import trimesh

    mesh = trimesh.Trimesh(chair.points, chair.faces)
    return np.array(trimesh.sample.sample_surface(mesh, 10_000, seed=1)[0])
