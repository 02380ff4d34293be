"""A shape's arrays, in the form that the C library reads."""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from . import _structs as c
from ._native import Handle, address, core, initialized, io
from .errors import ArgumentError
from .paint import Paint, c_paint, read_paint

if TYPE_CHECKING:
    from numpy.typing import NDArray


class Origin(NamedTuple):
    """The file that a shape came from, so that a write keeps its normals, polygons and the rest."""

    file: Handle
    point_count: int  # of the shape, so that an edit which changes it is noticed
    indices: NDArray[np.uint32] | None = None  # the file's point for each of the shape's
    turn: NDArray[np.float64] | None = None  # how the shape has been turned since
    repair: Any = None  # what made the shape from the file's: its handle, and the turn until then


@dataclass(frozen=True, eq=False)
class Shape:
    """Points, with or without triangles. It shares the caller's arrays where C can read them."""

    points: NDArray[Any]
    faces: NDArray[Any] | None = None  # quads and other polygons become triangles
    labels: NDArray[Any] | None = None  # integers or text. A point matches only its own label.
    weights: NDArray[Any] | None = None  # zero masks a point out
    colors: NDArray[Any] | None = None  # RGB or RGBA: bytes, or floats from 0 to 1
    sensor: tuple[float, ...] | None = None  # where a scan was seen from
    paint: Paint | None = None  # by default its file's, which is read when colours are used
    _origin: Origin | None = field(default=None, repr=False)
    # Labels that were text: the array of their numbers, and the text of each number.
    _named: tuple[Any, list[str]] | None = field(default=None, repr=False)

    def __post_init__(self) -> None:
        fields = vars(self)
        fields["points"] = _points(self.points)
        if self._origin and self._origin.point_count != len(self.points):
            fields["_origin"] = None
        if self.faces is not None:
            fields["faces"] = _faces(self.faces, self.points)
        labels = self.labels
        for name, convert in _PER_POINT:
            if fields[name] is not None:
                fields[name] = convert(np.asarray(fields[name]), len(self.points))
        if labels is not None and np.asarray(labels).dtype.kind not in "iub":
            fields["_named"] = self.labels, np.unique(labels).astype(str).tolist()
        elif self._named:
            fields["_named"] = (self.labels, self._named[1]) if self._named[0] is labels else None

    @property
    def dimensions(self) -> int:
        return int(self.points.shape[1])

    def __repr__(self) -> str:
        faces = "" if self.faces is None else f", {len(self.faces):,} triangles"
        return f"<e3sym.Shape: {len(self.points):,} points in {self.dimensions}D{faces}>"

    def __reduce__(self) -> tuple[Any, ...]:
        paint = self.paint or vars(self).get("_files_paint")
        per_point = self.labels, self.weights, self.colors
        return Shape, (self.points, self.faces, *per_point, self.sensor, paint, None, self._named)

    @cached_property
    def _files_paint(self) -> Paint | None:
        """It holds while the triangles are the file's, and no other colours have been given."""
        if self._origin is None or self.faces is None:
            return None
        file = self._origin.file
        theirs = shape_in(file, io.file_shape(file)[0])
        pairs: Any = (self.faces, theirs.faces), (self.colors, theirs.colors)
        return read_paint(file) if all(np.array_equal(*pair) for pair in pairs) else None

    def _c_paint(self) -> Any:
        """The struct for a call that uses colours, or None."""
        paint = self.paint or self._files_paint
        return None if paint is None or self.faces is None else c_paint(paint, len(self.faces))


def _points(given: Any) -> NDArray[Any]:
    if isinstance(given, np.ma.MaskedArray):
        given = np.ma.filled(given.astype(np.float64), np.nan)
    points = np.asarray(given)
    if points.dtype.names:
        axes = [name for name in points.dtype.names if name.lower() in c.DIRECTIONS]
        if not axes:
            raise ArgumentError("a structured array needs fields named x, y and z")
        points = np.stack([points[name] for name in sorted(axes, key=str.lower)], axis=-1)
    if points.dtype.kind not in "fiu":
        raise TypeError(
            f"points must be real numbers, not {type(given).__name__} of {points.dtype}"
        )
    if points.ndim != 2 or not 2 <= points.shape[1] <= c.MAX_DIMENSIONS:
        raise ArgumentError(
            f"points must have a row for each point, of 2 to {c.MAX_DIMENSIONS} coordinates, "
            f"not shape {points.shape}"
        )
    if points.dtype != np.float64 and points.dtype != np.float32:
        return np.ascontiguousarray(points, np.float64)
    row, column = points.strides
    if column == points.itemsize and row >= column * points.shape[1] and points.flags.aligned:
        return points
    return points.copy(order="C")


