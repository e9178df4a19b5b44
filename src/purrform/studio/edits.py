"""Carry out an edit that a page asked for."""

import math
from dataclasses import replace
from typing import Any, TypeVar, assert_never

import numpy as np

from purrform.errors import PurrformError, counted
from purrform.layers.clips import Place
from purrform.locomotion.style import Style
from purrform.stage.stage import Block, Post, Stage
from purrform.studio.drawn_path import JUMP
from purrform.studio.messages import requests as e
from purrform.studio.messages.base import Message
from purrform.studio.planned_take import Edited, PlannedTake, plan_take
from purrform.take import edits
from purrform.take.document import Take
from purrform.take.paths import Action, Jump, jumps_of

_Item = TypeVar("_Item")
_LENGTHS = {"sit": 4.0, "lie": 5.0, "sleep": 8.0, "stretch": 6.0}  # seconds that show each well
_STOPPING = 1.0  # seconds at most
_VERBS = {"edit": "Change", "set": "Change", "remove": "Delete"}

_SLACK = 1e-3  # share of a ramp's length by which its end may miss a platform, and still meet it
_ACROSS = np.linspace(0.05, 0.95, 10)[:, None]  # shares of an end's width; a corner is no join


def label_of(edit: e.Edit) -> str:
    """The edit's name on the Undo button, such as "Add jump"."""
    verb, noun = edit.op.split("_")
    return f"{_VERBS.get(verb, verb.capitalize())} {noun}"


def apply(edit: e.Edit, planned: PlannedTake) -> Edited:
    take, ids = planned.take, planned.ids
    match edit:
        case e.BendPath() | e.EditPath() | e.ForceGait():
            return Edited(_edit_path(planned, edit))
        case e.RemovePath():
            return _remove_path(planned, edit.path)
        case e.AddJump() | e.EditJump():
            return Edited(_edit_jumps(planned, edit))
        case e.RemoveJump():
            return Edited(_edit_jumps(planned, edit), [edit.jump])
        case e.AddAction():
            action = Action(edit.name, planned.place_at(edit.time), _LENGTHS.get(edit.name, 4.0))
            return Edited(replace(take, actions=(*take.actions, action)))
        case e.EditAction():
            index = ids.action(edit.action)
            take = take.edit_action(index, **_given(edit, "name", "duration"))
            return Edited(take if edit.time is None else _move_action(take, index, edit.time))
        case e.RemoveAction():
            return Edited(take.without_action(ids.action(edit.action)), [edit.action])
        case e.AddBlock() | e.EditBlock():
            return Edited(_edit_blocks(planned, edit))
        case e.RemoveBlock():
            return Edited(_edit_blocks(planned, edit), [edit.block])
        case e.SetPost():
            post = None if edit.spec is None else Post(**edit.spec.model_dump())
            return Edited(replace(take, stage=replace(take.stage, post=post)))
        case e.EditLayer():
            changes = _given(edit, "name", "weight", "mute", "solo")
            return Edited(take.edit_layer(ids.layer(edit.layer), **changes))
        case e.RemoveLayer():
            return Edited(take.without_layer(ids.layer(edit.layer)), [edit.layer])
        case e.EditClip():
            changes = _given(edit, "trim", "speed", "loops", "gain", "smoothing", "hold")
            if edit.start is not None:
                changes["at"] = planned.place_at(edit.start)
            return Edited(take.edit_clip(*ids.clip(edit.clip), **changes))
        case e.RemoveClip():
            return _pruned(planned, take.without_clip(*ids.clip(edit.clip)), [edit.clip])
        case _:
            assert_never(edit)


def _edit_path(planned: PlannedTake, edit: e.BendPath | e.EditPath | e.ForceGait) -> Take:
    take, index = planned.take, planned.ids.path(edit.path)
    path = take.paths[index]
    match edit:
        case e.BendPath():
            held = edits.handles(path.recording, take.rig.hip_height)
            point = int(abs(edits.shares_along(path.recording, held) - edit.along).argmin())
            wand = float(path.recording.times[held[point]])
            # A point is shown where the animal passes, which may be inside a sharp corner.
            shown = planned.plan.track(planned.time_of(Place(index, wand)))[0][0, ::2]
            return edits.bend(take, index, point, (edit.x, edit.z) - shown)
        case e.EditPath():
            changes = _given(edit, "speed", "join")
            if edit.style:
                changes["style"] = Style(**edit.style.model_dump())
            return take.edit_path(index, **changes)
        case e.ForceGait():
            end = float(path.recording.times[-1])
            span = [_on_path(planned, index, time) for time in edit.span or ()] or [0.0, end]
            return take.edit_path(index, gaits=edits.force_gait(path, edit.gait, *span))


