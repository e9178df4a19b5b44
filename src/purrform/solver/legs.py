"""The order of the legs and of the girdles in every array, and which leg is where."""

from purrform.runtime.jit import routine

LH, LF, RH, RF = range(4)  # left or right, hind or front
HIND, FRONT = range(2)  # the girdles: the hips, and the tops of the forelegs

# Slices of an axis of legs. One side's legs are in the order of the girdles.
LEFT_LEGS, RIGHT_LEGS = slice(LH, RH), slice(RH, None)
HIND_LEGS, FRONT_LEGS = slice(LH, None, 2), slice(LF, None, 2)
LEGS_OF = HIND_LEGS, FRONT_LEGS  # by girdle


@routine
def is_front(leg: int) -> bool:
    return leg in (LF, RF)


@routine
def is_right(leg: int) -> bool:
    return leg in (RH, RF)


@routine
def girdle_of(leg: int) -> int:
    return FRONT if is_front(leg) else HIND


@routine
def side_of(leg: int) -> float:
    """1 for a left leg and -1 for a right one, which is the sign of its x at rest."""
    return -1.0 if is_right(leg) else 1.0
