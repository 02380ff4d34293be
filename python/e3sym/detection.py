"""Finds symmetries, or scores one that the caller gives."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

from . import _structs as c
from ._callbacks import Callbacks
from ._inputs import ShapeLike, as_shape
from ._job import SymmetryLike, matrix_of
from ._native import address, core
from ._raster import as_raster
from ._reading import is_path
from .elements import Axis, Check, Plane, fit_values
from .errors import ArgumentError
from .isometries import mirror, rotation
from .options import DetectOptions, Options, c_options, check_names
from .result import Result, Search, make_cloud
from .shape import Shape

if TYPE_CHECKING:
    from typing_extensions import Unpack


def detect(shape: ShapeLike, **options: Unpack[DetectOptions]) -> Result:
    """The mirror planes, rotation axes and point group of a shape.

    `shape` is a path, an array with a row for each point, (vertices, faces), a Shape, or a trimesh
    or Open3D object; or a picture or a volume.
    """
    check_names(options)
    arrays, search = (
        as_raster(shape, options) or as_shape(shape, options, whole=False),
        Search(options),
    )
    return Result(search, search.run(arrays, options), shape if is_path(shape) else arrays)


def check(shape: ShapeLike, symmetry: SymmetryLike, **options: Unpack[Options]) -> Check:
    """Scores a matrix, or a plane, axis or element of any result. refine=True fits it first."""
    if isinstance(symmetry, Plane):
        symmetry = mirror(symmetry.normal, symmetry.offset)
    elif isinstance(symmetry, Axis):
        if not symmetry.order:
            raise ArgumentError("a continuous axis has no least turn: pass e3sym.rotation(...)")
        symmetry = rotation(symmetry.direction, symmetry.point, math.tau / symmetry.order)
    arrays, fit = as_raster(shape, options) or as_shape(shape, options, whole=False), c.fit()
    given = matrix_of(symmetry, arrays.dimensions)
    matrix = given.copy()
    with Callbacks() as callbacks:
        surface = arrays if isinstance(arrays, Shape) else None
        struct = c_options(options, callbacks, surface, arrays.dimensions)
        refined = address(matrix) if options.get("refine") else None
        core.check(make_cloud(arrays, struct), address(given), struct, refined, fit)
    return Check(*fit_values(fit), matrix)
