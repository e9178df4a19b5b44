"""Sort a model's parts into bones: a trunk, four legs, a neck, a head and a tail.

The node tree is believed where it groups parts. Elsewhere a part goes with the one that it touches.
"""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from purrform.geometry.arrays import Bools, Floats
from purrform.geometry.curves import lengths
from purrform.rig.rigid.facing import facing
from purrform.rig.rigid.parts import Boxes, Parts
from purrform.rig.rigid.stance import Stance, find_stances
from purrform.rig.skeleton import LEG_NAMES

Bone = list[int]  # the parts that move as one, the main one first
Pins = Mapping[str, int | None]  # a node on some of the legs, the "head" and the "tail"

# These are shares of the belly's height.
_TOUCHING = 0.15
_UNDER = 0.9  # a part that reaches lower, and touches a leg, is of that leg
_LEAST_LEG = 0.7  # what ends lower is a hoof on a leg that is one piece with the trunk
# These are shares of a limb's length.
_BOLT = 0.35  # the most that a part may measure which joins a leg only by touching it
_LINK = 0.22  # the least that a link adds to it
_HANGS = 0.15  # the least that a leg's first link descends, unless it is a hip
_LEAST_LINK = 0.03  # of its surface: a smaller piece is a bolt, wherever it hangs
_SLENDER, _BENT = 1.3, 0.94  # a link's least length over its width; the cosine of a slight bend
# These are ratios to the trunk.
_HEAD_VOLUME, _HEAD_WIDTH, _TAIL_WIDTH, _STICKS_OUT = 0.04, 0.15, 0.85, 0.08


@dataclass(frozen=True, eq=False)
class Layout:
    """Chains of bones run away from the trunk. A part that is in no bone is scenery."""

    stance: Stance  # facing forward
    odds: float  # the log odds of that
    trunk: Bone
    legs: list[list[Bone]]  # in the order of LEG_NAMES
    nape: list[Bone]  # any neck, and then the head
    tail: list[Bone]


def find_layout(parts: Parts, pins: Pins | None = None) -> Layout | None:
    """None if the parts are not those of a four-legged animal."""
    for stance in find_stances(parts):
        if (legs := _legs(stance)) is None:
            continue
        pinned = {name: _part_at(parts, node) for name, node in (pins or {}).items()}
        odds = _pinned_facing(stance, pinned) or facing(stance, legs)
        if odds < 0:
            stance, legs = stance.turned(), legs[::-1]
        return _laid_out(stance, abs(odds), legs, pinned)
    return None


def _part_at(parts: Parts, node: int | None) -> int | None:
    """The largest of the parts that hang most directly from a node, or from one above it."""
    if node is None:
        return None
    held = next((parts.below[n] for n in parts.tree.lineage(node) if n in parts.below), {0})
    depths = {part: len(parts.tree.lineage(parts.nodes[part])) for part in held}
    return min(held, key=lambda part: (depths[part], -parts.areas[part]))


def _pinned_facing(stance: Stance, pinned: Pins) -> float:
    along = stance.boxes.middle[:, 2]
    middle = np.mean([along[foot].mean() for foot in stance.feet])
    return sum(
        100.0 if (along[part] > middle) == (name in ("LF", "RF", "head")) else -100.0
        for name, part in pinned.items()
        if part is not None
    )


def _legs(stance: Stance) -> list[list[int]] | None:
    """The parts of each leg, or None if the feet have no legs of their own above them."""
    boxes, parts = stance.boxes, stance.boxes.parts
    legs = []
    for foot in stance.feet:
        others = {stance.trunk, *(p for other in stance.feet if other is not foot for p in other)}
        groups = {parts.group_of(part, others) for part in foot} - {None}
        legs.append({*foot}.union(*(parts.below[group or 0] for group in groups)))
    free = stance.animal & ~stance.central & ~parts.named("tail", "ear", "head", "face", "extra")
    free[[part for leg in legs for part in leg]] = False
    hanging, near = boxes.low[:, 1] < _UNDER * stance.belly, _TOUCHING * stance.belly
    for leg in legs:
        pending = [*leg]
        while pending:
            side = boxes.middle[:, 0] * boxes.middle[pending[-1], 0] > 0
            touched = free & side & (boxes.gaps(pending.pop()) < near)
            # A sprawled leg is not below the belly all the way, but must come to the trunk.
            is_joined = min(boxes.gaps(part)[stance.central].min() for part in leg) < near
            pending += (more := np.flatnonzero(touched & (hanging | (not is_joined))).tolist())
            leg.update(more)
            free[more] = False
    if min(boxes.high[[*leg], 1].max() for leg in legs) < _LEAST_LEG * stance.belly:
        return None
    return [sorted(leg) for leg in legs]


