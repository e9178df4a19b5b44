"""The line from the tip of the tail to the head, and where its parts begin."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import combinations, pairwise

import numpy as np

from purrform.geometry.arrays import Bools, Floats
from purrform.rig.detect.body import SAME_PLACE, Body, Links, Mirror, spread, unit
from purrform.rig.detect.limbs import Limb, Pair, ratio
from purrform.rig.skin import joint_nodes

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


@dataclass(frozen=True, eq=False)
class Figure:
    body: Body
    links: Links
    mirror: Mirror
    hind: Pair
    fore: Pair
    up: Floats
    forward: Floats

    @property
    def left(self) -> Floats:
        return np.cross(self.up, self.forward)

    def girdle(self, pair: Pair) -> Floats:
        """Between the hips or the shoulders: past a collar bone that starts near the middle."""
        tops = []
        for limb in pair.limbs:
            joints = self.body.at[limb.chain]
            out = np.abs((joints - pair.start) @ self.left)
            tops.append(joints[int(len(joints) > 4 and out[0] < 0.6 * np.median(out))])
        between: Floats = (tops[0] + tops[1]) / 2
        return between

    def station(self, places: Floats) -> Floats:
        """How far forward places are: 0 at the hips, and 1 at the shoulders."""
        hips, shoulders = (float(self.girdle(p) @ self.forward) for p in (self.hind, self.fore))
        stations: Floats = (places @ self.forward - hips) / max(shoulders - hips, 1e-6)
        return stations


def paired_bones(figure: Figure) -> Bools:
    """Bones with a twin, even where a turned head takes its ears out of the body's mirror."""
    body, links = figure.body, figure.links
    paired: Bools = figure.mirror.sides != 0
    for children in links.children:
        for a, b in combinations(children, 2):
            apart = body.centre[a] - body.centre[b]
            outs = (body.centre[[a, b]] - body.at[links.parents[a]]) @ figure.left
            alike = ratio(*body.mass[[a, b]]) > 0.75 and ratio(*links.load[[a, b]]) > 0.5
            alike &= outs[0] * outs[1] < 0 and ratio(*np.abs(outs)) > 0.3
            if alike and abs(apart @ figure.left) > 0.7 * np.linalg.norm(apart):
                paired[links.below[a] + links.below[b]] = True
    return paired


_FACE_RIG = 30  # bones: more than ears, horns, a jaw and a tongue come to
_NOT_THE_HEAD = {"neck", "jaw", "ear", "eye", "extra"}


def find_nape(figure: Figure, line: list[int]) -> int | None:
    """Where the model's own spine ends, if `line` strays from it by way of a throat or a jaw."""
    body, links, paired = figure.body, figure.links, paired_bones(figure)
    legs = {*figure.hind.bones, *figure.fore.bones}
    stations = figure.station(body.at)
    for bone, onward in pairwise(line):
        own = body.nodes[onward] in body.children_of(body.nodes[bone])
        if stations[bone] < 0 or (own and "extra" not in body.hints[onward]):
            continue
        chain = [bone]
        while ahead := [
            b
            for b in links.children[chain[-1]]
            if body.nodes[b] in body.children_of(body.nodes[chain[-1]])
            if not (paired[b] or b in legs or body.hints[b] - {"neck", "head"})
            if stations[b] > stations[chain[-1]] + 0.01
        ]:
            chain.append(max(ahead, key=lambda b: stations[links.below[b]].max()))
        above = (body.at[chain[-1]] - body.at[onward]) @ figure.up > 0
        if len(chain) > 1 and chain[-1] not in line and stations[chain[-1]] > 1 and above:
            return chain[-1]
    return None


def head_scores(figure: Figure, bones: list[int]) -> dict[int, float]:
    """A head is a compact lump of fine skin on one bone, from which ears and a jaw branch."""
    body, links = figure.body, figure.links
    if not bones:
        return {}
    spine = links.parents[figure.hind.limbs[0].chain[0]]
    paths = [links.path(spine, bone) for bone in range(len(body.nodes))]
    scores, faced = {}, _faced(figure, bones)
    for n, bone in enumerate(bones):
        beyond = [other for other, path in enumerate(paths) if bone in path]
        beyond = [b for b in beyond if b not in figure.fore.bones]
        branches = [b for b in beyond if paths[b][-2:-1] == [bone] and b not in bones]
        _, wide, long = spread(body.skin_of(beyond))
        score = body.mass[bone] / body.mass[bones].max()
        branching = 0.7 * figure.mirror.sides[branches].any() + 0.3 * bool(branches)
        score += (1.5 + branching) * body.detail[bone] / body.detail[bones].max()
        score += 0.5 * (n == len(bones) - 1) - 0.8 * np.clip(long / wide - 2.2, 0, 2.5)
        hints = body.hints[bone]
        named = "head" in hints and not body.hinted(bones[:n], "head")
        score += 2 * named + 4 * (bone == faced) - bool(hints & _NOT_THE_HEAD)
        scores[bone] = float(score)
    return scores


