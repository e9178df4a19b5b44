"""Two more ways of standing: on the alert, and relaxed. The units are those of `choreography`."""

from purrform.actions.choreography import ActionKind, Choreography, from_standing, stay
from purrform.actions.gestures import flick_ears, lower_tail, pulses, swish
from purrform.actions.pose_timeline import FRONTS, PoseTimeline
from purrform.actions.stooping import stands_on_props
from purrform.solver.legs import FRONT, LF, LH, RH

_ALERT, _RELAXED = 22.0, 27.0  # time units
_GLANCE = 1.6  # time units: a longer turn of the head comes with a blink
_SLOWEST = 1.6  # times those that they take, to fill a longer action
_UPRIGHT, _MOST_RISE = 1.3, 0.42  # radians of a raised neck: above level, and above its rest
_HUNG, _MOST_HANG = 0.12, 0.85  # and of a hanging one: below level, and below its rest
_LONG_LEGS, _POINT = 0.45, 0.34  # hip heights: under a belly with room for a raised paw; under that


def _look(s: PoseTimeline, start: float, time: float, yaw: float, tilt: float = 0.0) -> None:
    """The head darts round with a dip. The neck and then the shoulders follow it."""
    s.move(start, start + time, head=(yaw, s.value("head")[1], tilt))
    s.accent(start, start + time, head=(0, 0.08, 0))
    s.accent(start, start + 0.6 * time, lids=float(time > _GLANCE))
    s.move(start + 0.15, start + 1.6 * time, neck=(0.55 * yaw, s.value("neck")[1]))
    s.move(start + 0.4, start + 2.4 * time, bend=0.22 * yaw, yaw=0.02 * yaw)


def _alert(s: PoseTimeline) -> float:
    """It starts at a sound, freezes, looks one way and the other, tests the air, and lets it go."""
    body = s.body
    rise = min(max(_UPRIGHT - body.proportions.neck_rise, 0.1), _MOST_RISE)
    s.move(0.0, 1.2, busy=1.0)
    s.accent(0.0, 1.6, neck=(0, 0.08), front=-0.02)
    s.move(0.2, 1.2, ears=(-0.25, -0.3))
    s.move(0.6, 2.2, neck=(0, -rise), head=(0, -0.12, 0))
    s.accent(1.4, 3.4, neck=(0, -0.07))
    s.move(0.7, 3.0, hips=(-0.03, 0.06), hind=0.965 * s.home("hind"), arch=-0.25)
    s.sweep(0.8, 4.0, tail=s.home("tail") + 0.5 * s.fit.flag * (0.9 - s.home("tail")).clip(0))

    _look(s, 3.0, 1.3, 0.85)
    points = not stands_on_props(body) and body.proportions.belly > _LONG_LEGS
    if points:
        tucked = body.stance[LF, 0], _POINT - body.heights[FRONT], body.stance[LF, 1] + 0.16
        s.carry(LF, 3.6, 6.2, tucked)
        s.move(3.6, 5.8, (LF,), air=1.0, curl=1.0, toes=0.4)
        s.move(3.0, 5.4, rolls=(0, -0.04))
    _look(s, 6.4, 0.9, 1.0, -0.08)
    flick_ears(s, 7.4)
    _look(s, 9.0, 1.9, -0.8)
    s.accent(11.2, 15.2, head=(-0.08, 0, 0.26))
    swish(s, 9.4, 14.0, 0.3)
    if points:
        s.step(LF, 13.0, 15.6, high=0.4)

    _look(s, 14.4, 1.5, 0.12)
    s.accent(15.2, 19.4, head=(0, -0.3, 0), neck=(0, 0.08))
    for start, end in pulses(s, 16.2, 18.4, 0.75):
        s.accent(start, end, head=(0, -0.05, 0))
    s.restore(17.6, 21.2, "hips", "hind", "arch", "rolls", "bend", "yaw")
    s.restore(18.2, 21.6, "neck", "head", "ears")
    s.restore(19.5, _ALERT, "busy")
    s.sweep(17.5, _ALERT, tail=s.home("tail"))
    return _ALERT


