"""Howling, roaring and other calls. The units are those of `choreography`.

Many models have no jaw, so the neck, the head and the ribs carry each call.
"""

import numpy as np

from purrform.actions.choreography import ActionKind, one_shot
from purrform.actions.easing import falling, jolting
from purrform.actions.pose_timeline import HINDS, PoseTimeline
from purrform.geometry.arrays import Floats
from purrform.solver.channels import TAIL_POINTS
from purrform.solver.legs import LF, LH, RF

_HOWL, _CRY, _ROAR, _BELLOW, _NEIGH, _TRUMPET, _THUMP = 14.0, 8.0, 11.0, 10.0, 8.0, 9.0, 9.0
_MOST_CRANE = 0.6  # radians that a neck leaves the slope at which it was modelled
_TIPPED = 0.8  # the share of their height to which the hips of a neckless animal sink
_OUT = np.linspace(0.4, 1.0, TAIL_POINTS)


def _crane(s: PoseTimeline, slope: float) -> float:
    """The pitch that brings the neck towards a slope above level."""
    lowest = _MOST_CRANE * s.fit.sag
    return float(np.clip(s.body.proportions.neck_rise - slope, -_MOST_CRANE, lowest))


def _haunches(s: PoseTimeline, share: float) -> Floats:
    """The hips at a share of their height, or lower if only the trunk can lift the head."""
    return min(share, _TIPPED if s.fit.neckless else 1.0) * s.home("hind")


def _draw_breath(s: PoseTimeline, end: float, tuck: float = 1.0) -> None:
    """It draws back and tucks its chin in, or lifts it if `tuck` is negative."""
    s.move(0.0, 0.7 * end, busy=1.0, bend=0.0)
    s.accent(0.0, 1.4 * end, hips=(0, -0.05), arch=0.35)
    s.accent(0.1, 1.4 * end, neck=(0, 0.2 * tuck * s.fit.sag), head=(0, 0.3 * tuck, 0))


def _settle(s: PoseTimeline, start: float, end: float) -> float:
    """The mouth shuts, the trunk and then the head come home, and the head dips a little past."""
    time = end - start
    s.restore(start - 0.3, start + 0.3 * time, "jaw")
    s.restore(start, end - 0.2 * time, "hips", "hind", "front", "arch", "rolls", "neck", "lids")
    s.restore(start + 0.1 * time, end - 0.15 * time, "head")
    s.accent(start + 0.4 * time, end, neck=(0, 0.08 * s.fit.sag), head=(0, 0.1, 0))
    s.restore(start + 0.4 * time, end, "ears", "busy", "bend")
    s.sweep(start, end, tail=s.home("tail"))
    return end


def _raise_tail(s: PoseTimeline, start: float, end: float, by: float) -> None:
    s.sweep(start, end, tail=s.home("tail") + by * s.fit.flag * _OUT)


def _howl(s: PoseTimeline) -> float:
    """It sinks on its haunches and points its nose at the sky. The note climbs, and falls away."""
    _draw_breath(s, 2.2, 1.4)
    s.step(LH, 1.2, 2.5, s.home("spot", LH) + np.array([0.03, -0.14]), high=0.6)
    s.move(1.5, 4.2, hind=_haunches(s, 0.84), hips=(0, -0.04), arch=-0.4)
    s.move(1.8, 4.0, neck=(0.05, _crane(s, 1.35)))
    s.move(2.1, 4.3, head=(0.06, -1.2, 0.05), ears=(0.3, 0.7), lids=0.85)
    s.move(2.8, 4.0, jaw=0.4)
    s.event(3.2, "call")
    _raise_tail(s, 1.8, 5.5, -0.6)
    s.move(4.0, 7.4, head=(-0.08, -1.42, -0.08), jaw=0.3, hips=(0, 0.02))
    s.swing(4.4, 10.4, 1.5, head=(0, 0.025, 0), jaw=0.04)
    s.move(7.4, 10.6, head=(-0.14, -1.1, -0.12), jaw=0.2, arch=0.2)
    s.step(LH, 11.6, 12.9, high=0.6)
    return _settle(s, 10.4, _HOWL)


def _cry(s: PoseTimeline) -> float:
    """It pushes its face up and out, with its head on one side."""
    _draw_breath(s, 1.4)
    s.move(1.1, 2.7, hips=(0, 0.07), hind=_haunches(s, 0.96), arch=-0.4, neck=(0.08, -0.15))
    s.move(1.3, 2.7, head=(0.12, -0.6, 0.16), ears=(0.35, 0.3), lids=0.55)
    s.move(1.6, 2.6, jaw=0.55)
    s.event(1.9, "call")
    _raise_tail(s, 1.0, 4.0, 0.6)
    s.move(2.7, 5.0, head=(0.2, -0.42, 0.28), neck=(0.12, 0.0), jaw=0.3)
    return _settle(s, 4.9, _CRY)


def _roar(s: PoseTimeline) -> float:
    """It rears its head back, stamps forward, and sweeps its open jaws from side to side."""
    _draw_breath(s, 2.2, -1.6)
    s.accent(0.0, 3.0, hips=(0, -0.07), hind=-0.06)
    s.step(LF, 1.4, 2.7, s.home("spot", LF) + np.array([0.08, 0.2]), high=1.3)
    s.move(1.8, 3.0, hips=(0, 0.13), front=0.9 * s.home("front"), arch=-0.5, rolls=(0, -0.08))
    s.move(1.9, 3.1, neck=(0.25, _crane(s, 0.2)), ears=(0.5, 1.0), lids=0.45)
    s.move(2.1, 3.2, head=(0.4, -0.5, -0.25), jaw=0.75)
    s.event(2.5, "call")
    _raise_tail(s, 1.8, 4.4, 0.5)
    s.move(3.3, 7.0, neck=(-0.25, _crane(s, 0.35)), rolls=(0, 0.08))
    s.move(3.5, 7.3, head=(-0.42, -0.6, 0.3), jaw=0.65)
    s.swing(2.8, 7.8, 0.8, head=(0, 0.02, 0.06), jaw=0.03)
    s.step(LF, 8.4, 9.8, high=0.6)
    return _settle(s, 7.7, _ROAR)


