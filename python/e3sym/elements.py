"""The parts of a result. Vectors and offsets are in the input's own coordinates and units."""

from __future__ import annotations

import math
from dataclasses import dataclass, field, fields
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from . import _structs as c

if TYPE_CHECKING:
    from numpy.typing import NDArray

    from .result import Search

    Doubles = NDArray[np.float64]


class Choice(NamedTuple):
    """Which part of which result this is, for the operations."""

    search: Search
    kind: str
    number: int
    diameter: float = 1.0


def brief(values: Any, scale: float = 1.0) -> str:
    """A number or a vector, to about a millionth of `scale`."""
    rounded = np.round(values, 6 - round(math.log10(scale))) + 0.0
    shown = ", ".join(f"{x:.15g}" for x in np.atleast_1d(rounded))
    return f"({shown})" if np.ndim(values) else shown


def plain(part: Any) -> dict[str, Any]:
    """A dataclass's public fields as JSON's types."""
    values = {f.name: getattr(part, f.name) for f in fields(part) if not f.name.startswith("_")}
    return {
        k: v.tolist() if isinstance(v, np.ndarray) else v
        for k, v in values.items()
        if v is not None
    }


@dataclass
class CloudInfo:
    """What was measured of the input."""

    dimensions: int
    kind: str  # "surface", "discrete", "picture" or "volume"
    points: int  # those that were used
    skipped: int  # those that were not finite
    triangles: int
    spacing: float
    noise: float
    strays: float  # the share of the points that lie on no surface


@dataclass(eq=False)
class Departure:
    """One of the overall group's exceptions. It is listed once, without its images."""

    kind: str  # "feature", "extra", "ground" or "missing"
    center: Doubles
    radius: float
    share: float  # of the surface
    depth: float  # how far it lies from the symmetric shape


@dataclass(eq=False)
class Overall:
    """The object's symmetry, but for its exceptions and its natural unevenness."""

    group: str
    order: int  # 0 for a continuous group
    symmetry_number: int
    center: Doubles
    confidence: float
    asymmetry: float  # the RMS distance by which the rest misses, as a share of the diameter
    exceptions: list[Departure]  # largest first


@dataclass(eq=False)
class Fit:
    """How far the moved shape lands from itself. Distances are shares of the diameter."""

    rms: float
    largest: float
    matched: float  # the share of the shape that lands within the tolerance
    tolerance: float  # the least that accepts this symmetry
    confidence: float  # the chance that the object has this symmetry
    holds: bool

    def _verdict(self) -> str:
        return f"rms={self.rms:.2g}, matched={self.matched:.3g}, holds={self.holds}"


def fit_values(fit: Any) -> tuple[float, float, float, float, float, bool]:
    return fit.rms, fit.largest, fit.matched, fit.tolerance, fit.confidence, bool(fit.holds)


@dataclass(eq=False)
class Plane(Fit):
    """The mirror in normal . x + offset = 0."""

    normal: Doubles
    offset: float
    _choice: Choice
    ends: Doubles | None = None  # in a picture, of the part of the line that the pixels support

    def __repr__(self) -> str:
        offset = brief(self.offset, self._choice.diameter)
        return f"Plane(normal={brief(self.normal)}, offset={offset}, {self._verdict()})"


@dataclass(eq=False)
class Axis(Fit):
    """A rotation axis. In 2D the direction is 0, and the point is the centre."""

    direction: Doubles
    point: Doubles
    order: int  # 0 for a continuous axis
    improper_order: int  # of the rotoreflection about it, or 0
    _choice: Choice
    radius: float | None = None  # in a picture, of the disc that the pixels support

    def __repr__(self) -> str:
        line = (
            f"direction={brief(self.direction)}, point={brief(self.point, self._choice.diameter)}"
        )
        return f"Axis(order={self.order}, {line}, {self._verdict()})"


@dataclass(eq=False)
class Element:
    """An isometry: identity, mirror, rotation, rotoreflection or inversion."""

    operation: str
    order: int  # 0 for any turn
    matrix: Doubles = field(repr=False)  # homogeneous
    direction: Doubles  # a mirror's normal, or the axis
    point: Doubles  # one that it leaves in place
    _choice: Choice | None = field(repr=False)


def element_values(element: Any, dimensions: int) -> tuple[str, int, Doubles, Doubles, Doubles]:
    side = dimensions + 1
    return (
        c.OPERATIONS[element.operation],
        element.order,
        np.array(element.matrix[: side * side]).reshape(side, side),
        np.array(element.direction[:dimensions]),
        np.array(element.point[:dimensions]),
    )


@dataclass(eq=False)
class NearMiss(Element, Fit):
    """A symmetry that almost holds. Its `tolerance` would accept it."""

    def __repr__(self) -> str:
        what = f"{self.operation}, order={self.order}, direction={brief(self.direction)}"
        return f"NearMiss({what}, tolerance={self.tolerance:.2g})"


@dataclass(eq=False)
class Alignment(Element):
    """A self-alignment of the spectral method: pairs of points that one isometry relates."""

    is_false: bool  # no isometry fits the pairs
    eigenvalue: float
    pairs: NDArray[np.uintp] | None = field(repr=False)  # point indices; None for a mesh
    ends: Doubles = field(repr=False)  # their coordinates, of shape (pairs, 2, dimensions)


@dataclass(eq=False)
class Check(Fit):
    """The score of an isometry that the caller gave. It is true if the isometry holds."""

    matrix: Doubles = field(repr=False)  # refined, if that was asked for

    def __bool__(self) -> bool:
        return self.holds
