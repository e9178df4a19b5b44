"""The clips that a game needs, and how they lead into one another."""

import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import cache, partial
from itertools import pairwise, permutations, product

from purrform.actions.catalogue import KINDS, played
from purrform.body.model import BodyModel, measure
from purrform.body.species import species_of
from purrform.errors import require_known
from purrform.export.game_clips import strides, transitions
from purrform.export.game_clips.action_clips import action_clips, clip_actions
from purrform.export.game_clips.blends import all_blend_with
from purrform.export.game_clips.donor_clips import donor_actions, donor_clips
from purrform.export.game_clips.entry import IDLE, LOOP, ClipEntry, held_names, loop_entry
from purrform.export.game_clips.goal_clip import GoalClip
from purrform.export.game_clips.loops import joined, steady_stride
from purrform.export.game_clips.pivot import pivot
from purrform.locomotion.style import STYLES
from purrform.rig.model import Rig
from purrform.species.schema import MOODS, Species

_SNEAK = 0.22  # its speed, in hip heights per time unit
_JOG, _ABOVE_BAND = 1.1, 1.1  # a trot's speed; and a ratio to that at which a gait is taken up
_RADII = {"walk": 2.0, "trot": 3.5}  # of the bends, in hip heights
_SIDES = {"left": 1.0, "right": -1.0}
_LEANS = 1.0, 0.7, 0.45  # shares of a full lean, in the order that they are tried
_PIVOTS = {"turn-left": math.pi / 2, "turn-right": -math.pi / 2, "turn-around": math.pi}
_STARTS = {"walk": "", "trot": "trot-", "gallop": "run-"}  # how their starts and stops are named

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
    never = (name for name in KINDS if played(species.actions, name) != name)
    lacks += [(f"{name}s", name) for name in never]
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
        self.backwards = {
            name: (name, gait.loop_speed, "plain")
            for name, gait in self.species.gaits.items()
            if gait.backwards and name not in self.gaits
        }
        self.loop = cache(self._loop)

    @property
    def body(self) -> BodyModel:
        return measure(self.rig)

    def recipes(self) -> Iterator[_Recipe]:
        built_in = list(self._built_in())
        donated = donor_actions(self.rig, {name for names, _ in built_in for name in names})
        replaced = {KINDS[action].clip or action for action in donated if action in KINDS}
        yield from (recipe for recipe in built_in if recipe[0][0] not in replaced)
        for action, names in donated.items():
            yield names, partial(self._donated, action, names)

    def _built_in(self) -> Iterator[_Recipe]:
        for name in ("idle", *self.gaits, *self.backwards):
            yield (name + LOOP,), partial(self._plain, name)
        for gait, prefix in _STARTS.items():
            yield (f"{prefix}start",), partial(self._start, f"{prefix}start", gait)
            yield (f"{prefix}stop",), partial(self._stop, f"{prefix}stop", gait)
        for name, turn in _PIVOTS.items():
            yield (name,), partial(self._pivot, name, turn)
        for gait, (side, sign) in product(_RADII, _SIDES.items()):
            name = f"{gait}-turn-{side}"
            yield (name,), partial(self._bend, name, gait, sign * math.pi / 2)
        for gait in self.gaits:
            yield tuple(f"{gait}-lean-{side}{LOOP}" for side in _SIDES), partial(self._leans, gait)
        for pair in _neighbours(self.gaits):
            for old, new in permutations(pair):
                yield (f"{old}-to-{new}",), partial(self._change, f"{old}-to-{new}", old, new)
        if self.species.jump.rise:
            yield _parts("jump"), self._jump
            yield (*_parts("hop"), "fall" + LOOP), self._hop
        for action in ("sit", "lie", "sleep") if self.species.actions.sits else ("lie", "sleep"):
            names = held_names(action)
            yield names, partial(self._posture, *names)
        for action, own in clip_actions(self.species).items():
            yield own, partial(self._action, action)

    def _loop(self, name: str) -> GoalClip:
        if name == "idle":
            return transitions.idle(self.rig)
        gait, speed, style = (self.gaits | self.backwards)[name]
        return steady_stride(self.rig, gait, speed, STYLES[style])

    def _stride(self, name: str) -> strides.Stride:
        gait, _, style = self.gaits[name]
        return strides.Stride.of(self.body, gait, STYLES[style], self.loop(name))

    def _between(
        self, name: str, goal_clip: GoalClip, before: str, after: str, turn: float = 0.0
    ) -> ClipEntry:
        mended = joined(goal_clip, self.loop(before), self.loop(after), turn)
        return ClipEntry(name, mended, before + LOOP, after + LOOP)

    def _plain(self, name: str) -> Iterator[ClipEntry]:
        yield replace(loop_entry(name, self.loop(name)), is_stride=name in self.gaits)

    def _start(self, name: str, gait: str) -> Iterator[ClipEntry]:
        yield self._between(name, strides.start(self.body, self._stride(gait)), "idle", gait)

    def _stop(self, name: str, gait: str) -> Iterator[ClipEntry]:
        yield self._between(name, strides.stop(self.body, self._stride(gait)), gait, "idle")

    def _pivot(self, name: str, turn: float) -> Iterator[ClipEntry]:
        yield self._between(name, pivot(self.body, turn), "idle", "idle", turn)

    def _bend(self, name: str, gait: str, turn: float) -> Iterator[ClipEntry]:
        bend = transitions.turn_under_way(self.rig, *self.gaits[gait][:2], _RADII[gait], turn)
        yield self._between(name, bend, gait, gait, turn)

    def _leans(self, gait: str) -> list[ClipEntry]:
        """The hardest pair that blends with the straight loop; if none does, the first."""
        stride, tried = self._stride(gait), []
        for amount in _LEANS:
            pair = [
                loop_entry(f"{gait}-lean-{side}", strides.leaning(self.body, stride, sign * amount))
                for side, sign in _SIDES.items()
            ]
            tried.append([replace(entry, is_stride=True) for entry in pair])
            if all_blend_with(self.rig, next(self._plain(gait)), pair):
                return tried[-1]
        return tried[0]

    def _change(self, name: str, old: str, new: str) -> Iterator[ClipEntry]:
        change = strides.change(self.body, self._stride(old), self._stride(new))
        yield self._between(name, change, old, new)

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

    def _donated(self, action: str, names: tuple[str, ...]) -> Iterator[ClipEntry]:
        return donor_clips(self.rig, action, names, self.loop("idle"))

    def _action(self, action: str) -> Iterator[ClipEntry]:
        return action_clips(self.rig, action, self.loop("idle"))


def _neighbours(loops: dict[str, tuple[str, float, str]]) -> Iterator[tuple[str, str]]:
    """The loops between which there are changes of gait, the slower first.

    The walk, the trot and the gallop make a chain. Any other joins those next to it in speed.
    """
    yield from pairwise(MOODS)
    for name, own in loops.items():
        if own not in [loops[mood] for mood in MOODS]:
            slower = [mood for mood in MOODS if loops[mood][1] <= own[1]]
            yield from ((mood, name) for mood in slower[-1:])
            yield from ((name, mood) for mood in [m for m in MOODS if m not in slower][:1])


def _parts(jump: str) -> tuple[str, ...]:
    return f"{jump}-start", f"{jump}-air", f"{jump}-land"


def _in_three(jump: ClipEntry, leave: float, land: float) -> Iterator[ClipEntry]:
    goal_clip, (start, air, end) = jump.goal_clip, _parts(jump.name)
    yield ClipEntry(start, goal_clip.cut(goal_clip.start, leave), jump.before, air)
    yield ClipEntry(air, goal_clip.cut(leave, land), start, end)
    yield ClipEntry(end, goal_clip.cut(land, goal_clip.end), air, jump.after)
