"""The columns of a row of goals: all that locomotion asks of the body at one instant.

Points are in stage space, in hip heights. Attitudes are yaw, pitch and roll (see
`geometry.scalar.attitude`). Acting moves goals before the solve.
"""

from purrform.geometry.arrays import Floats

ROOT = 0  # point on the ground, then heading
MASSES = 4  # two points: between the hips, and between the tops of the forelegs
BALANCE = 10  # x and z, added to both masses
LEAN = 12  # roll of the whole trunk
ARCH = 13  # -1 stretched to 1 gathered
BEND = 14  # radians that the chest is turned left of the pelvis
SWAYS = 15  # extra yaw and roll of the pelvis, then of the chest
NECK = 19  # yaw and pitch
HEAD = 21  # attitude
EYES = 24  # yaw from the head
BLINK = 25  # 0 open to 1 shut
EARS = 26  # left then right: radians turned outwards, and laid back
JAW = 30  # radians open
BREATH = 31  # how far the belly has sunk
TAIL_HEADING = 32
TAIL_POINTS = 6  # evenly from base to tip
TAIL_LIFT = 33  # radians above level, at each point
TAIL_SIDE = TAIL_LIFT + TAIL_POINTS  # radians swung to the right, at each point
TAIL_TWIST = TAIL_SIDE + TAIL_POINTS  # of the tip, about the tail's own length
TAIL_WRAP = TAIL_TWIST + 1  # radians added to the heading, at each point
REST = TAIL_WRAP + TAIL_POINTS  # 1 unless the body is in no position to rear
LEGS = REST + 1

# Within each leg's block:
BALL = 0  # point
PAW = 3  # attitude of the toes while they touch the ground
AIR = 6  # 0 while the toes keep that attitude, 1 when they hang from the foot
CURL = 7  # radians that the wrist or hock is folded
TOE_CURL = 8
SHRUG = 9  # how far the shoulder blade rides up
FLOOR = 10  # height under the ball of the plane that the toes must not sink through
SLOPE = 11  # and its rise along x and z
LIFT = 13  # how much of the ball's height is the gait's swing, and could be spared
FLAT = 14  # 1 lets the foot lie down behind the toes
SWIVEL = 15  # radians that the knee or elbow is turned left, about the line of the leg
FREE = 16  # how far a tool has taken the leg over
LEG_WIDTH = 17

WIDTH = LEGS + 4 * LEG_WIDTH

# A row of room, which limits the tools that move the trunk:
RISE = 0  # how far it may go up
SINK = 1  # how far the hips may go down, and the chest
SPREAD = 3  # the furthest that a planted paw is from under its girdle
STILL = 4  # 1 when no paw has just stepped or is about to
ROOM_WIDTH = 5


def legs_of(goals: Floats) -> Floats:
    """A view of the legs' blocks in some rows of goals, (rows, 4, LEG_WIDTH)."""
    return goals[:, LEGS:].reshape(len(goals), 4, LEG_WIDTH)
