"""What every operation starts with: a shape, a chosen symmetry, and options for C."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from . import _structs as c
from ._callbacks import Callbacks
from ._inputs import ShapeLike, as_shape
from ._native import address, core, doubles, initialized
from .elements import Choice
from .options import Options, c_options, check_names
from .result import Result, Search
from .shape import c_shape

if TYPE_CHECKING:
    from ._native import Handle

# None to detect now, a Result, one of its planes, axes, elements or near misses, or a matrix.
SymmetryLike = Any


def matrix_of(symmetry: SymmetryLike, dimensions: int) -> Any:
    side = dimensions + 1
    return doubles(getattr(symmetry, "matrix", symmetry), "the matrix", side, side)


class Job(Callbacks):
    """A symmetry from a result brings that detection's options, under any that are given here."""

    def __init__(self, given: ShapeLike, symmetry: SymmetryLike, options: Options) -> None:
        super().__init__()
        self._given = symmetry
        self._choice: Choice | None = getattr(symmetry, "_choice", None)
        if symmetry is None or isinstance(symmetry, Result):
            self._choice = Choice(symmetry._search if symmetry else Search(options), "best", 0)
        self._options = options
        if self._choice:
            self._options = {**self._choice.search.options, **options}
        check_names(self._options)
        self.shape = as_shape(given, self._options)
        self.options = c_options(self._options, self, self.shape)
        self.c_shape = c_shape(self.shape)

    def result(self) -> Handle:
        if not self._choice:
            raise TypeError("this needs a Result, or None to detect one")
        return self._choice.search.run(self.shape, self._options)

    def symmetry(self, group: str | None = None) -> Any:
        """`group` names a point group, to be placed within what was detected."""
        struct = initialized(c.symmetry, core.symmetry_init)
        if group is not None:
            struct.result, struct.name = self.result().pointer, group.encode()
            struct.choice = c.ENUMS["CHOOSE"].index("named")
            return struct
        if self._choice:
            struct.result, struct.index = self.result().pointer, self._choice.number
        else:
            struct.owner = matrix_of(self._given, self.shape.dimensions)
            struct.matrix = address(struct.owner)
        struct.choice = c.ENUMS["CHOOSE"].index(self._choice.kind if self._choice else "matrix")
        return struct
