"""Installs the zip in Debian's Blender and, as an extension, in the bpy module."""

import os
import subprocess
from pathlib import Path

import numpy as np
import open3d
import pytest

HERE = Path(__file__).parent
BUILD = Path(os.environ["E3SYM_BUILD"])
HOSTS = {
    "debian": [
        "blender",
        "--background",
        "--factory-startup",
        "--python-exit-code",
        "1",
        "--python",
    ],
    "bpy": [os.environ.get("BPY_PYTHON", BUILD / "hosts/bpy/bin/python")],
}


def run(line, home):
    (addon,) = BUILD.glob("e3sym_blender-*.zip")
    # Debian's Blender finds its Python by PATH.
    environment = {"HOME": str(home), "PATH": "/usr/bin:/bin", "E3SYM_ADDON": str(addon)}
    done = subprocess.run(
        line, env=environment, cwd=home, capture_output=True, text=True, timeout=600
    )
    printed = done.stdout + done.stderr
    assert done.returncode == 0 and "Traceback" not in printed, printed
    return printed


@pytest.mark.parametrize("host", HOSTS)
def test_the_tools(host, tmp_path):
    assert "passed in Blender" in run([*HOSTS[host], HERE / "inside_blender.py"], tmp_path)


def test_the_panel_and_the_planes_are_drawn(tmp_path):
    picture = BUILD / "hosts/blender.png"
    picture.unlink(missing_ok=True)
    line = ["xvfb-run", "-a", "-s", "-screen 0 1280x800x24", "blender", "--factory-startup"]
    printed = run(
        [*line, "--enable-event-simulate", "--python", HERE / "screenshot.py", "--", picture],
        tmp_path,
    )
    pixels = np.asarray(open3d.io.read_image(str(picture)))[..., :3]
    middle = pixels[200:, 100:700].astype(int)
    assert np.mean(middle[..., 2] > middle[..., 0] + 20) > 0.02, "the planes are blue and green"
    assert "the list shows Mirror 2" in printed
