"""Reads one file, or lists the files that paths stand for."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator
from typing import Any

from . import _structs as c
from ._callbacks import Callbacks
from ._native import Handle, Path, initialized, integer, io, text
from .options import ReadOptions
from .shape import Origin, Shape, shape_in


def read_file(path: Path, options: ReadOptions, skip: int, **columns: str | int) -> Shape:
    struct = initialized(c.read_options, io.read_options_init)
    struct.skip = skip
    struct.dimensions = integer(options.get("dimensions") or 0, "dimensions")
    for name, value in {"format": options.get("format"), **columns}.items():
        if value is not None:
            setattr(struct, name, text(str(value)))
    file = Handle(io.file_free)
    with Callbacks() as callbacks:
        io.file_read(text(path), callbacks.watch(struct, options.get("progress")), file.out)
    shape, info = io.file_shape(file)[0], io.file_get_info(file)[0]
    arrays = shape_in(
        file,
        shape,
        sensor=tuple(info.sensor[:3]) if info.sensor else None,
        _origin=Origin(file, shape.point_count),
    )
    if info.label_count:
        names = [name.decode(errors="replace") for name in info.label_names[: info.label_count]]
        vars(arrays)["_named"] = arrays.labels, names
    if arrays.faces is not None:  # the writer compares a shape's triangles with these
        arrays.faces.flags.writeable = False
    return arrays


def is_path(given: object) -> bool:
    return isinstance(given, (str, bytes, os.PathLike))


def same_file(given: Any, out: Any) -> bool:
    paths = (given, out)
    return all(is_path(path) and os.path.exists(path) for path in paths) and os.path.samefile(
        *paths
    )


def with_folders_opened(given: Path | Iterable[Any]) -> Iterator[Any]:
    """The items, with each folder replaced by the shape files in and below it."""
    items: Any = [given] if is_path(given) else given
    for item in items:
        if is_path(item) and os.path.isdir(item):
            listing = Handle(io.listing_free)
            io.folder_list(text(item), listing.out)
            for index in range(io.listing_count(listing)):
                yield os.fsdecode(io.listing_path(listing, index))
        else:
            yield item
