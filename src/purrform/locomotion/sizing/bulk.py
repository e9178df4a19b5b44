"""How thick an animal is: what a body that lies down needs to know."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from purrform.geometry.arrays import Floats
from purrform.rig.model import Rig

HAUNCH, RIBS, HEAD, LIMBS = range(4)  # regions of the skin; the last includes the tail
_MOST_POINTS = 5000  # of each part of the model, so that small ones such as whiskers stay whole


@dataclass(frozen=True, eq=False)
class Bulk:
    """Lengths are hip heights."""

    rump: float  # from the hips to the skin behind them
    breast: float  # from the front girdle down to the breastbone
    flank: float  # half the width of the trunk
    extent: float  # of the skin from the origin, at rest
    # A sample of the skin of each region. Times the joints' stacked 4 x 3 transforms, it is posed.
    skins: tuple[sparse.csr_array, ...]


def measure_bulk(rig: Rig, girdles: Floats) -> Bulk:
    anatomy, parts = rig.anatomy, rig.parts
    points, joints, weights = (
        np.concatenate([getattr(p, name)[:: 1 + len(p.positions) // _MOST_POINTS] for p in parts])
        for name in ("positions", "joints", "weights")
    )
    points = points / rig.hip_height
    starts = {(*anatomy.neck[-1:], anatomy.head)[0]: HEAD}
    starts |= dict.fromkeys([*anatomy.tail[1:2], *(leg.lower for leg in anatomy.legs)], LIMBS)
    owners = np.full(len(rig.skeleton.parents), HAUNCH)
    for joint, parent in enumerate(rig.skeleton.parents):
        owners[joint] = starts.get(joint, owners[max(parent, 0)])
    regions = owners[joints[np.arange(len(joints)), weights.argmax(axis=1)]]
    regions[(regions == HAUNCH) & (points[:, 2] > girdles[:, 2].mean())] = RIBS

    trunk = points[regions <= RIBS]
    # Behind the shoulders, since the cheeks of a large head may move with the neck.
    flank = np.abs(trunk[trunk[:, 2] < girdles[1, 2], 0]).max(initial=0.1)
    keel = trunk[(np.abs(trunk[:, 0]) < 0.3 * flank) & (trunk[:, 2] > girdles[:, 2].mean())]
    values = weights[..., None] * np.column_stack([points, np.ones(len(points))])[:, None]
    columns = 4 * joints[..., None].astype(np.intp) + np.arange(4)
    skin = sparse.csr_array(
        (values.ravel(), columns.ravel(), 16 * np.arange(len(points) + 1)),
        (len(points), 4 * len(owners)),
    )
    return Bulk(
        rump=float((girdles[0, 2] - trunk[:, 2]).max(initial=0.1)),
        breast=float((girdles[1, 1] - keel[:, 1]).max(initial=0.2)),
        flank=float(flank),
        extent=float(np.linalg.norm(points, axis=1).max()),
        skins=tuple(skin[np.flatnonzero(regions == region)] for region in (HAUNCH, RIBS, HEAD)),
    )
