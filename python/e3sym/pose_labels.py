"""Labels for 6D pose estimation, as in the BOP benchmark's models_info.json."""

from __future__ import annotations

import math
import os
import re
import warnings
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np

from . import _structs as c
from ._inputs import ShapeLike, as_shape
from ._job import Job
from ._native import Handle, Path, address, core, io, text
from ._reading import is_path, with_folders_opened
from .errors import ArgumentError, FileError

if TYPE_CHECKING:
    from numpy.typing import NDArray
    from typing_extensions import Unpack

    from .elements import Doubles
    from .options import Options

_TILE_SIDE = 280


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


def _label(
    shape: ShapeLike, options: Options, caption: str = "", tile: NDArray[np.uint8] | None = None
) -> Bop:
    colored = options.get("use_colors") is not False
    handle = Handle(core.bop_free)
    with Job(shape, None, {**options, "use_colors": colored}) as job:
        if not colored:
            job.c_shape.colors = None
        core.bop_create(job.c_shape, job.options, handle.out)
        if tile is not None:
            size = tile.shape[:2]
            core.bop_render(job.c_shape, handle, text(caption), *size, job.options, address(tile))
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


def bop(shape: ShapeLike, **options: Unpack[Options]) -> Bop:
    """The labels of one mesh. Its colours count, unless use_colors=False."""
    return _label(shape, options)


def _objects(given: Path) -> Iterator[tuple[str, bool]]:
    """Each file, and whether it is passed over if it is no mesh."""
    path = os.fsdecode(given)
    if not os.path.isdir(path):
        yield path, False
        return
    names = [name for name in os.listdir(path) if re.fullmatch(r"(?ai)obj_\d+\.ply", name)]
    yield from ((os.path.join(path, name), False) for name in sorted(names))
    if not names:
        yield from ((file, True) for file in with_folders_opened(path))


def _key(path: str) -> str:
    stem = os.path.splitext(os.path.basename(path))[0]
    return str(int(stem[4:])) if re.fullmatch(r"(?ai)obj_\d+", stem) else stem


def _write_sheet(path: Path, tiles: list[NDArray[np.uint8]]) -> None:
    columns = math.ceil(math.sqrt(len(tiles)))
    tiles = tiles + [np.full_like(tiles[0], 255)] * (-len(tiles) % columns)
    pixels = np.vstack([np.hstack(tiles[i : i + columns]) for i in range(0, len(tiles), columns)])
    io.png_write(text(path), address(pixels), pixels.shape[1], pixels.shape[0], 3)


def models_info(
    folder: Path | Iterable[Path], *, sheet: Path | None = None, **options: Unpack[Options]
) -> dict[str, dict[str, Any]]:
    """models_info.json for a folder, or for any mesh files. It warns of each borderline object.

    `sheet` is a PNG to draw, of the objects with their axes.
    """
    if sheet is not None and not os.fsdecode(sheet).lower().endswith(".png"):
        raise ArgumentError("the sheet must end in .png")
    operands: Any = [folder] if is_path(folder) else folder
    objects = [found for operand in operands for found in _objects(operand)]
    side = min(_TILE_SIDE, c.MAX_PICTURE_SIDE // math.ceil(math.sqrt(len(objects) or 1)))
    entries: dict[str, dict[str, Any]] = {}
    tiles = []
    for path, optional in objects:
        shape, key = as_shape(path, options), _key(path)
        if optional and shape.faces is None:
            continue
        if key in entries:
            raise ArgumentError(f"{path}: another file has the same name or number")
        if sheet is not None:
            tiles.append(np.empty((side, side, 3), np.uint8))
        rest: Options = {**options, "labels": None, "weights": None}
        labels = _label(shape, rest, key, tiles[-1] if tiles else None)
        if labels.borderline:
            name = os.path.basename(path)
            warnings.warn(f"{name}: {labels.group} is borderline: look at it", stacklevel=2)
        entries[key] = labels.to_dict()
    if not entries:
        raise FileError("none of the files is a mesh")
    if sheet is not None:
        _write_sheet(sheet, tiles)
    return entries
