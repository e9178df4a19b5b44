"""Eating, drinking and sniffing. The units are those of `choreography`.

Most models have no jaw, so the whole head makes each bite, and each chew rocks it a little.
"""

from collections.abc import Callable
from functools import partial

from purrform.actions.choreography import ActionKind, Choreography, Phrase, from_standing, stay
from purrform.actions.gestures import chance, flick_ears, lower_tail, pulses, swish
from purrform.actions.pose_timeline import PoseTimeline
from purrform.actions.repeats import Beats
from purrform.actions.stooping import DOWN, UP, bob, cast, nod, raise_muzzle, stoop, straighten

_USUAL = DOWN + 24.0 + UP  # time units, with about one phrase between down and up
_SNIFFING = 11.0  # time units with its nose down
_HIGHEST_NECK, _MOST_REACH = 1.4, 0.4  # radians: above level, and above its rest
_BOWED, _TOSS = 0.3, 0.4  # a head that is bowed by fewer radians is lifted up to so much higher
_LAP = 0.24  # the fewest seconds in a lap of the tongue


def _side(s: PoseTimeline, side: float) -> float:
    """Left or right, which change places from one repeat to the next, and by an uneven amount."""
    return float(side * (-1) ** len(s.holds) * chance(s).uniform(0.75, 1.1))


def _chew(s: PoseTimeline, start: float, end: float, period: float, grind: float = 0.0) -> None:
    """`grind` is how far the muzzle goes round as well as up and down."""
    for begin, finish in pulses(s, start, end, period):
        late = 0.25 * (finish - begin)
        nod(s, begin, finish, -0.07)
        s.accent(begin, finish, jaw=0.2, ears=(0.05, 0.06))
        s.accent(begin + late, finish + late, head=(grind, 0, -grind))


def _pause(s: PoseTimeline, height: float, length: float, period: float, grind: float) -> float:
    """It lifts its head to chew, has a look to one side, and goes back down."""
    side = _side(s, 1)
    height += _TOSS * max(1 - float(s.value("head")[1]) / _BOWED, 0.0)
    raise_muzzle(s, 0.0, 2.8, height)
    s.accent(0.4, length - 0.4, head=(0.3 * side, -0.3 * height, 0), neck=(0.12 * side, 0))
    s.accent(0.2, length - 1.0, ears=(-0.25, -0.3), hips=(0.025 * side, 0))
    _chew(s, 0.8, length - 1.6, period, grind)
    raise_muzzle(s, length - 2.8, length, -height)
    return length


def _snap(s: PoseTimeline, side: float, length: float) -> float:
    """It draws back with its mouth open, drives down, and jerks the food back into its jaws."""
    side, shut = _side(s, side), 0.5 * length
    cast(s, -0.2, length + 0.4, 0.14 * side)
    bob(s, 0.0, shut, 0.12)
    s.accent(0.0, shut + 0.1, jaw=0.45)
    s.accent(0.2 * length, 0.8 * length, hips=(0, 0.025), head=(0, 0, 0.15 * side), lids=0.6)
    s.event(shut, "bite")
    bob(s, shut, length + 0.2, 0.2, tuck=-0.16)
    s.accent(shut + 0.3, length, jaw=0.22, ears=(0.1, 0.25))
    return length


def _tug(s: PoseTimeline) -> float:
    """It takes hold, leans back, and worries the food until it comes away."""
    side = _side(s, -1)
    bob(s, 0.0, 1.5, 0.07)
    s.accent(0.0, 1.6, jaw=0.5)
    s.event(1.5, "bite")
    s.accent(1.2, 6.0, hips=(0.02 * side, -0.13), hind=-0.05, ears=(0.2, 0.7), lids=0.7)
    s.accent(1.4, 5.4, neck=(0, -0.16), head=(0, -0.12, 0))
    for number, (start, end) in enumerate(pulses(s, 1.8, 4.8, 1.0)):
        way = side * (-1) ** number
        s.accent(start, end + 0.4, head=(0.32 * way, 0, -0.3 * way), neck=(0.13 * way, 0))
    bob(s, 4.2, 6.8, 0.2, tuck=0.12)
    swish(s, 1.5, 7.5, 0.4 * side)
    return 6.6


def _crop(s: PoseTimeline, side: float, length: float) -> float:
    """It feels for a tuft with its lips, and tears it off with a jerk of the chin."""
    side, torn = _side(s, side), length - 1.5
    cast(s, -0.8, length + 1.0, 0.13 * side)
    for start, end in pulses(s, 0.0, torn, 0.9):
        nod(s, start, end, -0.05)
        s.accent(start, end, jaw=0.16)
    s.event(torn, "bite")
    bob(s, torn - 0.1, length, 0.11, tuck=0.16)
    s.accent(torn, length, head=(0.1 * side, 0, -0.12 * side), ears=(0.1, 0.25))
    s.accent(torn - 0.2, length + 0.6, hips=(0, -0.015))
    return length


