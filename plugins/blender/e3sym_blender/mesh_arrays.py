"""Moves whole arrays in and out of a Blender mesh.

Each array has just the type that Blender stores, since it converts any other one item by item.
"""

from typing import Any, Optional

import numpy as np
from bpy.types import Mesh, Object

from . import e3sym

SCOPE = ".e3sym_scope"  # the vertices that the listed symmetries were found in, unless all
DEVIATION = "deviation"
DEVIATION_COLOR = "deviation color"


def _read(items: Any, name: str, dtype: Any) -> np.ndarray:
    values = np.empty((len(items), 3), dtype)
    items.foreach_get(name, values.ravel())
    return values


def _positions(mesh: Mesh) -> tuple[Any, str]:
    attribute = mesh.attributes.get("position")  # from Blender 3.5, where it is much the faster
    return (attribute.data, "vector") if attribute else (mesh.vertices, "co")


def flags(mesh: Mesh, name: str) -> Optional[np.ndarray]:
    """A boolean attribute of the vertices."""
    if name not in mesh.attributes:
        return None
    values = np.empty(len(mesh.vertices), bool)
    mesh.attributes[name].data.foreach_get("value", values)
    return values


def set_scope(mesh: Mesh, chosen: Optional[np.ndarray]) -> None:
    _remove(mesh, SCOPE)
    if chosen is not None:
        _set_per_vertex(mesh, SCOPE, "BOOLEAN", "value", chosen)


def selection(mesh: Mesh) -> Optional[np.ndarray]:
    """The selected vertices, or None where that is all or none of them."""
    chosen = flags(mesh, ".select_vert")
    return chosen if chosen is not None and chosen.any() and not chosen.all() else None


def _with_mirror_image(shape: e3sym.Shape, modifier: Any, axis: int) -> e3sym.Shape:
    frame = np.array((modifier.mirror_object or modifier.id_data).matrix_world)
    inverse, faces = np.linalg.pinv(frame), shape.faces
    if faces is not None and modifier.use_bisect_axis[axis]:
        side = -1 if modifier.use_bisect_flip_axis[axis] else 1
        kept = side * (shape.points @ inverse[axis, :3] + inverse[axis, 3]) > 0
        faces = faces[kept[faces].any(axis=1)]
    image = e3sym.transform(shape.points, frame @ e3sym.mirror(np.identity(3)[axis]) @ inverse)
    return e3sym.Shape(
        np.concatenate([shape.points, image.points]),
        None if faces is None else np.concatenate([faces, faces[:, ::-1] + len(shape.points)]),
        weights=None if shape.weights is None else np.tile(shape.weights, 2),
    )


def world_shape(obj: Object, scope: Optional[np.ndarray] = None) -> e3sym.Shape:
    """The mesh as it stands in the scene, then the copies that its Mirror modifiers add.

    Of a `scope` of vertices it takes the faces between them, or all faces where there are none.
    """
    obj.data.calc_loop_triangles()
    triangles = _read(obj.data.loop_triangles, "vertices", np.uint32)
    weights = None
    if scope is not None and len(triangles):
        inside = scope[triangles].all(axis=1)
        triangles = triangles[inside] if inside.any() else triangles
    elif scope is not None:
        weights = scope.astype(np.float32)
    local = e3sym.Shape(_read(*_positions(obj.data), np.float32), triangles, weights=weights)
    shape = e3sym.transform(local, np.array(obj.matrix_world))
    for modifier in obj.modifiers:
        if modifier.type == "MIRROR" and modifier.show_viewport:
            for axis in np.flatnonzero(modifier.use_axis):
                shape = _with_mirror_image(shape, modifier, int(axis))
    return shape


def set_world_positions(obj: Object, points: np.ndarray, chosen: Optional[np.ndarray]) -> None:
    """Shape keys move along, so that each keeps its difference from the basis."""
    mesh = obj.data
    local = e3sym.transform(points, np.linalg.inv(obj.matrix_world)).points.astype(np.float32)
    items, name = _positions(mesh)
    if chosen is not None:
        local = np.where(chosen[:, None], local, _read(items, name, np.float32))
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
    count = len(mesh.vertices)
    distances = np.nan_to_num(deviation.distances[:count].astype(np.float32), copy=False)
    colors = np.ones((len(distances), 4), np.float32)
    np.divide(deviation.colors()[:count], np.float32(255), out=colors[:, :3])
    _set_per_vertex(mesh, DEVIATION, "FLOAT", "value", distances)
    _set_per_vertex(mesh, DEVIATION_COLOR, "BYTE_COLOR", "color_srgb", colors)
    mesh.color_attributes.active_color = mesh.color_attributes[DEVIATION_COLOR]
    mesh.update()


def select_faces(mesh: Mesh, triangles: np.ndarray) -> int:
    """Selects the faces that these triangles belong to, less the hidden, and returns how many."""
    owners = np.empty(len(mesh.loop_triangles), np.int32)
    mesh.loop_triangles.foreach_get("polygon_index", owners)
    chosen, hidden = np.zeros((2, len(mesh.polygons)), bool)
    mesh.polygons.foreach_get("hide", hidden)
    chosen[owners[triangles]] = True
    chosen &= ~hidden
    corners = _read(mesh.loop_triangles, "vertices", np.uint32)[chosen[owners]]
    select_vertices(mesh, np.isin(np.arange(len(mesh.vertices)), corners))
    mesh.attributes.new(".select_poly", "BOOLEAN", "FACE").data.foreach_set("value", chosen)
    mesh.update()
    return int(np.count_nonzero(chosen))


def own_triangles(obj: Object, shape: e3sym.Shape, members: np.ndarray) -> np.ndarray:
    """The mesh's triangles that these of a world_shape are, or are mirror images of."""
    own = np.sort(_read(obj.data.loop_triangles, "vertices", np.uint32), axis=1)
    assert shape.faces is not None
    wanted = np.sort(shape.faces[members] % len(obj.data.vertices), axis=1).astype(np.uint32)
    return np.flatnonzero(np.isin(own.view("V12"), wanted.view("V12")))


def select_vertices(mesh: Mesh, chosen: np.ndarray) -> int:
    """Returns how many, less the hidden. Edit Mode selects the edges between them as it starts."""
    hidden = flags(mesh, ".hide_vert")
    if hidden is not None:
        chosen = chosen & ~hidden
    _remove(mesh, ".select_edge")
    _remove(mesh, ".select_poly")
    _set_per_vertex(mesh, ".select_vert", "BOOLEAN", "value", chosen)
    mesh.update()
    return int(np.count_nonzero(chosen))
