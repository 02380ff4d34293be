"""What to do with a symmetry.

Each takes a shape and a symmetry: None to detect one now, a Result for its whole group, one of a
result's planes, axes, elements or near misses, or a homogeneous matrix. With None or a Result,
`group` names the point group to use instead, such as "C2v".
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
from ._native import Handle, Path, address, core, doubles, initialized, io, member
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
    turn[:-1, -1] = matrix[:-1, -1]  # so that a scene moves as a whole, with its joints and cameras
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


def _usual_up(shape: Shape, mirror: Direction) -> Direction:
    gltf = shape._origin and io.file_get_info(shape._origin.file)[0].format == b"glTF"
    return "y" if mirror == "z" or (gltf and mirror == "x") else "z"


def align(
    shape: ShapeLike,
    symmetry: SymmetryLike = None,
    *,
    nearest: bool = False,
    up: Direction | None = None,
    mirror: Direction = "x",
    ground: bool = False,
    group: str | None = None,
    **options: Unpack[Options],
) -> Pose:
    """A canonical pose: the centre at 0, the main axis on `up`, the main mirror across `mirror`.

    `up` is z, or y for a glTF file. `nearest` gives the least motion that puts the symmetry on any
    of the axes instead. `ground` rests the lowest point at 0.
    """
    pose = initialized(c.pose, core.pose_init)
    pose.mirror = member(mirror, "mirror", c.DIRECTIONS)
    pose.ground, pose.nearest = bool(ground), bool(nearest)
    with Job(shape, symmetry, options) as job:
        pose.up = member(up or _usual_up(job.shape, mirror), "up", c.DIRECTIONS)
        matrix = np.identity(job.shape.dimensions + 1)
        core.align(job.c_shape, job.symmetry(group), pose, job.options, address(matrix))
    return Pose(matrix, job.shape)


@dataclass(eq=False)
class Deviation:
    """In the input's units. A bump is positive, a dent negative, and an unknown point NaN."""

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
    shape: ShapeLike,
    symmetry: SymmetryLike = None,
    *,
    group: str | None = None,
    **options: Unpack[Options],
) -> Deviation:
    """Each point's signed distance from the symmetric copy."""
    with Job(shape, symmetry, options) as job:
        distances, spread = np.empty(len(job.shape.points)), c.spread()
        core.deviation(job.c_shape, job.symmetry(group), job.options, address(distances), spread)
    return Deviation(
        distances, spread.rms, spread.largest, spread.largest_point, spread.color_limit, job.shape
    )


@dataclass(eq=False)
class Pairs:
    partners: NDArray[np.int64]  # the point nearest each point's image, or -1
    distances: Doubles  # from the image to the partner


def pairs(
    shape: ShapeLike,
    symmetry: SymmetryLike = None,
    *,
    group: str | None = None,
    **options: Unpack[Options],
) -> Pairs:
    """Each point's partner under a symmetry."""
    with Job(shape, symmetry, options) as job:
        count = len(job.shape.points)
        found = Pairs(np.empty(count, np.int64), np.empty(count))
        outputs = address(found.partners), address(found.distances)
        core.pairs(job.c_shape, job.symmetry(group), job.options, *outputs)
    return found


@dataclass(eq=False)
class Repair:
    shape: Shape
    sources: NDArray[np.uint32] = field(repr=False)  # the input's point for each point
    triangle_sources: NDArray[np.uint32] = field(repr=False)
    only_moved: bool  # the points' order and the triangles are the input's
    added_points: int
    added_triangles: int
    largest_move: float  # between the two surfaces
    corner_weights: NDArray[np.float32] = field(repr=False)  # of each corner in its source triangle
    copies: NDArray[np.uint16] = field(repr=False)  # the matrix that took each point there
    matrices: Doubles = field(repr=False)  # the group's elements, the identity first
    group: str
    side: Doubles  # the direction of the side that was copied or cut out, or zeros
    removed_triangles: int  # the faces of a break
    filled_points: int  # lost landmarks, each in its own row
    open_edges: int


def _repair(job: Job, group: str | None, function: Any, *arguments: Any) -> Repair:
    handle = Handle(core.repair_free)
    with job:
        function(job.c_shape, job.symmetry(group), *arguments, job.options, handle.out)
    made, origin = c.repair.from_address(handle.pointer.value), job.shape._origin
    sources = handle.view(made.sources, np.uint32, made.shape.point_count)
    if origin and not made.only_moved:
        indices = sources if origin.indices is None else origin.indices[sources]
        first = (handle, origin.turn) if origin.indices is None else None
        origin = origin._replace(indices=indices, point_count=len(indices), repair=first)
    dimensions = made.shape.dimensions
    return Repair(
        shape_in(handle, made.shape, _origin=origin),
        sources,
        handle.view(made.triangle_sources, np.uint32, made.shape.triangle_count),
        bool(made.only_moved),
        made.added_points,
        made.added_triangles,
        made.largest_move,
        handle.view(made.corner_weights, np.float32, made.shape.triangle_count, 3, 3),
        handle.view(made.copies, np.uint16, made.shape.point_count),
        handle.view(made.matrices, np.float64, made.matrix_count, dimensions + 1, dimensions + 1),
        made.group.decode(),
        np.array(made.side[:dimensions]),
        made.removed_triangles,
        made.filled_points,
        made.open_edges,
    )


def _vector(job: Job, values: ArrayLike | None, name: str) -> Doubles | None:
    return None if values is None else doubles(values, name, job.shape.dimensions)


def symmetrize(
    shape: ShapeLike,
    symmetry: SymmetryLike = None,
    *,
    blend: Literal["average", "keep_side", "move_only"] | None = None,
    side: ArrayLike | None = None,
    group: str | None = None,
    **options: Unpack[Options],
) -> Repair:
    """Makes a nearly symmetric shape exactly so, by default by averaging.

    `side`, a direction from the centre, keeps that side. "move_only" never changes the triangles.
    """
    name = blend or ("average" if side is None else "keep_side")
    job = Job(shape, symmetry, options)
    towards, how = _vector(job, side, "side"), member(name, "blend", c.ENUMS["BLEND"])
    return _repair(job, group, core.symmetrize, how, address(towards))


def complete(
    shape: ShapeLike,
    symmetry: SymmetryLike = None,
    *,
    at: ArrayLike | None = None,
    patch_only: bool = False,
    group: str | None = None,
    **options: Unpack[Options],
) -> Repair:
    """Fills what a shape lacks from its symmetric copies. It detects with partial=True.

    `at`, a point, picks one defect. `patch_only` gives just the new piece, closed.
    """
    job = Job(shape, symmetry, {"partial": True, **options})
    place = _vector(job, at, "at")
    return _repair(job, group, core.complete_at, address(place), bool(patch_only))


def sector(
    shape: ShapeLike,
    symmetry: SymmetryLike = None,
    *,
    side: ArrayLike | None = None,
    group: str | None = None,
    **options: Unpack[Options],
) -> Repair:
    """The least piece whose copies by `matrices` make the shape, closed if the shape is.

    `side` is a direction from the centre into the piece.
    """
    job = Job(shape, symmetry, options)
    towards = _vector(job, side, "side")
    return _repair(job, group, core.sector, address(towards))
