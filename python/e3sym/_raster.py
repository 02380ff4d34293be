"""A picture or a volume, and what counts as one."""

from __future__ import annotations

import ctypes
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Literal

import numpy as np

from . import _structs as c
from ._callbacks import Callbacks
from ._native import Handle, address, core, doubles, initialized, io, member, text
from ._reading import is_path
from .errors import ArgumentError

if TYPE_CHECKING:
    from numpy.typing import ArrayLike, NDArray

    from .options import ReadOptions

Content = Literal["auto", "intensities", "labels", "density"]


@dataclass(eq=False)
class Raster:
    """A picture's values[row, column] or [row, column, channel]; or a volume's values[i, j, k]."""

    values: NDArray[Any] = field(repr=False)
    to_world: NDArray[np.float64] | None = None  # takes a volume's (i, j, k, 1) to the world
    content: Content = "auto"
    _file: Handle | None = field(default=None, repr=False)

    @property
    def dimensions(self) -> int:
        return 2 if self.to_world is None else 3

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "_file": None}


def picture(values: ArrayLike) -> Raster:
    """Rows of grey, grey and alpha, RGB or RGBA. Among floats, white and opaque are 1."""
    return Raster(np.asarray(values))


def volume(
    values: ArrayLike, to_world: ArrayLike | None = None, content: Content = "auto"
) -> Raster:
    """values[i, j, k], which a 4 by 4 matrix places in the world. A "density" has no mirrors."""
    matrix = np.identity(4) if to_world is None else doubles(to_world, "to_world", 4, 4)
    return Raster(np.asarray(values), matrix, content)


def _usable(values: NDArray[Any], is_picture: bool) -> NDArray[Any]:
    if values.dtype.kind == "b":
        return values * np.uint8(255 if is_picture else 1)
    if values.dtype.kind not in "iuf":
        raise ArgumentError(f"the values must be real numbers, not {values.dtype}")
    known = values.dtype.name in c.ENUMS["VALUE"]
    return values.astype(values.dtype.name if known else np.float64, copy=False)


def c_raster(raster: Raster, *, any_order: bool = False) -> Any:
    """With `any_order`, a volume's axes may be renamed to spare a copy."""
    struct, is_picture = initialized(c.raster, core.raster_init), raster.to_world is None
    values = _usable(np.asarray(raster.values), is_picture)
    if values.ndim != 3 and not (is_picture and values.ndim == 2):
        raise ArgumentError(f"a picture has 2 or 3 axes and a volume 3, not {values.ndim}")
    if is_picture:
        struct.extent[:2] = values.shape[1::-1]
        struct.channels = values.shape[2] if values.ndim == 3 else 1
    else:
        matrix = doubles(raster.to_world, "to_world", 4, 4)[:3]
        if any_order and values.flags.c_contiguous:
            matrix = matrix[:, [2, 1, 0, 3]]
        else:
            values = values.T
        struct.extent[:], struct.to_world[:] = values.shape[::-1], matrix.ravel().tolist()
    struct.owner = np.require(values, requirements=("C", "A"))
    struct.values, struct.dimensions = address(struct.owner), raster.dimensions
    struct.type = c.ENUMS["VALUE"].index(values.dtype.name)
    struct.content = member(raster.content, "content", c.ENUMS["CONTENT"])
    return struct


def raster_in(owner: Handle, struct: Any, file: Handle | None) -> Raster:
    """A view of values that `owner` keeps."""
    (width, height, depth), channels = struct.extent, struct.channels
    values = owner.view(
        struct.values, np.dtype(c.ENUMS["VALUE"][struct.type]), width * height * depth * channels
    )
    if struct.dimensions == 2:
        return Raster(values.reshape((height, width, channels)[: 2 + (channels > 1)]), _file=file)
    matrix = np.reshape([*struct.to_world, 0, 0, 0, 1], (4, 4))
    content: Any = c.ENUMS["CONTENT"][struct.content]
    return Raster(values.reshape(depth, height, width).T, matrix, content, file)


def _read(path: Any, options: ReadOptions) -> Raster:
    struct, file = initialized(c.read_options, io.read_options_init), Handle(io.raster_file_free)
    struct.format = text(options["format"] or "") if options.get("format") else None
    with Callbacks() as callbacks:
        io.raster_read(text(path), callbacks.watch(struct, options.get("progress")), file.out)
    return raster_in(file, io.raster_of(file)[0], file)


def _is_pixels(given: object, options: ReadOptions) -> bool:
    """An array of floats could be points, so it is a picture only through picture()."""
    if not isinstance(given, np.ndarray) or given.dtype.name not in ("bool", "uint8", "uint16"):
        return False
    if given.ndim == 3:
        return bool(given.shape[2] <= 4)
    return given.ndim == 2 and given.shape[1] > c.MAX_DIMENSIONS and not options.get("dimensions")


def as_raster(given: Any, options: ReadOptions) -> Raster | None:
    """From a path, an array of pixels, or a Pillow or NiBabel image. None for any other shape."""
    if isinstance(given, Raster):
        return given
    if is_path(given):
        stated = options.get("format")
        known = io.raster_format(text(given), text(stated) if stated else None)
        return _read(given, options) if known else None
    packages = {kind.__module__.partition(".")[0] for kind in type(given).__mro__}
    if "nibabel" in packages:
        return volume(np.asanyarray(given.dataobj), given.affine)
    if "PIL" in packages:
        direct = given.mode in ("1", "L", "LA", "RGB", "RGBA", "I", "I;16", "F")
        return picture(given if direct else given.convert("RGBA"))
    return picture(given) if _is_pixels(given, options) else None


def made_by(function: Any, raster: Raster, *arguments: Any, after: tuple[Any, ...] = ()) -> Raster:
    """Calls a function that makes a raster from this one."""
    made = Handle(core.raster_free)
    function(c_raster(raster), *arguments, made.out, *after)
    return raster_in(made, ctypes.cast(made.pointer, ctypes.POINTER(c.raster))[0], raster._file)
