"""What to do with a symmetry.

Each takes a shape and a symmetry: None to detect one now, a Result for its whole group, one of a
result's planes, axes, elements or near misses, or a homogeneous matrix.
"""

from __future__ import annotations

import warnings
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal

import numpy as np

from . import _structs as c
from ._inputs import ShapeLike
from ._job import Job, SymmetryLike, matrix_of
from ._native import Handle, Path, address, core, doubles, initialized, member
from .files import LossWarning, write
from .shape import Origin, Shape, shape_in

if TYPE_CHECKING:
    from numpy.typing import ArrayLike, NDArray
    from typing_extensions import Unpack

    from .elements import Doubles
    from .options import Options

Direction = Literal["x", "y", "z"]


def _turned(origin: Origin, matrix: Doubles) -> Origin | None:
    """The writer can turn a file's normals along with its points, but cannot stretch them."""
    turn = np.identity(len(matrix))
    turn[:-1, :-1] = matrix[:-1, :-1] / (np.linalg.norm(matrix[0, :-1]) or 1)
    if not np.allclose(turn @ turn.T, np.identity(len(turn)), rtol=0, atol=1e-7):
        message = "an uneven scale drops the file's normals, texture coordinates and polygons"
        warnings.warn(message, LossWarning, stacklevel=3)
        return None
    return origin._replace(turn=turn if origin.turn is None else turn @ origin.turn)


def transform(shape: ShapeLike, matrix: ArrayLike, **options: Unpack[Options]) -> Shape:
    """The shape with its points moved by a homogeneous matrix."""
    with Job(shape, matrix, options) as job:
        packed, moved = matrix_of(matrix, job.shape.dimensions), np.empty(job.shape.points.shape)
        core.transform(job.c_shape, address(packed), job.options, address(moved))
    origin = job.shape._origin and _turned(job.shape._origin, packed)
    return replace(job.shape, points=moved, sensor=None, _origin=origin)


@dataclass(eq=False)
class Pose:
    matrix: Doubles  # the rigid motion to the canonical pose
    _input: Shape = field(repr=False)

    @cached_property
    def shape(self) -> Shape:
        """The shape in that pose."""
        return transform(self._input, self.matrix)


def align(
    shape: ShapeLike,
    symmetry: SymmetryLike = None,
    *,
    up: Direction = "z",
    mirror: Direction = "x",
    ground: bool = False,
    **options: Unpack[Options],
) -> Pose:
    """A canonical pose: the centre at 0, the main axis on `up`, the main mirror across `mirror`.

    `ground` rests the lowest point at 0.
    """
    pose = initialized(c.pose, core.pose_init)
    pose.up, pose.mirror = member(up, "up", c.DIRECTIONS), member(mirror, "mirror", c.DIRECTIONS)
    pose.ground = bool(ground)
    with Job(shape, symmetry, options) as job:
        matrix = np.identity(job.shape.dimensions + 1)
        core.align(job.c_shape, job.symmetry(), pose, job.options, address(matrix))
    return Pose(matrix, job.shape)


@dataclass(eq=False)
class Deviation:
    """In the input's units. A bump is positive, a dent negative, and an unused point NaN."""

    distances: Doubles = field(repr=False)
    rms: float
    largest: float
    largest_point: int
    color_limit: float
    _input: Shape = field(repr=False)

    def colors(self, limit: float | None = None) -> NDArray[np.uint8]:
        """RGB for each point: blue at -limit, grey at 0, and red at +limit."""
        values = doubles(self.distances, "distances", len(self.distances))
        colors = np.empty((len(values), 3), np.uint8)
        core.color_ramp(address(values), len(values), limit or self.color_limit, address(colors))
        return colors

    def write(self, path: Path, limit: float | None = None) -> None:
        """Writes the shape in those colours, with the property "deviation"."""
        painted = replace(self._input, colors=self.colors(limit))
        write(path, painted, property=("deviation", self.distances))


def deviation(
    shape: ShapeLike, symmetry: SymmetryLike = None, **options: Unpack[Options]
) -> Deviation:
    """Each point's signed distance from the symmetric copy."""
    with Job(shape, symmetry, options) as job:
        distances, spread = np.empty(len(job.shape.points)), c.spread()
        core.deviation(job.c_shape, job.symmetry(), job.options, address(distances), spread)
    return Deviation(
        distances, spread.rms, spread.largest, spread.largest_point, spread.color_limit, job.shape
    )


@dataclass(eq=False)
class Pairs:
    partners: NDArray[np.int64]  # the point nearest each point's image, or -1
    distances: Doubles  # from the image to the partner


def pairs(shape: ShapeLike, symmetry: SymmetryLike = None, **options: Unpack[Options]) -> Pairs:
    """Each point's partner under a symmetry."""
    with Job(shape, symmetry, options) as job:
        count = len(job.shape.points)
        found = Pairs(np.empty(count, np.int64), np.empty(count))
        outputs = address(found.partners), address(found.distances)
        core.pairs(job.c_shape, job.symmetry(), job.options, *outputs)
    return found


@dataclass(eq=False)
class Repair:
    shape: Shape
    sources: NDArray[np.uint32] = field(repr=False)  # the input's point for each point
    triangle_sources: NDArray[np.uint32] = field(repr=False)
    only_moved: bool  # the points' order and the triangles are the input's
    added_points: int
    added_triangles: int
    largest_move: float


def _repair(job: Job, function: Any, *arguments: Any) -> Repair:
    handle = Handle(core.repair_free)
    with job:
        function(job.c_shape, job.symmetry(), *arguments, job.options, handle.out)
    made, origin = c.repair.from_address(handle.pointer.value), job.shape._origin
    sources = handle.view(made.sources, np.uint32, made.shape.point_count)
    if origin and not made.only_moved:
        indices = sources if origin.indices is None else origin.indices[sources]
        origin = origin._replace(indices=indices, point_count=len(indices))
    return Repair(
        shape_in(handle, made.shape, _origin=origin),
        sources,
        handle.view(made.triangle_sources, np.uint32, made.shape.triangle_count),
        bool(made.only_moved),
        made.added_points,
        made.added_triangles,
        made.largest_move,
    )


def symmetrize(
    shape: ShapeLike,
    symmetry: SymmetryLike = None,
    *,
    blend: Literal["average", "keep_side", "move_only"] | None = None,
    side: ArrayLike | None = None,
    **options: Unpack[Options],
) -> Repair:
    """Makes a nearly symmetric shape exactly so, by default by averaging.

    `side`, a direction from the centre, keeps that side. "move_only" never changes the triangles.
    """
    name = blend or ("average" if side is None else "keep_side")
    job = Job(shape, symmetry, options)
    towards = None if side is None else doubles(side, "side", job.shape.dimensions)
    return _repair(job, core.symmetrize, member(name, "blend", c.ENUMS["BLEND"]), address(towards))


def complete(shape: ShapeLike, symmetry: SymmetryLike = None, **options: Unpack[Options]) -> Repair:
    """Fills what a partial shape lacks from its symmetric copies. It detects with partial=True."""
    return _repair(Job(shape, symmetry, {"partial": True, **options}), core.complete)
