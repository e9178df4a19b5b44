"""How far layers may move the trunk before it, or the head, meets a wall or a ceiling.

The room is measured from the planned pose, so it does not depend on the size of an offset, and it
shrinks gradually as the animal nears a solid. Lengths are hip heights.
"""

import math

from purrform.geometry.vec_quat import UP, Vector, add_scaled, cubed, dot, eased, scaled, xyz
from purrform.runtime.jit import routine
from purrform.solver.channels import ActingOffsets, Goals
from purrform.solver.collisions import place_capsules
from purrform.solver.head_tail import solve_head
from purrform.solver.legs import FRONT, HIND
from purrform.solver.loose_rig import HEAD_CAPSULE, NECK_CAPSULE, Capsule
from purrform.solver.pose import Pose, SolverRig, carry_the_rest
from purrform.solver.trunk import solve_trunk
from purrform.solver.walls import is_near_wall
from purrform.stage.solids import Solids, nearest_wall

# To the left, to the right, forward or back as the offset goes, up, and up for the head in a rear.
Room = tuple[float, float, float, float, float]
_FAR, _HIGH = 0.8, 2.3  # more than any offset needs: to shift, and to rear
OPEN: Room = _FAR, _FAR, _FAR, _FAR, _HIGH
_SKIN = 0.06  # from a capsule to the coat, with a little to spare
_CHEEKS, _EARS = 0.1, 0.16  # more for the head: all round, and on top
_STEP = 0.3  # between the places from which a wall is sought
_FADING = 0.5, 0.15  # ramp of a wall's distance from such a place, over which it comes to count


@routine
def room_for(rig: SolverRig, solids: Solids, goal: Goals, act: ActingOffsets, pose: Pose) -> Room:
    """It poses the planned trunk and head, and leaves no joint placed."""
    shift = act.shift
    if max(abs(shift.x), abs(shift.z), abs(act.bend), shift.y, abs(act.arch), act.rear) <= 0:
        return OPEN
    solve_trunk(rig, goal, pose)
    solve_head(rig, goal, pose)
    carry_the_rest(pose)
    place_capsules(rig, pose)
    for joint in range(len(pose.placed)):
        pose.placed[joint] = pose.swung[joint] = False

    hind, front = goal.masses[HIND], goal.masses[FRONT]
    heading = math.atan2(front.x - hind.x, front.z - hind.z)
    sin, cos = math.sin(heading), math.cos(heading)
    aside, along = (cos, 0.0, -sin), scaled((sin, 0.0, cos), math.copysign(1.0, shift.z))
    skull = Capsule(pose.capsules[HEAD_CAPSULE]).ends[0]
    crown = skull.centre.y + skull.radius + _EARS
    left, right, ahead, up, rear = OPEN
    for index in range(HEAD_CAPSULE + 1):
        for end in range(0 if index == NECK_CAPSULE else 2):
            ball = Capsule(pose.capsules[index]).ends[end]
            is_head = index == HEAD_CAPSULE
            at, radius = xyz(ball.centre), ball.radius + _SKIN + _CHEEKS * is_head
            sought = _FAR + 2 * radius + _FADING[0] + _EARS  # as far as the searches below look
            if act.rear <= 0 and not is_near_wall(solids, at, sought, at):
                continue
            if shift.x > 0 or act.bend != 0:
                left = min(left, _room_along(solids, at, radius, aside, _FAR))
            if shift.x < 0 or act.bend != 0:
                right = min(right, _room_along(solids, at, radius, scaled(aside, -1.0), _FAR))
            if shift.z != 0:
                ahead = min(ahead, _room_along(solids, at, radius, along, _FAR))
            at = add_scaled(at, UP, _EARS * is_head)
            if max(shift.y, abs(act.arch), act.rear) > 0:
                up = min(up, _room_along(solids, at, radius, UP, _FAR))
            if act.rear > 0:  # the head rises, and comes back over the trunk
                below = max(crown - at[1] - ball.radius, 0.0)
                rear = min(rear, _room_along(solids, at, radius, UP, _HIGH + below) - below)
    return left, right, ahead, up, max(rear, 0.0)


@routine
def _room_along(solids: Solids, centre: Vector, radius: float, way: Vector, most: float) -> float:
    """About how far a ball can go one way, up to `most`. A wall that it only skirts counts less."""
    room, gone = most, 0.0
    while gone - radius < room:
        gap, out = nearest_wall(solids, add_scaled(centre, way, gone), radius + _FADING[0], centre)
        found = gone + gap - radius + most * cubed(1 + dot(out, way))
        room = min(room, most + eased(gap - radius, *_FADING) * (found - most))
        gone += _STEP
    return max(room, 0.0)
