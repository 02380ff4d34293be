"""A mesh's textures and face colours, in the form that the C library reads."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from . import _structs as c
from ._native import Handle, address, io
from .errors import ArgumentError

if TYPE_CHECKING:
    from numpy.typing import NDArray


@dataclass(frozen=True, eq=False)
class Paint:
    """Each array follows the triangles. A texture goes before a face's or a point's colour."""

    colors: NDArray[np.uint8] | None = None  # (M, 3)
    uvs: NDArray[np.float32] | None = None  # (M, 3, 2); v runs up, and both repeat
    textures: tuple[NDArray[np.uint8], ...] = ()  # each (height, width, 3), top row first
    texture_indices: NDArray[np.int32] | None = None  # (M,); -1 for none. Default: the first.


def _packed(given: Any, name: str, dtype: Any, *shape: int) -> NDArray[Any] | None:
    if given is None:
        return None
    array = np.asarray(given)
    if array.shape != shape or (array.dtype.kind == "f") > (np.dtype(dtype).kind == "f"):
        raise ArgumentError(
            f"the paint's {name} must be {np.dtype(dtype)} of shape {shape}, "
            f"not {array.dtype} of {array.shape}"
        )
    return np.require(array, dtype, ["C", "A"])


def c_paint(paint: Paint, triangle_count: int) -> Any:
    """The struct keeps the arrays alive."""
    arrays = (
        _packed(paint.colors, "colors", np.uint8, triangle_count, 3),
        _packed(paint.uvs, "uvs", np.float32, triangle_count, 3, 2),
        _packed(paint.texture_indices, "texture_indices", np.int32, triangle_count),
    )
    pixels = [_packed(one, "textures", np.uint8, *np.shape(one)[:2], 3) for one in paint.textures]
    textures = (c.texture * len(pixels))(
        *((one.shape[1], one.shape[0], address(one)) for one in pixels if one is not None)
    )
    struct = c.paint(0, *map(address, arrays), textures, len(textures))
    struct.size, struct.owner = memoryview(struct).nbytes, (arrays, pixels)
    return struct


def read_paint(file: Handle) -> Paint | None:
    """Opens the textures and material libraries that the file names."""
    handle = Handle(io.paint_free)
    io.file_paint(file, handle.out)
    if not handle.pointer.value:
        return None
    struct, count = (
        c.paint.from_address(handle.pointer.value),
        io.file_shape(file)[0].triangle_count,
    )
    return Paint(
        handle.optional(struct.triangle_colors, np.uint8, count, 3),
        handle.optional(struct.triangle_uvs, np.float32, count, 3, 2),
        tuple(
            handle.view(one.pixels, np.uint8, one.height, one.width, 3)
            for one in struct.textures[: struct.texture_count]
        ),
        handle.optional(struct.triangle_textures, np.int32, count),
    )
