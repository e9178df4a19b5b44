"""The buttons. A long one is modal when pressed, and runs to its end when a script calls it."""

import tempfile
import time
from pathlib import Path
from typing import Any, ClassVar

from bpy.props import BoolProperty, IntProperty
from bpy.types import Operator

from . import animating, constraints, rigging, studio
from .actions import MODES
from .command import ask_installation, known, preferences
from .settings import add_ground, is_ground
from .steps import Refusal, Steps

_TICK = 0.05  # seconds between the turns of a job
_TURN = 0.04  # seconds for which a job may keep the interface waiting


class Job:
    """An operator whose work is a generator of steps. If it stops early, nothing is changed."""

    bl_options: ClassVar[set[str]] = {"UNDO"}
    modes: ClassVar[tuple[str, ...] | None] = MODES
    running: ClassVar[Steps[list[str]] | None] = None
    asked: ClassVar[str | None] = None  # the command whose species and styles are in the menus
    report: Any
    poll_message_set: ClassVar[Any]

    def work(self, folder: Path) -> Steps[list[str]]:
        """Give the outcome, and then any notes. `folder` is temporary."""
        raise NotImplementedError

    @classmethod
    def poll(cls, context: Any) -> bool:
        if Job.running:
            cls.poll_message_set("Purrform is still working")
        elif cls.modes and context.mode not in cls.modes:
            cls.poll_message_set("Go to Object Mode first")
        else:
            return True
        return False

    @staticmethod
    def abandon() -> None:
        """Stop the job in hand, with its command, and remove its files."""
        steps, Job.running = Job.running, None
        if steps:
            steps.close()

    def execute(self, context: Any) -> set[str]:
        self._begin(context)
        try:
            while not (result := self._advance(context)):
                time.sleep(_TICK if self._is_waiting else 0)
        finally:
            self.abandon()
        return result

    def invoke(self, context: Any, event: Any) -> set[str]:
        self._begin(context)
        self._timer = context.window_manager.event_timer_add(_TICK, window=context.window)
        context.window_manager.modal_handler_add(self)
        return {"RUNNING_MODAL"}

    def modal(self, context: Any, event: Any) -> set[str]:
        status = context.window_manager.purrform
        shown = status.step, status.done
        result: set[str] | None = {"CANCELLED"}  # if a step raises
        try:
            if is_escape := (event.type, event.value) == ("ESC", "PRESS"):
                self.abandon()
            result = self._advance(context) if is_escape or event.type == "TIMER" else None
        finally:
            if result:
                self.cancel(context)
        if result or (status.step, status.done) != shown:
            _redraw(context, everything=bool(result))
        return result or {"PASS_THROUGH"}

    def cancel(self, context: Any) -> None:
        """Blender calls this too, if the window closes or another file is opened."""
        context.window_manager.event_timer_remove(self._timer)
        if Job.running is self._steps:
            self.abandon()

    def _begin(self, context: Any) -> None:
        self._tell(context, [""])
        context.window_manager.purrform.step, context.window_manager.purrform.done = "Starting", 0
        self._scene, self._is_waiting = context.scene.name, False
        Job.running = self._steps = self._in_folder()

    def _in_folder(self) -> Steps[list[str]]:
        with tempfile.TemporaryDirectory(prefix="purrform-", ignore_cleanup_errors=True) as name:
            if Job.asked != (command := preferences().command):
                yield from ask_installation(Path(name))
                Job.asked = command
            return (yield from self.work(Path(name)))

    def _advance(self, context: Any) -> set[str] | None:
        """Take one turn. Gives the operator's result, once there is one."""
        if Job.running is not self._steps:
            self._tell(context, ["Cancelled. Nothing was changed."], "X")
            return {"CANCELLED"}
        status, deadline = context.window_manager.purrform, time.perf_counter() + _TURN
        try:
            if context.scene.name != self._scene:
                raise Refusal("The scene was changed meanwhile. Try again.")
            while not (progress := next(self._steps)).is_waiting and time.perf_counter() < deadline:
                pass
        except StopIteration as end:
            self._tell(context, end.value)
            for note in end.value[1:]:
                self.report({"WARNING"}, note)
            self.report({"INFO"}, end.value[0])
            return {"FINISHED"}
        except (Refusal, OSError) as refusal:
            self._tell(context, [str(refusal)], "ERROR")
            self.report({"ERROR"}, str(refusal))
            return {"CANCELLED"}
        status.step, status.done = progress.text, round(100 * progress.done)
        self._is_waiting = progress.is_waiting
        return None

    @staticmethod
    def _tell(context: Any, lines: list[str], icon: str = "CHECKMARK") -> None:
        status = context.window_manager.purrform
        status.outcome, status.icon = lines[0], icon
        status.notes.clear()
        for note in lines[1:]:
            status.notes.add().text = note


