"""Generated meshes to try things on."""

from __future__ import annotations

import itertools

from ._native import Handle, core, integer, text
from .shape import Shape, shape_in


def sample_names() -> list[str]:
    names = itertools.takewhile(bool, map(core.sample_name, itertools.count()))
    return [name.decode() for name in names]


def sample(name: str, seed: int = 0) -> Shape:
    """A mesh by name, such as "chair" or "gear:47", or by point group, such as "D5h"."""
    handle = Handle(core.sample_free)
    core.sample_create(text(name), integer(seed, "seed", 0, 2**64 - 1), handle.out)
    return shape_in(handle, core.sample_shape(handle)[0])
