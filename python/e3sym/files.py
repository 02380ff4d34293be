"""Reads, measures and writes shape files."""

from __future__ import annotations

import os
import warnings
from ctypes import addressof
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from . import _structs as c
from ._inputs import ShapeLike, as_shape
from ._native import Handle, Path, address, core, doubles, initialized, io, text
from .options import ReadOptions, check_names
from .shape import Shape, c_shape

if TYPE_CHECKING:
    from numpy.typing import ArrayLike
    from typing_extensions import Unpack

    from .elements import Doubles


class LossWarning(UserWarning):
    """A file's format cannot hold something that the shape had."""


@dataclass(eq=False)
class Info:
    points: int  # those that are finite
    skipped: int
    triangles: int
    area: float
    min: Doubles
    max: Doubles


def read(shape: ShapeLike, **options: Unpack[ReadOptions]) -> Shape:
    """The arrays of a file, or of anything else that `detect` takes."""
    check_names(options, ReadOptions)
    return as_shape(shape, options)


def info(shape: ShapeLike, **options: Unpack[ReadOptions]) -> Info:
    """The counts, area and bounds of a shape."""
    arrays, found = read(shape, **options), c.measures()
    io.measure(c_shape(arrays), found)
    low, high = (np.array(bound[: arrays.dimensions]) for bound in (found.min, found.max))
    return Info(found.points, found.skipped, found.triangles, found.area, low, high)


def _c_repair(shape: Shape, handle: Handle, turn: Doubles | None) -> Any:
    """The repair as it would have been before the turn, or None if the faces are no longer its."""
    repair = c.repair.from_buffer_copy(c.repair.from_address(handle.pointer.value or 0))
    triangles = handle.optional(repair.shape.triangles, np.uint32, repair.shape.triangle_count, 3)
    if not np.array_equal(triangles, shape.faces):  # type: ignore[arg-type]
        return None
    if turn is not None and repair.matrices:
        matrices = handle.view(repair.matrices, np.float64, repair.matrix_count, *turn.shape)
        repair.owner = np.ascontiguousarray(np.linalg.inv(turn) @ matrices @ turn)
        repair.matrices = address(repair.owner)
    return repair


def _set_source(struct: Any, shape: Shape) -> Shape:
    """Returns the shape turned back: the writer turns it again, along with the file's normals."""
    origin = shape._origin
    if origin is None:
        return shape
    struct.source, struct.origins = origin.file.pointer, address(origin.indices)
    if origin.repair and (repair := _c_repair(shape, *origin.repair)):
        struct.owner, struct.repair = repair, addressof(repair)
    if origin.turn is None:
        return shape
    struct.transform = address(origin.turn)
    back, points = np.linalg.inv(origin.turn), np.empty(shape.points.shape)
    core.transform(c_shape(shape), address(back), None, address(points))
    return Shape(points, shape.faces, shape.labels, shape.weights, shape.colors)


def write(
    path: Path,
    shape: ShapeLike,
    *,
    format: str | None = None,
    property: tuple[str, ArrayLike] | None = None,
    replace_source: bool = False,
) -> None:
    """Writes PLY, OBJ, STL, OFF, GLB or a table, in one step or not at all.

    A shape that came from a file keeps that file's normals, texture coordinates and polygons, and
    replaces that file only with `replace_source`. `property` is a name and a number for each point.
    """
    arrays, struct = as_shape(shape, {}), initialized(c.write_options, io.write_options_init)
    struct.replace_source = replace_source
    struct.format = text(format) if format else None
    if property is not None:
        values = doubles(property[1], "the property", len(arrays.points))
        struct.property_name, struct.property = text(property[0]), address(values)
    losses = c.losses()
    io.file_write(text(path), c_shape(_set_source(struct, arrays)), struct, losses)
    lost = ", ".join(filter(None, [losses.text.decode(), "paint" if arrays.paint else ""]))
    if lost:
        message = f"{os.fsdecode(path)} cannot hold the shape's {lost}"
        warnings.warn(message, LossWarning, stacklevel=2)
