"""Spot a fly, rear up on the hind legs, and swipe at it with both front paws."""

from performing import film, gesture, stroll

import purrform

path = stroll(speeds={0: 0, 0.5: 0.6, 1.8: 0.6, 2.3: 0, 8: 0}, headings={0: 0, 8: 0})
# Dip first, as anything does before it goes up.
rear = gesture({
    0: (0, 0, 0), 0.4: (0, -0.14, 0), 1.1: (0, 0.45, 0), 1.9: (0.1, 0.42, 0),
    2.6: (-0.1, 0.46, 0), 3.3: (0.08, 0.43, 0), 3.8: (0, 0.4, 0), 4.3: (0, 0, 0),
})  # fmt: skip
follow_the_fly = gesture({
    0: (0, 0, 0), 0.4: (0.15, 0.2, 0), 1.0: (-0.12, 0.32, 0), 1.8: (0, 0.3, 0), 2.8: (0.16, 0.2, 0),
    3.5: (-0.16, 0.22, 0), 4.2: (0.12, 0.2, 0), 5.0: (-0.3, 0.15, 0), 6.2: (-0.35, 0.1, 0),
})  # fmt: skip
balance = gesture({0: (0, 0, 0), 0.35: (0.16, 0, 0), 1.05: (-0.16, 0, 0), 1.4: (0, 0, 0)})


def swipe(side: float) -> purrform.Recording:
    """Up and out, then down across the body. `side` is 1 for the left paw, -1 for the right."""
    return gesture({
        0: (0, 0, 0), 0.3: (0.1 * side, 0.3, 0.04), 0.45: (-0.04 * side, 0.22, 0.16),
        0.6: (-0.05 * side, 0.04, 0.1), 0.85: (0, 0, 0), 1.4: (0, 0, 0),
    })  # fmt: skip


take = (
    purrform.Take()
    .with_path(path)
    .with_layer("head-aim", follow_the_fly, at=2.4)
    .with_layer("spine", rear, at=3.4)
    .with_layer("leg-ik-local", swipe(1), at=4.9, leg="LF", loops=1.6)
    .with_layer("leg-ik-local", swipe(-1), at=5.6, leg="RF")
    .with_layer("tail-wag", balance, at=4.6, loops=2)
)

plan = film(take, "hind-legs.mp4")
