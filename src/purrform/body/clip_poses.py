"""Tabulate the poses of the gaits that come from clips, as `solver.clip_poses` reads them."""

from collections.abc import Sequence

import numpy as np

from purrform.body.clip_cycles import SAMPLES, at_phases, sole_skin
from purrform.body.clip_strides import Stride, about_x
from purrform.geometry import quaternions
from purrform.geometry.arrays import Floats
from purrform.geometry.curves import lengths
from purrform.geometry.limits import confine
from purrform.geometry.vec_quat import xyz
from purrform.rig.model import Rig
from purrform.solver.channels import Goals
from purrform.solver.clip_poses import ON_LEG, ON_TOP, ON_TRUNK, UNPLAYED, JointPose, SoleVertex
from purrform.solver.legs import FRONT, HIND
from purrform.solver.pose import BLADE, FOOT, TOES, UPPER, JointLimit, SolverRig
from purrform.solver.rows import solve_rows
from purrform.stage.solids import Solids

_PLAY, _WIDEST = 0.35, 3.0  # radians: that a joint may be bent beyond its clips, and in all
_ALOFT = 3.0  # hip heights by which poses are raised, so that the ground alters none of them


def with_clip_poses(rig: Rig, solver_rig: SolverRig, strides: Sequence[Stride]) -> SolverRig:
    """The legs' poses are the clip's. The others are what the clip adds to the solver's own."""
    if not strides:
        return solver_rig
    parts = np.full(len(solver_rig.parents), ON_TOP)
    tops = np.where(solver_rig.legs[:, BLADE] < 0, *solver_rig.legs[:, [UPPER, BLADE]].T)
    for top in tops:
        parts[(np.arange(len(parts)) < top) & (solver_rig.ends > top)] = ON_TRUNK
    parts[solver_rig.spine] = ON_TRUNK
    for top in tops:
        parts[top : solver_rig.ends[top]] = ON_LEG
    parts[solver_rig.root] = UNPLAYED
    table = JointPose(np.zeros((len(strides), SAMPLES, len(parts), JointPose.width)))
    table.turn[:] = quaternions.IDENTITY
    hinges = np.array([node is not None for node in rig.binding.nodes])
    soles = [np.hstack(sole_skin(rig, leg), dtype=float) for leg in range(4)]
    shape = max(map(len, soles)), SoleVertex.width
    solver_rig = solver_rig._replace(
        clip_poses=table.values,
        clip_parts=parts,
        clip_hinges=hinges,
        clip_soles=np.array([np.resize(sole, shape) for sole in soles]),
    )

    for slot, stride in enumerate(strides):
        own, made = JointPose(table.values[slot]), _local(solver_rig, stride)
        # The neck and the tail are solved on the trunk, so that comes first.
        for part in (ON_TRUNK, ON_TOP):
            turns, shifts = _solved(solver_rig, stride, slot)
            joints = parts == part
            added = quaternions.multiply(quaternions.inverse(turns), made.turn)
            own.turn[:, joints] = (added * np.copysign(1, added[..., 3:]))[:, joints]
            own.shift[:, joints] = (made.shift - shifts)[:, joints]
        for leg, top in enumerate(tops):
            joints, phases = slice(top, solver_rig.ends[top]), stride.leg_phases[:, leg]
            own.values[:, joints] = at_phases(made.values[:, joints], phases)
            toes, flat = solver_rig.legs[leg, TOES], about_x(-stride.paws.roll[:, leg])
            own.turn[:, toes] = quaternions.multiply(flat, at_phases(stride.turns[:, toes], phases))
    if not any(stride.has_legs for stride in strides):
        return solver_rig
    return solver_rig._replace(joint_limits=_with_room(solver_rig, table).values)


def _with_room(rig: SolverRig, table: JointPose) -> JointLimit:
    """The limits of the wrists and hocks, widened until they do not alter the clips' legs."""
    limits = JointLimit(rig.joint_limits.copy())
    for leg, foot in enumerate(rig.legs[:, FOOT]):
        limit, made = limits[leg], table.turn[:, :, foot].reshape(-1, 4)
        turns = quaternions.multiply(about_x(-limit.middle), made)
        kept = [confine(tuple(turn), xyz(limit.bone), xyz(limit.most))[0] for turn in turns]
        beyond = 2 * np.arccos(min(np.abs((turns * kept).sum(axis=1)).min(), 1.0))
        limit.most.values[:] = np.minimum(limit.most.values + beyond + _PLAY, _WIDEST)
    return limits


def _local(rig: SolverRig, stride: Stride) -> JointPose:
    """Each joint's rotation and shift, as a `Motion` has them."""
    points, turns, parents = stride.points.copy(), stride.turns.copy(), rig.parents.clip(0)
    points[:, rig.root], turns[:, rig.root] = rig.rest[rig.root], quaternions.IDENTITY
    undo = quaternions.inverse(turns[:, parents])
    shifts = quaternions.rotate(undo, points - points[:, parents]) - (rig.rest - rig.rest[parents])
    return JointPose(np.concatenate([quaternions.multiply(undo, turns), shifts], axis=-1))


def _solved(rig: SolverRig, stride: Stride, slot: int) -> tuple[Floats, Floats]:
    """The solver's pose at each sample, for the goals that the planner sets on level ground."""
    goals, girdles = Goals(np.zeros((SAMPLES, Goals.width))), rig.girdles
    heights = girdles[:, 1] + stride.heights + stride.rises
    span, rise = lengths(girdles[FRONT] - girdles[HIND]), np.diff(heights)
    level = np.sqrt(np.maximum(span**2 - rise**2, 1e-6))
    goals.root.position.values[:] = rig.rest[rig.root] + (0, _ALOFT, 0)
    goals.masses.y, goals.masses.z = heights + _ALOFT, girdles[:, 2].mean() + level * (-0.5, 0.5)
    goals.legs.ball.values[:] = rig.rest[rig.legs[:, TOES]] + (0, _ALOFT, 0)
    goals.neck.pitch, goals.head.pitch, goals.tail_lift = stride.neck, stride.head, stride.tail
    goals.mobility, angles = 1.0, 2 * np.pi * np.arange(SAMPLES) / SAMPLES
    goals.clips.shares[:, slot] = 1.0
    goals.clips.body.cos, goals.clips.body.sin = np.cos(angles), np.sin(angles)
    # What the solver corrects afterwards must not be counted as part of its pose.
    limits = JointLimit(rig.joint_limits.copy())
    limits.most.values[:] = np.pi
    free = rig._replace(
        joint_limits=limits.values,
        tail_berths=np.full_like(rig.tail_berths, -np.inf),
        loose_berths=np.full_like(rig.loose_berths, -np.inf),
    )
    return solve_rows(free, goals.values, Solids())
