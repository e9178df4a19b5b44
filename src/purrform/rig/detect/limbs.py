"""Find pairs of like limbs (legs, but also ears, wings and horns), and the joints down a leg."""

from collections.abc import Collection
from dataclasses import dataclass
from itertools import combinations, pairwise

import numpy as np

from purrform.geometry.arrays import Floats
from purrform.rig.detect.body import SAME_PLACE, BodyShape
from purrform.rig.detect.hierarchy import BoneTree, Mirror
from purrform.rig.skin import joint_nodes

_ENDS, _PAIRS = 40, 14  # how many of each are considered

_MOST_IN_A_LEG = 8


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


def find_pairs(
    body: BodyShape, links: BoneTree, mirror: Mirror, pinned: Collection[int]
) -> list[Pair]:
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


def ratio(a: float, b: float) -> float:
    return min(a, b) / max(a, b, 1e-12)


def leg_nodes(
    body: BodyShape, links: BoneTree, limb: Limb, up: Floats, trunk: set[int]
) -> list[int]:
    """A leg from the top down. `trunk` holds the nodes that other parts hang from."""
    chain = _down_to_the_paw(body, links, limb, up)
    # A breast or a rib can come between a leg and the trunk in the skin, but is not above it.
    while len(chain) > 3 and not body.hangs_from(chain[1], chain[0]):
        if (body.at[chain[0]] - body.at[chain[1]]) @ up > -0.05 * limb.length:
            break
        del chain[0]
    nodes = [body.nodes[bone] for bone in chain]
    skin = body.skin_of(limb.bones)
    girth = max(float(np.median(_to_line(skin, body.at[chain]))), 0.05 * limb.length)
    bare = [n for n in bare_ancestors(body, nodes) if n not in trunk]
    nodes = _without_twists(body, with_inserted(body, nodes, bare, 2 * girth))
    nodes = _without_segments(body, nodes) + tip_of(body, links.below[chain[-1]])
    while len(nodes) > _MOST_IN_A_LEG:
        places = np.array([body.places[node] for node in nodes])
        bends = [_to_line(places[[n]], places[[n - 1, n + 1]])[0] for n in range(1, len(nodes) - 1)]
        del nodes[1 + int(np.argmin(bends))]
    return nodes


def bare_ancestors(body: BodyShape, nodes: list[int]) -> list[int]:
    """The joints that move no skin themselves, and that some of `nodes` hang from."""
    joints = joint_nodes(body.model)
    above = dict.fromkeys(n for node in nodes for n in body.tree.lineage(node)[1:])
    return [n for n in above if n in joints and n not in body.nodes]


def with_inserted(body: BodyShape, nodes: list[int], extras: list[int], within: float) -> list[int]:
    """Put each of `extras` that lies along a chain into it, where it makes the least detour."""
    nodes = [*nodes]
    for extra in extras:
        place, line = body.places[extra], np.array([body.places[node] for node in nodes])
        gaps = np.linalg.norm(line - place, axis=1)
        nearest = int(gaps.argmin())
        if gaps[nearest] < SAME_PLACE:
            # Of two joints at one place, the one that the chain goes on from does the bending.
            held = [body.tree.lineage(node) for node in nodes[nearest : nearest + 2]]
            if len(held) == 2 and extra in held[0] and extra in held[1]:
                nodes[nearest] = nodes[nearest] if nodes[nearest] in held[1] else extra
        elif _to_line(place[None], line)[0] < within:
            detours = gaps[:-1] + gaps[1:] - np.linalg.norm(np.diff(line, axis=0), axis=1)
            nodes.insert(int(np.argmin([gaps[0], *detours, gaps[-1]])), extra)
    return nodes


def tip_of(body: BodyShape, bones: list[int]) -> list[int]:
    """The bare node that marks where the last bone of a chain ends, if there is one."""
    if len(bones) > 1:
        return []
    skin, joint = body.skin_of(bones), body.at[bones[0]]
    carriers = {n for node in body.nodes for n in body.tree.lineage(node)}
    tips = []
    for child in body.children_of(body.nodes[bones[0]]):
        place = body.places[child]
        length = np.linalg.norm(place - joint)
        miss = np.linalg.norm(skin - place, axis=1).min()
        onward = (place - joint) @ (body.centre[bones[0]] - joint) > 0
        if child not in carriers and length > SAME_PLACE and miss < 0.7 * length and onward:
            tips.append((length, child))
    return [max(tips)[1]] if tips else []


def _runs(
    body: BodyShape, links: BoneTree, reach: list[float]
) -> tuple[dict[int, list[int]], Floats]:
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


