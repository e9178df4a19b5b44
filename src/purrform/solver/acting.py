"""The columns of a row of acting: the offsets of all the layers at one instant, added up.

Lengths are hip heights and angles radians. Directions are the animal's left, up and forward.
A row of zeros changes nothing. The solver limits each sum, so tools need not know of each other.
"""

from purrform.solver.goals import TAIL_POINTS

# Offsets that move goals, before the solve.
SHIFT = 0  # the whole trunk
ARCH = 3  # as in `goals`
BEND = 4
TWIST = 5  # roll of the chest on the pelvis
REAR = 6  # 1 is upright on the hind legs, -1 a deep bow
LEGS = 7

# Within each leg's block:
HOLD = 0  # how far the paw is carried by the body, and not by the gait
PIN = 1  # how far it is fixed to a point of the stage instead
PIN_AT = 2  # that point, times `PIN`
CARRY = 5  # added to where it is held
NUDGE = 8  # added to where it is pinned, along the stage's axes
SWIVEL = 11  # of the knee or elbow, about the line from the leg's top to the paw
FOLD = 12  # of the wrist and toes
LEG_WIDTH = 13

# Offsets that turn chains of joints, after it.
HEAD = LEGS + 4 * LEG_WIDTH  # yaw, pitch and roll, shared with the neck
TAIL_LIFT = HEAD + 3  # as in `goals`
TAIL_SIDE = TAIL_LIFT + TAIL_POINTS
TAIL_TWIST = TAIL_SIDE + TAIL_POINTS

# Then single joints: a rotation vector for each, in the axes that it had at rest.
JOINTS = TAIL_TWIST + 1
