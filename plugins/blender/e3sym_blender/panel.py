"""The Symmetry tab of the 3D viewport's sidebar."""

from typing import Any

from bpy.types import Context, Panel, UILayout, UIList

_ICONS = {"": "OUTLINER_OB_MESH", "mirror": "MOD_MIRROR", "exception": "ERROR"}
_TOOLS = (
    (("e3sym.align", "ORIENTATION_GLOBAL"), ("e3sym.mirror", "MOD_MIRROR")),
    (
        ("e3sym.paint", "VPAINT_HLT"),
        ("e3sym.select", "VERTEXSEL"),
        ("e3sym.pattern", "FACESEL"),
        ("e3sym.symmetrize", "MOD_SMOOTH"),
    ),
)


class E3SYM_UL_rows(UIList):
    def draw_item(
        self,
        context: Context,
        layout: UILayout,
        data: Any,
        item: Any,
        icon: int,
        active_data: Any,
        active_property: str,
    ) -> None:
        layout.label(text=item.name, icon=_ICONS.get(item.operation, "FILE_REFRESH"))
        note = layout.row()
        note.alignment, note.active = "RIGHT", False
        note.label(text=item.note)


class E3SYM_PT_panel(Panel):
    bl_space_type, bl_region_type = "VIEW_3D", "UI"
    bl_category = bl_label = "Symmetry"

    def draw(self, context: Context) -> None:
        layout, obj = self.layout, context.active_object
        if obj is None or obj.type != "MESH":
            layout.label(text="Select a mesh", icon="INFO")
            return
        found = obj.e3sym
        layout.prop(found, "tolerance", text="Tolerance" if found.tolerance else "Tolerance: auto")
        switches = layout.row()
        switches.prop(found, "partial")
        switches.prop(found, "show")
        layout.operator("e3sym.detect", icon="VIEWZOOM")
        if found.rows:
            layout.template_list("E3SYM_UL_rows", "", found, "rows", found, "chosen", rows=4)
        for tools in _TOOLS:
            column = layout.column(align=True)
            for name, icon in tools:
                column.operator(name, icon=icon)


CLASSES: tuple[type, ...] = (E3SYM_UL_rows, E3SYM_PT_panel)
