"""The tools. Each detects anew, which is quick, so none acts on a mesh that has since changed."""

# Blender declares a property by a call in place of a type.
# mypy: disable-error-code="valid-type"

import contextlib
from collections.abc import Iterator
from typing import Any, NamedTuple

import bpy
import numpy as np
from bpy.props import BoolProperty, EnumProperty, FloatProperty
from bpy.types import Context, Object, Operator
from mathutils import Matrix, Vector

from . import e3sym, findings, mesh_arrays

_DIRECTIONS = [(name, name.upper(), "") for name in "xyz"]


class Found(NamedTuple):
    obj: Object
    shape: e3sym.Shape  # in world coordinates
    result: e3sym.Result
    chosen: Any


def _find(obj: Object, *, needs_choice: bool) -> Found:
    if obj.matrix_world.determinant() == 0:
        raise e3sym.ShapeError("its scale is 0 along an axis")
    shape = mesh_arrays.world_shape(obj)
    result = e3sym.detect(shape, **findings.options(obj))
    chosen = findings.chosen_part(obj, result)
    findings.store(obj, shape, result, chosen)
    if chosen is None and needs_choice:
        raise e3sym.NoSymmetryError("the chosen symmetry is gone: choose from the new list")
    return Found(obj, shape, result, chosen)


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
        try:
            with _object_mode(obj):
                message = self.run(context, _find(obj, needs_choice=self.needs_choice))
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
        return f"The group is {found.result.group}{hint}"


class E3SYM_OT_align(_Tool, Operator):
    """Move the object's centre of symmetry to the origin, and turn it onto the world's axes"""

    bl_idname, bl_label = "e3sym.align", "Align"
    modes = ("OBJECT",)  # Edit Mode's undo covers only the mesh
    up: EnumProperty(name="Main Axis", items=_DIRECTIONS, default="z")
    mirror: EnumProperty(name="Mirror Normal", items=_DIRECTIONS, default="x")
    ground: BoolProperty(name="Rest on the Ground")

    def run(self, context: Context, found: Found) -> str:
        obj = found.obj
        pose = e3sym.align(
            found.shape, found.chosen, up=self.up, mirror=self.mirror, ground=self.ground
        )
        world = Matrix(pose.matrix.tolist()) @ obj.matrix_world
        if obj.parent:
            # Location, rotation and scale cannot undo a parent's uneven scale, but this can.
            obj.matrix_parent_inverse @= obj.matrix_basis @ obj.matrix_world.inverted() @ world
            obj.matrix_parent_inverse @= obj.matrix_basis.inverted()
        else:
            obj.matrix_world = world
        context.view_layer.update()
        return "Aligned"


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


class E3SYM_OT_symmetrize(_Tool, Operator):
    """Move each vertex to the mean of the shape and its copies. Faces and UVs stay as they are"""

    bl_idname, bl_label = "e3sym.symmetrize", "Symmetrize"

    def run(self, context: Context, found: Found) -> str:
        repair = e3sym.symmetrize(found.shape, found.chosen, blend="move_only")
        mesh_arrays.set_world_positions(found.obj, repair.shape)
        return f"Vertices moved by up to {repair.largest_move:.3g}"


class E3SYM_OT_paint(_Tool, Operator):
    """Colour each vertex by its distance from the symmetric copy: red stands out, blue is a dent"""

    bl_idname, bl_label = "e3sym.paint", "Paint Deviation"

    def run(self, context: Context, found: Found) -> str:
        deviation = e3sym.deviation(found.shape, found.chosen)
        mesh_arrays.paint(found.obj.data, deviation)
        for area in _viewports(context):
            if area.spaces.active.shading.type == "SOLID":
                area.spaces.active.shading.color_type = "VERTEX"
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
        chosen = np.abs(distances) > self.threshold / 100 * found.result.diameter
        context.tool_settings.mesh_select_mode = (True, False, False)
        count = mesh_arrays.select_vertices(found.obj.data, chosen)
        return f"Selected {count:,} vertices for Edit Mode"


CLASSES: tuple[type, ...] = (
    E3SYM_OT_detect,
    E3SYM_OT_align,
    E3SYM_OT_mirror,
    E3SYM_OT_symmetrize,
    E3SYM_OT_paint,
    E3SYM_OT_select,
)
