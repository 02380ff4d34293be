"""Loads the C libraries, declares their functions, and owns what they return."""

from __future__ import annotations

import ctypes
import functools
import operator
import os
from collections.abc import Sequence
from ctypes import POINTER, c_char_p, c_double, c_int, c_size_t, c_uint64, c_void_p
from typing import TYPE_CHECKING, Any, Union

import numpy as np

from . import _structs as c
from ._system import library_path
from .errors import BY_STATUS, ArgumentError, Error

if TYPE_CHECKING:
    from numpy.typing import DTypeLike, NDArray

Path = Union[str, bytes, "os.PathLike[str]"]

# Each function's result, then its arguments. One whose result is STATUS takes an e3sym_error last,
# which the caller here leaves out: a failure is raised.
STATUS = "status"
_p, _text = c_void_p, c_char_p
_shape, _options, _symmetry = POINTER(c.shape), POINTER(c.options), POINTER(c.symmetry)
_raster = POINTER(c.raster)

CORE_FUNCTIONS: dict[str, tuple[Any, ...]] = {
    "version": (_text,),
    "simd": (_text,),
    "shape_init": (None, _p, c_size_t),
    "options_init": (None, _p, c_size_t),
    "options_check": (STATUS, _options),
    "region_from": (STATUS, _p, c_size_t, c_int, c_int, POINTER(c.region)),
    "cloud_create": (STATUS, _shape, _options, _p),
    "cloud_free": (None, _p),
    "detect": (STATUS, _p, _p, _options, _p),
    "result_free": (None, _p),
    "result_summary": (POINTER(c.summary), _p),
    "result_overall": (POINTER(c.overall), _p),
    "result_exception": (POINTER(c.exception), _p, c_size_t),
    "result_plane": (POINTER(c.plane), _p, c_size_t),
    "result_axis": (POINTER(c.axis), _p, c_size_t),
    "result_element": (POINTER(c.element), _p, c_size_t),
    "result_near": (POINTER(c.near), _p, c_size_t),
    "result_alignment": (POINTER(c.alignment), _p, c_size_t),
    "check": (STATUS, _p, _p, _options, _p, POINTER(c.fit)),
    "symmetry_init": (None, _p, c_size_t),
    "mirror_matrix": (STATUS, c_int, _p, c_double, _p),
    "rotation_matrix": (STATUS, c_int, _p, _p, c_double, _p),
    "matrix_plane": (STATUS, c_int, _p, _p, POINTER(c_double)),
    "transform": (STATUS, _shape, _p, _options, _p),
    "pose_init": (None, _p, c_size_t),
    "align": (STATUS, _shape, _symmetry, POINTER(c.pose), _options, _p),
    "deviation": (STATUS, _shape, _symmetry, _options, _p, POINTER(c.spread)),
    "color_ramp": (None, _p, c_size_t, c_double, _p),
    "pairs": (STATUS, _shape, _symmetry, _options, _p, _p),
    "symmetrize": (STATUS, _shape, _symmetry, c_int, _p, _options, _p),
    "complete": (STATUS, _shape, _symmetry, _options, _p),
    "complete_at": (STATUS, _shape, _symmetry, _p, c_int, _options, _p),
    "sector": (STATUS, _shape, _symmetry, _p, _options, _p),
    "repair_free": (None, _p),
    "glyphs_create": (STATUS, _shape, _p, c_size_t, _options, _p),
    "exception_glyphs_create": (STATUS, _shape, _p, c_size_t, _options, _p),
    "glyphs_free": (None, _p),
    "glyphs_get": (POINTER(c.glyph), _p, c_size_t),
    "render": (STATUS, _shape, _p, c_int, c_int, _options, _p),
    "parts_create": (STATUS, _shape, _options, _p),
    "parts_free": (None, _p),
    "parts_get_info": (POINTER(c.parts_info), _p),
    "parts_body": (POINTER(c.body), _p, c_size_t),
    "parts_pattern": (POINTER(c.pattern), _p, c_size_t),
    "parts_count": (STATUS, _shape, _options, _p),
    "parts_render": (STATUS, _shape, _p, c_int, c_int, _options, _p),
    "parts_colors": (STATUS, _p, _p),
    "compare": (STATUS, _shape, _shape, _options, _p),
    "comparison_free": (None, _p),
    "bop_create": (STATUS, _shape, _options, _p),
    "bop_render": (STATUS, _shape, _p, _text, c_int, c_int, _options, _p),
    "bop_free": (None, _p),
    "raster_init": (None, _p, c_size_t),
    "raster_cloud": (STATUS, _raster, _options, _p),
    "raster_free": (None, _p),
    "raster_align": (STATUS, _raster, _symmetry, POINTER(c.pose), _options, _p),
    "raster_transform": (STATUS, _raster, _p, _options, _p),
    "raster_deviation": (STATUS, _raster, _symmetry, _options, _p, POINTER(c.spread)),
    "raster_symmetrize": (STATUS, _raster, _symmetry, c_int, _p, _options, _p),
    "raster_render": (STATUS, _raster, _p, c_int, c_int, c_double, _options, _p),
    "sample_name": (_text, c_size_t),
    "sample_create": (STATUS, _text, c_uint64, _p),
    "sample_free": (None, _p),
    "sample_shape": (_shape, _p),
    "model_load": (STATUS, _text, _p),
    "model_from_bytes": (STATUS, _p, c_size_t, _p),
    "model_save": (STATUS, _p, _text),
    "model_free": (None, _p),
    "features_compute": (STATUS, _p, _shape, _p, _options, _p),
    "features_get_info": (POINTER(c.features_info), _p),
    "features_free": (None, _p),
    "corpus_create": (STATUS, _p),
    "corpus_add": (STATUS, _p, _shape),
    "corpus_free": (None, _p),
    "training_init": (None, _p, c_size_t),
    "training_check": (STATUS, POINTER(c.training)),
    "train": (STATUS, _p, POINTER(c.training), _options, _p),
    "score_init": (None, _p, c_size_t),
    "score_add": (STATUS, POINTER(c.score), _shape, _p, c_size_t, _p, c_size_t),
}