def _laid_out(stance: Stance, odds: float, legs: list[list[int]], pinned: Pins) -> Layout:
    boxes, parts = stance.boxes, stance.boxes.parts
    free = stance.animal.copy()
    free[[stance.trunk, *(part for leg in legs for part in leg)]] = False
    hind, fore = (boxes.middle[legs[n] + legs[n + 2], 2].mean() for n in range(2))
    along = (boxes.middle[:, 2] - hind) / (fore - hind)
    # The trunk may be several blocks in a row, such as a rump and a chest.
    ends = parts.named("head", "neck", "tail")
    core = free & stance.central & ~ends & (np.abs(along - 0.5) < 0.6)
    core &= boxes.low[:, 1] < boxes.middle[stance.trunk, 1]
    trunk = [stance.trunk, *np.flatnonzero(core).tolist()]
    free &= ~core

    head = pinned.get("head", _head(stance, trunk, free & (along > 0.6)))
    tail = pinned.get("tail", _tail(stance, trunk, free & (along < 0.3)))
    head, tail = (None if part is None or not free[part] else part for part in (head, tail))
    taken = {*trunk, *(part for leg in legs for part in leg)}
    skull = _grouped(
        parts, head, {*taken, -1 if tail is None else tail}, "head", free & (along > 0.6)
    )
    brush = _grouped(parts, tail, {*taken, *skull}, "tail", free & (along < 0.3))
    necks = parts.named("neck") & ~parts.named("head") & free & (along > 0.5)
    neck = [part for part in np.flatnonzero(necks).tolist() if skull and part != head]
    skull = [part for part in skull if part not in neck]
    groups = [trunk, neck, skull, brush, *legs]
    free[[part for group in groups for part in group]] = False
    _join_the_rest(boxes, groups, free)

    chains = [_leg_links(stance, leg) for leg in groups[4:]]
    for index in range(2):  # a pair bends alike
        if len(chains[index]) != len(chains[index + 2]):
            for n in (index, index + 2):
                chains[n] = [[part for bone in chains[n] for part in bone]]
    on_legs = {part for chain in chains for bone in chain for part in bone}
    trunk += [part for leg in groups[4:] for part in leg if part not in on_legs]
    return Layout(
        stance,
        odds,
        trunk,
        chains,
        [bone for bone in (neck, skull) if bone],
        _tail_links(boxes, brush, stance.trunk) if brush else [],
    )


def _largest(boxes: Boxes, chosen: Bools) -> int | None:
    return int(np.where(chosen, boxes.volume, -1).argmax()) if chosen.any() else None


def _sticks_out(stance: Stance, trunk: list[int]) -> Bools:
    """Which parts reach out of the trunk, ahead, behind or above."""
    boxes = stance.boxes
    low, high = boxes.low[trunk].min(axis=0), boxes.high[trunk].max(axis=0)
    beyond = np.maximum((boxes.high - high)[:, 1:].max(axis=1), low[2] - boxes.low[:, 2])
    return np.asarray(beyond > _STICKS_OUT * (high[2] - low[2]))


def _head(stance: Stance, trunk: list[int], ahead: Bools) -> int | None:
    boxes, parts = stance.boxes, stance.boxes.parts
    if (named := _largest(boxes, ahead & parts.named("head"))) is not None:
        return named
    likely = ahead & stance.central & _sticks_out(stance, trunk)
    likely &= ~parts.named("tail", "face", "extra")
    likely &= boxes.volume > _HEAD_VOLUME * boxes.volume[stance.trunk]
    return _largest(boxes, likely & (boxes.size[:, 0] > _HEAD_WIDTH * boxes.size[stance.trunk, 0]))


