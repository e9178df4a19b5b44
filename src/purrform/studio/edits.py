"""Carry out an edit that a page asked for."""

import math
from dataclasses import replace
from typing import Any, TypeVar, assert_never

import numpy as np

from purrform.actions.catalogue import duration_for
from purrform.actions.model_actions import model_actions
from purrform.errors import PurrformError, counted, listed
from purrform.layers.clips import Place
from purrform.locomotion.style import Style
from purrform.locomotion.trajectory.requests import ON_THE_MOVE
from purrform.stage.stage import Block, Post, Stage
from purrform.studio.drawn_path import JUMP
from purrform.studio.messages import requests as e
from purrform.studio.messages.base import BlockTarget, Message, PointTarget, PropTarget
from purrform.studio.planned_take import Edited, PlannedTake, plan_take, playable
from purrform.take import edits
from purrform.take.document import Take
from purrform.take.paths import Action, Jump, jumps_of, throughout

_Item = TypeVar("_Item")
_LENGTHS = {
    "pause": 2.0,
    "sit": 4.0,
    "lie": 5.0,
    "sleep": 8.0,
    "stretch": 6.0,
}  # seconds that show each well
_STOPPING = 1.0  # seconds at most
_NAMED = 6  # things that one note lists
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
        case e.AddJump():
            return Edited(_with_jump(planned, edit.time, Jump(0, JUMP * take.rig.hip_height))[0])
        case e.EditJump() | e.RemoveJump():
            return _edit_jump(planned, edit)
        case e.AddAction():
            length = _usual_length(take, edit.name)
            place = planned.place_at(edit.time, length if edit.name in ON_THE_MOVE else None)
            action = Action(edit.name, place, length)
            return Edited(replace(take, actions=(*take.actions, action)))
        case e.EditAction():
            index = ids.action(edit.action)
            take = _renamed(take, index, edit.name).edit_action(index, **_given(edit, "duration"))
            if edit.spot is not None:
                return Edited(take.edit_action(index, at=planned.place_at(edit.spot)))
            return Edited(take if edit.time is None else _move_action(take, index, edit.time))
        case e.RemoveAction():
            return Edited(take.without_action(ids.action(edit.action)), [edit.action])
        case e.AddMark():
            if not take.paths:
                raise PurrformError("A mark needs a path. Drag on the floor to draw one first.")
            return Edited(take.with_mark(edit.time, edit.time if edit.due is None else edit.due))
        case e.EditMark():
            index = ids.mark(edit.mark)
            if edit.spot is not None:
                take = take.edit_mark(index, at=planned.place_at(edit.spot))
            return Edited(take if edit.due is None else take.edit_mark(index, time=edit.due))
        case e.RemoveMark():
            return Edited(take.without_mark(ids.mark(edit.mark)), [edit.mark])
        case e.AddLook() | e.EditLook():
            return Edited(_edit_looks(planned, edit))
        case e.RemoveLook():
            return Edited(take.without_look(ids.look(edit.look)), [edit.look])
        case e.SetEnds():
            return Edited(take.with_ends(**_given(edit, "starts_moving", "ends_moving")))
        case e.AddBlock() | e.EditBlock():
            return Edited(_edit_blocks(planned, edit))
        case e.RemoveBlock():
            return _remove_block(planned, edit.block)
        case e.SetPost():
            post = None if edit.spec is None else Post(**edit.spec.model_dump())
            return Edited(replace(take, stage=replace(take.stage, post=post)))
        case e.EditGround():
            if take.stage.ground is None:
                raise PurrformError("The take no longer has a ground, so nothing was changed.")
            ground, changes = take.stage.ground, _given(edit, "scale", "up")
            if any(getattr(ground, name) != value for name, value in changes.items()):
                ground = replace(ground, **changes)
            return Edited(replace(take, stage=replace(take.stage, ground=ground)))
        case e.RemoveGround():
            return Edited(replace(take, stage=replace(take.stage, ground=None)))
        case e.EditLayer():
            changes = _given(edit, "name", "weight", "mute", "solo")
            return Edited(take.edit_layer(ids.layer(edit.layer), **changes))
        case e.RemoveLayer():
            return Edited(take.without_layer(ids.layer(edit.layer)), [edit.layer])
        case e.EditClip():
            return Edited(_edit_clip(planned, edit))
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
            if edit.span:
                return take.with_gait(edit.gait, *edit.span)
            return take.edit_path(index, gaits=throughout(path, edit.gait, is_first=not index))