def _shove(s: PoseTimeline, side: float, length: float) -> float:
    """It digs its snout in, ploughs forward with its whole body, and tosses the earth up."""
    side = _side(s, side)
    cast(s, -0.4, length + 0.6, 0.2 * side)
    s.accent(0.0, 0.45 * length, hips=(0, -0.06), head=(0, 0.05, 0))
    s.accent(0.25 * length, length + 0.3, hips=(0, 0.14), hind=-0.03, rolls=(0.04 * side, 0))
    s.event(0.45 * length, "bite")
    s.accent(0.2 * length, 0.55 * length, jaw=0.25)
    bob(s, 0.5 * length, length, 0.17, tuck=-0.12)
    s.accent(0.55 * length, length + 0.3, head=(0, 0, 0.2 * side), ears=(0.2, 0.4))
    return length


def _nibble(s: PoseTimeline, side: float, length: float) -> float:
    side = _side(s, side)
    cast(s, -0.5, length + 0.5, 0.12 * side)
    s.accent(0.0, length, head=(0, 0, 0.15 * side), hips=(0, 0.04))
    for start, end in pulses(s, 0.0, length, 1.0):
        bob(s, start, end, 0.045, tuck=0.04)
        s.accent(start, end, jaw=0.2)
        s.event(end - 0.1, "bite")
    return length


def _reach_up(s: PoseTimeline) -> float:
    reach = min(max(_HIGHEST_NECK - s.body.proportions.neck_rise, 0.0), _MOST_REACH)
    s.move(0.0, 2.0, busy=1.0, bend=0.0)
    s.accent(0.0, 2.6, neck=(0, 0.08))
    s.move(0.2, 4.4, head=(0, -0.55, 0), ears=(-0.1, -0.2))
    s.move(1.0, 5.4, neck=(0, -reach))
    s.move(1.4, DOWN, hips=(0, 0.05), hind=0.975 * s.home("hind"), arch=-0.25)
    return DOWN


def _strip(s: PoseTimeline, side: float, length: float) -> float:
    """It stretches for a twig overhead, and strips it by drawing its head down and back."""
    side, shut = _side(s, side), 0.42 * length
    cast(s, -0.6, length + 0.6, 0.16 * side)
    s.accent(0.0, shut + 1.2, head=(0, -0.26, 0.15 * side), hips=(0, 0.04))
    s.accent(0.3, shut + 0.1, jaw=0.35)
    s.event(shut, "bite")
    s.accent(shut - 0.3, length, head=(0, 0.42, -0.12 * side), ears=(0.2, 0.4))
    s.accent(shut, length + 0.5, neck=(0, 0.1), hips=(0, -0.05))
    return length


def _ruminate(s: PoseTimeline) -> float:
    """It lets its head down level to chew."""
    s.keep("reaching")
    s.move(0.0, 2.6, head=(0.3 * _side(s, 1), 0, 0), lids=0.3)
    s.move(0.3, 3.2, neck=(0, 0.06))
    _chew(s, 0.8, 7.0, 1.5, 0.05)
    s.go_back("reaching", 6.0, 9.0, "head", "neck", "lids")
    return 9.0


def _lap(s: PoseTimeline, side: float, length: float) -> float:
    cast(s, -0.5, length + 0.5, 0.05 * _side(s, side))
    s.accent(0.0, length, lids=0.5, ears=(0.2, 0.2))
    for start, end in pulses(s, 0.0, length, max(1.3, _LAP / s.body.time_scale)):
        bob(s, start, end, 0.05, tuck=0.03)
        s.accent(start, start + 0.8 * (end - start), jaw=0.26)
        s.event(start + 0.1, "sip")
    return length


def _suck(s: PoseTimeline, side: float, length: float) -> float:
    """Its lips stay in the water, and each swallow runs up its neck and twitches its ears."""
    cast(s, -0.5, length + 0.5, 0.04 * _side(s, side))
    s.accent(0.0, length, lids=0.5)
    for start, end in pulses(s, 0.0, length, 2.4):
        middle = (start + end) / 2
        s.event(start + 0.1, "sip")
        nod(s, start, middle + 0.3, -0.09)
        s.accent(start, middle + 0.3, jaw=0.06, ears=(0.1, 0.35))
        s.accent(start + 0.5, end, neck=(0, -0.035), head=(0, 0.04, 0))
        s.accent(middle - 0.3, end + 0.3, arch=0.05, hips=(0, -0.008))
    return length


def _fidgeting(beat: Phrase) -> Phrase:
    """A beat, with a swish of the tail and a flick of the ears."""

    def both(s: PoseTimeline) -> float:
        swish(s, 0.2, 6.0, 0.7 * _side(s, 1))
        flick_ears(s, 1.2)
        return beat(s)

    return both