def _tail(stance: Stance, trunk: list[int], behind: Bools) -> int | None:
    boxes, parts = stance.boxes, stance.boxes.parts
    if (named := _largest(boxes, behind & parts.named("tail"))) is not None:
        return named
    likely = behind & stance.central & _sticks_out(stance, trunk) & ~parts.named("extra")
    likely &= boxes.low[:, 2] < boxes.low[trunk, 2].min() + _STICKS_OUT * boxes.size[trunk[0], 2]
    return _largest(boxes, likely & (boxes.size[:, 0] < _TAIL_WIDTH * boxes.size[stance.trunk, 0]))


def _grouped(parts: Parts, main: int | None, others: set[int], name: str, free: Bools) -> list[int]:
    """A part, the rest of its group in the node tree, and the `free` parts of the same name."""
    if main is None:
        return []
    group = parts.group_of(main, others)
    held = set() if group is None else parts.below[group]
    held = held | set(np.flatnonzero(free & parts.named(name)).tolist())
    return [main, *sorted(held - others - {main})]


def _join_the_rest(boxes: Boxes, groups: list[list[int]], free: Bools) -> None:
    """Add each free part to the trunk, the neck, the head, the tail or a leg, nearest first."""
    parts, free = boxes.parts, free.copy()
    costs, hosts = np.full(len(parts), np.inf), np.zeros(len(parts), int)
    bolts = [lengths(boxes.size) < _BOLT * boxes.high[leg, 1].max() for leg in groups[4:]]
    within = boxes.outside(groups[0][0]) == 0
    # What shares a group with the trunk and with no limb was put there by its maker.
    limbs = {part for group in groups[1:] for part in group}
    if (own := parts.group_of(groups[0][0], limbs)) is not None:
        costs[[*parts.below[own]]] = -1.0

    def offer(part: int, group: int) -> None:
        cost = boxes.remoteness(part)
        better = free & (cost < costs) & (bolts[group - 4] & ~within if group >= 4 else True)
        if group and (top := parts.group_of(groups[group][0], groups[0][:1])) is not None:
            # A limb that its maker grouped and animated is whole already.
            better &= not (parts.below[top] - {groups[group][0]} and top in parts.animated)
        costs[better], hosts[better] = cost[better], group

    for index, group in enumerate(groups):
        for part in group:
            offer(part, index)
    while free.any():
        part = int(np.where(free, costs, np.inf).argmin())
        free[part] = False
        groups[hosts[part]].append(part)
        offer(part, int(hosts[part]))


def _leg_links(stance: Stance, leg: list[int]) -> list[Bone]:
    """A leg's bones from the top down, less a hip that only holds it."""
    boxes = stance.boxes
    points = boxes.points_of(leg)
    tall = np.ptp(points[:, 1])
    pad = points[points[:, 1] < points[:, 1].min() + 0.03 * tall]
    links = _links(boxes, leg, (pad.min(axis=0) + pad.max(axis=0)) / 2)

    def top(bone: Bone) -> float:
        return float(boxes.high[bone, 1].max())

    long = sum(lengths(np.ptp(boxes.points_of(b), axis=0)) > _BOLT * tall for b in links[1:])
    if long >= 2 and top(links[0]) - top(links[1]) < _HANGS * tall:
        del links[0]
    elif long and (apart := boxes.gaps(stance.trunk))[links[0][0]] > 0:
        own = boxes.parts.group_of(links[0][0], [stance.trunk, *links[1]])
        fixed = {links[0][0]} if own is None else boxes.parts.below[own]
        links[0] = [p for p in links[0] if p in fixed or apart[p] > apart[links[0][0]] / 2]
    if len(links) == 2 and top(links[1]) - points[:, 1].min() < _BOLT * tall:
        return [links[0] + links[1]]  # a hoof on one long piece
    return links


