"""Homogeneous matrices of mirrors and rotations."""

from __future__ import annotations

from ctypes import c_double
from typing import TYPE_CHECKING

import numpy as np

from ._native import address, core, doubles

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

    from .elements import Doubles


def mirror(normal: ArrayLike, offset: float = 0.0) -> Doubles:
    """The mirror in normal . x + offset = 0."""
    size = np.size(normal)
    vector, matrix = doubles(normal, "normal", size), np.empty((size + 1, size + 1))
    core.mirror_matrix(size, address(vector), float(offset), address(matrix))
    return matrix


def rotation(direction: ArrayLike | None, point: ArrayLike, angle: float) -> Doubles:
    """An anticlockwise turn in radians about the axis through `point`. In 2D pass no direction."""
    size = np.size(point)
    axis = None if size == 2 else doubles(direction, "direction", size)
    center, matrix = doubles(point, "point", size), np.empty((size + 1, size + 1))
    core.rotation_matrix(size, address(axis), address(center), float(angle), address(matrix))
    return matrix


def plane_of(matrix: ArrayLike) -> tuple[Doubles, float]:
    """The normal and the offset of a mirror's matrix."""
    side = len(np.atleast_2d(matrix))
    packed, normal, offset = doubles(matrix, "matrix", side, side), np.empty(side - 1), c_double()
    core.matrix_plane(side - 1, address(packed), address(normal), offset)
    return normal, offset.value
