"""Draws a shape with its planes and axes."""

from __future__ import annotations

import ctypes
import itertools
import os
import pathlib
import tempfile
import warnings
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from . import _structs as c
from ._inputs import ShapeLike
from ._job import Job
from ._native import Handle, Path, address, core, integer, io, text
from ._reading import same_file
from .errors import ArgumentError, Error
from .shape import Shape, c_shape, shape_in

if TYPE_CHECKING:
    from numpy.typing import NDArray
    from typing_extensions import Unpack

    from .options import Options
    from .result import Result

_SIZE = (960, 320)
_SHAPE_COLOR: tuple[float, ...] = (0.8, 0.8, 0.8, 1.0)


@dataclass(eq=False)
class Glyph:
    """A plane as a rectangle, an axis as a rod or an exception as a ball, sized to the shape."""

    name: str
    operation: str  # "mirror", "rotation", or "identity" for an exception
    index: int  # among the result's planes, axes or exceptions
    color: tuple[float, ...]  # sRGB and opacity, from 0 to 1
    shape: Shape


def _glyphs(job: Job, most: int, exceptions: bool) -> list[Glyph]:
    drawn = []
    for create in (core.glyphs_create, core.exception_glyphs_create)[: 1 + exceptions]:
        handle = Handle(core.glyphs_free)
        create(job.c_shape, job.result(), integer(most, "most", 0), job.options, handle.out)
        drawn += _listed(handle)
    return drawn


def _listed(handle: Handle) -> list[Glyph]:
    pointers = itertools.takewhile(bool, (core.glyphs_get(handle, i) for i in itertools.count()))
    return [
        Glyph(
            glyph.name.decode(),
            c.OPERATIONS[glyph.operation],
            glyph.index,
            tuple(channel / 255 for channel in glyph.color),
            shape_in(handle, glyph.shape),
        )
        for glyph in (pointer[0] for pointer in pointers)
    ]


def glyphs(
    shape: ShapeLike,
    result: Result | None = None,
    *,
    most: int = 0,
    exceptions: bool = False,
    **options: Unpack[Options],
) -> list[Glyph]:
    """Meshes for another viewer: planes, axes and, if asked, exceptions: at most `most` of each."""
    with Job(shape, result, options) as job:
        return _glyphs(job, most, bool(exceptions))


def _use_paint(job: Job) -> None:
    """The symmetry does not need the texture, so a picture goes without one that cannot be read."""
    try:
        if paint := job.shape._c_paint():
            job.options.paint = ctypes.pointer(paint)
    except Error as error:
        warnings.warn(str(error), stacklevel=3)


def render(
    shape: ShapeLike,
    result: Result | None = None,
    *,
    size: tuple[int, int] = _SIZE,
    **options: Unpack[Options],
) -> NDArray[np.uint8]:
    """RGB pixels, top row first. A size at least twice as wide as high shows three sides."""
    width, height = (integer(side, "a picture's side", 1, c.MAX_PICTURE_SIDE) for side in size)
    pixels = np.empty((height, width, 3), np.uint8)
    with Job(shape, result, options) as job:
        _use_paint(job)
        core.render(job.c_shape, job.result(), width, height, job.options, address(pixels))
    return pixels


def _write_scene(path: Path, job: Job) -> None:
    drawn = [("shape", _SHAPE_COLOR, job.shape)]
    drawn += [(glyph.name, glyph.color, glyph.shape) for glyph in _glyphs(job, 0, True)]
    parts = [
        c.part(text(name), ctypes.pointer(c_shape(mesh)), color) for name, color, mesh in drawn
    ]
    io.scene_write(text(path), (c.part * len(parts))(*parts), len(parts))


def view(
    shape: ShapeLike,
    out: Path,
    result: Result | None = None,
    *,
    size: tuple[int, int] = _SIZE,
    **options: Unpack[Options],
) -> None:
    """Writes the picture to a .png file, or the same as a scene to a .glb file."""
    extension = os.path.splitext(os.fsdecode(out))[1].lower()
    if same_file(shape, out):
        raise ArgumentError(f"{os.fsdecode(out)}: the picture would replace the shape")
    if extension == ".png":
        pixels = render(shape, result, size=size, **options)
        io.png_write(text(out), address(pixels), *size, 3)
    elif extension == ".glb":
        with Job(shape, result, options) as job:
            _write_scene(out, job)
    else:
        raise ArgumentError(f"{os.fsdecode(out)}: a view is written as .png or .glb")


def png(shape: ShapeLike, result: Result) -> bytes:
    with tempfile.TemporaryDirectory() as folder:
        path = pathlib.Path(folder, "view.png")
        view(shape, path, result)
        return path.read_bytes()
