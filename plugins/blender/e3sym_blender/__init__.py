"""Finds the symmetries of a mesh, and aligns, mirrors or repairs it.

`make blender` puts the e3sym package and its library beside this file.
"""

from typing import TYPE_CHECKING

import bpy

from . import findings, operators, overlay, panel

if TYPE_CHECKING:
    import e3sym as e3sym

# Blender before 4.2 reads this in place of blender_manifest.toml.
bl_info = {
    "name": "E3Sym",
    "description": "Find the symmetries of a mesh, then align, mirror or repair it",
    "version": (0, 1, 0),
    "blender": (3, 4, 0),
    "location": "3D Viewport > Sidebar > Symmetry",
    "category": "Mesh",
}

_register_classes, _unregister_classes = bpy.utils.register_classes_factory(
    (*findings.CLASSES, *operators.CLASSES, *panel.CLASSES)
)


def register() -> None:
    _register_classes()
    bpy.types.Object.e3sym = bpy.props.PointerProperty(type=findings.E3SymFindings)
    overlay.register()


def unregister() -> None:
    overlay.unregister()
    del bpy.types.Object.e3sym
    _unregister_classes()
