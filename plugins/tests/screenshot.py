"""Run in a Blender with a window and --enable-event-simulate: clicks the Symmetry tab, detects,
and saves a picture to the path after `--`."""

import os
import sys

import bpy

sys.path.insert(0, os.path.dirname(__file__))
from blender_support import install, only_object


def steps():
    addon = install()
    draw_row = addon.panel.E3SYM_UL_rows.draw_item

    def draw_and_tell(self, context, layout, data, item, icon, active_data, active_property):
        draw_row(self, context, layout, data, item, icon, active_data, active_property)
        print("the list shows", item.name)

    addon.panel.E3SYM_UL_rows.draw_item = draw_and_tell
    shape = addon.e3sym.sample("table")
    obj = only_object(shape.points, shape.faces)
    obj.scale, obj.rotation_euler = (12, 12, 12), (0.15, 0.1, 0.2)
    obj.location.z = -2
    window = bpy.context.window_manager.windows[0]
    area = next(area for area in window.screen.areas if area.type == "VIEW_3D")
    area.spaces.active.show_region_ui = True
    yield
    sidebar = next(region for region in area.regions if region.type == "UI")
    fourth_tab = {"x": sidebar.x + sidebar.width - 10, "y": sidebar.y + sidebar.height - 180}
    for event in (("MOUSEMOVE", "NOTHING"), ("LEFTMOUSE", "PRESS"), ("LEFTMOUSE", "RELEASE")):
        window.event_simulate(*event, **fourth_tab)
        yield
    with bpy.context.temp_override(window=window, area=area):
        bpy.ops.e3sym.detect()
    yield
    yield
    with bpy.context.temp_override(window=window, area=area):
        bpy.ops.screen.screenshot_area(filepath=sys.argv[-1])


def advance(remaining=steps()):  # noqa: B008
    if next(remaining, "done") == "done":
        bpy.ops.wm.quit_blender()
    return 0.3


bpy.context.preferences.view.show_splash = False
bpy.context.preferences.view.use_save_prompt = False
bpy.context.preferences.system.use_region_overlap = False
bpy.app.timers.register(advance)
