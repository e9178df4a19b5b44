"""Sneak up on the toy bird and swat it, first with one paw and then with the other."""

import numpy as np
from performing import film, gesture

import purrform

room = purrform.Stage.playroom()
assert room.post is not None
x, _, z = room.post.perch(room)
approach = gesture({0: (x + 0.5, 0, z - 1.9), 1.8: (x + 0.1, 0, z - 1.3), 3.8: (x, 0, z - 0.62)})
last_steps = gesture({0: (x, 0, z - 0.62), 0.9: (x, 0, z - 0.35), 6: (x, 0, z - 0.35)})
take = purrform.Take(stage=room).with_path(approach, style="sneak").with_path(last_steps)


def swat(side: float) -> purrform.Recording:
    """Raise a paw, hold it, and strike across. `side` is 1 for the left paw, -1 for the right."""
    return gesture({
        0: (0, 0, 0), 0.35: (0.06 * side, 0.2, 0.1), 0.6: (0.13 * side, 0.31, 0.2),
        0.74: (-0.1 * side, 0.3, 0.3), 0.95: (-0.06 * side, 0.14, 0.14), 1.35: (0, 0, 0),
    })  # fmt: skip


lean_in = gesture(
    {0: (0, 0, 0), 0.55: (0, -0.03, -0.12), 0.8: (0, 0.1, 0.08), 1.4: (0, -0.05, -0.2)}
)
flick = gesture({0: (0, 0, 0), 0.2: (0.2, -0.1, 0), 0.6: (-0.2, -0.1, 0), 0.8: (0, 0, 0)})
take = take.with_layer("tail-wag", flick, at=4.6, loops=8)
for earliest, leg, side in ((6.5, "LF", 1), (9.0, "RF", -1)):
    # Strike as the bird next swings through its resting place.
    times = earliest + np.arange(0, 1.2, 0.01)
    away = np.linalg.norm(purrform.plan(take).bird(times)[0] - room.post.perch(room), axis=1)
    at = times[away.argmin()] - 0.74
    take = take.with_layer("leg-ik-global", swat(side), at=at, leg=leg)
    take = take.with_layer("path-translation", lean_in, at=at)

# Act the head last, watching the swing that the paws have caused.
times = np.arange(4.8, 12.5, 1 / 30)
bird = purrform.plan(take).bird(times)[0] - room.post.perch(room)
watch = purrform.curve_from_points(times, bird * [1.1, 1.6, 0])
take = take.with_layer("head-aim", watch, at=times[0])

plan = film(take, "bird.mp4")
print("The bird is hit at", ", ".join(f"{hit.time:.1f} s" for hit in plan.hits()))