def _faced(figure: Figure, bones: list[int]) -> int | None:
    """The end of the neck's own chain, if a face rig lies past it and takes the head's skin."""
    body = figure.body
    chain = bones[:1]
    for bone in bones[1:]:
        step = body.at[bone] - body.at[chain[-1]]
        loose = body.tree.parents[body.nodes[bone]] != body.nodes[chain[-1]]
        veers = len(chain) > 1 and unit(step) @ unit(body.at[chain[-1]] - body.at[chain[-2]]) < 0.5
        named = body.hints[bone] - {"neck", "head"}
        if loose or veers or named or np.linalg.norm(step) < SAME_PLACE:
            break
        chain.append(bone)
    if len(chain) < 2:
        return None
    past = (body.at - body.at[chain[-1]]) @ (body.at[chain[-1]] - body.at[chain[0]]) > 0
    past[figure.fore.bones] = False
    return chain[-1] if past.sum() >= _FACE_RIG else None


@dataclass(frozen=True)
class Backbone:
    """Nodes, as a map lists them."""

    spine: list[int]
    neck: list[int]
    head: int | None
    tail: list[int]
    head_lead: float  # by how much the head beat the next best joint


def find_backbone(figure: Figure, pins: Mapping[str, int | None]) -> Backbone:
    """`pins` may give a bone, or None, for "head" and "tail"."""
    body, links = figure.body, figure.links
    legs = {*figure.hind.bones, *figure.fore.bones}
    back = _end(figure, figure.hind, -1, pins.get("tail"))
    front = _end(figure, figure.fore, 1, pins.get("head"))
    if "head" not in pins and (nape := find_nape(figure, links.path(back, front))) is not None:
        front = _end(figure, figure.fore, 1, nape)
    bones = _ironed(figure, [bone for bone in links.path(back, front) if bone not in legs])
    line = _with_carriers(figure, [body.nodes[bone] for bone in bones])

    pinned = {part: body.nodes[bone] for part, bone in pins.items() if bone is not None}
    first = line.index(pinned["tail"]) + 1 if pinned.get("tail") in line[:-1] else 0
    last = line.index(pinned["head"]) if pinned.get("head") in line[first + 1 :] else len(line)
    pelvis = first + _seat(figure, line[first:last], figure.hind)
    if pelvis > first and _is_rump(figure, line[pelvis - 1], line[pelvis]):
        pelvis -= 1
    chest = pelvis + _seat(figure, line[pelvis:last], figure.fore)
    tail, spine, ahead = line[:pelvis][::-1], line[pelvis : chest + 1], line[chest + 1 :]
    if tail and tail[-1] in body.nodes:
        tail += tip_of(body, links.below[body.nodes.index(tail[-1])])
    if not set(tail) & set(body.nodes) or pins.get("tail", 0) is None:
        tail = []

    scores = head_scores(figure, [body.nodes.index(n) for n in ahead if n in body.nodes])
    if pins.get("head", 0) is None or not scores:
        return Backbone(spine, [], None, tail, 0.0)
    ranked = sorted(scores.values(), reverse=True)
    head = pinned.get("head", body.nodes[max(scores, key=lambda bone: scores[bone])])
    neck = ahead[: ahead.index(head)] if head in ahead else []
    return Backbone(spine, neck, head, tail, ranked[0] - ranked[1] if len(ranked) > 1 else 1.0)