def _lower(s: PoseTimeline) -> float:
    lower_tail(s, 1.0, DOWN, 0.7)
    s.move(2.5, DOWN, ears=(0.25, 0.15))
    return stoop(s)


def _finish(s: PoseTimeline) -> float:
    """It comes up with its mouth still working."""
    _chew(s, 1.0, 4.6, 1.2)
    return straighten(s)


def _sniff(s: PoseTimeline) -> float:
    """Three bursts of sniffs: to the left, far to the right, and in the middle, which holds it."""
    s.move(1.0, 4.0, ears=(-0.15, -0.3))
    s.wait(stoop(s, steps=False) - 1.0)
    cast(s, -0.6, 5.2, 0.32)
    cast(s, 3.2, 9.0, -0.36)
    cast(s, 7.8, _SNIFFING + 1.0, 0.08)
    s.accent(3.0, _SNIFFING + 1.0, hips=(0, 0.09))
    for start, end in ((0.8, 3.2), (4.6, 7.4), (8.8, 10.6)):
        bob(s, end - 0.2, end + 1.6, 0.07)
        for begin, finish in pulses(s, start, end, 0.75):
            nod(s, begin, finish, -0.09)
            s.accent(begin, finish, front=0.006, arch=0.03)
    swish(s, 0.0, 5.0, 0.35)
    swish(s, 5.0, 9.5, 0.5)
    s.wait(_SNIFFING)
    return DOWN - 1.0 + _SNIFFING + straighten(s)


def _hint(s: PoseTimeline, depth: float) -> None:
    reach = depth * s.fit.sag
    s.accent(0.0, 0.9, head=(0, 0.5 * reach, 0))
    s.accent(0.1, 1.0, neck=(0, 0.9 * reach), front=-0.08 * depth)


def _held(enter: Phrase, *beats: Phrase) -> Choreography:
    return Choreography(from_standing(enter), _finish, "standing", _hint, 1.0, Beats(beats), _USUAL)


def _beat(kind: Callable[[PoseTimeline, float, float], float], side: int, length: float) -> Phrase:
    return lambda s: kind(s, side, length)


_EATING = {
    "gulp": _held(
        _lower,
        _beat(_snap, 1, 3.2),
        _beat(_snap, -1, 2.6),
        _tug,
        partial(_pause, height=0.42, length=8.4, period=1.3, grind=0.02),
        _beat(_snap, 1, 3.6),
    ),
    "graze": _held(
        _lower,
        _beat(_crop, 1, 3.6),
        _beat(_crop, 1, 2.6),
        _fidgeting(_beat(_crop, -1, 4.2)),
        _beat(_crop, -1, 2.8),
        partial(_pause, height=0.24, length=8.0, period=1.6, grind=0.05),
        _beat(_crop, 1, 3.2),
    ),
    "browse": _held(
        _reach_up,
        _beat(_strip, 1, 5.2),
        _beat(_strip, -1, 4.2),
        _fidgeting(_ruminate),
        _beat(_strip, -1, 5.8),
    ),
    "root": _held(
        _lower,
        _beat(_shove, 1, 4.4),
        _beat(_shove, 1, 3.2),
        _fidgeting(_beat(_nibble, -1, 4.0)),
        _beat(_shove, -1, 5.0),
        partial(_pause, height=0.25, length=7.6, period=1.3, grind=0.02),
    ),
    "nibble": _held(
        _lower,
        _beat(_nibble, 1, 7.0),
        _fidgeting(_beat(_nibble, -1, 5.0)),
        partial(_pause, height=0.35, length=12.0, period=0.9, grind=0.02),
        _beat(_nibble, -1, 9.0),
    ),
}
_DRINKING = {
    "lap": _held(
        _lower,
        _beat(_lap, 1, 4.5),
        _fidgeting(_beat(_lap, -1, 7.5)),
        partial(_pause, height=0.2, length=6.4, period=1.8, grind=0.0),
        _beat(_lap, 1, 6.0),
    ),
    "suck": _held(
        _lower,
        _beat(_suck, 1, 4.6),
        _fidgeting(_beat(_suck, -1, 7.4)),
        partial(_pause, height=0.25, length=7.4, period=2.2, grind=0.03),
        _beat(_suck, 1, 5.0),
    ),
}
_SNIFF = Choreography(
    from_standing(_sniff), stay, "standing", _hint, 1.3, usual=DOWN - 1.0 + _SNIFFING + UP
)

KINDS: dict[str, ActionKind] = {
    "eat": ActionKind("feed", "#c9d68a", lambda actions: _EATING[actions.eats]),
    "drink": ActionKind("feed", "#9fd0e0", lambda actions: _DRINKING[actions.drinks]),
    "sniff": ActionKind("feed", "#dcd2a0", lambda _: _SNIFF),
}
