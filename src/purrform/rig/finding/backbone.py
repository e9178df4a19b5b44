"""The line from the tip of the tail to the head, and where its parts begin."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from purrform.geometry.arrays import Floats
from purrform.rig.finding.chains import bare_ancestors, threaded, tip_of
from purrform.rig.finding.figure import Figure, paired_bones
from purrform.rig.finding.head import find_nape, head_scores
from purrform.rig.finding.limbs import Pair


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
