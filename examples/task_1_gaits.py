"""Walk, trot and gallop in one go, then get your breath back. Only the wand's speed is acted."""

from performing import film, stroll

import purrform

path = stroll(
    speeds={0: 0, 0.6: 0.6, 3: 0.6, 3.8: 1.5, 6: 1.6, 7.2: 4.2, 9.5: 4.2, 11.2: 0.7, 12: 0},
    headings={0: 0, 3: 15, 6: -10, 9.5: 45, 12: 30},
)
take = purrform.Take().with_path(path)
take = take.with_action("pant", at=12.2, duration=4).with_action("sit", at=12.8, duration=4.5)

plan = film(take, "gaits.mp4")
