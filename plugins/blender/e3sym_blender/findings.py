"""What the panel lists and the viewport draws.

It is stored on the object and in the object's own coordinates, so it is saved, undone and moved
along with the object.
"""

# Blender declares a property by a call in place of a type.
# mypy: disable-error-code="valid-type"

from typing import Any, Optional

import numpy as np
from bpy.props import (
    BoolProperty,
    CollectionProperty,
    FloatProperty,
    FloatVectorProperty,
    IntProperty,
    StringProperty,
)
from bpy.types import Object, PropertyGroup
from mathutils import Vector

from . import e3sym

EXCEPTION = "exception"  # in place of a row's operation

_MOST_NEAR_MISSES = 4
_SAME_DIRECTION = 0.9  # the least cosine between a symmetry before an edit and after it


class E3SymRow(PropertyGroup):
    """A symmetry or an exception. One that is drawn has "corners": nine numbers a triangle."""

    operation: StringProperty(description="Empty for the whole group")
    order: IntProperty()
    direction: FloatVectorProperty()
    note: StringProperty()
    color: FloatVectorProperty(size=4, subtype="COLOR_GAMMA", min=0, max=1)


class E3SymFindings(PropertyGroup):
    tolerance: FloatProperty(
        name="Tolerance",
        description="How far a symmetry may be off, as a share of the diameter. 0 measures it",
        subtype="PERCENTAGE",
        min=0,
        max=20,
    )
    partial: BoolProperty(name="Partial", description="Part of the shape is missing")
    show: BoolProperty(name="Show", description="Draw the planes and axes", default=True)
    rows: CollectionProperty(type=E3SymRow)
    chosen: IntProperty(name="Symmetry", description="The one that the tools use")


CLASSES: tuple[type, ...] = (E3SymRow, E3SymFindings)


def options(obj: Object) -> e3sym.Options:
    return {"tolerance": obj.e3sym.tolerance / 100, "partial": obj.e3sym.partial}


def describe(part: Any) -> tuple[str, int, Vector]:
    """The operation, order and direction of a plane, an axis or a near miss."""
    if isinstance(part, e3sym.Plane):
        return "mirror", 2, Vector(part.normal)
    return getattr(part, "operation", "rotation"), part.order, Vector(part.direction)


def _listed(result: e3sym.Result) -> list[Any]:
    return [*result.planes, *result.axes, *result.near[:_MOST_NEAR_MISSES]]


def chosen_part(obj: Object, result: e3sym.Result) -> Optional[Any]:
    """The chosen row's symmetry in a new result, if the mesh still has it."""
    rows, index = obj.e3sym.rows, obj.e3sym.chosen
    if not 0 < index < len(rows) or rows[index].operation == EXCEPTION:
        return result
    row = rows[index]
    wanted = (obj.matrix_world.to_3x3() @ Vector(row.direction)).normalized()

    def likeness(part: Any) -> float:
        operation, order, direction = describe(part)
        if (operation, order) != (row.operation, row.order):
            return 0
        return abs(direction.dot(wanted)) if direction.length else 1

    best = max(_listed(result), key=likeness, default=None)
    return best if best is not None and likeness(best) > _SAME_DIRECTION else None


def _name(part: Any, number: int, result: e3sym.Result) -> str:
    operation, order, _ = describe(part)
    if isinstance(part, e3sym.NearMiss):
        return f"Nearly: {order}-fold {operation}" if order > 2 else f"Nearly: {operation}"
    if operation == "mirror":
        return f"Mirror {number}" if result.overall.group != "C1" else "Best mirror"
    return f"{order}-fold axis" if order else "Round axis"


def answers(result: e3sym.Result) -> str:
    """What holds for all of the mesh and, where that is more, the object's overall group."""
    overall = result.overall
    count = len(overall.exceptions)
    if count:
        features = all(exception.kind == "feature" for exception in overall.exceptions)
        noun = ("feature" if features else "exception") + "s" * (count > 1)
        return f"{result.group}; {overall.group} but for {count} {noun}"
    return result.group + f"; {overall.group} overall" * (overall.group != result.group)


def _draw_as(row: E3SymRow, glyph: Optional[e3sym.Glyph], obj: Object) -> None:
    if glyph is not None:
        local = e3sym.transform(glyph.shape, np.array(obj.matrix_world.inverted()))
        row.color, row["corners"] = glyph.color, local.points[local.faces].ravel().tolist()


def store(obj: Object, shape: e3sym.Shape, result: e3sym.Result, chosen: Any) -> None:
    to_local, rows = obj.matrix_world.inverted(), obj.e3sym.rows
    glyphs = {(g.operation, g.index): g for g in e3sym.glyphs(shape, result, exceptions=True)}
    rows.clear()
    is_plain = answers(result) == result.group
    rows.add().name = f"Whole group: {result.group}" if is_plain else answers(result)
    obj.e3sym.chosen = 0
    for number, part in enumerate(_listed(result), 1):
        row = rows.add()
        row.operation, row.order, direction = describe(part)
        row.name, row.direction = _name(part, number, result), to_local.to_3x3() @ direction
        row.note = f"{part.rms:.2%}" if part.holds else f"needs {part.tolerance:.1%}"
        if part is chosen:
            obj.e3sym.chosen = number
        if not isinstance(part, e3sym.NearMiss):
            first = 1 if row.operation == "mirror" else 1 + len(result.planes)
            _draw_as(row, glyphs.get((row.operation, number - first)), obj)
            if not part.holds and result.overall.group != "C1":
                row.note = "overall"
    for index, exception in enumerate(result.overall.exceptions):
        row = rows.add()
        row.operation, row.name = EXCEPTION, f"{exception.kind.capitalize()} {index + 1}"
        row.note = f"{exception.share:.1%} of it"
        _draw_as(row, glyphs["identity", index], obj)
