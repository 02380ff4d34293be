"""Moves whole arrays in and out of a Blender mesh.

Each array has just the type that Blender stores, since it converts any other one item by item.
"""

from typing import Any

import numpy as np
from bpy.types import Mesh, Object

from . import e3sym

DEVIATION = "deviation"
DEVIATION_COLOR = "deviation color"


def _read(items: Any, name: str, dtype: Any) -> np.ndarray:
    values = np.empty((len(items), 3), dtype)
    items.foreach_get(name, values.ravel())
    return values


def _positions(mesh: Mesh) -> tuple[Any, str]:
    attribute = mesh.attributes.get("position")  # from Blender 3.5, where it is much the faster
    return (attribute.data, "vector") if attribute else (mesh.vertices, "co")


def world_shape(obj: Object) -> e3sym.Shape:
    """The mesh before its modifiers, as it stands in the scene."""
    obj.data.calc_loop_triangles()
    triangles = _read(obj.data.loop_triangles, "vertices", np.uint32)
    local = e3sym.Shape(_read(*_positions(obj.data), np.float32), triangles)
    return e3sym.transform(local, np.array(obj.matrix_world))


def set_world_positions(obj: Object, shape: e3sym.Shape) -> None:
    """Shape keys move along, so that each keeps its difference from the basis."""
    mesh = obj.data
    local = e3sym.transform(shape, np.linalg.inv(obj.matrix_world)).points.astype(np.float32)
    items, name = _positions(mesh)
    if mesh.shape_keys:
        shift = local - _read(items, name, np.float32)
        for key in mesh.shape_keys.key_blocks:
            key.data.foreach_set("co", (_read(key.data, "co", np.float32) + shift).ravel())
    items.foreach_set(name, local.ravel())
    mesh.update()


def _remove(mesh: Mesh, name: str) -> None:
    if name in mesh.attributes:
        mesh.attributes.remove(mesh.attributes[name])


def _set_per_vertex(mesh: Mesh, name: str, kind: str, field: str, values: np.ndarray) -> None:
    _remove(mesh, name)
    mesh.attributes.new(name, kind, "POINT").data.foreach_set(field, values.ravel())


def paint(mesh: Mesh, deviation: e3sym.Deviation) -> None:
    distances = np.nan_to_num(deviation.distances.astype(np.float32), copy=False)
    colors = np.ones((len(distances), 4), np.float32)
    np.divide(deviation.colors(), np.float32(255), out=colors[:, :3])
    _set_per_vertex(mesh, DEVIATION, "FLOAT", "value", distances)
    _set_per_vertex(mesh, DEVIATION_COLOR, "BYTE_COLOR", "color_srgb", colors)
    mesh.color_attributes.active_color = mesh.color_attributes[DEVIATION_COLOR]
    mesh.update()


def select_vertices(mesh: Mesh, chosen: np.ndarray) -> int:
    """Returns how many, less the hidden. Edit Mode selects the edges between them as it starts."""
    if ".hide_vert" in mesh.attributes:
        hidden = np.empty_like(chosen)
        mesh.attributes[".hide_vert"].data.foreach_get("value", hidden)
        chosen = chosen & ~hidden
    _remove(mesh, ".select_edge")
    _remove(mesh, ".select_poly")
    _set_per_vertex(mesh, ".select_vert", "BOOLEAN", "value", chosen)
    mesh.update()
    return int(np.count_nonzero(chosen))
