"""The verbs for pictures and volumes. Those of the same names in the package lead here."""

from __future__ import annotations

import functools
import pathlib
import tempfile
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Callable, Literal, TypeVar, cast

import numpy as np

from . import _structs as c
from ._callbacks import Callbacks
from ._job import SymmetryLike, matrix_of
from ._native import Handle, Path, address, core, doubles, initialized, integer, io, member, text
from ._raster import Raster, as_raster, c_raster, made_by
from .elements import Choice
from .options import Options, c_options, check_names
from .result import Result, Search
from .shape import Shape, shape_in

if TYPE_CHECKING:
    from numpy.typing import ArrayLike, NDArray
    from typing_extensions import Unpack

    from .elements import Doubles
    from .operations import Direction

Verb = TypeVar("Verb", bound=Callable[..., Any])


def or_raster(for_shapes: Verb) -> Verb:
    """The verb, which gives a picture or a volume to this module's function of its name."""
    place = 1 if for_shapes.__name__ == "write" else 0

    @functools.wraps(for_shapes)
    def verb(*arguments: Any, **options: Any) -> Any:
        given = arguments[place] if len(arguments) > place else options.get("shape")
        raster = as_raster(given, cast("Options", options))
        if raster is None:
            return for_shapes(*arguments, **options)
        options.pop("shape", None)
        ours = globals()[for_shapes.__name__]
        return ours(raster, *arguments[:place], *arguments[place + 1 :], **options)

    return cast("Verb", verb)


class _Job(Callbacks):
    """As a shape's Job: a symmetry from a result brings that detection's options."""

    def __init__(self, raster: Raster, symmetry: SymmetryLike, options: Options) -> None:
        super().__init__()
        self._raster, self._given = raster, symmetry
        self._choice: Choice | None = getattr(symmetry, "_choice", None)
        if symmetry is None or isinstance(symmetry, Result):
            self._choice = Choice(symmetry._search if symmetry else Search(options), "best", 0)
        self._options = options
        self.options = c_options(options, self, dimensions=raster.dimensions)

    def result(self) -> Handle | None:
        return self._choice.search.run(self._raster, self._options) if self._choice else None

    def symmetry(self) -> Any:
        struct, result = initialized(c.symmetry, core.symmetry_init), self.result()
        if self._choice and result:
            struct.result, struct.index = result.pointer, self._choice.number
        else:
            struct.owner = matrix_of(self._given, self._raster.dimensions)
            struct.matrix = address(struct.owner)
        struct.choice = c.ENUMS["CHOOSE"].index(self._choice.kind if self._choice else "matrix")
        return struct


def read(raster: Raster, **options: Unpack[Options]) -> Raster:
    check_names(options)
    return raster


def read_depth(path: Path, intrinsics: ArrayLike, step: float = 1.0) -> Shape:
    """A 16-bit PNG of depths, in steps of `step`, as a scan with its sensor, for partial=True.

    `intrinsics` are fx, fy, cx and cy, in pixels.
    """
    camera, file = np.append(doubles(intrinsics, "intrinsics", 4), step), Handle(io.file_free)
    io.depth_read(text(path), address(camera), file.out)
    return shape_in(file, io.file_shape(file)[0], sensor=(0.0, 0.0, 0.0))


def write(raster: Raster, path: Path, *, replace_source: bool = False) -> None:
    """PNG or JPEG; or NIfTI, NRRD or MRC, with the units and the space of the file it came from."""
    io.raster_write(text(path), c_raster(raster), raster._file, bool(replace_source))


def transform(raster: Raster, matrix: ArrayLike, **options: Unpack[Options]) -> Raster:
    """Resamples it as an isometry moves it."""
    packed = matrix_of(matrix, raster.dimensions)
    with _Job(raster, matrix, options) as job:
        return made_by(core.raster_transform, raster, address(packed), job.options)


@dataclass(eq=False)
class RasterPose:
    matrix: Doubles
    _input: Raster = field(repr=False)

    @functools.cached_property
    def shape(self) -> Raster:
        """The picture or the volume in that pose."""
        return transform(self._input, self.matrix)


def align(
    raster: Raster,
    symmetry: SymmetryLike = None,
    *,
    up: Direction = "z",
    mirror: Direction = "x",
    **options: Unpack[Options],
) -> RasterPose:
    """The least motion that stands a picture upright, or puts a volume's mirror on x = 0."""
    pose, matrix = initialized(c.pose, core.pose_init), np.identity(raster.dimensions + 1)
    pose.up, pose.mirror = member(up, "up", c.DIRECTIONS), member(mirror, "mirror", c.DIRECTIONS)
    with _Job(raster, symmetry, options) as job:
        struct = c_raster(raster, any_order=True)
        core.raster_align(struct, job.symmetry(), pose, job.options, address(matrix))
    return RasterPose(matrix, raster)


@dataclass(eq=False)
class RasterDeviation:
    """Each value less that of its symmetric copies."""

    shape: Raster
    rms: float
    largest: float
    color_limit: float

    def colors(self, limit: float | None = None) -> NDArray[np.uint8]:
        """A picture of it, or of a volume's three slices: blue at -limit, and red at +limit."""
        limit = limit or self.color_limit or 1
        return made_by(core.raster_render, self.shape, None, 0, 0, limit, None).values


def deviation(
    raster: Raster, symmetry: SymmetryLike = None, **options: Unpack[Options]
) -> RasterDeviation:
    spread = c.spread()
    with _Job(raster, symmetry, options) as job:
        made = made_by(core.raster_deviation, raster, job.symmetry(), job.options, after=(spread,))
    return RasterDeviation(made, spread.rms, spread.largest, spread.color_limit)


@dataclass(eq=False)
class RasterRepair:
    shape: Raster


def symmetrize(
    raster: Raster,
    symmetry: SymmetryLike = None,
    *,
    blend: Literal["average", "keep_side"] | None = None,
    side: ArrayLike | None = None,
    **options: Unpack[Options],
) -> RasterRepair:
    """The mean of its symmetric copies, or copies of the side that `side` points to."""
    how = member(blend or ("average" if side is None else "keep_side"), "blend", c.ENUMS["BLEND"])
    towards = None if side is None else doubles(side, "side", raster.dimensions)
    with _Job(raster, symmetry, options) as job:
        arguments = job.symmetry(), how, address(towards), job.options
        return RasterRepair(made_by(core.raster_symmetrize, raster, *arguments))


def render(
    raster: Raster,
    result: Result | None = None,
    *,
    size: tuple[int, int] = (0, 0),
    **options: Unpack[Options],
) -> NDArray[np.uint8]:
    """RGB pixels with the planes and axes. A side of 0 is chosen to suit."""
    width, height = (integer(side, "a picture's side", 0, c.MAX_PICTURE_SIDE) for side in size)
    with _Job(raster, result, options) as job:
        arguments = job.result(), width, height, 0, job.options
        return made_by(core.raster_render, raster, *arguments).values


def view(raster: Raster, out: Path, result: Result | None = None, **options: Any) -> None:
    """Writes that picture as PNG or JPEG."""
    write(Raster(render(raster, result, **options), _file=raster._file), out)


def png(given: Any, result: Result) -> bytes | None:
    """That picture as a file's bytes, or None for any other kind of shape."""
    raster = as_raster(given, result._search.options)
    if raster is None:
        return None
    with tempfile.TemporaryDirectory() as folder:
        path = pathlib.Path(folder, "view.png")
        view(raster, path, result)
        return path.read_bytes()
