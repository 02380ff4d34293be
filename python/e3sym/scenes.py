"""The parts of a scene, their copies, and the patterns within one."""

from __future__ import annotations

import ctypes
import re
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any

import numpy as np

from . import _structs as c
from ._inputs import ShapeLike, as_shape
from ._job import Job
from ._native import Handle, address, core, integer
from .result import Result, Search
from .shape import Shape, c_shape, shape_in

if TYPE_CHECKING:
    from numpy.typing import NDArray
    from typing_extensions import Unpack

    from .elements import Doubles
    from .options import Options


@dataclass(eq=False)
class Part:
    """One body of a scene, where it stands."""

    design: int  # congruent parts share one
    mirrored: bool  # only a reflection takes the first of its design to this part
    center: Doubles
    result: Result = field(repr=False)
    shape: Shape = field(repr=False)
    transform: Doubles = field(repr=False)  # from the first of its design
    sources: NDArray[np.uint32] = field(repr=False)  # the scene's point for each of its own


@dataclass(eq=False)
class Pattern:
    """A ring, a row or a screw."""

    kind: str
    part: int
    count: int  # of repeats; of a smooth screw, its whole turns
    step: float  # a ring's angle in radians, a row's spacing, a screw's advance in a turn
    hand: str | None  # "left" or "right", of a screw
    radius: float
    share: float  # of the part's surface
    direction: Doubles
    point: Doubles
    members: NDArray[np.uint32] = field(repr=False)  # the scene's faces, or else its points
    twist: float = 0  # of a screw of subunits, the angle from one to the next


@dataclass(eq=False)
class Scene:
    """Its parts, in the order of their first points, and its patterns, largest first."""

    parts: list[Part]
    patterns: list[Pattern]
    ground: Doubles | None  # [a, b, c, d], with the normal pointing up
    labels: NDArray[np.int32] = field(repr=False)  # each point's part; -1 ground, -2 the rest
    _shape: Shape = field(repr=False)
    _handle: Handle = field(repr=False)

    def render(self, size: tuple[int, int] = (960, 320)) -> NDArray[np.uint8]:
        """RGB pixels, with a colour for each design, and the patterns."""
        width, height = (integer(side, "a picture's side", 1, c.MAX_PICTURE_SIDE) for side in size)
        pixels = np.empty((height, width, 3), np.uint8)
        core.parts_render(c_shape(self._shape), self._handle, width, height, None, address(pixels))
        return pixels


def _part(owner: Handle, body: Any, options: Options) -> Part:
    shape, search = shape_in(owner, body.shape), Search(options)
    borrowed = search._handle = Handle(lambda _, owner=owner: None)
    borrowed.pointer.value = body.result
    return Part(
        body.design,
        bool(body.mirrored),
        np.array(body.center),
        Result(search, borrowed, shape),
        shape,
        np.reshape(body.transform, (4, 4)),
        owner.view(body.sources, np.uint32, len(shape.points)),
    )


def _pattern(owner: Handle, made: Any) -> Pattern:
    return Pattern(
        ("ring", "row", "screw")[made.kind],
        made.part,
        made.count,
        made.step,
        (None, "right", "left")[made.hand],
        made.radius,
        made.share,
        np.array(made.direction),
        np.array(made.point),
        owner.view(made.members, np.uint32, made.member_count),
        made.twist,
    )


def parts(shape: ShapeLike, **options: Unpack[Options]) -> Scene:
    """Takes away the ground, splits the rest into bodies, and finds their copies and patterns."""
    handle = Handle(core.parts_free)
    with Job(shape, None, options) as job:
        core.parts_create(job.c_shape, job.options, handle.out)
    info = core.parts_get_info(handle)[0]
    return Scene(
        [_part(handle, core.parts_body(handle, i)[0], options) for i in range(info.part_count)],
        [_pattern(handle, core.parts_pattern(handle, i)[0]) for i in range(info.pattern_count)],
        np.array(info.ground) if info.has_ground else None,
        handle.view(info.labels, np.int32, info.point_count),
        job.shape,
        handle,
    )


@dataclass(eq=False)
class Difference:
    """A place, in the second shape's coordinates, where only one of the two has anything."""

    kind: str  # "extra" where that is the second, and "missing" where it is the first
    center: Doubles
    radius: float
    share: float
    depth: float


@dataclass(eq=False)
class Comparison:
    """Distances are in the input's units."""

    verdict: str  # "same", "mirrored" or "different"
    exact: bool  # both are designed meshes or point sets, so every feature counted
    rms: float
    largest: float
    differences: list[Difference]
    transform: Doubles = field(repr=False)  # the best fit of the first to the second


def _numbered_alike(shape: Shape, numbers: dict[str, int]) -> Shape:
    """Of a polymer's "A:VAL:12:CA" the residue and the atom count, as chains are named freely."""
    if not shape._named:
        return shape
    names = [re.sub(r"^[^:]+:([^:]+):[^:]+:", r"\1:", name) for name in shape._named[1]]
    renumbered = np.array([numbers.setdefault(name, len(numbers)) for name in names])
    return replace(shape, labels=renumbered[shape.labels])


def compare(first: ShapeLike, second: ShapeLike, **options: Unpack[Options]) -> Comparison:
    """Whether two meshes, scans or point sets are congruent, whatever their poses and order."""
    handle = Handle(core.comparison_free)
    numbers: dict[str, int] = {}
    one, other = (
        _numbered_alike(as_shape(given, options, whole=False), numbers) for given in (first, second)
    )
    rest: Any = {k: v for k, v in options.items() if k not in ("labels", "weights")}
    with Job(one, None, rest) as job:
        core.compare(job.c_shape, c_shape(other), job.options, handle.out)
    made: Any = ctypes.cast(handle.pointer, ctypes.POINTER(c.comparison))[0]
    kinds = ("feature", "extra", "ground", "missing")
    return Comparison(
        ("same", "mirrored", "different")[made.likeness],
        bool(made.exact),
        made.rms,
        made.largest,
        [
            Difference(kinds[d.kind], np.array(d.center), d.radius, d.share, d.depth)
            for d in made.differences[: made.difference_count]
        ],
        np.reshape(made.transform, (4, 4)).copy(),
    )
