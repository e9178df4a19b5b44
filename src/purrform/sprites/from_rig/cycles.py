"""The poses that are drawn of a rig, as twelve or as full cycles, and the timing of their loops."""

from dataclasses import dataclass

import numpy as np

from purrform.actions.body_fit import body_fit_of
from purrform.body.model import measure
from purrform.export.game_clips.goal_clip import POINTS, locomotion_of
from purrform.export.game_clips.transitions import performing
from purrform.geometry.arrays import Floats
from purrform.locomotion.chunks import TICKS_PER_UNIT
from purrform.rig.model import Rig
from purrform.solver.channels import Goals
from purrform.solver.legs import FRONT, HIND
from purrform.sprites.from_rig.shared_poses import rows_on_the_spot, share, stride_of
from purrform.sprites.sprites import CYCLES, POSES, Loop

_PANT, _SLUMBER = 3.2, 13.0  # time units per breath
_LIMP = np.radians((-40, -78, -88, -78, -45, 15))  # the tail, base to tip
_LENGTH, _HELD = 70.0, (30.0, 50.0)  # time units of an action, and those in which it is only held

_SLOWER = 1.5  # at a cat's own pace, six poses blur and the motion curves flicker


@dataclass(frozen=True, eq=False)
class PoseSet:
    """The poses for one direction."""

    rows: Floats  # of goals, one for each image
    breaths: Floats  # 0 out to 1 in
    loops: dict[str, Loop]  # with speeds in hip heights a second
    notes: tuple[str, ...] = ()


def twelve_poses(rig: Rig) -> PoseSet:
    time_scale, walk, trot = rig.time_scale, stride_of(rig, "walk"), stride_of(rig, "trot")
    found = share(rig, walk, trot)
    rows, breaths = np.zeros((POSES, Goals.width)), np.zeros(POSES)
    rows[list(found.rows)] = list(found.rows.values())
    for name, posture in (("tired", panting), ("sleep", _sleeping)):
        poses = list(CYCLES[name].poses)
        breaths[poses] = (1.0, 0.0)
        rows[poses] = posture(rig, breaths[poses])
    timings = {
        "walk": (walk.duration, walk.speed),
        "run": (trot.duration * _SLOWER, trot.speed / _SLOWER),
        "tired": (_PANT, 0.0),
        "sleep": (_SLUMBER, 0.0),
    }
    loops = {name: _loop(CYCLES[name].poses, *timings[name], time_scale) for name in CYCLES}
    over = {name: f"{ratio:.2f}" for name, ratio in found.unevenness.items()}
    note = (
        f"Poses 3 and 9 are the most even of {found.tried} pairings of walk and "
        f"{'flying trot' if trot.flying.any() else 'run'}. "
        f"The longest step from pose to pose is {over['walk']} times the mean in the walk, and "
        f"{over['run']} times in the run (1.00 is perfectly even)."
    )
    return PoseSet(rows, breaths, loops, (note,))


def panting(rig: Rig, breaths: Floats) -> Floats:
    """A row for each breath, from 0 (out) to 1 (in)."""
    rows = Goals(np.tile(_held(rig, "pant"), (len(breaths), 1)))
    out, body = 1 - breaths, measure(rig)
    fit = body_fit_of(body)
    rows.neck.yaw = rows.head.yaw = rows.head.roll = rows.eyes = 0.0
    rows.masses[HIND].y -= 0.03 * out
    rows.masses[FRONT].y += (0.01 - 0.12 * out) * body.limbs.crouch_range[FRONT]
    rows.arch += (0.1 + 0.15 * breaths) * fit.arch
    rows.neck.pitch += (0.2 * out + 0.12) * fit.sag
    rows.head.pitch = 0.2 * out - 0.16
    rows.jaw = (0.45 + 0.15 * out) * bool(body.species.actions.pant.jaw)
    rows.blink = 0.3 + 0.15 * out
    rows.ears.values[:] *= 0.6 + 0.3 * out[:, None, None]
    # Only a supple tail turns up at its tip.
    stiff = (1 - fit.wrap**2) * (np.maximum(rows.tail_lift, _LIMP.min()) - _LIMP)
    rows.tail_lift = _LIMP + stiff + 0.1 * breaths[:, None]
    return rows.values


def full_cycles(rig: Rig, count: int) -> PoseSet:
    time_scale, phases = rig.time_scale, np.arange(count) / count
    breath = 0.5 + 0.5 * np.cos(2 * np.pi * phases)
    cycles = {}
    for gait in ("walk", "trot", "gallop"):
        stride = stride_of(rig, gait)
        # Starting from the height of the flight shows it, however few the frames.
        cycles[gait] = (
            stride.at(stride.highest + phases),
            0 * breath,
            stride.duration,
            stride.speed,
        )
    cycles["tired"] = (panting(rig, breath), breath, _PANT, 0.0)
    cycles["sleep"] = (_sleeping(rig, breath), breath, _SLUMBER, 0.0)
    loops = {
        name: _loop(tuple(range(index * count, (index + 1) * count)), duration, speed, time_scale)
        for index, (name, (_, _, duration, speed)) in enumerate(cycles.items())
    }
    loops["run"] = loops["gallop"]
    rows = np.concatenate([cycle[0] for cycle in cycles.values()])
    return PoseSet(rows, np.concatenate([cycle[1] for cycle in cycles.values()]), loops)


def _held(rig: Rig, action: str) -> Floats:
    take = performing(rig, action, _LENGTH * rig.time_scale)
    locomotion = locomotion_of(take)
    return np.asarray(
        rows_on_the_spot(locomotion, TICKS_PER_UNIT * np.linspace(*_HELD, 100)).mean(axis=0)
    )


def _sleeping(rig: Rig, breaths: Floats) -> Floats:
    rows = Goals(np.tile(_held(rig, "sleep"), (len(breaths), 1)))
    rows.blink = 1.0
    rows.ears.values[:] = 0.15 * (1 - breaths[:, None, None])
    rows.masses[FRONT].y += 0.03 * breaths
    rows.head.pitch -= 0.36 + 0.1 * breaths
    rows.neck.pitch -= 0.1 + 0.08 * breaths
    rows.values[:, POINTS.plan] -= rows[0].masses.plan.mean(axis=0)
    return rows.values


def _loop(frames: tuple[int, ...], duration: float, speed: float, time_scale: float) -> Loop:
    return Loop(frames, duration * time_scale / len(frames), speed / time_scale)
