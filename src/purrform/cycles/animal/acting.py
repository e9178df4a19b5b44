"""Which poses are drawn, and how their loops play."""

from dataclasses import dataclass

import numpy as np

from purrform.cycles.algebra import CYCLES, POSES
from purrform.cycles.animal import resting
from purrform.cycles.animal.sharing import share
from purrform.cycles.animal.strides import stride_of
from purrform.cycles.sprites import Loop
from purrform.geometry.arrays import Floats
from purrform.locomotion.sizing.build import measure
from purrform.locomotion.solver import goals as g
from purrform.rig.model import Rig

_SLOWER = 1.5  # at a cat's own pace, six poses blur and the motion curves flicker


@dataclass(frozen=True, eq=False)
class Acts:
    """One direction's worth of poses."""

    rows: Floats  # of goals, one for each image
    breaths: Floats  # 0 out to 1 in
    loops: dict[str, Loop]  # with speeds in hip heights a second
    notes: tuple[str, ...] = ()


def twelve_poses(rig: Rig) -> Acts:
    beat, walk, trot = measure(rig).beat, stride_of(rig, "walk"), stride_of(rig, "trot")
    found = share(rig, walk, trot)
    rows, breaths = np.zeros((POSES, g.WIDTH)), np.zeros(POSES)
    rows[list(found.rows)] = list(found.rows.values())
    for name, posture in (("tired", resting.panting), ("sleep", resting.sleeping)):
        poses = list(CYCLES[name].poses)
        breaths[poses] = (1.0, 0.0)
        rows[poses] = posture(rig, breaths[poses])
    timings = {
        "walk": (walk.beats, walk.speed),
        "run": (trot.beats * _SLOWER, trot.speed / _SLOWER),
        "tired": (resting.PANT, 0.0),
        "sleep": (resting.SLUMBER, 0.0),
    }
    loops = {name: _loop(CYCLES[name].poses, *timings[name], beat) for name in CYCLES}
    over = {name: f"{ratio:.2f}" for name, ratio in found.unevenness.items()}
    note = (
        f"Poses 3 and 9 are the most even of {found.tried} pairings of walk and flying trot. "
        f"The longest step from pose to pose is {over['walk']} times the mean in the walk, and "
        f"{over['run']} times in the run (1.00 is perfectly even)."
    )
    return Acts(rows, breaths, loops, (note,))


def full_cycles(rig: Rig, count: int) -> Acts:
    beat, phases = measure(rig).beat, np.arange(count) / count
    breath = 0.5 + 0.5 * np.cos(2 * np.pi * phases)
    cycles = {}
    for gait in ("walk", "trot", "gallop"):
        stride = stride_of(rig, gait)
        # Starting from the height of the flight shows it, however few the frames.
        cycles[gait] = (stride.at(stride.highest + phases), 0 * breath, stride.beats, stride.speed)
    cycles["tired"] = (resting.panting(rig, breath), breath, resting.PANT, 0.0)
    cycles["sleep"] = (resting.sleeping(rig, breath), breath, resting.SLUMBER, 0.0)
    loops = {
        name: _loop(tuple(range(index * count, (index + 1) * count)), beats, speed, beat)
        for index, (name, (_, _, beats, speed)) in enumerate(cycles.items())
    }
    loops["run"] = loops["gallop"]
    rows = np.concatenate([cycle[0] for cycle in cycles.values()])
    return Acts(rows, np.concatenate([cycle[1] for cycle in cycles.values()]), loops)


def _loop(frames: tuple[int, ...], beats: float, speed: float, beat: float) -> Loop:
    return Loop(frames, beats * beat / len(frames), speed / beat)
