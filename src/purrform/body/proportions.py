"""An animal's proportions and thickness, measured from its skeleton and skin."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from purrform.geometry.arrays import Floats, Ints
from purrform.geometry.curves import arc_length, lengths
from purrform.rig.model import Rig
from purrform.runtime.cache import cached_on_owner
from purrform.solver.legs import FRONT, HIND, LEFT_LEGS, LF

HAUNCH, RIBS, HEAD = range(3)  # regions of a `BodyVolume`
SHANKS = range(3, 7)  # and one for each leg, from its knee or elbow to the ball of its paw
TAIL = 7
STERNUM = 8  # the underside of the ribs between the legs, which is in RIBS as well
_PAWS = 9  # which the solver keeps off the ground
_TRUNK, _HEAD, _TAIL, _LEG = range(4)  # regions that `Proportions` are measured on

_WAIST = 0.3  # fraction of the span, either side of its middle, in which the back is measured
_CENTRE_LINE = 0.1  # fraction of the way out to a foreleg
_BREASTBONE = 0.3  # fraction of the way out to the flank
_FACE_PERCENTILE = 90  # of the skin from tail to nose, where the head starts if it has no bone
_FACE_ANGLES = np.linspace(-0.5, 2.0, 8)  # radians ahead of straight down: the points of `face`
_KEEL_SLICES, _KEEL_REACH = 6, range(-2, 11)  # slices in a span, and those taken, from the hips
_MOST_POINTS = 5000  # of each part of the model, so that small ones such as whiskers stay whole
# Hip heights that stand in where the skin gives no better measure.
_HIGHEST_BELLY, _LOWEST_BACK, _THINNEST, _SHALLOWEST_BREAST = 0.8, 1.0, 0.1, 0.2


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


@dataclass(frozen=True, eq=False)
class BodyVolume:
    """Lengths are hip heights."""

    rump: float  # from the hips to the skin behind them
    breast: float  # from the front girdle down to the breastbone
    flank: float  # half the width of the trunk
    extent: float  # of the skin from the origin, at rest
    # A sample of the skin of each region. Times the joints' stacked 4 x 3 transforms, it is posed.
    skins: tuple[sparse.csr_array, ...]


@cached_on_owner
def proportions_of(rig: Rig) -> Proportions:
    anatomy, rest = rig.anatomy, rig.skeleton.rest / rig.hip_height
    hind, fore = anatomy.legs[LEFT_LEGS]
    starts = {anatomy.head: _HEAD} | dict.fromkeys(anatomy.tail[:1], _TAIL)
    starts |= dict.fromkeys((leg.upper for leg in anatomy.legs), _LEG)
    owners = _regions(rig, starts, _TRUNK)
    skin = np.concatenate([part.positions for part in rig.parts]) / rig.hip_height
    regions = owners[np.concatenate([p.owners for p in rig.parts])]
    rear, front = rest[hind.upper, 2], rest[fore.top, 2]
    trunk = skin[(regions == _TRUNK) & (skin[:, 2] > rear) & (skin[:, 2] < front)]
    waist = np.abs(skin[:, 2] - (rear + front) / 2) < _WAIST * (front - rear)
    waist &= (regions != _TAIL) & (regions != _HEAD)
    is_bare = not (waist & (regions == _TRUNK)).any()
    if is_bare and (rig.is_toy or rig.is_hinged):  # a box has vertices only at its ends
        waist, trunk = regions == _TRUNK, skin[regions == _TRUNK]
    # Skin on the centre line is breast or belly, even if the legs move it.
    between = np.abs(skin[:, 0]) < _CENTRE_LINE * abs(rest[fore.upper, 0])
    between &= skin[:, 1] > rest[fore.lower, 1]
    skull = regions == _HEAD
    if not skull.any():  # no bone of its own moves it
        skull = skin[:, 2] >= min(
            rest[anatomy.head, 2], np.percentile(skin[:, 2], _FACE_PERCENTILE)
        )
    head = skin[skull] - rest[anatomy.head]
    length = max(np.ptp(head[:, 2]), 1e-3)
    nose = head[head[:, 2] >= head[:, 2].max() - length / 4]
    ways = np.array([-np.cos(_FACE_ANGLES), np.sin(_FACE_ANGLES)])
    neck = rest[anatomy.head] - rest[(*anatomy.neck, anatomy.head)[0]]
    tail = rest[list(anatomy.tail)]
    tip = lengths(skin[regions == _TAIL] - tail[:1]).max(initial=0.0) if len(tail) else 0.0
    return Proportions(
        span=float(front - rear),
        belly=float(trunk[:, 1].min(initial=_HIGHEST_BELLY)),
        back=float(skin[waist, 1].max(initial=_LOWEST_BACK)),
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


def _regions(rig: Rig, starts: dict[int, int], otherwise: int) -> Ints:
    """Each joint's region: that of the nearest of `starts` at or above it."""
    regions = np.full(len(rig.skeleton.parents), otherwise)
    for joint, parent in enumerate(rig.skeleton.parents):
        regions[joint] = starts.get(joint, regions[max(parent, 0)])
    return regions


