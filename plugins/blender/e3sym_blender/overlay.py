"""Draws the planes and axes of the selected objects, and adds nothing to the scene."""

from typing import Any

import bpy
import gpu
import numpy as np
from bpy.types import Object
from gpu_extras.batch import batch_for_shader

_DIMMED = 0.3  # the opacity of the others, against their own, while one symmetry is chosen

_handlers: list[Any] = []


def draw_object(obj: Object) -> None:
    shader, chosen = gpu.shader.from_builtin("UNIFORM_COLOR"), obj.e3sym.chosen
    gpu.state.blend_set("ALPHA")
    gpu.state.depth_test_set("LESS_EQUAL")
    gpu.state.depth_mask_set(False)
    with gpu.matrix.push_pop():
        gpu.matrix.multiply_matrix(obj.matrix_world)
        for index, row in enumerate(obj.e3sym.rows):
            if "corners" in row:
                corners = np.array(row["corners"], np.float32).reshape(-1, 3)
                opacity = row.color[3] * (1 if chosen in (0, index) else _DIMMED)
                shader.bind()
                shader.uniform_float("color", (*row.color[:3], opacity))
                batch_for_shader(shader, "TRIS", {"pos": corners}).draw(shader)
    gpu.state.depth_test_set("NONE")
    gpu.state.blend_set("NONE")


def _draw() -> None:
    if bpy.context.space_data.overlay.show_overlays:
        for obj in bpy.context.selected_objects:
            if obj.e3sym.show and obj.e3sym.rows:
                draw_object(obj)


def register() -> None:
    _handlers.append(bpy.types.SpaceView3D.draw_handler_add(_draw, (), "WINDOW", "POST_VIEW"))


def unregister() -> None:
    bpy.types.SpaceView3D.draw_handler_remove(_handlers.pop(), "WINDOW")
