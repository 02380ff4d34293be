"""A shape's arrays, in the form that the C library reads."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from . import _structs as c
from ._native import Handle, address, core, initialized
from .errors import ArgumentError

if TYPE_CHECKING:
    from numpy.typing import NDArray


class Origin(NamedTuple):
    """The file that a shape came from, so that a write keeps its normals, polygons and the rest."""

    file: Handle
    point_count: int  # of the shape, so that an edit which changes it is noticed
    indices: NDArray[np.uint32] | None = None  # the file's point for each of the shape's
    turn: NDArray[np.float64] | None = None  # how the shape has been turned since


@dataclass(frozen=True, eq=False)
class Shape:
    """Points, with or without triangles. It shares the caller's arrays where C can read them."""

    points: NDArray[Any]
    faces: NDArray[Any] | None = None
    labels: NDArray[Any] | None = None  # integers or text. A point matches only its own label.
    weights: NDArray[Any] | None = None  # zero masks a point out
    colors: NDArray[Any] | None = None  # RGB or RGBA: bytes, or floats from 0 to 1
    sensor: tuple[float, ...] | None = None  # where a scan was seen from
    _origin: Origin | None = field(default=None, repr=False)

    def __post_init__(self) -> None:
        fields = vars(self)
        fields["points"] = _points(self.points)
        if self._origin and self._origin.point_count != len(self.points):
            fields["_origin"] = None
        if self.faces is not None:
            fields["faces"] = _faces(self.faces)
        for name, convert in _PER_POINT:
            if fields[name] is not None:
                fields[name] = convert(np.asarray(fields[name]), len(self.points))

    @property
    def dimensions(self) -> int:
        return int(self.points.shape[1])

    def __repr__(self) -> str:
        faces = "" if self.faces is None else f", {len(self.faces):,} triangles"
        return f"<e3sym.Shape: {len(self.points):,} points in {self.dimensions}D{faces}>"

    def __reduce__(self) -> tuple[Any, ...]:
        return Shape, (self.points, self.faces, self.labels, self.weights, self.colors, self.sensor)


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


def _faces(given: Any) -> NDArray[np.uint32] | None:
    faces = np.asarray(given)
    if not faces.size:
        return None
    if faces.ndim != 2 or faces.shape[1] != 3:
        raise ArgumentError(f"faces must be triangles, of shape (M, 3), not {faces.shape}")
    return _whole_numbers(faces, "faces", np.uint32)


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

    def optional(where: int | None, dtype: Any, *shape: int) -> Any:
        return owner.view(where, dtype, *shape) if where else None

    return Shape(
        owner.view(struct.points, c.SCALARS[struct.scalar], count, struct.dimensions),
        optional(struct.triangles, np.uint32, struct.triangle_count, 3),
        optional(struct.labels, np.int32, count),
        optional(struct.weights, np.float32, count),
        optional(struct.colors, np.uint8, count, 3),
        **others,
    )
