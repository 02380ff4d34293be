"""The keyword options that the verbs share."""

from __future__ import annotations

from collections.abc import Sequence
from ctypes import c_double, c_int, pointer
from typing import TYPE_CHECKING, Any, Literal, TypedDict, Union

from . import _structs as c
from ._native import Path, address, core, doubles, initialized, integer, member

if TYPE_CHECKING:
    from ._callbacks import Callbacks, Progress
    from .model import Model
    from .shape import Shape


# A ball (x, y, z, radius), a box between two corners (x, y, z, x, y, z), or a list of those.
# In 2D they have no z.
Regions = Union[Sequence[float], Sequence[Sequence[float]]]


class ReadOptions(TypedDict, total=False):
    """How to read a shape. `progress` gets a stage and a share, and cancels by returning True."""

    format: str | None
    dimensions: int | None
    weights: Any  # a file's column, by name or number; or one number a point
    labels: Any
    progress: Progress | None


class Options(ReadOptions, total=False):
    """The fields of e3sym_options, and a model. None leaves any of them at its default."""

    model: Model | Path | None
    threads: int | None
    kind: Literal["auto", "surface", "discrete"] | None
    use_colors: bool | None
    method: Literal["auto", "e3sym", "spectral"] | None
    tolerance: float | None
    within: float | None  # a tolerance in the shape's units
    only: Regions | None
    exclude: Regions | None
    refine: bool | None
    partial: bool | None
    sensor: Sequence[float] | None
    sample_count: int | None
    patch_size: int | None
    patch_radius: Sequence[float] | None
    cluster_distance: float | None
    cluster_size: int | None
    clustering: Literal["symgroup", "dbscan", "mean_shift"] | None
    frame_averaging: bool | None
    error_limit: float | None
    inlier_ratio: float | None


class DetectOptions(Options, total=False):
    """`up` is the direction in which the object stands. For align, the word is an axis's name."""

    up: Sequence[float] | None


_ENUMS = {"kind": c.ENUMS["KIND"], "method": c.ENUMS["METHOD"], "clustering": c.ENUMS["CLUSTER"]}
_VECTORS = {"sensor": 3, "up": 3, "patch_radius": 2}
_FIELDS = {name: kind for name, kind in c.options._fields_ if name != "progress"}


def check_names(options: Any, known: Any = DetectOptions) -> None:
    for name in options:
        if name not in known.__annotations__:
            raise TypeError(f"unknown option {name!r}")


def _field(name: str, value: Any) -> Any:
    if name in _ENUMS:
        return member(value, name, _ENUMS[name])
    if name in _VECTORS:
        return (c_double * _VECTORS[name])(*doubles(value, name, _VECTORS[name]))
    return integer(value, name) if _FIELDS[name] is c_int else float(value)


def _regions(options: Options, dimensions: int) -> list[Any]:
    made = []
    for excluded, given in enumerate([options.get("only"), options.get("exclude")]):
        listed: Any = () if given is None else given
        for numbers in [listed] if len(listed) and not hasattr(listed[0], "__len__") else listed:
            made.append(c.region())
            values = doubles(numbers, "a region", len(numbers))
            core.region_from(address(values), len(values), dimensions, excluded, made[-1])
    return made


def c_options(
    options: Options, callbacks: Callbacks, shape: Shape | None = None, dimensions: int = 3
) -> Any:
    """The shape adds its sensor, and its paint if colours are used. A raster gives dimensions."""
    check_names(options)
    struct = initialized(c.options, core.options_init)
    if options.get("sensor") is not None:
        struct.partial = True
    elif shape and shape.sensor:
        struct.sensor = _field("sensor", shape.sensor)
    if shape and options.get("use_colors") and (paint := shape._c_paint()):
        struct.paint = pointer(paint)
    if regions := _regions(options, shape.dimensions if shape else dimensions):
        struct.regions, struct.region_count = (c.region * len(regions))(*regions), len(regions)
    for name, value in options.items():
        if value is not None and name in _FIELDS:
            setattr(struct, name, _field(name, value))
    return callbacks.watch(struct, options.get("progress"))