def _end(figure: Figure, pair: Pair, sign: int, through: int | None) -> int:
    """The bone that ends the weightiest line out of the trunk, past a pair of legs."""
    body, links = figure.body, figure.links
    legs = {*figure.hind.bones, *figure.fore.bones}
    stations = figure.station(body.centre)
    beyond = stations - 1 if sign > 0 else -stations
    worth = np.sqrt(body.mass) * np.clip(0.1 + beyond, -0.05, 0.6)
    worth *= np.where(paired_bones(figure), np.where(beyond > 0.4, 0.02 * (sign < 0), 0), 1)
    for bone, hints in enumerate(body.hints):
        if hints & {"head" if sign > 0 else "tail"} and worth[bone] > 0:
            worth[bone] *= 3
        elif hints & {"extra", "ear", "eye"} and worth[bone] > 0:
            worth[bone] *= 0.2
    start = links.parents[pair.limbs[0].chain[0]]
    totals = {}
    for bone in set(range(len(body.nodes))) - legs:
        path = links.path(start, bone)
        if through is None or through in path:
            totals[bone] = worth[path[1:]].sum() - 1e-6 * len(path)
    return max(totals, key=lambda bone: totals[bone])


def _is_rump(figure: Figure, node: int, pelvis: int) -> bool:
    """Whether a bone just behind the hips starts the spine, and so is no part of the tail."""
    body = figure.body
    if node not in body.nodes or body.tree.parents[pelvis] != node:
        return False
    bone = body.nodes.index(node)
    return bool(figure.station(body.at[bone]) > -0.3 and figure.station(body.centre[bone]) > -0.12)


def _ironed(figure: Figure, bones: list[int]) -> list[int]:
    """Leave out a belly, a rib or a saddle by which only the skin goes from bone to bone."""
    body, kept = figure.body, [*bones]
    for bone in bones:
        n = kept.index(bone)
        beside = kept[max(n - 1, 0) : n] + kept[n + 1 : n + 2]
        if not 0 < figure.station(body.centre[bone]) < 1 or not beside:
            continue
        if any(body.hangs_from(other, bone) for other in beside) and not _is_low(
            figure, body.at[bone]
        ):
            continue
        drop = (body.at[beside] - body.at[bone]) @ figure.up
        run = np.abs((body.at[beside] - body.at[bone]) @ figure.forward)
        if figure.mirror.sides[bone] or (drop > 0.8 * run + 0.05).all():
            kept.remove(bone)
    return kept


def _is_low(figure: Figure, place: Floats) -> bool:
    """Whether a place is nearer the ground than the trunk, as a root joint is."""
    ground = min((limb.end @ figure.up).min() for limb in figure.hind.limbs)
    top = min(figure.girdle(pair) @ figure.up for pair in (figure.hind, figure.fore))
    return bool(place @ figure.up < ground + 0.55 * (top - ground))


def _with_carriers(figure: Figure, line: list[int]) -> list[int]:
    """Add the joints along the line that its bones hang from, and that the skin passed by."""
    body = figure.body
    above = {n for node in line for n in body.tree.lineage(node)[1:]} - set(line)
    extras = [n for n in body.nodes if n in above] + bare_ancestors(body, line)
    extras = [n for n in extras if not _is_low(figure, body.places[n])]
    # A bare joint belongs if it is a link in the chain, or if the hind legs hang from it nearby.
    tops = [body.nodes[limb.chain[0]] for limb in figure.hind.limbs]
    extras = [
        n
        for n in extras
        if n in body.nodes
        or set(body.tree.lineage(n)) & set(line)
        or (body.tree.parents[tops[0]] == n and abs(figure.station(body.places[n])) < 0.25)
    ]
    trunk = np.linalg.norm(figure.girdle(figure.fore) - figure.girdle(figure.hind))
    return threaded(body, line, extras, 0.3 * float(trunk))


def _seat(figure: Figure, line: list[int], pair: Pair) -> int:
    """Which of a line of nodes carries a pair of legs: the pelvis or the chest."""
    body, fore = figure.body, pair is figure.fore
    top = body.tree.lineage(body.nodes[pair.limbs[0].chain[0]])
    holder = next((node for node in top if node in line), None)
    if fore and holder == line[-1]:  # a head does not carry legs
        return len(line) - 1
    costs = []
    for node in line:
        bone = body.nodes.index(node) if node in body.nodes else None
        places = [body.places[node], body.places[node] if bone is None else body.centre[bone]]
        outward = (
            figure.station(np.array(places)) - 1 if fore else -figure.station(np.array(places))
        )
        cost = 0.08 + np.maximum(-outward, 2.5 * outward).sum()
        if bone is not None and body.hinted([bone], "neck", "head", "tail"):
            cost *= 2.5
        if fore and outward[0] > 0 and holder is None:  # it starts past the shoulders, as necks do
            cost *= 1.5
        costs.append(cost * (0.4 if node == holder else 1))
    return int(np.argmin(costs))
