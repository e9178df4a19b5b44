"""Pairs of like limbs: legs, but also ears, wings, ribs and horns."""

from collections.abc import Collection
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from purrform.geometry.arrays import Floats
from purrform.rig.detect.body import Body, Links, Mirror

_ENDS, _PAIRS = 40, 14  # how many of each are considered


@dataclass(frozen=True, eq=False)
class Limb:
    chain: list[int]  # bones, from the trunk out
    bones: list[int]  # with all that branches from them
    length: float  # to the end of its skin
    mass: float
    start: Floats  # where it leaves the trunk, past any collar bone
    end: Floats  # the skin of its last part, (points, 3)


@dataclass(frozen=True, eq=False)
class Pair:
    limbs: tuple[Limb, Limb]
    likeness: float  # 0 to 1

    @property
    def bones(self) -> list[int]:
        return self.limbs[0].bones + self.limbs[1].bones

    @property
    def length(self) -> float:
        return (self.limbs[0].length + self.limbs[1].length) / 2

    @property
    def mass(self) -> float:
        return (self.limbs[0].mass + self.limbs[1].mass) / 2

    @property
    def start(self) -> Floats:
        return (self.limbs[0].start + self.limbs[1].start) / 2

    @property
    def bulk(self) -> float:
        """0 to 1: whether it is big enough to stand on."""
        return float(np.tanh(self.length / 0.6) * np.tanh(np.sqrt(self.mass / 0.02)))


def ratio(a: float, b: float) -> float:
    return min(a, b) / max(a, b, 1e-12)


def find_pairs(body: Body, links: Links, mirror: Mirror, pinned: Collection[int]) -> list[Pair]:
    """The likeliest pairs. Those that hold `pinned` bones come first."""
    reach = [
        float(np.linalg.norm(body.points[skin] - at, axis=1).max())
        for skin, at in zip(body.skin, body.at, strict=True)
    ]
    runs, lengths = _runs(body, links, reach)
    ends = sorted(runs, key=lambda end: -body.mass[runs[end]].sum())[:_ENDS]
    ends += [end for end in runs if end not in ends and set(runs[end]) & set(pinned)]
    made: dict[tuple[int, int], Limb] = {}

    def limb(chain: list[int]) -> Limb:
        key = chain[0], chain[-1]
        if key not in made:
            made[key] = _limb(body, links, chain, reach[chain[-1]])
        return made[key]

    lines = {end: links.lineage(end)[::-1] for end in ends}
    pairs = []
    for a, b in combinations(ends, 2):
        shared = len(set(lines[a]) & set(lines[b]))
        chains, cuts = _trimmed(body, links, mirror, lines[a][shared:], lines[b][shared:])
        one, other = (limb(_past_forks(links, chain, lengths)) for chain in chains)
        # A toe or a twist bone is no limb of its own.
        if all(
            limb(runs[each.chain[-1]]).length > 0.4 * each.length
            or set(runs[each.chain[-1]]) & set(pinned)
            for each in (one, other)
        ):
            pairs.append(Pair((one, other), _likeness(body, mirror, one, other) * 0.75**cuts))
    pairs.sort(key=lambda pair: -pair.likeness * pair.bulk)
    held = [pair for pair in pairs[_PAIRS:] if set(pair.bones) & set(pinned)]
    held.sort(key=lambda pair: -len(set(pair.bones) & set(pinned)))
    return pairs[:_PAIRS] + held[:_PAIRS]


def _runs(body: Body, links: Links, reach: list[float]) -> tuple[dict[int, list[int]], Floats]:
    """Split the tree into runs, by the bone at each one's end. The longest goes on at a fork.

    Also gives the length of the longest way out from each bone.
    """
    runs: dict[int, list[int]] = {}
    longest: dict[int, tuple[float, int]] = {}
    for bone in [*links.parents][:0:-1]:
        length, end = max(
            (
                (longest[c][0] + float(np.linalg.norm(body.at[c] - body.at[bone])), longest[c][1])
                for c in links.children[bone]
            ),
            default=(reach[bone], bone),
        )
        longest[bone] = length, end
        runs.setdefault(end, []).insert(0, bone)
    return runs, np.array([longest.get(bone, (0, 0))[0] for bone in range(len(reach))])


def _past_forks(links: Links, chain: list[int], lengths: Floats) -> list[int]:
    """Leave out bones that a limb shares with another, as a foreleg may with a wing."""
    for n in range(len(chain) - 2, 0, -1):
        own = chain[n]
        for other in links.children[chain[n - 1]]:
            big = lengths[other] > 0.7 * lengths[own] and links.load[other] > 0.5 * links.load[own]
            if other != own and big and lengths[own] > 0.5 * lengths[chain[0]]:
                return chain[n:]
    return chain


def _trimmed(
    body: Body, links: Links, mirror: Mirror, *chains: list[int]
) -> tuple[tuple[list[int], ...], int]:
    """Take bones of the trunk off the tops of two chains that leave it at different places."""
    cuts, midline = 0, mirror.central(body)
    while True:
        light, heavy = sorted(chains, key=lambda chain: links.load[chain[0]])
        central = [c for c in chains if len(c) > 1 and midline[c[0]]]
        if len(central) == 1 and any(mirror.sides[c[0]] for c in chains):
            del central[0][0]
        elif len(heavy) > 1 and links.load[light[0]] < 0.6 * links.load[heavy[0]]:
            if mirror.twins[heavy[0]] == light[0]:
                return chains, cuts
            del heavy[0]
        else:
            return chains, cuts
        cuts += 1


def _limb(body: Body, links: Links, chain: list[int], reach: float) -> Limb:
    joints = body.at[chain]
    steps = np.append(np.linalg.norm(np.diff(joints, axis=0), axis=1), reach)
    left = np.cumsum(steps[::-1])[::-1]
    last = chain[int(np.argmax(left <= max(0.35 * left[0], reach)))]
    end = body.skin_of(links.below[last])
    start = joints[min(1, len(chain) - 1)] if len(chain) > 4 else joints[0]
    mass = float(links.load[chain[0]])
    return Limb(chain, links.below[chain[0]], left[0], mass, start, end[:: 1 + len(end) // 200])


def _likeness(body: Body, mirror: Mirror, one: Limb, other: Limb) -> float:
    alike = ratio(one.mass, other.mass) ** 0.7 * ratio(one.length, other.length) ** 2
    alike *= ratio(len(one.chain), len(other.chain)) ** 0.7
    a, b = (float(mirror.across(body.centre_of(limb.chain))) for limb in (one, other))
    twinned = np.isin(mirror.twins[one.chain], other.bones).mean()
    mirrored = 0.6 + 0.4 * twinned if a * b < 0 and ratio(abs(a), abs(b)) > 0.25 else 0.05
    trust = np.clip(2.5 * mirror.quality - 0.75, 0, 1)
    return float(alike * (1 - trust + trust * mirrored))
