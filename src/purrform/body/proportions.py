"""An animal's proportions and thickness, measured from its skeleton and skin."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from purrform.geometry.arrays import Floats
from purrform.geometry.curves import arc_length, lengths
from purrform.rig.model import Rig
from purrform.runtime.cache import cached_on_owner
from purrform.solver.legs import LEFT_LEGS
from purrform.species.catalogue import species_for
from purrform.species.recognition import recognise
from purrform.species.schema import Species

_TRUNK, _HEAD, _TAIL, _LEG = range(4)


@dataclass(frozen=True, eq=False)
class Proportions:
    """Lengths are hip heights, at rest."""

    span: float  # from the hips to the tops of the forelegs
    belly: float  # height of the lowest skin between the legs
    back: float  # height, midway along it
    wrist: float  # height
    foot: float  # length of a front sole
    foot_width: float
    neck: float  # length
    neck_rise: float  # radians above level
    blunt: float  # the width of the front quarter of the head, over the head's length
    tail: float  # length
    keel: Floats  # (points, 2): the underside, as shares of the span from the hips, and heights
    face: Floats  # (points, 2): the head's outline from the side, up and forward of its joint


@cached_on_owner
def proportions_of(rig: Rig) -> Proportions:
    anatomy, rest = rig.anatomy, rig.skeleton.rest / rig.hip_height
    hind, fore = anatomy.legs[LEFT_LEGS]
    starts = {anatomy.head: _HEAD} | dict.fromkeys(anatomy.tail[:1], _TAIL)
    starts |= dict.fromkeys((leg.upper for leg in anatomy.legs), _LEG)
    owners = np.full(len(rest), _TRUNK)
    for joint, parent in enumerate(rig.skeleton.parents):
        owners[joint] = starts.get(joint, owners[max(parent, 0)])
    skin = np.concatenate([part.positions for part in rig.parts]) / rig.hip_height
    regions = owners[np.concatenate([p.owners for p in rig.parts])]
    rear, front = rest[hind.upper, 2], rest[fore.upper if fore.blade is None else fore.blade, 2]
    trunk = skin[(regions == _TRUNK) & (skin[:, 2] > rear) & (skin[:, 2] < front)]
    waist = np.abs(skin[:, 2] - (rear + front) / 2) < 0.3 * (front - rear)
    # Skin on the centre line is breast or belly, even if the legs move it.
    between = (np.abs(skin[:, 0]) < 0.1 * abs(rest[fore.upper, 0])) & (
        skin[:, 1] > rest[fore.lower, 1]
    )
    skull = regions == _HEAD
    if not skull.any():  # no bone of its own moves it
        skull = skin[:, 2] >= min(rest[anatomy.head, 2], np.percentile(skin[:, 2], 90))
    head = skin[skull] - rest[anatomy.head]
    length = max(np.ptp(head[:, 2]), 1e-3)
    nose = head[head[:, 2] >= head[:, 2].max() - length / 4]
    around = np.linspace(-0.5, 2.0, 8)
    ways = np.array([-np.cos(around), np.sin(around)])
    neck = rest[anatomy.head] - rest[(*anatomy.neck, anatomy.head)[0]]
    tail = rest[list(anatomy.tail)]
    tip = lengths(skin[regions == _TAIL] - tail[:1]).max(initial=0.0) if len(tail) else 0.0
    return Proportions(
        span=float(front - rear),
        belly=float(trunk[:, 1].min(initial=0.8)),
        back=float(skin[waist & (regions != _TAIL) & (regions != _HEAD), 1].max(initial=1.0)),
        wrist=float(rest[fore.foot, 1]),
        foot=float(np.ptp(fore.sole[:, 2]) / rig.hip_height),
        foot_width=float(np.ptp(fore.sole[:, 0]) / rig.hip_height),
        neck=float(lengths(neck)),
        neck_rise=float(np.arctan2(neck[1], neck[2])),
        blunt=float(np.ptp(nose[:, 0]) / length),
        tail=float(max(tip, arc_length(tail)[-1])),
        keel=_keel(skin[(regions == _TRUNK) | ((regions == _LEG) & between)], rear, front),
        face=head[(head[:, 1:] @ ways).argmax(axis=0), 1:],
    )


def _keel(trunk: Floats, rear: float, front: float) -> Floats:
    """The lowest point of each slice of the trunk, out to a little beyond the legs."""
    along = (trunk[:, 2] - rear) / max(front - rear, 0.1)
    slices = (np.flatnonzero(np.floor(6 * along) == index) for index in range(-2, 11))
    lowest = [each[trunk[each, 1].argmin()] for each in slices if len(each)]
    return np.column_stack([along, trunk[:, 1]])[lowest] if lowest else np.array([[0.5, 0.8]])


def species_of(rig: Rig) -> Species:
    """The species that a rig was loaded as, or else the one that its proportions suggest."""
    preset = rig.source.preset
    return likeness_of(rig) if preset is None else species_for(preset)


def likeness_of(rig: Rig) -> Species:
    proportions = proportions_of(rig)
    return recognise(
        {
            "span": proportions.span,
            "belly": proportions.belly / max(proportions.back, 1e-9),
            "neck": proportions.neck,
            "tail": proportions.tail,
            "foot": proportions.foot,
            "roundness": proportions.foot_width / max(proportions.foot, 1e-9),
            "wrist": proportions.wrist,
            "blunt": proportions.blunt,
        }
    )


HAUNCH, RIBS, HEAD, LIMBS = range(4)  # regions of the skin; the last includes the tail
_MOST_POINTS = 5000  # of each part of the model, so that small ones such as whiskers stay whole


@dataclass(frozen=True, eq=False)
class BodyVolume:
    """Lengths are hip heights."""

    rump: float  # from the hips to the skin behind them
    breast: float  # from the front girdle down to the breastbone
    flank: float  # half the width of the trunk
    extent: float  # of the skin from the origin, at rest
    # A sample of the skin of each region. Times the joints' stacked 4 x 3 transforms, it is posed.
    skins: tuple[sparse.csr_array, ...]


def measure_volume(rig: Rig, girdles: Floats) -> BodyVolume:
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
    return BodyVolume(
        rump=float((girdles[0, 2] - trunk[:, 2]).max(initial=0.1)),
        breast=float((girdles[1, 1] - keel[:, 1]).max(initial=0.2)),
        flank=float(flank),
        extent=float(np.linalg.norm(points, axis=1).max()),
        skins=tuple(skin[np.flatnonzero(regions == region)] for region in (HAUNCH, RIBS, HEAD)),
    )
