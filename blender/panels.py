"""The Purrform tab of the 3D view's sidebar."""

import textwrap
from typing import Any, ClassVar

from bpy.types import Panel

from .constraints import SWITCHED_OFF, overriders
from .operators import Job
from .studio import Studio

_LETTER, _MARGINS = 6.2, 75  # pixels, at a scale of 1: a usual letter, and all but a line's text
_LISTED = 5  # ground objects, beyond which only their number is shown


class _Sidebar:
    bl_space_type, bl_region_type, bl_category = "VIEW_3D", "UI", "Purrform"
    layout: Any

    def form(self) -> Any:
        self.layout.use_property_split, self.layout.use_property_decorate = True, False
        form = self.layout.column()
        form.enabled = Job.running is None
        return form


class PURRFORM_PT_main(_Sidebar, Panel):
    bl_label = "Purrform"

    def draw(self, context: Any) -> None:
        own, form = context.scene.purrform, self.form()
        form.prop(own, "armature", icon="ARMATURE_DATA")
        if not own.armature:
            form.operator("purrform.rig", icon="BONE_DATA")
        elif own.armature.pose:
            _constraints(form, context, own.armature)
        form.prop(own, "species")
        form.prop(own, "style")
        form.separator()
        form.prop(own, "path", icon="CURVE_DATA")
        _grounds(form, own)
        form.separator()
        is_curve = not own.path or own.path.type == "CURVE"
        if is_curve:
            form.row().prop(own, "timing", expand=True)
        numbers = form.column(align=True)
        if by_speed := is_curve and own.timing == "SPEED":
            numbers.prop(own, "speed", text="Speed, m/s")
        numbers.prop(own, "frame_start")
        if not by_speed:
            numbers.prop(own, "frame_end")
        _button_and_status(self.layout, context)


class PURRFORM_PT_studio(_Sidebar, Panel):
    bl_label, bl_parent_id = "Act in the Studio", "PURRFORM_PT_main"

    def draw(self, context: Any) -> None:
        own, form = context.scene.purrform, self.form()
        form.operator("purrform.open_studio", icon="URL")
        form.prop(own, "take")
        back = form.column(align=True)
        back.enabled = bool(own.take)
        back.operator("purrform.bring_back", icon="IMPORT")
        row = back.row(align=True)
        row.operator("purrform.reopen_studio")
        if Studio.is_running():
            row.operator("purrform.stop_studio")


class PURRFORM_PT_clips(_Sidebar, Panel):
    bl_label, bl_parent_id = "Game Clips", "PURRFORM_PT_main"

    def draw(self, context: Any) -> None:
        form = self.form()
        form.prop(context.scene.purrform, "in_place")
        form.operator("purrform.add_clips", icon="ACTION")


class PURRFORM_PT_rig(_Sidebar, Panel):
    bl_label, bl_parent_id = "Bare Mesh", "PURRFORM_PT_main"
    bl_options: ClassVar[set[str]] = {"DEFAULT_CLOSED"}

    def draw(self, context: Any) -> None:
        self.form().operator("purrform.rig", icon="BONE_DATA")


def _constraints(layout: Any, context: Any, armature: Any) -> None:
    if overriders(armature):
        box = layout.box()
        _paragraph(box, context, "This rig's constraints would override new keys.", "ERROR")
        box.operator("purrform.switch_constraints", text="Switch Constraints Off").on = False
    elif SWITCHED_OFF in armature:
        layout.operator("purrform.switch_constraints", text="Switch Constraints On").on = True


def _grounds(layout: Any, own: Any) -> None:
    column = layout.column(align=True)
    row = column.row(align=True)
    row.prop(own, "new_ground", icon="MESH_GRID")
    row.operator("purrform.add_grounds", text="", icon="RESTRICT_SELECT_OFF")
    if len(own.grounds) > _LISTED:
        row = column.row(align=True)
        row.label(text=f"{len(own.grounds)} objects", icon="MESH_GRID")
        row.operator("purrform.remove_ground", text="", icon="X").index = -1
        return
    for index, each in enumerate(own.grounds):
        split = column.split(factor=0.4)
        split.separator()
        row = split.row(align=True)
        row.label(text=each.object.name if each.object else "Deleted", translate=False)
        row.operator("purrform.remove_ground", text="", icon="X", emboss=False).index = index


def _button_and_status(layout: Any, context: Any) -> None:
    status, row = context.window_manager.purrform, layout.row(align=True)
    row.scale_y, row.use_property_split = 1.5, False
    if Job.running:
        row.prop(status, "done", text=status.step, slider=True)
        row.operator("purrform.cancel", text="", icon="X")
        return
    row.operator("purrform.animate", icon="PLAY")
    if status.outcome:
        box = layout.box()
        _paragraph(box, context, status.outcome, status.icon)
        for note in status.notes:
            _paragraph(box, context, note.text, "INFO")


def _paragraph(layout: Any, context: Any, text: str, icon: str) -> None:
    """A label has one line, so text is broken to the sidebar's width."""
    pixels = context.region.width / context.preferences.system.ui_scale
    column = layout.column(align=True)
    column.scale_y = 0.8
    for number, line in enumerate(textwrap.wrap(text, max(int((pixels - _MARGINS) / _LETTER), 12))):
        column.label(text=line, icon="BLANK1" if number else icon, translate=False)


CLASSES = (PURRFORM_PT_main, PURRFORM_PT_studio, PURRFORM_PT_clips, PURRFORM_PT_rig)