def _remove_path(planned: PlannedTake, path: int) -> Edited:
    """Remove a path, with the actions and clips that start on it, and tell the user of those."""
    take, ids, index = planned.take, planned.ids, planned.ids.path(path)
    pairs = zip(ids.actions, take.actions, strict=True)
    actions = [id_ for id_, action in pairs if action.at.path == index]
    clips = [
        id_
        for owner, layer in zip(ids.layers, take.layers, strict=True)
        for id_, clip in zip(ids.owned[owner], layer.clips, strict=True)
        if clip.at.path == index
    ]
    edited = _pruned(planned, take.without_path(index), [path, *actions, *clips])
    lost = [counted(len(own), noun) for noun, own in (("action", actions), ("clip", clips)) if own]
    note = f"{' and '.join(lost)} went with that path. Undo brings everything back."
    return replace(edited, note=note) if lost else edited


def _edit_jumps(planned: PlannedTake, edit: e.AddJump | e.EditJump | e.RemoveJump) -> Take:
    take = planned.take
    if isinstance(edit, e.AddJump):
        if not take.paths:
            raise PurrformError("A jump needs a path. Drag on the floor to draw one first.")
        place = planned.place_at(edit.time)
        path, added = place.path, Jump(place.time, JUMP * take.rig.hip_height)
        jumps = (*jumps_of(take.paths[path]), added)
    else:
        path, index = planned.ids.jump(edit.jump)
        jumps = jumps_of(take.paths[path])
        new: tuple[Jump, ...] = ()
        if isinstance(edit, e.EditJump):
            changes = _given(edit, "height")
            if edit.time is not None:
                changes["at"] = _on_path(planned, path, edit.time)
            new = (replace(jumps[index], **changes),)
        jumps = _swapped(jumps, index, new)
    # Jumps found in a W become placed ones, so that they can be changed and keep their order.
    return take.edit_path(path, jumps=jumps, find_jumps=False)


def _edit_blocks(planned: PlannedTake, edit: e.AddBlock | e.EditBlock | e.RemoveBlock) -> Take:
    take, blocks = planned.take, planned.take.stage.blocks
    match edit:
        case e.AddBlock():
            blocks = (*blocks, Block(**edit.spec.model_dump()))
        case e.EditBlock():
            index, new = planned.ids.block(edit.block), Block(**edit.spec.model_dump())
            joined = tuple(carried(each, blocks[index], new) for each in blocks)
            blocks = _swapped(joined, index, (new,))
        case e.RemoveBlock():
            blocks = _swapped(blocks, planned.ids.block(edit.block), ())
    return replace(take, stage=replace(take.stage, blocks=blocks))


def _move_action(take: Take, index: int, seconds: float) -> Take:
    """Make an action start at a time, by placing it as much earlier as stopping takes."""
    without = plan_take(take.without_action(index))
    tried = plan_take(take.edit_action(index, at=without.place_at(seconds)))
    late = min(max(tried.action_times()[index] - seconds, 0.0), seconds, _STOPPING)
    return take.edit_action(index, at=without.place_at(seconds - late))


def _on_path(planned: PlannedTake, path: int, seconds: float) -> float:
    """The time in one path's recording that is nearest to a time in the take."""
    place = planned.place_at(seconds)
    if place.path == path:
        return place.time
    return 0.0 if place.path < path else float(planned.take.paths[path].recording.times[-1])


def _pruned(before: PlannedTake, after: Take, removed: list[int]) -> Edited:
    """Leave out the layers that an edit has emptied."""
    rows = list(zip(before.ids.layers, before.take.layers, after.layers, strict=True))
    emptied = {id_ for id_, old, new in rows if old.clips and not new.clips}
    layers = tuple(new for id_, _, new in rows if id_ not in emptied)
    return Edited(replace(after, layers=layers), emptied.union(removed))


def _given(edit: Message, *names: str) -> dict[str, Any]:
    return {name: value for name in names if (value := getattr(edit, name)) is not None}


def _swapped(items: tuple[_Item, ...], index: int, new: tuple[_Item, ...]) -> tuple[_Item, ...]:
    return (*items[:index], *new, *items[index + 1 :])


def carried(block: Block, before: Block, after: Block) -> Block:
    """`block`, once another has changed from `before` to `after`.

    If that is a platform, each end of a ramp that was level with it, and still touches it, takes
    its new height. Anything else stays as it is.
    """
    if not _is_ramp(block) or _is_ramp(before) or _is_ramp(after):
        return block
    if after.height == before.height:
        return block
    slack = _SLACK * block.length
    corners = replace(block, length=block.length + 2 * slack).corners()[:, ::2]
    heights = list(block.heights)
    for end, (one, other) in enumerate([corners[[0, 3]], corners[[1, 2]]]):
        edge = one + _ACROSS * (other - one)
        touches = all(Stage((each,)).height(edge).any() for each in (before, after))
        if touches and math.isclose(heights[end], before.height, abs_tol=slack):
            heights[end] = after.height
    return replace(block, height=heights[0], far_height=heights[1])


def _is_ramp(block: Block) -> bool:
    near, far = block.heights
    return near != far
