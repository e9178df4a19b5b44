"""The clips that a game needs, and how they lead into one another."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

from purrform.export.clips import moving, resting
from purrform.export.clips.reels import Reel
from purrform.export.clips.seams import joined
from purrform.export.clips.strides import steady_stride
from purrform.locomotion.sizing.figure import species_of
from purrform.locomotion.style import STYLES
from purrform.rig.model import Rig
from purrform.species.schema import MOODS, Species

LOOP = "-loop"  # Godot loops an animation whose name ends so
_SNEAK = 0.22  # its speed, in hip heights a beat
_RADII = {"walk": 2.0, "trot": 3.5}  # of the bends, in hip heights
_TURNS = {"left": math.pi / 2, "right": -math.pi / 2}


@dataclass(frozen=True, eq=False)
class Entry:
    """A clip before it is solved."""

    name: str
    reel: Reel
    before: str | None = None  # a clip on whose last pose it begins
    after: str | None = None  # and one on whose first pose it ends


def loop_entry(name: str, reel: Reel) -> Entry:
    return Entry(name + LOOP, reel, name + LOOP, name + LOOP)


def gait_loops(species: Species) -> dict[str, tuple[str, float, str]]:
    """Each loop's gait, speed in hip heights a beat, and style.

    Every animal has a walk, a trot and a gallop loop, so that one game can use any of them.
    """
    main = {mood: species.gait_like(mood) for mood in MOODS}
    loops = {name: (gait.name, gait.loop_speed, "plain") for name, gait in main.items()}
    loops["sneak"] = main["walk"].name, _SNEAK, "sneak"
    return loops | {name: (name, gait.loop_speed, "plain") for name, gait in species.gaits.items()}


def standard_clips(rig: Rig) -> Iterator[Entry]:
    loops = {"idle": resting.idle(rig)}
    gaits = gait_loops(species_of(rig))
    for name, (gait, speed, style) in gaits.items():
        loops[name] = steady_stride(rig, gait, speed, STYLES[style])
    yield from (loop_entry(name, reel) for name, reel in loops.items())

    def between(name: str, reel: Reel, before: str, after: str, turn: float = 0.0) -> Entry:
        mended = joined(reel, loops[before], loops[after], turn)
        return Entry(name, mended, before + LOOP, after + LOOP)

    start, stop = moving.start_and_stop(rig, *gaits["walk"][:2])
    yield between("start", start, "idle", "walk")
    yield between("stop", stop, "walk", "idle")
    for side, turn in _TURNS.items():
        yield between(f"turn-{side}", moving.turn_on_the_spot(rig, turn), "idle", "idle", turn)
    for gait, radius in _RADII.items():
        for side, turn in _TURNS.items():
            bend = moving.turn_under_way(rig, *gaits[gait][:2], radius, turn)
            yield between(f"{gait}-turn-{side}", bend, gait, gait, turn)

    reel, leave, land = moving.running_jump(rig, *gaits["trot"][:2])
    yield from _in_three(between("jump", reel, "trot", "trot"), leave, land)
    reel, leave, land = moving.standing_jump(rig)
    yield from _in_three(between("hop", reel, "idle", "idle"), leave, land)
    yield loop_entry("fall", moving.falling(reel.cut(leave, land)))

    for action in ("sit", "lie", "sleep"):
        down, held, up = resting.posture(rig, action, loops["idle"])
        hold = loop_entry(f"{action}-hold", held)
        yield Entry(action, down, "idle" + LOOP, hold.name)
        yield hold
        yield Entry(f"{action}-get-up", up, hold.name, "idle" + LOOP)


def _in_three(jump: Entry, leave: float, land: float) -> Iterator[Entry]:
    reel, (start, air, end) = jump.reel, (f"{jump.name}-{p}" for p in ("start", "air", "land"))
    yield Entry(start, reel.cut(reel.start, leave), jump.before, air)
    yield Entry(air, reel.cut(leave, land), start, end)
    yield Entry(end, reel.cut(land, reel.end), air, jump.after)