def _relax(s: PoseTimeline) -> float:
    """It sighs, slouches on one hip with its head hung, stamps at a fly, and changes hips."""
    body, sag = s.body, s.fit.sag
    hang = sag * min(max(body.proportions.neck_rise + _HUNG, 0.55), _MOST_HANG)
    s.move(0.0, 3.0, busy=0.8)
    s.accent(0.0, 3.6, neck=(0, -0.1), head=(0, -0.12, 0), arch=0.12)
    s.move(1.8, 6.8, neck=(0.12, hang), front=s.home("front") - 0.035)
    s.move(1.8, 6.8, FRONTS, shrug=0.035)
    s.move(2.6, 7.6, head=(0.2, 0.25 * sag, 0.06), lids=0.5, ears=(0.55, 0.25))
    lower_tail(s, 1.5, 8.0, 1.0)
    _slouch(s, 0.8, LH)
    swish(s, 5.5, 11.5, 0.8)
    s.accent(6.5, 11.5, neck=(0, 0.1 * sag), lids=0.45)

    # The fly: the ears go first, then the head, and then the slack leg.
    flick_ears(s, 9.6)
    for number, (start, end) in enumerate(pulses(s, 10.6, 13.3, 0.9)):
        way = (-1) ** number * (1 - 0.25 * number)
        s.accent(start, end + 0.4, head=(0.12 * way, 0, 0.26 * way))
    s.accent(10.2, 15.5, neck=(0, -0.3 * hang))
    s.restore(11.4, 12.6, "heel", legs=(LH,))
    s.lift(LH, 12.0)
    s.step(LH, 12.0, 13.8, high=2.2)
    s.accent(12.0, 13.8, (LH,), air=0.7)
    s.accent(13.4, 15.0, hind=-0.012)
    swish(s, 12.0, 17.0, -1.0)

    _slouch(s, 14.2, RH)
    s.move(14.6, 19.4, neck=(-0.2, 0.9 * hang))
    s.move(14.2, 18.6, head=(-0.38, 0.2 * sag, -0.08))
    swish(s, 18.0, 24.5, 0.5)
    s.restore(21.4, 24.0, "heel", legs=(RH,))
    s.restore(21.6, 26.0, "hips", "hind", "rolls", "yaw", "bend")
    s.restore(21.0, 25.8, "neck", "front")
    s.restore(21.0, 25.8, "shrug", legs=FRONTS)
    s.restore(22.0, _RELAXED, "head", "lids", "ears", "busy")
    s.sweep(21.5, _RELAXED, tail=s.home("tail"))
    return _RELAXED


def _slouch(s: PoseTimeline, start: float, slack: int) -> None:
    """The weight goes off one hind leg, whose hip drops and whose heel comes up."""
    side = 1 if slack == LH else -1
    s.move(start, start + 4.0, hips=(-0.07 * side, -0.03), yaw=0.05 * side / s.body.span)
    s.move(start + 0.4, start + 4.4, rolls=(-0.1 * side, 0.03 * side), bend=0.1 * side)
    s.move(start + 0.4, start + 4.4, hind=0.97 * s.home("hind"))
    s.move(start + 1.6, start + 4.4, (slack,), heel=0.9 if stands_on_props(s.body) else 0.45)


def _hint_at_alert(s: PoseTimeline, depth: float) -> None:
    s.accent(0.0, 0.9, neck=(0, -0.25 * depth), ears=(-0.25, -0.3))
    s.accent(0.1, 1.0, neck=(0.3 * depth, 0), head=(0.6 * depth, -0.1 * depth, 0))


def _hint_at_relaxing(s: PoseTimeline, depth: float) -> None:
    s.accent(0.0, 1.0, neck=(0, 0.5 * depth * s.fit.sag), hips=(-0.05 * depth, 0), lids=0.5)


_ON_THE_ALERT = Choreography(
    from_standing(_alert), stay, "standing", _hint_at_alert, _SLOWEST, usual=_ALERT, handover=1.5
)
_AT_REST = Choreography(
    from_standing(_relax), stay, "standing", _hint_at_relaxing, _SLOWEST, usual=_RELAXED
)

KINDS: dict[str, ActionKind] = {
    "alert": ActionKind("express", "#f0d28c", lambda _: _ON_THE_ALERT, "idle-alert-loop"),
    "relax": ActionKind("express", "#c4d4c0", lambda _: _AT_REST, "idle-relaxed-loop"),
}