def _remove_path(planned: PlannedTake, path: int) -> Edited:
    """Remove a path, with all that starts on it or on the link after it, and name those things."""
    take, ids, index = planned.take, planned.ids, planned.ids.path(path)
    named = [
        (id_, f"the {action.name}", action.at)
        for id_, action in zip(ids.actions, take.actions, strict=True)
    ]
    for owner, layer in zip(ids.layers, take.layers, strict=True):
        clips = zip(ids.owned[owner], layer.clips, strict=True)
        named += [(id_, f"the clip in {layer.name!r}", clip.at) for id_, clip in clips]
    named += [(id_, "the mark", mark.at) for id_, mark in zip(ids.marks, take.marks, strict=True)]
    named += [
        (id_, "the look", look.start) for id_, look in zip(ids.looks, take.looks, strict=True)
    ]
    for owner, after in zip(
        ids.paths[index + 1 :], take.paths[index + 1 : index + 2], strict=False
    ):
        jumps = zip(ids.owned[owner], jumps_of(after, take.stage), strict=True)
        named += [(id_, "the jump", Place(index + 1, jump.at)) for id_, jump in jumps]
    starts = dict(zip(ids.actions, planned.action_times(), strict=True))
    lost = sorted(
        (starts.get(id_, planned.time_of(at)), id_, name)
        for id_, name, at in named
        if at.goes_with(index)
    )
    edited = _pruned(planned, take.without_path(index), [path, *(id_ for _, id_, _ in lost)])
    things = listed([f"{name} at {time:.1f} s" for time, _, name in lost], _NAMED)
    note = f"{counted(len(lost), 'thing')} went with that path: {things}. Undo brings all back."
    return replace(edited, note=note) if lost else edited


def _with_jump(planned: PlannedTake, seconds: float, like: Jump) -> tuple[Take, int]:
    """The take with one more jump, and the index of the path whose last it is."""
    if not planned.take.paths:
        raise PurrformError("A jump needs a path. Drag on the floor to draw one first.")
    path = planned.place_at(seconds).path
    take = _with_placed_jumps(
        planned.take, path, jumps_of(planned.take.paths[path], planned.take.stage)
    )
    return take.with_jump(seconds, like.height, like.length or None), path


def _with_placed_jumps(take: Take, path: int, jumps: tuple[Jump, ...]) -> Take:
    """Jumps found in a W become placed ones, so that they can be changed and keep their order."""
    return take.edit_path(path, jumps=jumps, find_jumps=False)


def _edit_jump(planned: PlannedTake, edit: e.EditJump | e.RemoveJump) -> Edited:
    take, (path, index) = planned.take, planned.ids.jump(edit.jump)
    jumps = jumps_of(take.paths[path], take.stage)
    without = _with_placed_jumps(take, path, _swapped(jumps, index, ()))
    if isinstance(edit, e.RemoveJump):
        return Edited(without, [edit.jump])
    jump = replace(jumps[index], **_given(edit, "height"))
    if edit.time is not None:
        # The time is the pointer's, on the take as it plays with the jump where it was.
        place = planned.place_at(edit.time)
        if place.stay is not None or place.path != path:
            others = jumps_of(without.paths[place.path], take.stage)
            take = _with_placed_jumps(without, place.path, others)
            take = take.with_jump(
                place, jump.height, None if place.stay is not None else jump.length or None
            )
            return Edited(take, moved=(edit.jump, planned.ids.paths[place.path]))
        jump = replace(jump, at=place.time, length=jump.length or None)
    return Edited(_with_placed_jumps(take, path, _swapped(jumps, index, (jump,))))


