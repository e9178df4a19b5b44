"""Find the parts that hang or wobble, such as trunks, ears and bellies, and tell them from horns.

A bone's name decides where it says anything. Otherwise its skin does. Lengths are hip heights.
"""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from purrform.body.surface import Patch, Surface
from purrform.geometry.arrays import Floats, Ints
from purrform.geometry.curves import lengths
from purrform.rig.bone_names import telling_words
from purrform.rig.model import Rig

# It bends, it wobbles as one lump, it rocks at its root, or it does none of those.
Kind = Literal["chain", "bulge", "wing", "rigid"]

_NAMES: dict[Kind, str] = {  # the first that a part's names hold decides
    "rigid": "horn antler tusk tooth teeth fang eye eyeball eyelid lid brow eyebrow lip tongue jaw "
    "mouth cheek saddle rider spike shell armor armour twist roll helper fix ik pole target ctrl "
    "clavicle collar shoulder scapula rib ribcage pelvis hip rump breast "
    "geweih corne cuerno 角",
    "chain": "ear ohr oreille oreja orelha orecchio mimi 耳 proboscis mane hair forelock beard "
    "goatee dewlap wattle tail rein rope leash stirrup tassel whisker barbel antenna antennae "
    "tentacle cape scarf",
    "wing": "wing flugel aile 翼",
    "bulge": "belly stomach tummy paunch udder fat jiggle bauch ventre 腹",
}
_WORDS = {kind: set(words.split()) for kind, words in _NAMES.items()}

_SMALLEST, _EAR = 0.06, 0.35  # lengths: of any part, and of a short ear
# A seam's length squared, over the area inside it. It is 6 for a dome and 13 for a flat disc.
_STICKS_OUT = 6.0
_FLAT, _SLENDER = 1.7, 3.0  # width over thickness, and length over width
_CENTRAL = 0.25  # share of its own width by which a part of the midline may lie to one side
_HANGS, _RISES = -0.75, 0.3  # sines of a part's slope
_SAME_PLACE = 0.01
_BLENDED = 0.1  # share of its skin


@dataclass(frozen=True, eq=False)
class LoosePart:
    kind: Kind
    joints: tuple[int, ...]  # those that bend it, from its root. Each is the parent of the next.
    host: int  # the joint of the anatomy that it is fixed to
    skin: Patch
    tip: Floats
    length: float
    width: float
    thickness: float
    slope: float  # the sine of its rise from root to tip

    @property
    def is_flat(self) -> bool:
        return self.width > _FLAT * self.thickness

    @property
    def is_central(self) -> bool:
        return bool(abs(self.skin.middle[0]) < _CENTRAL * self.width)


def find_loose_parts(rig: Rig, ends: Ints, surface: Surface) -> list[LoosePart]:
    """`ends` is one past the last joint of each joint's subtree."""
    anatomy, parents = rig.anatomy, rig.skeleton.parents
    rest, words = rig.skeleton.rest / rig.hip_height, telling_words(rig.skeleton.names)
    hosts, skinned = hosts_of(rig), np.asarray(surface.weights.sum(axis=0) > 0)
    bearers = {*anatomy.spine, *anatomy.neck, anatomy.head, *anatomy.tail, anatomy.jaw}
    fixed = np.asarray(hosts == np.arange(len(hosts)))
    known = fixed | np.isin(np.arange(len(hosts)), [*anatomy.ears, anatomy.belly or 0])

    def branches(joint: int) -> list[int]:
        children = np.flatnonzero(parents == joint).tolist()
        return [child for child in children if skinned[child : ends[child]].any()]

    found, past = [], 0
    for root in range(1, len(parents)):
        if root < past or fixed[root] or hosts[root] not in bearers:
            continue
        # A bone that bears several parts, as a face does, is no part itself.
        forks = len(branches(root)) > 1 and _named(words[root]) in (None, "rigid")
        if known[root + 1 : ends[root]].any() or (forks and not known[root]):
            continue
        if (skin := surface.patch(range(root, ends[root]))) is None:
            continue
        chain = [root]
        while len(after := branches(chain[-1])) == 1:
            chain += after
        part = _measured(chain, int(hosts[root]), rest, skin)
        kind = _named(words[root]) or _by_shape(rig, part)
        if root == anatomy.belly:
            kind = "bulge"
        elif "trunk" in words[root] and part.host == anatomy.head:
            kind = "chain"
        elif not _named(words[root]) and _named(words[chain[-1]]) == "rigid":
            kind = "rigid"
        if kind != "rigid" and part.length > _SMALLEST:
            joints = part.joints if kind == "chain" else (root,)
            found.append(LoosePart(**{**vars(part), "kind": kind, "joints": joints}))
            past = ends[root]
        elif _named(words[root]) == "rigid" or (skinned[root] and _sticks_out(skin)):
            # The end of a horn is horn too. What is named as loose may still hang from it.
            named = [j for j in range(root + 1, ends[root]) if _named(words[j]) == "chain"]
            past = min(named, default=ends[root])
    return found


