"""Turn runs of bones into the nodes of a map: with bare joints put in, and twist bones left out."""

from itertools import pairwise

import numpy as np

from purrform.geometry.arrays import Floats
from purrform.rig.finding.body import SAME_PLACE, Body
from purrform.rig.finding.limbs import Limb
from purrform.rig.finding.linking import Links
from purrform.rig.joints import joint_nodes

MOST_IN_A_LEG = 8


def leg_nodes(body: Body, links: Links, limb: Limb, up: Floats, trunk: set[int]) -> list[int]:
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
    nodes = _without_twists(body, threaded(body, nodes, bare, 2 * girth))
    nodes = _without_segments(body, nodes) + tip_of(body, links.below[chain[-1]])
    while len(nodes) > MOST_IN_A_LEG:
        places = np.array([body.places[node] for node in nodes])
        bends = [_to_line(places[[n]], places[[n - 1, n + 1]])[0] for n in range(1, len(nodes) - 1)]
        del nodes[1 + int(np.argmin(bends))]
    return nodes


def bare_ancestors(body: Body, nodes: list[int]) -> list[int]:
    """The joints that move no skin themselves, and that some of `nodes` hang from."""
    joints = joint_nodes(body.model)
    above = dict.fromkeys(n for node in nodes for n in body.tree.lineage(node)[1:])
    return [n for n in above if n in joints and n not in body.nodes]


def threaded(body: Body, nodes: list[int], extras: list[int], within: float) -> list[int]:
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


def tip_of(body: Body, bones: list[int]) -> list[int]:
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


def _down_to_the_paw(body: Body, links: Links, limb: Limb, up: Floats) -> list[int]:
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


def _is_twist(body: Body, links: Links, bone: int) -> bool:
    """Whether a bone ends a branch, and lies on the way from its parent to a sibling."""
    parent = links.parents[bone]
    return not links.children[bone] and any(
        _on_the_way(*body.at[[parent, bone, other]]) for other in links.children[parent]
    )


def _on_the_way(start: Floats, place: Floats, end: Floats) -> bool:
    length, left = np.linalg.norm(end - start), np.linalg.norm(end - place)
    return bool(left > 0.1 * length > _to_line(place[None], np.array([start, end]))[0])


def _without_twists(body: Body, nodes: list[int]) -> list[int]:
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


def _without_segments(body: Body, nodes: list[int]) -> list[int]:
    """Rigify cuts each long bone in half so that it can twist, but it bends only at its ends."""
    places = np.array([body.places[node] for node in nodes])
    misses = np.linalg.norm(places[1:-1] - (places[:-2] + places[2:]) / 2, axis=1)
    halves = 1 + np.flatnonzero(misses < 0.01 * np.linalg.norm(places[2:] - places[:-2], axis=1))
    if len(halves) < 2 or (np.diff(halves) < 2).any() or len(nodes) - len(halves) < 3:
        return nodes
    return [node for n, node in enumerate(nodes) if n not in halves]


def _to_line(points: Floats, line: Floats) -> Floats:
    """Each point's distance from a polyline."""
    gaps = [np.linalg.norm(points - line[0], axis=1)]
    for a, b in pairwise(line):
        share = ((points - a) @ (b - a) / max((b - a) @ (b - a), 1e-12)).clip(0, 1)
        gaps.append(np.linalg.norm(points - a - np.outer(share, b - a), axis=1))
    least: Floats = np.min(gaps, axis=0)
    return least