def _whole_numbers(array: NDArray[Any], name: str, dtype: Any) -> NDArray[Any]:
    packed = np.require(array, requirements=["C", "A"])
    if packed.dtype == dtype:
        return packed
    if packed.dtype.kind not in "iub":
        raise ArgumentError(f"{name} must be integers, not {packed.dtype}")
    limits = np.iinfo(dtype)
    for extreme in (int(packed.min(initial=0)), int(packed.max(initial=0))):
        if not limits.min <= extreme <= limits.max:
            raise ArgumentError(f"{name} hold {extreme}, which is out of range")
    return packed.view(dtype) if packed.dtype == np.int32 else packed.astype(dtype)


def _faces(given: Any, points: NDArray[Any]) -> NDArray[np.uint32] | None:
    try:
        faces = np.asarray(given)
    except ValueError:  # their sizes differ
        faces = np.fromiter(given, object)
    if not faces.size:
        return None
    if faces.dtype == object:
        sizes, faces = np.fromiter(map(len, faces), np.uint32), np.concatenate(list(faces))
    elif faces.ndim != 2 or faces.shape[1] < 3:
        raise ArgumentError(f"faces must be rows of three or more indices, not shape {faces.shape}")
    elif faces.shape[1] == 3:
        return _whole_numbers(faces, "faces", np.uint32)
    else:
        sizes = np.full(len(faces), faces.shape[1], np.uint32)
    corners = _whole_numbers(faces, "faces", np.uint32)
    triangles = np.empty((max(corners.size - 2 * len(sizes), 0), 3), np.uint32)
    io.triangulate(
        c_shape(Shape(points)), address(sizes), len(sizes), address(corners), address(triangles)
    )
    return triangles


def _one_a_point(array: NDArray[Any], name: str, *shape: int) -> NDArray[Any]:
    if array.shape != shape:
        raise ArgumentError(
            f"{name} must have shape {shape} to match the points, not {array.shape}"
        )
    return array


def _labels(labels: NDArray[Any], count: int) -> NDArray[np.int32]:
    _one_a_point(labels, "labels", count)
    if labels.dtype.kind not in "iub":
        labels = np.unique(labels, return_inverse=True)[1]
    return _whole_numbers(labels, "labels", np.int32)


def _weights(weights: NDArray[Any], count: int) -> NDArray[np.float32]:
    return np.require(_one_a_point(weights, "weights", count), np.float32, ["C", "A"])


def _colors(colors: NDArray[Any], count: int) -> NDArray[np.uint8]:
    colors = _one_a_point(colors[:, :3] if colors.ndim == 2 else colors, "colors", count, 3)
    if colors.dtype.kind == "f":
        colors = np.rint(colors * 255).astype(np.int64)
    return _whole_numbers(colors, "colors", np.uint8)


_PER_POINT = (("labels", _labels), ("weights", _weights), ("colors", _colors))


def c_shape(shape: Shape) -> Any:
    """The struct keeps the shape alive."""
    struct = initialized(c.shape, core.shape_init)
    struct.owner, points = shape, shape.points
    struct.points = address(points)
    struct.point_count, struct.dimensions = points.shape
    struct.point_stride = points.strides[0]
    struct.scalar = int(points.itemsize == 4)
    if shape.faces is not None:
        struct.triangles, struct.triangle_count = address(shape.faces), len(shape.faces)
    struct.labels = address(shape.labels)
    struct.weights = address(shape.weights)
    struct.colors = address(shape.colors)
    return struct


def shape_in(owner: Handle, struct: Any, **others: Any) -> Shape:
    """A shape over the packed arrays that a handle owns."""
    count = struct.point_count
    return Shape(
        owner.view(struct.points, c.SCALARS[struct.scalar], count, struct.dimensions),
        owner.optional(struct.triangles, np.uint32, struct.triangle_count, 3),
        owner.optional(struct.labels, np.int32, count),
        owner.optional(struct.weights, np.float32, count),
        owner.optional(struct.colors, np.uint8, count, 3),
        **others,
    )