def _edit_clip(planned: PlannedTake, edit: e.EditClip) -> Take:
    layer, index = planned.ids.clip(edit.clip)
    changes = _given(edit, "trim", "speed", "loops", "gain", "smoothing", "hold")
    take = planned.take.edit_clip(layer, index, **changes)
    clip = take.layers[layer].clips[index]
    at = clip.at if edit.start is None else planned.place_at(edit.start, clip.duration)
    if edit.stands:
        at = planned.timeline.holding(at, clip.duration)
    elif edit.stands is not None and at.stay:
        at = replace(at, stay=0.0)
    return take.edit_clip(layer, index, at=at)


def _edit_looks(planned: PlannedTake, edit: e.AddLook | e.EditLook) -> Take:
    changes = _given(edit, "start", "end")
    match edit.target:
        case PointTarget(position=position):
            changes["target"] = position
        case PropTarget(kind=kind):
            changes["target"] = kind
        case BlockTarget(block=block):
            changes["target"] = planned.ids.block(block)
    take = playable(planned.take)
    if isinstance(edit, e.AddLook):
        take = take.with_look(**changes)
    else:
        take = take.edit_look(planned.ids.look(edit.look), **changes)
    return replace(planned.take, looks=take.looks)


def _remove_block(planned: PlannedTake, block: int) -> Edited:
    """The looks at a block go with it, and those at later ones follow their new numbers."""
    take, index, looks, removed = planned.take, planned.ids.block(block), [], [block]
    for id_, look in zip(planned.ids.looks, take.looks, strict=True):
        if look.target == index:
            removed.append(id_)
        elif isinstance(look.target, int):
            looks.append(replace(look, target=look.target - (look.target > index)))
        else:
            looks.append(look)
    stage = replace(take.stage, blocks=_swapped(take.stage.blocks, index, ()))
    note = f"{counted(len(removed) - 1, 'look')} went with that block. Undo brings everything back."
    return Edited(
        replace(take, stage=stage, looks=tuple(looks)), removed, note if removed[1:] else None
    )


def _edit_blocks(planned: PlannedTake, edit: e.AddBlock | e.EditBlock) -> Take:
    take, blocks = planned.take, planned.take.stage.blocks
    match edit:
        case e.AddBlock():
            blocks = (*blocks, Block(**edit.spec.model_dump()))
        case e.EditBlock():
            index, new = planned.ids.block(edit.block), Block(**edit.spec.model_dump())
            joined = tuple(carried(each, blocks[index], new) for each in blocks)
            blocks = _swapped(joined, index, (new,))
    return replace(take, stage=replace(take.stage, blocks=blocks))


def _usual_length(take: Take, name: str) -> float:
    take._check_action(name)
    is_clip = name in model_actions(take.rig)
    return (not is_clip and _LENGTHS.get(name)) or duration_for(take.rig, name)


def _renamed(take: Take, index: int, name: str | None) -> Take:
    """One way of resting lasts as long as another, but a bite does not last as long as a sleep."""
    if name in (None, old := take.actions[index].name):
        return take
    take = take.edit_action(index, name=name)
    if {old, name} <= {*_LENGTHS, *ON_THE_MOVE} - model_actions(take.rig).keys():
        return take
    return take.edit_action(index, duration=_usual_length(take, take.actions[index].name))


def _move_action(take: Take, index: int, seconds: float) -> Take:
    """Make an action start at a time, by placing it as much earlier as stopping takes."""
    without = plan_take(take.without_action(index))
    tried = plan_take(take.edit_action(index, at=without.place_at(seconds)))
    clip = model_actions(take.rig).get(take.actions[index].name)
    most = _STOPPING + (clip.blend(0.0) if clip else 0.0)
    late = min(max(tried.action_times()[index] - seconds, 0.0), seconds, most)
    return take.edit_action(index, at=without.place_at(seconds - late))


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
