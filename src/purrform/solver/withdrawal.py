"""Draw the head and the legs into a shell.

A real neck folds out of sight there. A model's has too few joints for that, so its joints slide.
"""

from purrform.geometry.vec_quat import Vector, add, length, put_vector, rotate, scaled, sub, unit
from purrform.runtime.jit import routine
from purrform.solver.legs import is_front, side_of
from purrform.solver.pose import TOES, UPPER, Pose, SolverRig, point_of, rotation_of

_NECK, _BASE = 0.95, 0.4  # shares of the neck's length: that it loses, and that its base goes back
_LEG = 0.95  # the share of the way from its top to its paw by which a leg slides in
_INWARDS = 0.7  # how far it slides along the trunk, for each unit across it


@routine
def _slide(pose: Pose, top: int, by: Vector) -> None:
    for joint in range(top, pose.ends[top]):
        put_vector(pose.points[joint], add(point_of(pose, joint), by))


@routine
def withdraw(rig: SolverRig, share: float, pose: Pose) -> None:
    """Every joint has been placed."""
    for index in range(len(rig.neck)):
        after = rig.neck[index + 1] if index + 1 < len(rig.neck) else rig.head
        bone = sub(point_of(pose, after), point_of(pose, rig.neck[index]))
        _slide(pose, after, scaled(bone, -_NECK * share))
        _slide(pose, rig.neck[0], scaled(bone, -_BASE * share))
    for leg in range(4):
        top, front = rig.legs[leg, UPPER], is_front(leg)
        x, _, z = sub(point_of(pose, rig.legs[leg, TOES]), point_of(pose, top))
        girdle = rotation_of(pose, rig.spine[-1] if front else rig.spine[0])
        way = rotate(girdle, unit((-side_of(leg), 0.0, -_INWARDS if front else _INWARDS)))
        _slide(pose, top, scaled(way, _LEG * share * length((x, 0.0, z))))
