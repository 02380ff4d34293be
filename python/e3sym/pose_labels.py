"""Labels for 6D pose estimation, as in the BOP benchmark's models_info.json."""

from __future__ import annotations

import os
import re
import warnings
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np

from . import _structs as c
from ._inputs import ShapeLike
from ._job import Job
from ._native import Handle, Path, core
from .errors import FileError

if TYPE_CHECKING:
    from typing_extensions import Unpack

    from .elements import Doubles
    from .options import Options


@dataclass(eq=False)
class Bop:
    """The rotations of a mesh that a camera cannot tell apart."""

    group: str
    diameter: float
    low: Doubles
    extent: Doubles
    discrete: Doubles = field(repr=False)  # 4 x 4 matrices, without the identity
    continuous: Doubles = field(repr=False)  # an axis and a point on it, for each
    borderline: bool  # a person should look at it

    def to_dict(self) -> dict[str, Any]:
        """The object's entry in models_info.json."""
        entry: dict[str, Any] = {"diameter": self.diameter}
        for name, vector in (("min", self.low), ("size", self.extent)):
            entry.update({f"{name}_{axis}": x for axis, x in zip("xyz", vector.tolist())})
        if len(self.discrete):
            entry["symmetries_discrete"] = self.discrete.reshape(-1, 16).tolist()
        if len(self.continuous):
            entry["symmetries_continuous"] = [
                {"axis": axis, "offset": offset} for axis, offset in self.continuous.tolist()
            ]
        return entry


def bop(shape: ShapeLike, **options: Unpack[Options]) -> Bop:
    """The labels of one mesh."""
    handle = Handle(core.bop_free)
    with Job(shape, None, options) as job:
        core.bop_create(job.c_shape, job.options, handle.out)
    made = c.bop.from_address(handle.pointer.value)
    return Bop(
        made.group.decode(),
        made.diameter,
        np.array(made.low),
        np.array(made.extent),
        np.reshape(made.discrete[: 16 * made.discrete_count], (-1, 4, 4)),
        np.reshape(made.continuous[: 6 * made.continuous_count], (-1, 2, 3)),
        bool(made.borderline),
    )


def models_info(folder: Path, **options: Unpack[Options]) -> dict[str, dict[str, Any]]:
    """models_info.json for obj_000001.ply and so on. It warns of each borderline object."""
    folder = os.fsdecode(folder)
    names = (re.fullmatch(r"obj_(\d+)\.ply", name, re.IGNORECASE) for name in os.listdir(folder))
    entries = {}
    for number, name in sorted((int(match[1]), match[0]) for match in names if match):
        labels = bop(os.path.join(folder, name), **options)
        if labels.borderline:
            warnings.warn(f"{name}: {labels.group} is borderline: look at it", stacklevel=2)
        entries[str(number)] = labels.to_dict()
    if not entries:
        raise FileError(f"{folder}: no file is named like obj_000001.ply")
    return entries
