"""Jump by drawing a W in the air, then onto a platform and off it, which need no asking."""

import numpy as np
from performing import film, stroll

import purrform

level = stroll(speeds={0: 0, 1: 1.4, 7.5: 1.4, 8.5: 0}, headings={0: 0, 8.5: 0})
# Down, up, down and up again. The middle stroke's height is the jump's.
w = np.interp(level.times, [1.7, 2.1, 2.5, 2.9, 3.3], [0, -0.2, 0.45, -0.2, 0])
path = purrform.curve_from_points(level.times, level.positions + np.outer(w, [0, 1, 0]))

platform = purrform.Block(x=0, z=6.8, length=1.9, width=0.8, height=0.4)
take = purrform.Take(stage=purrform.Stage((platform,))).with_path(path)

plan = film(take, "jump.mp4")
