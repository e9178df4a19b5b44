"""Give the take to another animal, and resize its stage and timing to suit."""

import math
from dataclasses import replace

from purrform.actions.catalogue import ACTION_NAMES
from purrform.actions.model_actions import model_actions
from purrform.body.loader import load_rig
from purrform.layers.clips import Clip, Place
from purrform.locomotion.trajectory.requests import PAUSING
from purrform.rig.model import Rig
from purrform.stage.stage import HEIGHTS, Block, Post, Stage
from purrform.take.document import Take
from purrform.take.edits import recast
from purrform.take.paths import Look, Path

_BRIEFEST = 0.5  # seconds of an action
_SPEEDS = 0.01, 100.0  # of a clip

_NOTICEABLE = 1.15  # times larger or smaller


def swapped(take: Take, rig: Rig, *, resize: bool) -> tuple[Take, list[str]]:
    """The take, and notes on what else changed."""
    factor = rig.hip_height / take.rig.hip_height
    # A model's own clip keeps its artist's timing at any size.
    timed = {*ACTION_NAMES, PAUSING} - {*model_actions(take.rig), *model_actions(rig)}
    take, notes = recast(take, rig)
    # A ground has a size of its own, which is given up only so that the paths on it still work.
    is_fixed = take.stage.ground is not None and not take.paths
    if not resize or is_fixed or math.isclose(factor, 1):
        return take, list(notes)
    if take.paths and max(factor, 1 / factor) > _NOTICEABLE:
        pace = "slower" if factor > 1 else "quicker"
        size = f"{factor:.1f} times" if factor > 1 else f"{100 * factor:.2g} % of"
        notes = (f"The room and paths are now {size} their size, and the take is {pace}.", *notes)
    return _resized(take, factor, timed), list(notes)


def in_playroom(rig: Rig) -> Take:
    """A new take for an animal."""
    factor = rig.hip_height / load_rig().hip_height
    return Take(rig, _resized_stage(Stage.playroom(), factor))


def _resized(take: Take, factor: float, timed: set[str]) -> Take:
    """Multiply lengths by `factor` and times by its root, which keeps every gait and jump.

    The animal is left as it is, and so are the clips' samples, which hold no size. Only the
    `timed` actions last longer.
    """
    slower = math.sqrt(factor)

    def place(at: Place) -> Place:
        return replace(at, wait=at.wait * slower, stay=at.stay and at.stay * slower)

    def clip(old: Clip) -> Clip:
        return replace(old, speed=min(max(old.speed / slower, _SPEEDS[0]), _SPEEDS[1]))

    def look(old: Look) -> Look:
        if not isinstance(old.target, tuple):
            return old
        x, y, z = (factor * value for value in old.target)
        return replace(old, target=(x, y, z))

    return replace(
        take,
        stage=_resized_stage(take.stage, factor),
        paths=tuple(_path(path, factor) for path in take.paths),
        actions=tuple(
            each
            if each.name not in timed
            else replace(each, duration=max(each.duration * slower, _BRIEFEST))
            for each in take.actions
        ),
        layers=tuple(replace(each, clips=tuple(map(clip, each.clips))) for each in take.layers),
        marks=tuple(replace(each, time=each.time * slower) for each in take.marks),
        looks=tuple(map(look, take.looks)),
    )._with_places(place)


def _resized_stage(stage: Stage, factor: float) -> Stage:
    blocks = [_block(block, factor) for block in stage.blocks]
    ground = stage.ground and stage.ground.resized(factor)
    return Stage(blocks, stage.post and _post(stage.post, factor), ground)


def _block(block: Block, factor: float) -> Block:
    lengths = (factor * n for n in (block.x, block.z, block.length, block.width, block.height))
    x, z, length, width, height = lengths
    far = None if block.far_height is None else factor * block.far_height
    return Block(x, z, length, width, height, far, block.heading)


def _post(post: Post, factor: float) -> Post:
    height = min(max(post.height * factor, HEIGHTS[0]), HEIGHTS[1])
    arm, string = (height * (length / post.height) for length in (post.arm, post.string))
    return Post(post.x * factor, post.z * factor, post.heading, height, arm, string)


def _path(path: Path, factor: float) -> Path:
    return replace(
        path,
        recording=replace(path.recording, positions=path.recording.positions * factor),
        speed=path.speed / math.sqrt(factor),
        jumps=tuple(
            replace(jump, height=jump.height * factor, length=jump.length and jump.length * factor)
            for jump in path.jumps
        ),
    )
