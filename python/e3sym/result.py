"""What a detection found."""

from __future__ import annotations

import os
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from . import _structs as c
from ._callbacks import Callbacks
from ._native import Handle, core
from ._raster import Raster, c_raster
from ._reading import is_path
from .elements import (
    Alignment,
    Axis,
    Choice,
    CloudInfo,
    Departure,
    Element,
    NearMiss,
    Overall,
    Plane,
    brief,
    element_values,
    fit_values,
    plain,
)
from .errors import Error
from .model import as_model
from .options import Options, c_options
from .shape import Shape, c_shape

if TYPE_CHECKING:
    from .elements import Doubles

_LISTS = ("planes", "axes", "near")
_MOST_ROWS = 8  # of each list in a repr


def make_cloud(shape: Shape | Raster, options: Any) -> Handle:
    cloud = Handle(core.cloud_free)
    if isinstance(shape, Raster):
        core.raster_cloud(c_raster(shape, any_order=True), options, cloud.out)
    else:
        core.cloud_create(c_shape(shape), options, cloud.out)
    return cloud


def _overall(handle: Handle, dimensions: int) -> Overall:
    o = core.result_overall(handle)[0]
    listed = (core.result_exception(handle, i)[0] for i in range(o.exception_count))
    kinds = c.ENUMS["EXCEPTION"]
    return Overall(
        o.group.decode(),
        o.order,
        o.symmetry_number,
        np.array(o.center[:dimensions]),
        o.confidence,
        o.asymmetry,
        [
            Departure(kinds[e.kind], np.array(e.center[:dimensions]), e.radius, e.share, e.depth)
            for e in listed
        ],
    )


class Search:
    """One detection's options, and its result in C."""

    def __init__(self, options: Options) -> None:
        self.options = options.copy()
        self.options.pop("progress", None)
        self._handle: Handle | None = None

    def run(self, shape: Shape | Raster, options: Options) -> Handle:
        """Detects only once. A copy from a pickle detects again, which gives the same bits."""
        if self._handle is None:
            found = Handle(core.result_free)
            with Callbacks() as callbacks:
                wanted: Options = {**self.options, "progress": options.get("progress")}
                surface = shape if isinstance(shape, Shape) else None
                struct = c_options(wanted, callbacks, surface, shape.dimensions)
                model = as_model(wanted.get("model"))
                core.detect(make_cloud(shape, struct), model, struct, found.out)
            self._handle = found
        return self._handle

    def __reduce__(self) -> tuple[Any, ...]:
        return Search, (self.options,)


