"""Each tool of the add-on, beside the C calls in it. It runs inside Blender."""

import sys
from pathlib import Path

import bpy

HERE = Path(__file__).parent
sys.path += [str(HERE), str(HERE.parents[1] / "plugins" / "tests")]

from blender_support import install, only_object  # noqa: E402
from egg import dented_egg  # noqa: E402
from timing import print_heading, print_row  # noqa: E402

e3sym = install().e3sym
for rings in (16, 72, 708):
    points, faces, _ = dented_egg(rings)
    obj = only_object(points, faces)
    obj.rotation_euler, obj.scale = (0.3, 0.9, 2), (1, 2, 0.5)
    print_heading(f"{len(points):,} vertices in Blender {bpy.app.version_string}", "Blender")
    for tool in ("detect", "align", "paint", "select", "symmetrize"):
        print_row(e3sym, tool, getattr(bpy.ops.e3sym, tool))
