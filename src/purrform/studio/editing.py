"""Carry out an edit that a page asked for."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, TypeVar, assert_never

from purrform.errors import PurrformError
from purrform.layers.clips import Place
from purrform.locomotion.style import Style
from purrform.stage.ground import Block
from purrform.stage.post import Post
from purrform.studio.arranging import carried
from purrform.studio.messages import edits as e
from purrform.studio.messages.base import Message
from purrform.studio.pathing import JUMP
from purrform.studio.staging import Staged, stage
from purrform.take import reshaping
from purrform.take.document import Take
from purrform.take.paths import Action, Jump

_Item = TypeVar("_Item")
_LENGTHS = {"sit": 4.0, "lie": 5.0, "sleep": 8.0, "stretch": 6.0}  # seconds that show each well
_STOPPING = 1.0  # seconds at most
_VERBS = {"edit": "Change", "set": "Change", "remove": "Delete"}


def label_of(edit: e.Edit) -> str:
    """Such as "Add jump", for the undo button."""
    verb, noun = edit.op.split("_")
    return f"{_VERBS.get(verb, verb.capitalize())} {noun}"


def apply(staged: Staged, edit: e.Edit) -> Take:
    take = staged.take
    match edit:
        case e.BendPath() | e.EditPath() | e.ForceGait() | e.RemovePath():
            return _edit_path(staged, edit)
        case e.AddJump() | e.EditJump() | e.RemoveJump():
            return _edit_jumps(staged, edit)
        case e.AddAction():
            action = Action(edit.name, staged.place_at(edit.time), _LENGTHS.get(edit.name, 4.0))
            return replace(take, actions=(*take.actions, action))
        case e.EditAction():
            take = take.edit_action(edit.action, **_given(edit, "name", "duration"))
            return take if edit.time is None else _move_action(take, edit.action, edit.time)
        case e.RemoveAction():
            return take.without_action(edit.action)
        case e.AddBlock() | e.EditBlock() | e.RemoveBlock():
            blocks = _edit_blocks(take.stage.blocks, edit)
            return replace(take, stage=replace(take.stage, blocks=blocks))
        case e.SetPost():
            post = None if edit.spec is None else Post(**edit.spec.model_dump())
            return replace(take, stage=replace(take.stage, post=post))
        case e.EditLayer():
            return take.edit_layer(edit.layer, **_given(edit, "name", "weight", "mute", "solo"))
        case e.RemoveLayer():
            return take.without_layer(edit.layer)
        case e.EditClip():
            changes = _given(edit, "trim", "speed", "loops", "gain", "smoothing", "hold")
            if edit.start is not None:
                changes["at"] = staged.place_at(edit.start)
            return take.edit_clip(edit.layer, edit.clip, **changes)
        case e.RemoveClip():
            return _pruned(take, take.without_clip(edit.layer, edit.clip))
        case _:
            assert_never(edit)


def _edit_path(staged: Staged, edit: e.BendPath | e.EditPath | e.ForceGait | e.RemovePath) -> Take:
    take = staged.take
    path = _item(take.paths, edit.path, "path")
    match edit:
        case e.BendPath():
            held = reshaping.handles(path.recording, take.rig.hip_height)
            wand = path.recording.times[_item(held, edit.point, "point")]
            # A point is shown where the animal passes, which may be inside a sharp corner.
            shown = staged.plan.track(staged.time_of(Place(edit.path, float(wand))))[0][0, ::2]
            return reshaping.bend(take, edit.path, edit.point, (edit.x, edit.z) - shown)
        case e.EditPath():
            changes = _given(edit, "speed", "join")
            if edit.style:
                changes["style"] = Style(**edit.style.model_dump())
            return take.edit_path(edit.path, **changes)
        case e.ForceGait():
            end = float(path.recording.times[-1])
            span = [_on_path(staged, edit.path, time) for time in edit.span or ()] or [0.0, end]
            return take.edit_path(edit.path, gaits=reshaping.force_gait(path, edit.gait, *span))
        case e.RemovePath():
            return _pruned(take, take.without_path(edit.path))


def _edit_jumps(staged: Staged, edit: e.AddJump | e.EditJump | e.RemoveJump) -> Take:
    take = staged.take
    if isinstance(edit, e.AddJump):
        if not take.paths:
            raise PurrformError("A jump needs a path. Drag on the floor to draw one first.")
        place = staged.place_at(edit.time)
        jump = Jump(place.time, JUMP * take.rig.hip_height)
        return take.edit_path(place.path, jumps=(*take.paths[place.path].jumps, jump))
    jumps = reshaping.jumps_of(_item(take.paths, edit.path, "path"))
    new: tuple[Jump, ...] = ()
    if isinstance(edit, e.EditJump):
        changes = _given(edit, "height")
        if edit.time is not None:
            changes["at"] = _on_path(staged, edit.path, edit.time)
        new = (replace(_item(jumps, edit.jump, "jump"), **changes),)
    # Jumps found in a W become placed ones, so that they too can be changed.
    return take.edit_path(
        edit.path, jumps=_swapped(jumps, edit.jump, "jump", new), find_jumps=False
    )


def _edit_blocks(
    blocks: tuple[Block, ...], edit: e.AddBlock | e.EditBlock | e.RemoveBlock
) -> tuple[Block, ...]:
    if isinstance(edit, e.RemoveBlock):
        return _swapped(blocks, edit.block, "block", ())
    new = Block(**edit.spec.model_dump())
    if isinstance(edit, e.AddBlock):
        return (*blocks, new)
    old = _item(blocks, edit.block, "block")
    return _swapped(tuple(carried(each, old, new) for each in blocks), edit.block, "block", (new,))


def _move_action(take: Take, index: int, seconds: float) -> Take:
    """Make an action start at a time, by placing it as much earlier as stopping takes."""
    without = stage(take.without_action(index))
    tried = stage(take.edit_action(index, at=without.place_at(seconds)))
    late = min(max(tried.action_times()[index] - seconds, 0.0), seconds, _STOPPING)
    return take.edit_action(index, at=without.place_at(seconds - late))


def _on_path(staged: Staged, path: int, seconds: float) -> float:
    """The time in one path's recording that is nearest to a time in the take."""
    place = staged.place_at(seconds)
    if place.path == path:
        return place.time
    return 0.0 if place.path < path else float(staged.take.paths[path].recording.times[-1])


def _pruned(before: Take, after: Take) -> Take:
    """Leave out the layers that an edit has emptied."""
    pairs = zip(before.layers, after.layers, strict=True)
    return replace(after, layers=tuple(new for old, new in pairs if new.clips or not old.clips))


def _given(edit: Message, *names: str) -> dict[str, Any]:
    return {name: value for name in names if (value := getattr(edit, name)) is not None}


def _item(items: Sequence[_Item], index: int, noun: str) -> _Item:
    if index >= len(items):
        raise PurrformError(f"There is no {noun} {index} among {len(items)}; they count from 0.")
    return items[index]


def _swapped(
    items: tuple[_Item, ...], index: int, noun: str, new: tuple[_Item, ...]
) -> tuple[_Item, ...]:
    _item(items, index, noun)
    return (*items[:index], *new, *items[index + 1 :])
