"""The tools. Each detects anew, which is quick, so none acts on a mesh that has since changed."""

# Blender declares a property by a call in place of a type.
# mypy: disable-error-code="valid-type"

import contextlib
from collections.abc import Iterator
from dataclasses import replace
from typing import Any, NamedTuple, Optional

import bpy
import numpy as np
from bpy.props import BoolProperty, EnumProperty, FloatProperty, IntProperty
from bpy.types import Context, Object, Operator
from mathutils import Matrix, Vector

from . import e3sym, findings, mesh_arrays

_DIRECTIONS = [(name, name.upper(), "") for name in "xyz"]


class Found(NamedTuple):
    obj: Object
    shape: e3sym.Shape  # in world coordinates
    result: e3sym.Result
    chosen: Any
    selected: Optional[np.ndarray]  # the vertices to act on, or None for all


def _detect(obj: Object, scope: Optional[np.ndarray]) -> tuple[e3sym.Shape, e3sym.Result]:
    shape = mesh_arrays.world_shape(obj, scope)
    return shape, e3sym.detect(shape, **findings.options(obj))


def _find(obj: Object, *, editing: bool, needs_choice: bool) -> Found:
    """Detect looks at the selection. The other tools look where it last did, in Edit Mode.

    So an ear can be selected and then symmetrized by the head's mirror.
    """
    if obj.matrix_world.determinant() == 0:
        raise e3sym.ShapeError("its scale is 0 along an axis")
    selected = mesh_arrays.selection(obj.data) if editing else None
    scope = mesh_arrays.flags(obj.data, mesh_arrays.SCOPE) if needs_choice else selected
    scope = scope if editing else None
    shape, result = _detect(obj, scope)
    if scope is None and selected is not None and result.overall.group == "C1":
        part = _detect(obj, selected)
        if part[1].overall.group != "C1" and not result.planes:
            scope, (shape, result) = selected, part
    mesh_arrays.set_scope(obj.data, scope)
    chosen = findings.chosen_part(obj, result)
    findings.store(obj, shape, result, chosen)
    if chosen is None and needs_choice:
        raise e3sym.NoSymmetryError("the chosen symmetry is gone: choose from the new list")
    return Found(obj, shape, result, chosen, selected)


@contextlib.contextmanager
def _object_mode(obj: Object) -> Iterator[None]:
    """Edit Mode works on a copy of the mesh, which has no arrays."""
    editing = obj.mode == "EDIT"
    if editing:
        bpy.ops.object.mode_set(mode="OBJECT")
    try:
        yield
    finally:
        if editing:
            bpy.ops.object.mode_set(mode="EDIT")


def _viewports(context: Context) -> list[Any]:
    areas = context.screen.areas if context.screen else []
    return [area for area in areas if area.type == "VIEW_3D"]


class _Tool:
    bl_options = {"REGISTER", "UNDO"}  # noqa: RUF012
    modes: tuple[str, ...] = ("OBJECT", "EDIT_MESH")
    needs_choice = True

    @classmethod
    def poll(cls, context: Context) -> bool:
        obj = context.active_object
        is_mesh = obj is not None and obj.type == "MESH"
        return is_mesh and context.mode in cls.modes and not (obj.library or obj.data.library)

    def execute(self: Any, context: Context) -> set[str]:
        obj = context.active_object
        context.view_layer.update()  # a script may just have moved the object
        editing = obj.mode == "EDIT"
        try:
            with _object_mode(obj):
                found = _find(obj, editing=editing, needs_choice=self.needs_choice)
                message = self.run(context, found)
        except e3sym.Error as error:
            self.report({"ERROR"}, f"{obj.name}: {error}")
            return {"CANCELLED"}
        for area in _viewports(context):
            area.tag_redraw()
        self.report({"INFO"}, message)
        return {"FINISHED"}


class E3SYM_OT_detect(_Tool, Operator):
    """Find the mirror planes, rotation axes and point group of the active mesh"""

    bl_idname, bl_label = "e3sym.detect", "Detect Symmetry"
    needs_choice = False

    def run(self, context: Context, found: Found) -> str:
        hint = ". It looks incomplete: try Partial" if found.result.incomplete else ""
        where = "The group" if found.selected is None else "The selection's group"
        return f"{where} is {findings.answers(found.result)}{hint}"


