"""What the E3Sym encoders see around each point."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import numpy as np

from . import _structs as c
from ._inputs import ShapeLike
from ._job import Job
from ._native import Handle, Path, core
from .files import write
from .model import as_model
from .result import make_cloud
from .shape import Shape, c_shape

if TYPE_CHECKING:
    from numpy.typing import ArrayLike, NDArray
    from typing_extensions import Unpack

    from .elements import Doubles
    from .options import Options


@dataclass(eq=False)
class Features:
    points: Doubles
    values: NDArray[np.float32] = field(repr=False)  # 128 a point; compare by the L1 distance
    colors: NDArray[np.uint8] = field(repr=False)  # their first three principal components

    def write(self, path: Path) -> None:
        """Writes the points in those colours."""
        write(path, Shape(self.points, colors=self.colors))


def features(shape: ShapeLike, at: ArrayLike | None = None, **options: Unpack[Options]) -> Features:
    """Features that no pose changes, at the points `at` or else at the shape's own samples."""
    handle, model = Handle(core.features_free), as_model(options.get("model"))
    places = None if at is None else c_shape(Shape(np.asarray(at)))
    with Job(shape, None, options) as job:
        cloud = make_cloud(job.shape, job.options)
        core.features_compute(cloud, places, model, job.options, handle.out)
    made = core.features_get_info(handle)[0]
    return Features(
        handle.view(made.points, np.float64, made.count, 3),
        handle.view(made.values, np.float32, made.count, c.FEATURE_SIZE),
        handle.view(made.colors, np.uint8, made.count, 3),
    )
