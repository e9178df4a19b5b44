"""The columns of a row of goals: all that locomotion asks of the body at one instant.

Points are in stage space, in hip heights. Attitudes are yaw, pitch and roll (see
`geometry.scalar.attitude`). Tools move goals by adding to these columns before the solve.
"""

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
LEGS = TAIL_SIDE + TAIL_POINTS

# Within each leg's block:
BALL = 0  # point
PAW = 3  # attitude of the toes while they touch the ground
AIR = 6  # 0 while the toes keep that attitude, 1 when they hang from the foot
CURL = 7  # radians that the wrist or hock is folded
TOE_CURL = 8
SHRUG = 9  # how far the shoulder blade rides up
FLOOR = 10  # height under the ball of the plane that the toes must not sink through
SLOPE = 11  # and its rise along x and z
LEG_WIDTH = 13

WIDTH = LEGS + 4 * LEG_WIDTH
