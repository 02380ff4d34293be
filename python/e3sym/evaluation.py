"""The metrics of the E3Sym paper's section 4.2."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from . import _structs as c
from ._inputs import ShapeLike, as_shape
from ._native import address, core, doubles, initialized
from .errors import ArgumentError
from .model import as_model
from .result import Result, Search
from .shape import c_shape

if TYPE_CHECKING:
    from numpy.typing import ArrayLike
    from typing_extensions import Unpack

    from .options import Options


@dataclass
class Score:
    shapes: int
    planes: int  # those found, after the 30 degree rule
    f_score: float
    sde: float  # their mean symmetry distance error
    first: float  # the share of the shapes whose first plane is valid


def evaluate(labelled: Iterable[tuple[ShapeLike, ArrayLike]], **options: Unpack[Options]) -> Score:
    """Detects in each shape, and scores that against its planes: [a, b, c, d] for each."""
    options["model"] = as_model(options.get("model"))
    score = initialized(c.score, core.score_init)
    for given, planes in labelled:
        truth = np.asarray(planes) if np.size(planes) else np.empty((0, 4))
        truth = doubles(truth, "the planes", len(truth), 4)
        shape, search = as_shape(given, options, whole=False), Search(options)
        result = Result(search, search.run(shape, options), shape)
        found = np.array([[*plane.normal, plane.offset] for plane in result.planes])
        core.score_add(
            score, c_shape(shape), address(found), len(found), address(truth), len(truth)
        )
    if not score.shapes:
        raise ArgumentError("there are no shapes to score")
    first = score.valid_firsts / score.shapes
    return Score(score.shapes, score.planes, score.f_score, score.sde, first)
