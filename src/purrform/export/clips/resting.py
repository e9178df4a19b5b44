"""Standing, and the postures that an animal gets into, holds and gets up from."""

import numpy as np

from purrform.export.clips import columns as c
from purrform.export.clips.reels import Reel, reel_of, travel_of
from purrform.export.clips.seams import joined, looped, mismatches
from purrform.locomotion.sizing.build import measure
from purrform.locomotion.solver import goals as g
from purrform.rig.model import Rig
from purrform.take.document import Take
from purrform.wand.recording import Recording

_HELD = (34.0, 58.0)  # beats that a held loop may last: a few breaths, and a glance or two
_BOUT = 150.0  # beats of an action, of which the middle half is surely only held
_ASTIR = (0.04, 0.15)  # hip heights and radians from a held posture: more than its breathing
_EASING = (2.5, 1.5)  # beats kept after the body has settled, and before it stirs
_STEP = 0.25  # beats between the times that are tried


def standing(rig: Rig, beats: float) -> Take:
    still = Recording(np.linspace(0, beats * measure(rig).beat, 9), np.zeros((9, 3)))
    return Take(rig).with_path(still)


def idle(rig: Rig) -> Reel:
    """A take opens with the animal looking straight ahead, which suits every clip's ends."""
    return _held(reel_of(travel_of(standing(rig, 1.5 * _HELD[1]))), 0.0)


def posture(rig: Rig, action: str, stand: Reel) -> tuple[Reel, Reel, Reel]:
    """Getting into an action from `stand`, holding it, and getting up."""
    take = standing(rig, 4.0).with_action(action, 0.0, _BOUT * measure(rig).beat)
    travel = travel_of(take)
    reel, (bout,) = reel_of(travel), travel.timeline.shots[0].pace.bouts
    times = np.arange(bout.start, bout.end, _STEP)
    rows, quarter = reel.rows(times), len(times) // 4
    usual = np.median(rows[quarter:-quarter], axis=0, keepdims=True)
    away = np.abs(rows - usual)
    astir = away[:, c.BODY[:, None] + np.arange(3)].max(axis=(1, 2)) > _ASTIR[0]
    astir |= away[:, [g.ARCH, g.BEND, g.LEAN, g.NECK + 1]].max(axis=1) > _ASTIR[1]
    settled = times[:quarter][astir[:quarter]].max(initial=times[0]) + _EASING[0]
    stirs = times[-quarter:][astir[-quarter:]].min(initial=times[-1]) - _EASING[1]

    # The loop starts at its plainest moment, so that the clips on either side need little mending.
    early = slice(quarter, 3 * quarter - round(_HELD[1] / _STEP))
    held = _held(reel, times[early][mismatches(rows[early], usual).argmin()])
    down, up = reel.cut(bout.start, settled), reel.cut(stirs, bout.end)
    return joined(down, stand, held), held, joined(up, held, stand)


def _held(reel: Reel, start: float) -> Reel:
    """A loop from some time to the one most like it, and still like it a moment later."""
    ends = start + np.arange(*_HELD, _STEP)
    unlike = sum(
        mismatches(reel.row(start + later)[None], reel.rows(ends + later))[0] for later in (0, 1)
    )
    return looped(reel.cut(start, ends[np.argmin(unlike)]))
