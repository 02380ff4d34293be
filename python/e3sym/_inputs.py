"""Turns whatever a verb is given into a Shape."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

import numpy as np

from . import _structs as c
from ._reading import is_path, read_file
from .errors import ArgumentError
from .options import ReadOptions
from .shape import Shape

# A path, an array of points, (vertices, faces), a Shape, or a trimesh or Open3D object.
ShapeLike = Any


def _from_trimesh(given: Any, colors: bool) -> Shape:
    if hasattr(given, "geometry"):
        given = given.to_geometry()
    colored = colors and given.visual.kind == "vertex"
    return Shape(
        given.vertices,
        getattr(given, "faces", None),
        colors=given.visual.vertex_colors if colored else None,
    )


def _from_open3d(given: Any, colors: bool) -> Shape:
    if hasattr(given, "to_legacy"):
        given = given.to_legacy()
    is_mesh = hasattr(given, "triangles")
    own_colors = given.vertex_colors if is_mesh else given.colors
    return Shape(
        given.vertices if is_mesh else given.points,
        given.triangles if is_mesh else None,
        colors=own_colors if colors and len(own_colors) else None,
    )


_PACKAGES = {"trimesh": _from_trimesh, "open3d": _from_open3d}


def _from_object(given: Any, colors: bool) -> Shape:
    if isinstance(given, np.ndarray):
        return Shape(given)
    if isinstance(given, (tuple, list)) and len(given) == 2 and np.ndim(given[0]) == 2:
        return Shape(*given)
    for kind in type(given).__mro__:
        convert = _PACKAGES.get(kind.__module__.partition(".")[0])
        if convert and kind.__name__.startswith("Geometry"):
            return convert(given, colors)
    return Shape(given)


def _with_dimensions(shape: Shape, dimensions: int | None) -> Shape:
    if not dimensions or dimensions == shape.dimensions:
        return shape
    if not 2 <= dimensions <= shape.dimensions:
        raise ArgumentError(f"dimensions must be from 2 to {shape.dimensions} for these points")
    return replace(shape, points=shape.points[:, :dimensions], _origin=None)


def as_shape(given: ShapeLike, options: ReadOptions, *, whole: bool = True) -> Shape:
    """Unless `whole`, it leaves out what detection does not read."""
    colors = whole or bool(options.get("use_colors"))
    dimensions = options.get("dimensions")
    per_point: dict[str, Any] = {"weights": options.get("weights"), "labels": options.get("labels")}
    arrays = {k: v for k, v in per_point.items() if not (v is None or isinstance(v, (str, int)))}
    columns = {k: v for k, v in per_point.items() if v is not None and k not in arrays}
    if is_path(given):
        skip = 0 if whole else c.SKIP_ALL & ~(c.SKIP_COLORS if colors else 0)
        shape = read_file(given, options, skip, **columns)
    elif columns:
        raise ArgumentError(f"{next(iter(columns))} can name a column only of a file")
    elif isinstance(given, Shape):
        shape = _with_dimensions(given, dimensions)
    else:
        shape = _with_dimensions(_from_object(given, colors), dimensions)
        if shape.dimensions > 3 and not dimensions:
            raise ArgumentError(
                f"the points have {shape.dimensions} columns: pass dimensions=3 if the rest are "
                f"normals or colours, or dimensions={shape.dimensions} if all are coordinates"
            )
    return replace(shape, **arrays) if arrays else shape