def _tail_links(boxes: Boxes, tail: list[int], trunk: int) -> list[Bone]:
    points = boxes.points_of(tail)
    away = lengths(points - points.clip(boxes.low[trunk], boxes.high[trunk]))
    return _links(boxes, tail, points[away > 0.95 * away.max()].mean(axis=0), least=1)


def _links(boxes: Boxes, limb: list[int], end: Floats, least: float = _SLENDER) -> list[Bone]:
    """Cut a limb that ends at a point into bones, by its node tree and then by its shape."""
    parts, tree = boxes.parts, boxes.parts.tree
    away = lengths(boxes.points - end)
    spans = np.column_stack([f.reduceat(away, parts.starts) for f in (np.minimum, np.maximum)])
    whole = spans[limb, 1].max()
    lines = {part: tree.lineage(parts.nodes[part]) for part in limb}
    gaps = lengths(end - end.clip(boxes.low, boxes.high))
    last = max(limb, key=lambda p: (gaps[p] < 0.05 * whole, len(lines[p]), parts.areas[p]))
    line = lines[last]
    if len(line) > 1 and line[0] not in parts.animated and line[1] not in parts.nodes:
        line = line[1:]  # one mesh of a group
    by_node: dict[int | None, list[int]] = {}
    for part in limb:
        fork = next((node for node in lines[part] if node in line), None)
        is_own = fork is not None and parts.below[fork] <= set(limb)
        by_node.setdefault(fork if is_own else None, []).append(part)

    links, loose = list[Bone](), list[int]()
    for node, own in by_node.items():
        majors = _majors(own, spans, _LINK * whole)
        if not _is_jointed(boxes, majors, grouped=node is not None, least=least):
            majors = [max(own, key=lambda part: parts.areas[part])]
        bones, minors = [[major] for major in majors], sorted(set(own) - set(majors))
        if parts.areas[own].sum() < _LEAST_LINK * parts.areas[limb].sum():
            loose += own
        elif node is None:
            links, loose = links + bones, loose + minors
        else:
            links += _with_nearest(boxes, bones, minors)
    links.sort(key=lambda bone: -spans[bone[0]].sum())
    return _with_nearest(boxes, links, loose) if links else [limb]


def _with_nearest(boxes: Boxes, bones: list[Bone], small: list[int]) -> list[Bone]:
    """Some bones, each with the small parts that are nearest to it."""
    nearest = np.argmin([boxes.remoteness(bone[0]) for bone in bones], axis=0)
    return [bone + [p for p in small if nearest[p] == n] for n, bone in enumerate(bones)]


def _majors(own: list[int], spans: Floats, least: float) -> list[int]:
    """The parts that each add some length to a limb, the furthest from its end first."""
    majors = list[int]()
    for part in sorted(own, key=lambda part: -np.ptp(spans[part])):
        near, far = spans[part]
        shared = np.minimum(far, spans[majors, 1]) - np.maximum(near, spans[majors, 0])
        if not majors or far - near - shared.clip(0).sum() > least:
            majors.append(part)
    return sorted(majors, key=lambda part: -spans[part].sum())


def _is_jointed(boxes: Boxes, majors: list[int], *, grouped: bool, least: float) -> bool:
    """Whether some parts in a row were meant to turn on one another."""
    parts = boxes.parts
    if len(majors) < 2:
        return False
    if parts.named("link")[majors].any():
        return True
    if all(parts.animated & set(parts.tree.lineage(parts.nodes[p])[:1]) for p in majors):
        return True
    shapes = [np.linalg.svd((p := boxes.points_of([m])) - p.mean(0), False) for m in majors]
    is_slender = all(sizes[0] >= least * sizes[1] for _, sizes, _ in shapes)
    is_bent = abs(shapes[0][2][0] @ shapes[1][2][0]) < _BENT
    return is_slender and (is_bent or not grouped)


def leg_of(layout: Layout, node: int) -> str | None:
    """The name of the leg that a node is on."""
    part = _part_at(layout.stance.boxes.parts, node)
    named = zip(LEG_NAMES, layout.legs, strict=True)
    return next((name for name, leg in named if any(part in bone for bone in leg)), None)
