"""Which moments of a take tell most about it."""

import numpy as np

from purrform.geometry.arrays import Floats
from purrform.locomotion.sizing.figure import species_of
from purrform.take.plan import Plan

# How much a second of each is worth showing, where a second of walking or trotting is 1.
INTEREST = {"stand": 0.1, "jump": 3.0}
_GALLOPING = 0.5  # what a full gallop adds


def telling_times(plan: Plan, span: tuple[float, float], count: int) -> Floats:
    """`count` times in order: every gait if there is room, then more of those that last longest.

    Frames of one gait fall at different points of the stride, where even spacing might catch the
    same pose each time.
    """
    clipped = [(max(g.start, span[0]), min(g.end, span[1]), g.name) for g in plan.gaits]
    stretches = [s for s in clipped if s[1] > s[0]] or [(*span, "stand")]
    gaits = species_of(plan.rig).gaits.values()
    interest = INTEREST | {gait.name: 1 + _GALLOPING * gait.mood[2] for gait in gaits}
    worth = np.array([(end - start) * interest.get(name, 1.0) for start, end, name in stretches])
    names = np.array([name for _, _, name in stretches])
    shares = np.zeros(len(stretches), int)
    for _ in range(count):
        claims = worth / (2 * shares + 1)
        unseen = ~np.isin(names, names[shares > 0])
        shares[np.argmax(claims * unseen if unseen.any() else claims)] += 1

    steps = plan.stances[0][:, 0]
    times: list[tuple[float, str]] = []
    for (start, end, name), share in zip(stretches, shares, strict=True):
        inside = steps[(steps >= start) & (steps <= end)]
        shown = shares[names == name].sum()
        for place in range(share):
            time = start + (place + 0.5) / share * (end - start)
            if name not in ("stand", "jump") and len(inside) > share:
                stride = int((place + 0.5) / share * (len(inside) - 1))
                phase = sum(other == name for _, other in times) / shown
                time = inside[stride] + phase * (inside[stride + 1] - inside[stride])
            times.append((time, name))
    return np.sort([time for time, _ in times])