def _limb(body: BodyShape, links: BoneTree, chain: list[int], reach: float) -> Limb:
    joints = body.at[chain]
    steps = np.append(np.linalg.norm(np.diff(joints, axis=0), axis=1), reach)
    left = np.cumsum(steps[::-1])[::-1]
    last = chain[int(np.argmax(left <= max(0.35 * left[0], reach)))]
    end = body.skin_of(links.below[last])
    start = joints[min(1, len(chain) - 1)] if len(chain) > 4 else joints[0]
    mass = float(links.load[chain[0]])
    return Limb(chain, links.below[chain[0]], left[0], mass, start, end[:: 1 + len(end) // 200])


def _trimmed(
    body: BodyShape, links: BoneTree, mirror: Mirror, *chains: list[int]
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


def _past_forks(links: BoneTree, chain: list[int], lengths: Floats) -> list[int]:
    """Leave out bones that a limb shares with another, as a foreleg may with a wing."""
    for n in range(len(chain) - 2, 0, -1):
        own = chain[n]
        for other in links.children[chain[n - 1]]:
            big = lengths[other] > 0.7 * lengths[own] and links.load[other] > 0.5 * links.load[own]
            if other != own and big and lengths[own] > 0.5 * lengths[chain[0]]:
                return chain[n:]
    return chain


def _likeness(body: BodyShape, mirror: Mirror, one: Limb, other: Limb) -> float:
    alike = ratio(one.mass, other.mass) ** 0.7 * ratio(one.length, other.length) ** 2
    alike *= ratio(len(one.chain), len(other.chain)) ** 0.7
    a, b = (float(mirror.across(body.centre_of(limb.chain))) for limb in (one, other))
    twinned = np.isin(mirror.twins[one.chain], other.bones).mean()
    mirrored = 0.6 + 0.4 * twinned if a * b < 0 and ratio(abs(a), abs(b)) > 0.25 else 0.05
    trust = np.clip(2.5 * mirror.quality - 0.75, 0, 1)
    return float(alike * (1 - trust + trust * mirrored))


def _down_to_the_paw(body: BodyShape, links: BoneTree, limb: Limb, up: Floats) -> list[int]:
    """Follow the limb to the ground, and stop where it fans into digits."""
    lows = {bone: (body.skin_of([bone]) @ up).min() for bone in limb.bones}
    floor = min(lows.values())
    tall = body.at[limb.chain[0]] @ up - floor
    chain = [limb.chain[0]]
    while branches := links.children[chain[-1]]:
        branches = [b for b in branches if not _is_twist(body, links, b)] or branches
        depth = {b: min(lows[each] for each in links.below[b]) - floor for b in branches}
        lowest = min(depth.values())
        grounded = [b for b in branches if depth[b] < lowest + 0.08 * tall]
        grounded.sort(key=lambda b: -links.load[b])
        low = (body.at[grounded[0]] @ up - floor) < 0.3 * tall
        fans = low and links.load[grounded[1:]].sum() > 0.4 * links.load[grounded[0]]
        if fans or lowest > lows[chain[-1]] - floor + 0.15 * tall:
            break
        chain.append(grounded[0])
    return chain


def _is_twist(body: BodyShape, links: BoneTree, bone: int) -> bool:
    """Whether a bone ends a branch, and lies on the way from its parent to a sibling."""
    parent = links.parents[bone]
    return not links.children[bone] and any(
        _on_the_way(*body.at[[parent, bone, other]]) for other in links.children[parent]
    )


def _on_the_way(start: Floats, place: Floats, end: Floats) -> bool:
    length, left = np.linalg.norm(end - start), np.linalg.norm(end - place)
    return bool(left > 0.1 * length > _to_line(place[None], np.array([start, end]))[0])


def _to_line(points: Floats, line: Floats) -> Floats:
    """Each point's distance from a polyline."""
    gaps = [np.linalg.norm(points - line[0], axis=1)]
    for a, b in pairwise(line):
        share = ((points - a) @ (b - a) / max((b - a) @ (b - a), 1e-12)).clip(0, 1)
        gaps.append(np.linalg.norm(points - a - np.outer(share, b - a), axis=1))
    least: Floats = np.min(gaps, axis=0)
    return least


def _without_twists(body: BodyShape, nodes: list[int]) -> list[int]:
    """Drop joints that only lie along a bone which runs on past them to the next."""
    kept = [*nodes]
    for node in nodes[1:-1]:
        n = kept.index(node)
        onward = [k for k in kept[n + 1 :] if node not in body.tree.lineage(k)]
        if not onward or not _on_the_way(*(body.places[k] for k in (kept[n - 1], node, onward[0]))):
            continue
        ends = [body.places[child] for child in body.children_of(kept[n - 1])]
        if kept[n - 1] in body.tree.lineage(onward[0]) or any(
            np.linalg.norm(end - body.places[onward[0]]) < SAME_PLACE for end in ends
        ):
            kept.remove(node)
    return kept


def _without_segments(body: BodyShape, nodes: list[int]) -> list[int]:
    """Drop the joints with which Rigify halves each long bone. They twist, but do not bend."""
    places = np.array([body.places[node] for node in nodes])
    misses = np.linalg.norm(places[1:-1] - (places[:-2] + places[2:]) / 2, axis=1)
    halves = 1 + np.flatnonzero(misses < 0.01 * np.linalg.norm(places[2:] - places[:-2], axis=1))
    if len(halves) < 2 or (np.diff(halves) < 2).any() or len(nodes) - len(halves) < 3:
        return nodes
    return [node for n, node in enumerate(nodes) if n not in halves]