def _redraw(context: Any, *, everything: bool) -> None:
    """The sidebars, or else every region."""
    for area in (a for window in context.window_manager.windows for a in window.screen.areas):
        for region in area.regions:
            if everything or (area.type, region.type) == ("VIEW_3D", "UI"):
                region.tag_redraw()


class Animate(Job, Operator):
    """Send the animal along the path, as a new Action on its armature"""

    bl_idname, bl_label = "purrform.animate", "Animate"

    def work(self, folder: Path) -> Steps[list[str]]:
        return animating.animate(folder)


class AddClips(Job, Operator):
    """Add a game's gaits, turns, jumps and rests, each as an Action"""

    bl_idname, bl_label = "purrform.add_clips", "Add Game Clips"

    def work(self, folder: Path) -> Steps[list[str]]:
        return animating.add_clips(folder)


class Rig(Job, Operator):
    """Give the selected meshes of one standing animal an armature and weights, where they are"""

    bl_idname, bl_label = "purrform.rig", "Rig Selected Mesh"
    modes = ("OBJECT",)

    def work(self, folder: Path) -> Steps[list[str]]:
        return rigging.rig(folder)


class OpenStudio(Job, Operator):
    """Open a new take of the animal, its path and its ground in your browser, to act in layers"""

    bl_idname, bl_label = "purrform.open_studio", "Open in Studio"
    browser: BoolProperty(default=True, options={"HIDDEN", "SKIP_SAVE"})

    def work(self, folder: Path) -> Steps[list[str]]:
        return studio.open_new(folder, self.browser)


class ReopenStudio(Job, Operator):
    """Open this take in the studio again"""

    bl_idname, bl_label, bl_options = "purrform.reopen_studio", "Reopen", set()
    browser: BoolProperty(default=True, options={"HIDDEN", "SKIP_SAVE"})

    def work(self, folder: Path) -> Steps[list[str]]:
        return studio.open_saved(self.browser)


class StopStudio(Job, Operator):
    """Stop the studio that was opened from here"""

    bl_idname, bl_label, bl_options = "purrform.stop_studio", "Stop Studio", set()
    modes = None

    def work(self, folder: Path) -> Steps[list[str]]:
        return studio.close()


class BringBack(Job, Operator):
    """Make the take, as it was last saved, a new Action on the armature"""

    bl_idname, bl_label = "purrform.bring_back", "Bring Take Back"

    def work(self, folder: Path) -> Steps[list[str]]:
        return animating.bring_back(folder)


class Check(Job, Operator):
    """Run the command, and fetch its species and styles"""

    bl_idname, bl_label, bl_options = "purrform.check", "Check Command", set()
    modes = None

    def work(self, folder: Path) -> Steps[list[str]]:
        yield from ask_installation(folder)
        return [f"Found Purrform {known()['version']}, with {len(known()['species'])} species."]


class Cancel(Operator):
    """Stop the work, and leave the scene as it was"""

    bl_idname, bl_label = "purrform.cancel", "Cancel"

    @classmethod
    def poll(cls, context: Any) -> bool:
        return Job.running is not None

    def execute(self, context: Any) -> set[str]:
        Job.abandon()
        return {"FINISHED"}


class SwitchConstraints(Operator):
    """Switch off the constraints and drivers that would override new keys, or put them back"""

    bl_idname, bl_label = "purrform.switch_constraints", "Switch Constraints"
    bl_options: ClassVar[set[str]] = {"UNDO"}
    on: BoolProperty(name="On", options={"SKIP_SAVE"})

    @classmethod
    def poll(cls, context: Any) -> bool:
        return bool(context.scene.purrform.armature) and context.mode in MODES

    def execute(self, context: Any) -> set[str]:
        switch = constraints.switch_on if self.on else constraints.switch_off
        switch(context.scene.purrform.armature)
        return {"FINISHED"}


class AddGrounds(Operator):
    """Add the selected objects to the ground"""

    bl_idname, bl_label = "purrform.add_grounds", "Add Selected to Ground"
    bl_options: ClassVar[set[str]] = {"UNDO"}

    def execute(self, context: Any) -> set[str]:
        for each in context.selected_objects:
            if is_ground(context.scene.purrform, each):
                add_ground(context.scene.purrform, each)
        return {"FINISHED"}


class RemoveGround(Operator):
    """Take this object out of the ground"""

    bl_idname, bl_label = "purrform.remove_ground", "Remove from Ground"
    bl_options: ClassVar[set[str]] = {"UNDO", "INTERNAL"}
    index: IntProperty(description="Which object; -1 is all of them")

    def execute(self, context: Any) -> set[str]:
        grounds = context.scene.purrform.grounds
        grounds.clear() if self.index < 0 else grounds.remove(self.index)
        return {"FINISHED"}


CLASSES = (
    *(Animate, AddClips, Rig, OpenStudio, ReopenStudio, StopStudio, BringBack, Check),
    *(Cancel, SwitchConstraints, AddGrounds, RemoveGround),
)
