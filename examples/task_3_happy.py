"""A happy walk: a style on the path, and the body, tail and head acted over it in three layers."""

from performing import film, gesture, stroll

import purrform

path = stroll(speeds={0: 0, 0.6: 0.7, 8: 0.7, 8.6: 0}, headings={0: 0, 3: 30, 6: -20, 8.6: 10})
sway = gesture({0: (0, 0, 0), 0.3: (0.2, -0.05, 0), 0.9: (-0.2, -0.05, 0), 1.2: (0, 0, 0)})
wag = gesture({0: (0, 0, 0), 0.3: (-0.17, 0, 0), 0.9: (0.17, 0, 0), 1.2: (0, 0, 0)})
look_about = gesture({
    0: (0, 0, 0), 0.5: (0.3, 0.1, 0), 1.5: (0.28, 0.14, 0), 2.1: (-0.28, 0.08, 0),
    3.1: (-0.3, 0.04, 0), 3.7: (0, 0.25, 0), 4.7: (0.05, 0.22, 0), 5.3: (0, 0, 0),
})  # fmt: skip

take = (
    purrform.Take()
    .with_path(path, style="happy")
    .with_layer("path-translation", sway, at=0.9, loops=6)
    .with_layer("tail-wag", wag, at=0.6, loops=8)
    .with_layer("head-aim", look_about, at=1.8)
)

plan = film(take, "happy.mp4")