class E3SYM_OT_align(_Tool, Operator):
    """Move the object's centre of symmetry to the origin, and turn it onto the world's axes"""

    bl_idname, bl_label = "e3sym.align", "Align"
    modes = ("OBJECT",)  # Edit Mode's undo covers only the mesh
    up: EnumProperty(name="Main Axis", items=_DIRECTIONS, default="z")
    mirror: EnumProperty(name="Mirror Normal", items=_DIRECTIONS, default="x")
    ground: BoolProperty(name="Rest on the Ground")
    nearest: BoolProperty(
        name="Nearest",
        description="Turn as little as puts the symmetry on the axes, whichever those are",
    )

    def draw(self, context: Context) -> None:
        self.layout.use_property_split = True
        for name in ("nearest", "up", "mirror", "ground"):
            row = self.layout.row()
            row.active = not self.nearest or name not in ("mirror", "" if self.ground else "up")
            row.prop(self, name)

    def run(self, context: Context, found: Found) -> str:
        obj = found.obj
        pose = e3sym.align(
            found.shape,
            found.chosen,
            up=self.up,
            mirror=self.mirror,
            ground=self.ground,
            nearest=self.nearest,
        )
        before = obj.matrix_basis.copy(), obj.matrix_parent_inverse.copy()
        world = Matrix(pose.matrix.tolist()) @ obj.matrix_world
        if obj.parent:
            # Location, rotation and scale cannot undo a parent's uneven scale, but this can.
            obj.matrix_parent_inverse @= obj.matrix_basis @ obj.matrix_world.inverted() @ world
            obj.matrix_parent_inverse @= obj.matrix_basis.inverted()
        else:
            obj.matrix_world = world
        context.view_layer.update()
        reached = mesh_arrays.world_shape(obj).points
        # Blender keeps a transform in single precision.
        slack = 1e-3 * found.result.diameter + 1e-5 * np.nanmax(np.abs(found.shape.points))
        if np.nanmax(np.abs(reached - pose.shape.points)) > slack:
            obj.matrix_basis, obj.matrix_parent_inverse = before
            context.view_layer.update()
            raise e3sym.ArgumentError(f"it cannot be aligned, because of {_obstacle(obj)}")
        return "Aligned"


def _obstacle(obj: Object) -> str:
    held = [f'"{c.name}"' for c in obj.constraints if not c.mute and c.influence > 0]
    if held:
        return f"the constraint {' or '.join(held)}: disable or apply it"
    if obj.animation_data and obj.animation_data.drivers:
        return "a driver of its transform"
    return "a Mirror modifier whose mirror object does not move with it"


def _mirror_of(found: Found) -> Any:
    result = found.result
    parts = [*result.planes, *result.near] if found.chosen is result else [found.chosen]
    for part in parts:
        if findings.describe(part)[0] == "mirror":
            return part
    raise e3sym.NoSymmetryError("it has no mirror" if found.chosen is result else "choose a mirror")


class E3SYM_OT_mirror(_Tool, Operator):
    """Add a Mirror modifier on the plane, which replaces one side with the other"""

    bl_idname, bl_label = "e3sym.mirror", "Add Mirror Modifier"
    modes = ("OBJECT",)
    flip: BoolProperty(name="Keep the Other Side")

    def run(self, context: Context, found: Found) -> str:
        obj, part = found.obj, _mirror_of(found)
        is_plane = isinstance(part, e3sym.Plane)
        normal, offset = (part.normal, part.offset) if is_plane else e3sym.plane_of(part.matrix)
        center = found.result.center
        empty = bpy.data.objects.new(f"{obj.name} mirror", None)
        empty.empty_display_size = found.result.diameter / 4
        empty.parent, empty.matrix_parent_inverse = obj, obj.matrix_world.inverted()
        empty.location = center - normal * (normal @ center + offset)
        empty.rotation_euler = Vector(normal).to_track_quat("X", "Z").to_euler()
        obj.users_collection[0].objects.link(empty)
        modifier = obj.modifiers.new("Mirror", "MIRROR")
        modifier.mirror_object = empty
        modifier.use_bisect_axis[0], modifier.use_bisect_flip_axis[0] = True, self.flip
        # The defaults suit a mesh of about one unit, and would collapse a small one.
        reach = 1e-5 * found.result.diameter / obj.matrix_world.median_scale
        modifier.merge_threshold, modifier.bisect_threshold = 4 * reach, reach
        return f"Mirrored about {empty.name}"