IO_FUNCTIONS: dict[str, tuple[Any, ...]] = {
    "read_options_init": (None, _p, c_size_t),
    "file_read": (STATUS, _text, POINTER(c.read_options), _p),
    "file_free": (None, _p),
    "file_shape": (_shape, _p),
    "file_get_info": (POINTER(c.file_info), _p),
    "file_paint": (STATUS, _p, _p),
    "paint_free": (None, _p),
    "triangulate": (STATUS, _shape, _p, c_size_t, _p, _p),
    "measure": (STATUS, _shape, POINTER(c.measures)),
    "write_options_init": (None, _p, c_size_t),
    "file_write": (STATUS, _text, _shape, POINTER(c.write_options), POINTER(c.losses)),
    "scene_write": (STATUS, _text, POINTER(c.part), c_size_t),
    "png_write": (STATUS, _text, _p, c_int, c_int, c_int),
    "bytes_write": (STATUS, _text, _p, c_size_t),
    "raster_format": (_text, _text, _text),
    "raster_read": (STATUS, _text, POINTER(c.read_options), _p),
    "raster_of": (_raster, _p),
    "raster_file_free": (None, _p),
    "raster_write": (STATUS, _text, _raster, _p, c_int),
    "depth_read": (STATUS, _text, _p, _p),
    "folder_list": (STATUS, _text, _p),
    "listing_free": (None, _p),
    "listing_count": (c_size_t, _p),
    "listing_path": (_text, _p, c_size_t),
}


def _raise_failure(function: Any, *arguments: Any) -> None:
    error = c.error()
    status = function(*arguments, error)
    if status:
        raise BY_STATUS.get(status, Error)(error.message.decode(errors="replace"))


class Library:
    """The functions of a shared library, without their prefix. Each releases the GIL."""

    def __init__(self, name: str, functions: dict[str, tuple[Any, ...]]) -> None:
        self._path = library_path(name)
        self._functions = functions

    @functools.cached_property
    def _loaded(self) -> ctypes.CDLL:
        return ctypes.CDLL(self._path)

    def __getattr__(self, name: str) -> Any:
        if name not in self._functions:
            raise AttributeError(name)
        result, *arguments = self._functions[name]
        function = self._loaded[f"e3sym_{name}"]
        if result is STATUS:
            function.argtypes = [*arguments, POINTER(c.error)]
            setattr(self, name, functools.partial(_raise_failure, function))
        else:
            function.restype, function.argtypes = result, arguments
            setattr(self, name, function)
        return getattr(self, name)


# Each loads on first use, so the package works on arrays where only the core is shipped.
core = Library("e3sym", CORE_FUNCTIONS)
io = Library("e3sym-io", IO_FUNCTIONS)


class Handle:
    """Owns a pointer, which a C function writes to `out`, and stands for it in later calls."""

    def __init__(self, free: Any) -> None:
        self._free = free
        self._as_parameter_ = self.pointer = c_void_p()
        self.out = ctypes.byref(self.pointer)

    def __del__(self) -> None:
        self._free(self.pointer)

    def view(self, address: int | None, dtype: DTypeLike, *shape: int) -> NDArray[Any]:
        """An array over memory that this handle owns. It keeps the handle alive."""
        size = functools.reduce(operator.mul, shape, np.dtype(dtype).itemsize)
        if not address or not size:
            return np.empty((0, *shape[1:]), dtype)
        memory: Any = (ctypes.c_char * size).from_address(address)
        memory.owner = self
        return np.frombuffer(memory, dtype).reshape(shape)

    def optional(self, address: int | None, dtype: DTypeLike, *shape: int) -> Any:
        """The same, or None for a null pointer."""
        return self.view(address, dtype, *shape) if address else None


def initialized(struct: Any, init: Any) -> Any:
    made = struct()
    init(ctypes.byref(made), ctypes.sizeof(made))
    return made


def address(array: NDArray[Any] | None) -> int | None:
    """The caller keeps the array alive."""
    return None if array is None else int(array.ctypes.data)


def doubles(values: Any, name: str, *shape: int) -> NDArray[np.float64]:
    """A packed array of just this shape, so that C cannot read past its end."""
    array = np.ascontiguousarray(values, np.float64)
    if array.shape != shape:
        raise ArgumentError(f"{name} must have shape {shape}, not {array.shape}")
    return array


def integer(value: int, name: str, least: int = -(2**31), most: int = 2**31 - 1) -> int:
    """ctypes would wrap a number that does not fit."""
    if not least <= operator.index(value) <= most:
        raise ArgumentError(f"{name} must be from {least} to {most}, not {value}")
    return int(value)


def member(value: str, name: str, members: Sequence[str]) -> int:
    if value not in members:
        raise ArgumentError(f"{name} must be one of {', '.join(members)}, not {value!r}")
    return members.index(value)


def text(value: Path) -> bytes:
    encoded = os.fsencode(value)
    if b"\0" in encoded:
        raise ArgumentError(f"{value!r} holds a null character")
    return encoded