class Result:
    """The symmetries of a shape. It pickles, and a notebook shows it as a picture."""

    def __init__(self, search: Search, handle: Handle, source: Any) -> None:
        summary = core.result_summary(handle)[0]
        cloud = summary.cloud
        self._search, self._handle, self._summary, self._source = search, handle, summary, source
        self.file: str | None = os.fsdecode(source) if is_path(source) else None
        self.group: str = summary.group.decode()
        self.order: int = summary.order  # 0 for a continuous group
        self.symmetry_number: int = summary.symmetry_number
        self.overall = _overall(handle, cloud.dimensions)
        self.center: Doubles = np.array(summary.center[: cloud.dimensions])
        self.diameter: float = cloud.diameter
        self.tolerance: float = summary.tolerance  # a share of the diameter
        self.inversion: bool = bool(summary.inversion)
        self.incomplete: bool = bool(summary.incomplete)
        self.cloud = CloudInfo(
            cloud.dimensions,
            c.ENUMS["KIND"][cloud.kind],
            cloud.points,
            cloud.skipped,
            cloud.triangles,
            cloud.spacing,
            cloud.noise,
            cloud.strays,
        )
        self.eigengap: int = summary.eigengap

    def _each(self, kind: str) -> list[tuple[Any, Choice]]:
        get, count = getattr(core, f"result_{kind}"), getattr(self._summary, f"{kind}_count")
        return [
            (get(self._handle, i)[0], Choice(self._search, kind, i, self.diameter))
            for i in range(count)
        ]

    @cached_property
    def planes(self) -> list[Plane]:
        """Those of the overall group, best first; or else the best mirror, with holds=False."""
        return [
            Plane(
                *fit_values(p.fit),
                np.array(p.normal[: self.cloud.dimensions]),
                p.offset,
                choice,
                np.array(p.ends) if self.cloud.kind == "picture" else None,
            )
            for p, choice in self._each("plane")
        ]

    @cached_property
    def axes(self) -> list[Axis]:
        """Highest order first."""
        return [
            Axis(
                *fit_values(axis.fit),
                np.array(axis.direction[: self.cloud.dimensions]),
                np.array(axis.point[: self.cloud.dimensions]),
                axis.order,
                axis.improper_order,
                choice,
                axis.radius or None,
            )
            for axis, choice in self._each("axis")
        ]

    @cached_property
    def elements(self) -> list[Element]:
        """The whole group, identity first."""
        return [
            Element(*element_values(element, self.cloud.dimensions), choice)
            for element, choice in self._each("element")
        ]

    @cached_property
    def near(self) -> list[NearMiss]:
        """Closest first."""
        return [
            NearMiss(
                *fit_values(near.fit), *element_values(near.element, self.cloud.dimensions), choice
            )
            for near, choice in self._each("near")
        ]

    @cached_property
    def alignments(self) -> list[Alignment]:
        """Empty unless the spectral method ran."""
        view = self._handle.view
        return [
            Alignment(
                *element_values(a.element, self.cloud.dimensions),
                None,
                bool(a.is_false),
                a.eigenvalue,
                view(a.pairs, np.uintp, a.pair_count, 2).copy() if a.pairs else None,
                view(a.ends, np.float64, a.pair_count, 2, self.cloud.dimensions).copy(),
            )
            for a, _ in self._each("alignment")
        ]

    @cached_property
    def eigenvalues(self) -> Doubles:
        """Of the spectral method's affinity matrix, largest first."""
        return np.array(self._summary.eigenvalues[: self._summary.eigenvalue_count])

    def to_dict(self) -> dict[str, Any]:
        """The result in JSON's types, with the names that `e3sym detect --json` uses."""
        return {
            **({"file": self.file} if self.file else {}),
            "group": self.group,
            "order": self.order,
            "symmetry_number": self.symmetry_number,
            "overall": {
                **plain(self.overall),
                "exceptions": list(map(plain, self.overall.exceptions)),
            },
            "center": self.center.tolist(),
            "diameter": self.diameter,
            "tolerance": self.tolerance,
            **{name: list(map(plain, getattr(self, name))) for name in _LISTS},
            "inversion": self.inversion,
            "incomplete": self.incomplete,
            "cloud": plain(self.cloud),
        }

    def __getstate__(self) -> dict[str, Any]:
        lazy = [name for name, value in vars(Result).items() if isinstance(value, cached_property)]
        state = {**vars(self), **{name: getattr(self, name) for name in lazy}}
        return {**state, "_handle": None, "_summary": None, "_source": self.file}

    def __repr__(self) -> str:
        rows = [
            f"e3sym.Result: {self.group}, center {brief(self.center, self.diameter)}, "
            f"diameter {self.diameter:.6g}, tolerance {self.tolerance:.2g}"
        ]
        if self.overall.group != self.group or self.overall.exceptions:
            rows.append(f"overall {self.overall.group}, confidence {self.overall.confidence:.2f}")
        for e in self.overall.exceptions[:_MOST_ROWS]:
            rows.append(f"exception: {e.kind} at {brief(e.center, 100 * self.diameter)}")
        for name in _LISTS:
            parts = getattr(self, name)
            rows += [f"{name}[{i}] = {part!r}" for i, part in enumerate(parts[:_MOST_ROWS])]
            if len(parts) > _MOST_ROWS:
                rows.append(f"... {len(parts)} {name} in all")
        return "\n  ".join(rows)

    def _repr_png_(self) -> bytes | None:
        from .pictures import png  # these import this module
        from .rasters import png as raster_png

        try:
            return (
                None
                if self._source is None
                else raster_png(self._source, self) or png(self._source, self)
            )
        except Error:  # as when the file has gone, or has too many dimensions: the text remains
            return None
