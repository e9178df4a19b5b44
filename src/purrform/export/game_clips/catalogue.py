"""The clips that a game needs, and how they lead into one another."""

import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import cache, partial

from purrform.body.proportions import species_of
from purrform.errors import require_known
from purrform.export.game_clips import transitions
from purrform.export.game_clips.action_clips import action_clips, clip_actions
from purrform.export.game_clips.entry import IDLE, LOOP, ClipEntry, loop_entry
from purrform.export.game_clips.goal_clip import GoalClip
from purrform.export.game_clips.loops import joined, steady_stride
from purrform.locomotion.style import STYLES
from purrform.rig.model import Rig
from purrform.species.schema import MOODS, Species

_SNEAK = 0.22  # its speed, in hip heights per time unit
_JOG, _ABOVE_BAND = 1.1, 1.1  # a trot's speed; and a ratio to that at which a gait is taken up
_RADII = {"walk": 2.0, "trot": 3.5}  # of the bends, in hip heights
_TURNS = {"left": math.pi / 2, "right": -math.pi / 2}

# The names of some clips that are made together, and what makes them.
_Recipe = tuple[tuple[str, ...], Callable[[], Iterable[ClipEntry]]]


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


def clip_names(rig: Rig) -> tuple[str, ...]:
    """The names of an animal's standard clips, in order. Nothing is planned to find them."""
    return tuple(name for names, _ in _Clips(rig).recipes() for name in names)


def standard_clips(rig: Rig, only: Iterable[str] | None = None) -> Iterator[ClipEntry]:
    """An animal's clips, or `only` some, in the order of `clip_names`. None names one left out."""
    known = clip_names(rig)
    wanted = known if only is None else tuple(only)
    for name in wanted:
        require_known("clip", name, known)

    def kept(name: str | None) -> str | None:
        return name if name in wanted else None

    return (
        replace(entry, before=kept(entry.before), after=kept(entry.after))
        for names, make in _Clips(rig).recipes()
        if any(map(kept, names))
        for entry in make()
        if entry.name in wanted
    )


class _Clips:
    """Makes one animal's clips on demand. Each loop is planned once, however many clips join it."""

    def __init__(self, rig: Rig) -> None:
        self.rig, self.species = rig, species_of(rig)
        self.gaits = gait_loops(self.species)
        self.loop = cache(self._loop)

    def recipes(self) -> Iterator[_Recipe]:
        for name in ("idle", *self.gaits):
            yield (name + LOOP,), partial(self._plain, name)
        yield ("start", "stop"), self._start_and_stop
        for gait in ("idle", *_RADII):
            for side, turn in _TURNS.items():
                name = f"{gait}-turn-{side}".removeprefix("idle-")
                yield (name,), partial(self._turn, name, gait, turn)
        if self.species.jump.rise:
            yield _parts("jump"), self._jump
            yield (*_parts("hop"), "fall" + LOOP), self._hop
        for action in ("sit", "lie", "sleep") if self.species.actions.sits else ("lie", "sleep"):
            names = action, f"{action}-hold{LOOP}", f"{action}-get-up"
            yield names, partial(self._posture, *names)
        for action, own in clip_actions(self.species).items():
            yield own, partial(self._action, action)

    def _loop(self, name: str) -> GoalClip:
        if name == "idle":
            return transitions.idle(self.rig)
        gait, speed, style = self.gaits[name]
        return steady_stride(self.rig, gait, speed, STYLES[style])

    def _between(
        self, name: str, goal_clip: GoalClip, before: str, after: str, turn: float = 0.0
    ) -> ClipEntry:
        mended = joined(goal_clip, self.loop(before), self.loop(after), turn)
        return ClipEntry(name, mended, before + LOOP, after + LOOP)

    def _plain(self, name: str) -> Iterator[ClipEntry]:
        yield loop_entry(name, self.loop(name))

    def _start_and_stop(self) -> Iterator[ClipEntry]:
        start, stop = transitions.start_and_stop(self.rig, *self.gaits["walk"][:2])
        yield self._between("start", start, "idle", "walk")
        yield self._between("stop", stop, "walk", "idle")

    def _turn(self, name: str, gait: str, turn: float) -> Iterator[ClipEntry]:
        if gait == "idle":
            bend = transitions.turn_on_the_spot(self.rig, turn)
        else:
            bend = transitions.turn_under_way(self.rig, *self.gaits[gait][:2], _RADII[gait], turn)
        yield self._between(name, bend, gait, gait, turn)

    def _jump(self) -> Iterator[ClipEntry]:
        goal_clip, leave, land = transitions.running_jump(self.rig, *self.gaits["trot"][:2])
        yield from _in_three(self._between("jump", goal_clip, "trot", "trot"), leave, land)

    def _hop(self) -> Iterator[ClipEntry]:
        goal_clip, leave, land = transitions.standing_jump(self.rig)
        yield from _in_three(self._between("hop", goal_clip, "idle", "idle"), leave, land)
        yield loop_entry("fall", transitions.falling(goal_clip.cut(leave, land)))

    def _posture(self, action: str, hold: str, get_up: str) -> Iterator[ClipEntry]:
        down, held, up = transitions.posture(self.rig, action, self.loop("idle"))
        yield ClipEntry(action, down, IDLE, hold)
        yield ClipEntry(hold, held, hold, hold)
        yield ClipEntry(get_up, up, hold, IDLE)

    def _action(self, action: str) -> Iterator[ClipEntry]:
        return action_clips(self.rig, action, self.loop("idle"))


def _parts(jump: str) -> tuple[str, ...]:
    return f"{jump}-start", f"{jump}-air", f"{jump}-land"


def _in_three(jump: ClipEntry, leave: float, land: float) -> Iterator[ClipEntry]:
    goal_clip, (start, air, end) = jump.goal_clip, _parts(jump.name)
    yield ClipEntry(start, goal_clip.cut(goal_clip.start, leave), jump.before, air)
    yield ClipEntry(air, goal_clip.cut(leave, land), start, end)
    yield ClipEntry(end, goal_clip.cut(land, goal_clip.end), air, jump.after)