def _symmetric_points(found: Found) -> np.ndarray:
    """Where the mesh's own vertices go.

    A selected vertex whose partners stay gets only part of the way to them at each mean. The rest
    of the way is a geometric series, which the second and third means give.
    """
    count = len(found.obj.data.vertices)
    if found.selected is None:
        return e3sym.symmetrize(found.shape, found.chosen, blend="move_only").shape.points[:count]
    shape, steps = found.shape, []
    free = np.resize(found.selected, len(shape.points))[:, None]
    for _ in range(3):
        mean = e3sym.symmetrize(shape, found.chosen, blend="move_only").shape
        steps.append(np.where(free, mean.points - shape.points, 0))
        shape = replace(shape, points=shape.points + steps[-1])
    second, third = (np.linalg.norm(step, axis=1, keepdims=True) for step in steps[1:])
    ratio = np.clip(third / np.maximum(second, 1e-9 * found.result.diameter), 0, 0.9)
    return (shape.points + steps[2] * ratio / (1 - ratio))[:count]


class E3SYM_OT_symmetrize(_Tool, Operator):
    """Move each vertex to the mean of the shape and its copies. Faces and UVs stay as they are"""

    bl_idname, bl_label = "e3sym.symmetrize", "Symmetrize"

    def run(self, context: Context, found: Found) -> str:
        points = _symmetric_points(found)
        mesh_arrays.set_world_positions(found.obj, points, found.selected)
        moves = np.linalg.norm(points - found.shape.points[: len(points)], axis=1)
        which = "Vertices" if found.selected is None else "Selected vertices"
        return f"{which} moved by up to {np.nanmax(moves):.3g}"


class E3SYM_OT_paint(_Tool, Operator):
    """Colour each vertex by its distance from the symmetric copy: red stands out, blue is a dent"""

    bl_idname, bl_label = "e3sym.paint", "Paint Deviation"

    def run(self, context: Context, found: Found) -> str:
        deviation = e3sym.deviation(found.shape, found.chosen)
        if found.selected is not None:
            deviation.distances[~np.resize(found.selected, len(deviation.distances))] = np.nan
        mesh_arrays.paint(found.obj.data, deviation)
        for area in _viewports(context):
            if area.spaces.active.shading.type == "SOLID":
                area.spaces.active.shading.color_type = "VERTEX"
        if found.selected is not None:
            return f"Deviation: largest {np.nanmax(np.abs(deviation.distances), initial=0):.3g}"
        return f"Deviation: RMS {deviation.rms:.3g}, largest {deviation.largest:.3g}"


class E3SYM_OT_select(_Tool, Operator):
    """Select the vertices that lie far from the symmetric copy"""

    bl_idname, bl_label = "e3sym.select", "Select Asymmetric"
    threshold: FloatProperty(
        name="Threshold",
        description="As a share of the diameter",
        subtype="PERCENTAGE",
        default=0.1,
        min=0,
        max=100,
        precision=3,
    )

    def run(self, context: Context, found: Found) -> str:
        distances = e3sym.deviation(found.shape, found.chosen).distances
        limit = self.threshold / 100 * found.result.diameter
        chosen = np.abs(distances[: len(found.obj.data.vertices)]) > limit
        if found.selected is not None:
            chosen &= found.selected
        context.tool_settings.mesh_select_mode = (True, False, False)
        count = mesh_arrays.select_vertices(found.obj.data, chosen)
        return f"Selected {count:,} vertices for Edit Mode"


class E3SYM_OT_pattern(_Tool, Operator):
    """Select the faces of a ring, a row or a screw, such as teeth, holes or a thread"""

    bl_idname, bl_label = "e3sym.pattern", "Select Pattern"
    number: IntProperty(name="Pattern", description="1 is the largest", default=1, min=1)

    def run(self, context: Context, found: Found) -> str:
        shape = mesh_arrays.world_shape(found.obj)
        patterns = e3sym.parts(shape).patterns if shape.faces is not None else []
        if not patterns:
            raise e3sym.NoSymmetryError("its faces have no ring, row or screw")
        # An error here would close the redo panel, in which the number is chosen.
        self.number = min(self.number, len(patterns))
        pattern = patterns[self.number - 1]
        context.tool_settings.mesh_select_mode = (False, False, True)
        triangles = mesh_arrays.own_triangles(found.obj, shape, pattern.members)
        count = mesh_arrays.select_faces(found.obj.data, triangles)
        what = f"{pattern.kind} of {pattern.count}"
        if pattern.hand:
            what = f"{pattern.hand}-hand {what} turns"
        return f"Pattern {self.number} of {len(patterns)}: a {what}, on {count:,} faces"


CLASSES: tuple[type, ...] = (
    E3SYM_OT_detect,
    E3SYM_OT_align,
    E3SYM_OT_mirror,
    E3SYM_OT_symmetrize,
    E3SYM_OT_paint,
    E3SYM_OT_select,
    E3SYM_OT_pattern,
)