def hosts_of(rig: Rig) -> Ints:
    """For each joint, the nearest at or above it that the solver poses, ears and belly aside."""
    anatomy, hosts = rig.anatomy, np.arange(len(rig.skeleton.parents))
    posed = {*anatomy.spine, *anatomy.neck, anatomy.head, *anatomy.tail, anatomy.jaw, *anatomy.eyes}
    posed |= {lid.joint for lid in anatomy.eyelids}
    posed |= {
        j for leg in anatomy.legs for j in (leg.blade, leg.upper, leg.lower, leg.foot, leg.toes)
    }
    for joint, parent in enumerate(rig.skeleton.parents.tolist()):
        if joint not in posed and parent >= 0:
            hosts[joint] = hosts[parent]
    return hosts


def _named(words: set[str]) -> Kind | None:
    return next((kind for kind, own in _WORDS.items() if words & own), None)


def _sticks_out(skin: Patch) -> bool:
    return bool(skin.seam**2 < _STICKS_OUT * skin.areas.sum())


def _measured(chain: list[int], host: int, rest: Floats, skin: Patch) -> LoosePart:
    root = rest[chain[0]]
    reach = lengths(skin.points - root)
    tip = skin.points[reach > 0.9 * reach.max()].mean(axis=0) if reach.any() else root
    length = max(float(reach.max()), 1e-9)
    # Bones that go round an outline, or lie on one another, do not bend the part along its length.
    joints = chain[:1]
    for joint in chain[1:]:
        left = lengths(tip - rest[joint])
        if 0.05 * length < left < lengths(tip - rest[joints[-1]]) - 0.02 * length:
            joints.append(joint)
    # A curved part is measured bone by bone, since as a whole it would seem wide.
    stations = np.vstack([rest[joints], tip])
    nearest = lengths(skin.points[:, None] - (stations[1:] + stations[:-1]) / 2).argmin(axis=1)
    sections = []
    for index, bone in enumerate(np.diff(stations, axis=0)):
        if (own := nearest == index).sum() > 2:
            across = skin.points[own] @ np.linalg.svd(bone[None])[2][1:].T
            spread = np.cov(across.T, aweights=skin.areas[own], bias=True)
            sections.append(np.sqrt(8 * np.linalg.eigvalsh(spread).clip(1e-8)))  # a ring's diameter
    thickness, width = np.median(sections, axis=0).tolist() if sections else (length, length)
    slope = float((tip - root)[1] / length)
    return LoosePart("rigid", tuple(joints), host, skin, tip, length, width, thickness, slope)


def _by_shape(rig: Rig, part: LoosePart) -> Kind:
    anatomy, rest, skin = rig.anatomy, rig.skeleton.rest / rig.hip_height, part.skin
    bones, is_flat = len(part.joints), part.is_flat
    if lengths(rest[part.joints[0]] - rest[part.host]) < _SAME_PLACE:
        return "rigid"  # a second skin's copy of a bone
    is_soft = bones > 1 or skin.blended > _BLENDED
    if part.host in anatomy.spine and part.is_central and part.length < _SLENDER * part.width:
        hip, shoulder = rest[[leg.upper for leg in anatomy.legs[:2]]]
        _, height, station = skin.middle
        is_under = height < min(hip[1], rest[part.host, 1]) and hip[2] < station < shoulder[2]
        is_under = is_under and part.slope < _RISES
        if is_under and abs(part.tip[2] - rest[part.joints[0], 2]) < (shoulder[2] - hip[2]) / 2:
            return "bulge" if is_soft or _sticks_out(skin) else "rigid"
    if part.joints[0] in anatomy.ears:  # a long, round one that stands up is more likely a horn
        return "chain" if is_flat or part.slope < _HANGS or part.length < _EAR else "rigid"
    if not _sticks_out(skin) or part.length < part.width:
        return "rigid"  # it only shapes the skin, as a twist bone or a cheek does
    if lengths(skin.points - rest[part.joints[0]]).min() > part.length / 2:
        return "rigid"  # its bone is only a pivot, as an eye's is
    if part.slope < _HANGS and is_soft and part.length > _SLENDER * part.thickness:
        return "chain"
    if part.host == anatomy.jaw:  # a tongue
        return "rigid"
    if part.host == anatomy.head and not part.is_central:  # ears are flat, and horns are round
        return "chain" if is_flat and is_soft and part.length > _EAR else "rigid"
    if part.host in anatomy.neck and part.is_central and is_flat and is_soft:  # a mane
        return "chain"
    is_rope = bones > 2 and part.length > _SLENDER * part.width
    return "chain" if is_rope and (part.slope < _RISES or part.host != anatomy.head) else "rigid"