def _keel(trunk: Floats, rear: float, front: float) -> Floats:
    """The lowest point of each slice of the trunk, out to a little beyond the legs."""
    along = (trunk[:, 2] - rear) / max(front - rear, _THINNEST)
    slices = (np.flatnonzero(np.floor(_KEEL_SLICES * along) == index) for index in _KEEL_REACH)
    lowest = [each[trunk[each, 1].argmin()] for each in slices if len(each)]
    keel = np.column_stack([along, trunk[:, 1]])[lowest]
    return keel if lowest else np.array([[0.5, _HIGHEST_BELLY]])


def measure_volume(rig: Rig, girdles: Floats) -> BodyVolume:
    anatomy, parts = rig.anatomy, rig.parts
    points, joints, weights = (
        np.concatenate([getattr(p, name)[:: 1 + len(p.positions) // _MOST_POINTS] for p in parts])
        for name in ("positions", "joints", "weights")
    )
    points = points / rig.hip_height
    starts = {(*anatomy.neck[-1:], anatomy.head)[0]: HEAD}
    starts |= dict.fromkeys(anatomy.tail[1:2], TAIL) | {leg.toes: _PAWS for leg in anatomy.legs}
    starts |= {leg.lower: shank for leg, shank in zip(anatomy.legs, SHANKS, strict=True)}
    owners = _regions(rig, starts, HAUNCH)
    movers = joints[np.arange(len(joints)), weights.argmax(axis=1)]
    regions = owners[movers]
    regions[(regions == HAUNCH) & (points[:, 2] > girdles[:, 2].mean())] = RIBS

    trunk = points[regions <= RIBS]
    # Behind the shoulders, since the cheeks of a large head may move with the neck.
    flank = np.abs(trunk[trunk[:, 2] < girdles[FRONT, 2], 0]).max(initial=_THINNEST)
    keel = trunk[(np.abs(trunk[:, 0]) < _BREASTBONE * flank) & (trunk[:, 2] > girdles[:, 2].mean())]
    members = [regions == region for region in range(STERNUM)]
    in_arm = _regions(rig, {leg.upper: 1 for leg in anatomy.legs}, 0)[movers] > 0
    elbow = abs(rig.skeleton.rest[anatomy.legs[LF].lower, 0]) / rig.hip_height
    reach = np.where(in_arm, _CENTRE_LINE * elbow, _BREASTBONE * flank)
    members.append((regions == RIBS) & (np.abs(points[:, 0]) < reach))
    values = weights[..., None] * np.column_stack([points, np.ones(len(points))])[:, None]
    columns = 4 * joints[..., None].astype(np.intp) + np.arange(4)
    skin = sparse.csr_array(
        (values.ravel(), columns.ravel(), 16 * np.arange(len(points) + 1)),
        (len(points), 4 * len(owners)),
    )
    return BodyVolume(
        rump=float((girdles[HIND, 2] - trunk[:, 2]).max(initial=_THINNEST)),
        breast=float((girdles[FRONT, 1] - keel[:, 1]).max(initial=_SHALLOWEST_BREAST)),
        flank=float(flank),
        extent=float(np.linalg.norm(points, axis=1).max()),
        skins=tuple(skin[np.flatnonzero(own)] for own in members),
    )
