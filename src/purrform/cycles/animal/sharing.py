"""The search for the two poses that a walk of four and a run of six can share."""

from dataclasses import dataclass, replace

import numpy as np

from purrform.cycles.algebra import CYCLES, POSES, SHARED
from purrform.cycles.animal.rows import TAIL_LIFTS, solved
from purrform.cycles.animal.strides import PHASES, Stride
from purrform.geometry.arrays import Floats, Ints
from purrform.locomotion.solver import goals as g
from purrform.rig.model import Rig

_BLENDS = np.linspace(0, 1, 5)  # the trot's part in a shared pose
_CARRIAGE = np.array([g.NECK + 1, g.HEAD + 1, *range(g.EARS, g.EARS + 4), *TAIL_LIFTS])
_OWN_CARRIAGE = 0.2  # how much of their difference in head and tail the two gaits keep
_EVERY = 2  # rows between the phases that are tried
_CLEAR = 0.8  # of the flight's greatest height, which one of the run's poses must reach


@dataclass(frozen=True, eq=False)
class Sharing:
    rows: dict[int, Floats]  # by pose, for the walk and the run
    unevenness: dict[str, float]  # each cycle's longest step over its mean step
    tried: int


def share(rig: Rig, walk: Stride, trot: Stride) -> Sharing:
    """Try each phase of the walk with each of the trot, and keep the least uneven pair.

    A step is the root mean square of how far the legs' joints move from one pose to the next.
    """
    walk, trot = _carried_alike(walk, trot)
    w, t, blends = _candidates(walk, trot)
    halves = np.array([0, PHASES // 2])
    ours, theirs = (s.rows[(at[:, None] + halves) % PHASES] for s, at in ((walk, w), (trot, t)))
    shared = ours + blends[:, None, None] * (theirs - ours)
    joints = [j for leg in rig.anatomy.legs for j in (leg.upper, leg.lower, leg.foot, leg.toes)]

    def legs(rows: Floats) -> Floats:
        points = solved(rig, rows.reshape(-1, g.WIDTH))[0][:, joints]
        return points.reshape(*rows.shape[:-1], -1)

    common, uneven = legs(shared), {}
    for name, stride, start in (("walk", walk, w), ("run", trot, t)):
        poses = legs(stride.rows)[_phases(name, start)]
        poses[:, [CYCLES[name].poses.index(pose) for pose in SHARED]] = common
        steps = np.linalg.norm(poses - np.roll(poses, 1, axis=1), axis=2)
        uneven[name] = steps.max(axis=1) / steps.mean(axis=1)
    best = int(np.maximum(uneven["walk"], uneven["run"]).argmin())

    rows: dict[int, Floats] = {}
    for name, stride, start in (("walk", walk, w), ("run", trot, t)):
        rows |= dict(zip(CYCLES[name].poses, stride.rows[_phases(name, start)[best]], strict=True))
    rows |= dict(zip(SHARED, shared[best], strict=True))
    found = {name: float(each[best]) for name, each in uneven.items()}
    return Sharing(rows, found, len(w))


def _phases(name: str, starts: Ints) -> Ints:
    """The rows of a cycle's poses, evenly through its stride, with pose 3 at each of `starts`."""
    later = (np.array(CYCLES[name].poses) - SHARED[0]) * PHASES // POSES
    return np.asarray((starts[:, None] + later) % PHASES)


def _carried_alike(walk: Stride, trot: Stride) -> tuple[Stride, Stride]:
    """Without this, head and tail would jerk to and fro at every shared pose."""
    gap = np.zeros(g.WIDTH)
    gap[_CARRIAGE] = (1 - _OWN_CARRIAGE) * (trot.rows - walk.rows).mean(axis=0)[_CARRIAGE]
    return replace(walk, rows=walk.rows + gap / 2), replace(trot, rows=trot.rows - gap / 2)


def _candidates(walk: Stride, trot: Stride) -> tuple[Ints, Ints, Floats]:
    """Phases at which both gaits stand on the same diagonal, and the run shows its flight."""
    tried = np.arange(0, PHASES, _EVERY)
    height = trot.clearance
    flies = height[_phases("run", tried)].max(axis=1) >= _CLEAR * height.max()
    # Pose 3 stands on the left hind and right fore paws, and pose 9 on the others.
    later = (tried + PHASES // 2) % PHASES
    w, t = (s.down[tried][:, [0, 3]].all(1) & s.down[later][:, [1, 2]].all(1) for s in (walk, trot))
    grid = np.meshgrid(tried[w], tried[t & flies], _BLENDS)
    return grid[0].ravel(), grid[1].ravel(), grid[2].ravel()