def _bellow(s: PoseTimeline) -> float:
    """It stretches its neck out, lifts its muzzle, and heaves the note up from its belly."""
    _draw_breath(s, 1.8, 1.3)
    s.move(1.4, 3.4, hips=(0, 0.09), hind=_haunches(s, 0.96), neck=(0.05, _crane(s, 0.4)))
    s.move(1.7, 3.5, head=(0.08, -0.65, 0.05), ears=(0.4, 0.7), lids=0.4)
    s.move(2.3, 3.3, jaw=0.42)
    s.event(2.6, "call")
    _raise_tail(s, 1.6, 4.6, 0.5)
    s.move(3.4, 6.2, neck=(-0.08, _crane(s, 0.7)), head=(-0.12, -0.9, -0.1), arch=0.8)
    s.accent(4.6, 7.0, hips=(0, 0.03), front=-0.025, jaw=0.12)
    return _settle(s, 6.8, _BELLOW)


def _neigh(s: PoseTimeline) -> float:
    """It flings its head up and lifts a forefoot, and the call shudders through it."""
    _draw_breath(s, 1.2)
    s.move(0.9, 2.0, neck=(0.12, _crane(s, 1.15)), hind=_haunches(s, 0.95), hips=(0.03, -0.04))
    s.move(1.1, 2.2, head=(0.2, -0.85, 0.12), jaw=0.35, ears=(0.1, -0.3))
    s.event(1.6, "call")
    _raise_tail(s, 0.9, 3.0, 0.9)
    s.lift(RF, 1.3)
    s.accent(1.3, 3.9, (RF,), up=0.16, air=1.0, curl=1.0)
    s.step(RF, 1.3, 3.9)
    s.swing(1.8, 5.6, 0.62, head=(0, 0.06, 0), jaw=0.07)
    s.swing(1.8, 5.6, 0.62, 0.2, neck=(0, 0.02), arch=0.12)
    s.move(2.4, 5.2, neck=(-0.1, _crane(s, 0.9)), head=(-0.2, -0.5, -0.1))
    s.swing(5.4, 7.8, 1.1, head=(0.08, 0, 0.16), flap=0.3)
    return _settle(s, 5.0, _NEIGH)


def _trumpet(s: PoseTimeline) -> float:
    """It swings its head down and then high, which throws its trunk up, and spreads its ears."""
    _draw_breath(s, 1.8, 1.2)
    s.step(RF, 1.3, 2.9, s.home("spot", RF) + np.array([-0.03, 0.12]), high=1.4)
    s.move(1.4, 3.0, hind=_haunches(s, 0.9), hips=(0, 0.04), neck=(0.05, -0.45))
    s.move(1.7, 2.9, head=(0.1, -0.85, 0.08), jaw=0.45, ears=(-0.5, 0.0))
    s.event(2.4, "call")
    _raise_tail(s, 1.4, 3.8, 1.0)
    s.swing(2.6, 6.4, 2.4, head=(0.16, 0.06, -0.1), neck=(0.08, 0))
    s.step(RF, 6.6, 8.1, high=0.6)
    return _settle(s, 5.9, _TRUMPET)


def _thump(s: PoseTimeline) -> float:
    """It freezes with its head up, and twice slams both hind feet down."""
    s.move(0.0, 1.2, busy=1.0, bend=0.0, neck=(0.1, -0.25), head=(0.25, -0.15, 0), ears=(0, -0.25))
    _raise_tail(s, 0.4, 2.4, 0.7)
    for start in (1.8, 4.6):
        down = start + 1.6
        s.accent(start - 1.0, start + 0.4, hind=-0.08)
        s.move(start - 0.2, start + 0.9, hind=s.home("hind") + 0.3, hips=(0, 0.08))
        s.move(start, start + 0.9, HINDS, up=0.4, air=0.6)
        with s.eased(falling):
            s.restore(start + 0.9, down, "up", "air", legs=HINDS)
            s.restore(start + 0.9, down + 0.1, "hind", "hips")
        for leg in HINDS:
            s.lift(leg, start)
            s.step(leg, down - 0.3, down, high=0.0)
        s.event(down, "call")
        with s.eased(jolting):
            s.accent(down, down + 1.3, hind=-0.07, head=(0, 0.1, 0), ears=(0.1, 0.35))
    return _settle(s, 6.8, _THUMP)


_WAYS = {
    "howl": one_shot(_howl, _HOWL),
    "cry": one_shot(_cry, _CRY),
    "roar": one_shot(_roar, _ROAR),
    "bellow": one_shot(_bellow, _BELLOW),
    "neigh": one_shot(_neigh, _NEIGH),
    "trumpet": one_shot(_trumpet, _TRUMPET),
    "thump": one_shot(_thump, _THUMP),
}
KINDS: dict[str, ActionKind] = {
    "call": ActionKind("express", "#f0cf8a", lambda actions: _WAYS[actions.calls])
}
