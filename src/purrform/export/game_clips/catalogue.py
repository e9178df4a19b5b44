"""The clips that a game needs, and how they lead into one another."""

import math
from collections.abc import Iterator

from purrform.body.proportions import species_of
from purrform.export.game_clips import transitions
from purrform.export.game_clips.action_clips import action_clips, clip_actions
from purrform.export.game_clips.entry import LOOP, ClipEntry, loop_entry
from purrform.export.game_clips.goal_clip import GoalClip
from purrform.export.game_clips.loops import joined, steady_stride
from purrform.locomotion.style import STYLES
from purrform.rig.model import Rig
from purrform.species.schema import MOODS, Species

_SNEAK = 0.22  # its speed, in hip heights per time unit
_JOG, _ABOVE_BAND = 1.1, 1.1  # a trot's speed; and a ratio to that at which a gait is taken up
_RADII = {"walk": 2.0, "trot": 3.5}  # of the bends, in hip heights
_TURNS = {"left": math.pi / 2, "right": -math.pi / 2}


def gait_loops(species: Species) -> dict[str, tuple[str, float, str]]:
    """Each loop's gait, speed in hip heights per time unit, and style.

    Every animal has a walk, a trot and a gallop loop, so that one game can use any of them.
    """
    main = {mood: species.gait_like(mood) for mood in MOODS}
    loops = {name: (gait.name, gait.loop_speed, "plain") for name, gait in main.items()}
    if "trot" not in species.gaits:  # a faster gait that stands in for it goes at its easiest
        easiest = _ABOVE_BAND * (main["trot"].band or (0, 0))[1]
        loops["trot"] = main["trot"].name, min(main["trot"].loop_speed, max(easiest, _JOG)), "plain"
    loops["sneak"] = main["walk"].name, min(_SNEAK, main["walk"].loop_speed), "sneak"
    forward = (gait for gait in species.gaits.values() if not gait.backwards)
    return loops | {gait.name: (gait.name, gait.loop_speed, "plain") for gait in forward}


def left_out(species: Species) -> list[str]:
    """Notes on the standard clips that an animal does not get."""
    lacks = [("jumps", "jump, hop or fall")] * (not species.jump.rise)
    lacks += [("sits", "sit")] * (not species.actions.sits)
    return [
        f"This animal ({species.name}) never {verb}, so it has no {clips} clips."
        for verb, clips in lacks
    ]


def standard_clips(rig: Rig) -> Iterator[ClipEntry]:
    loops = {"idle": transitions.idle(rig)}
    species = species_of(rig)
    gaits = gait_loops(species)
    for name, (gait, speed, style) in gaits.items():
        loops[name] = steady_stride(rig, gait, speed, STYLES[style])
    yield from (loop_entry(name, goal_clip) for name, goal_clip in loops.items())

    def between(
        name: str, goal_clip: GoalClip, before: str, after: str, turn: float = 0.0
    ) -> ClipEntry:
        mended = joined(goal_clip, loops[before], loops[after], turn)
        return ClipEntry(name, mended, before + LOOP, after + LOOP)

    start, stop = transitions.start_and_stop(rig, *gaits["walk"][:2])
    yield between("start", start, "idle", "walk")
    yield between("stop", stop, "walk", "idle")
    for side, turn in _TURNS.items():
        yield between(f"turn-{side}", transitions.turn_on_the_spot(rig, turn), "idle", "idle", turn)
    for gait, radius in _RADII.items():
        for side, turn in _TURNS.items():
            bend = transitions.turn_under_way(rig, *gaits[gait][:2], radius, turn)
            yield between(f"{gait}-turn-{side}", bend, gait, gait, turn)

    if species.jump.rise:
        goal_clip, leave, land = transitions.running_jump(rig, *gaits["trot"][:2])
        yield from _in_three(between("jump", goal_clip, "trot", "trot"), leave, land)
        goal_clip, leave, land = transitions.standing_jump(rig)
        yield from _in_three(between("hop", goal_clip, "idle", "idle"), leave, land)
        yield loop_entry("fall", transitions.falling(goal_clip.cut(leave, land)))

    for action in ("sit", "lie", "sleep") if species.actions.sits else ("lie", "sleep"):
        down, held, up = transitions.posture(rig, action, loops["idle"])
        hold = loop_entry(f"{action}-hold", held)
        yield ClipEntry(action, down, "idle" + LOOP, hold.name)
        yield hold
        yield ClipEntry(f"{action}-get-up", up, hold.name, "idle" + LOOP)
    for action in clip_actions(species):
        yield from action_clips(rig, action, loops["idle"])


def _in_three(jump: ClipEntry, leave: float, land: float) -> Iterator[ClipEntry]:
    goal_clip, (start, air, end) = (
        jump.goal_clip,
        (f"{jump.name}-{p}" for p in ("start", "air", "land")),
    )
    yield ClipEntry(start, goal_clip.cut(goal_clip.start, leave), jump.before, air)
    yield ClipEntry(air, goal_clip.cut(leave, land), start, end)
    yield ClipEntry(end, goal_clip.cut(land, goal_clip.end), air, jump.after)
