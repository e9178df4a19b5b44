"""Find the parts along the midline: the tail, the spine, the neck, the head and its face."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import combinations, pairwise

import numpy as np

from purrform.formats.gltf.document import Json
from purrform.geometry.arrays import Bools, Floats
from purrform.geometry.curves import unit
from purrform.rig.detect.body import SAME_PLACE, BodyShape, spread
from purrform.rig.detect.hierarchy import BoneTree, Mirror
from purrform.rig.detect.limbs import Pair, bare_ancestors, ratio, tip_of, with_inserted

_FACE_RIG = 30  # bones: more than ears, horns, a jaw and a tongue come to
_BACK_SKIN = 0.03  # of the skin's area: a bone that moves less of the back may as well be tail
_NOT_THE_HEAD = {"neck", "jaw", "ear", "eye", "extra"}


@dataclass(frozen=True, eq=False)
class OrientedBody:
    """A body whose legs, up axis and forward axis are known."""

    body: BodyShape
    links: BoneTree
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


@dataclass(frozen=True)
class Backbone:
    """The nodes of each part along the midline, in the order of an anatomy map."""

    spine: list[int]
    neck: list[int]
    head: int | None
    tail: list[int]
    head_lead: float  # by how much the head beat the next best joint


def find_backbone(animal: OrientedBody, pins: Mapping[str, int | None]) -> Backbone:
    """Split the midline into its parts. `pins` may give a bone, or None, for "head" and "tail"."""
    body, links = animal.body, animal.links
    legs = {*animal.hind.bones, *animal.fore.bones}
    back = _end(animal, animal.hind, -1, pins.get("tail"))
    front = _end(animal, animal.fore, 1, pins.get("head"))
    if "head" not in pins and (nape := _find_nape(animal, links.path(back, front))) is not None:
        front = _end(animal, animal.fore, 1, nape)
    bones = _without_detours(animal, [bone for bone in links.path(back, front) if bone not in legs])
    line = _with_carriers(animal, [body.nodes[bone] for bone in bones])

    pinned = {part: body.nodes[bone] for part, bone in pins.items() if bone is not None}
    first = line.index(pinned["tail"]) + 1 if pinned.get("tail") in line[:-1] else 0
    last = line.index(pinned["head"]) if pinned.get("head") in line[first + 1 :] else len(line)
    pelvis = first + _girdle_joint(animal, line[first:last], animal.hind)
    if pelvis > first and _is_rump(animal, line[pelvis - 1], line[pelvis]):
        pelvis -= 1
    while pelvis > first and _is_back(animal, line[pelvis - 1], line):
        pelvis -= 1
    chest = pelvis + _girdle_joint(animal, line[pelvis:last], animal.fore)
    tail, spine, ahead = line[:pelvis][::-1], line[pelvis : chest + 1], line[chest + 1 :]
    if tail and tail[-1] in body.nodes:
        tail += tip_of(body, links.below[body.nodes.index(tail[-1])])
    if not set(tail) & set(body.nodes) or pins.get("tail", 0) is None:
        tail = []

    scores = _head_scores(animal, [body.nodes.index(n) for n in ahead if n in body.nodes])
    if pins.get("head", 0) is None or not scores:
        return Backbone(spine, [], None, tail, 0.0)
    ranked = sorted(scores.values(), reverse=True)
    head = pinned.get("head", body.nodes[max(scores, key=lambda bone: scores[bone])])
    neck = ahead[: ahead.index(head)] if head in ahead else []
    return Backbone(spine, neck, head, tail, ranked[0] - ranked[1] if len(ranked) > 1 else 1.0)


def find_face(animal: OrientedBody, head: int) -> Json:
    """The anatomy map's entries for the jaw, ears and eyes, given the head's bone."""
    body, links = animal.body, animal.links
    rump = links.parents[animal.hind.limbs[0].chain[0]]
    paths = [links.path(rump, bone) for bone in range(len(body.nodes))]
    face = [b for b, path in enumerate(paths) if head in path[:-1] and b not in animal.fore.bones]
    parts = {bone: [b for b in face if bone in paths[b]] for bone in face}
    skull = body.skin_of([head])
    size = float(np.linalg.norm(spread(body.skin_of([head, *face]))))

    found: Json = {}
    jaws = [b for b in face if _is_jaw(animal, parts[b], [head, *face], size)]
    if jaws:
        found["jaw"] = body.nodes[max(jaws, key=lambda bone: body.mass[parts[bone]].sum())]
    ears, eyes = [], []
    for bone in face:
        twin, hints = int(animal.mirror.twins[bone]), body.hints[bone]
        if twin == bone or twin not in face or animal.mirror.sides[paths[bone][-2]]:
            continue
        if (body.centre[bone] - body.centre[twin]) @ animal.left < 0 or "extra" in hints:
            continue
        skin = body.skin_of(parts[bone])
        thin, _, long = spread(skin)
        pivot = np.linalg.norm(body.at[bone] - body.centre[bone])
        apart = body.joined[bone].sum() < 0.02 * body.mass[bone]
        sticks_out = np.linalg.norm(skin - skull.mean(0), axis=1).max() > 1.4 * size
        high = (body.at[bone] - skull.mean(0)) @ animal.up > 0
        pair = [body.nodes[bone], body.nodes[twin]]
        is_round = thin > (0.3 if hints else 0.6) * long
        if is_round and pivot < 2.5 * long and ("eye" in hints or apart):
            eyes.append((("eye" in hints), pair))  # a ball that turns about its middle
        elif "ear" in hints or (sticks_out and high and long > 0.12 * size and not hints):
            ears.append((("ear" in hints), pair))
    for part, pairs in (("ears", ears), ("eyes", eyes)):
        sure = [pair for named, pair in pairs if named] or [pair for _, pair in pairs]
        if len(sure) == 1:
            found[part] = sure[0]
    return found


def _end(animal: OrientedBody, pair: Pair, sign: int, through: int | None) -> int:
    """The bone that ends the weightiest line out of the trunk, past a pair of legs."""
    body, links = animal.body, animal.links
    legs = {*animal.hind.bones, *animal.fore.bones}
    stations = animal.station(body.centre)
    beyond = stations - 1 if sign > 0 else -stations
    worth = np.sqrt(body.mass) * np.clip(0.1 + beyond, -0.05, 0.6)
    worth *= np.where(_paired_bones(animal), np.where(beyond > 0.4, 0.02 * (sign < 0), 0), 1)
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


def _paired_bones(animal: OrientedBody) -> Bools:
    """Bones with a twin, even where a turned head takes its ears out of the body's mirror."""
    body, links = animal.body, animal.links
    paired: Bools = animal.mirror.sides != 0
    for children in links.children:
        for a, b in combinations(children, 2):
            apart = body.centre[a] - body.centre[b]
            outs = (body.centre[[a, b]] - body.at[links.parents[a]]) @ animal.left
            alike = ratio(*body.mass[[a, b]]) > 0.75 and ratio(*links.load[[a, b]]) > 0.5
            alike &= outs[0] * outs[1] < 0 and ratio(*np.abs(outs)) > 0.3
            if alike and abs(apart @ animal.left) > 0.7 * np.linalg.norm(apart):
                paired[links.below[a] + links.below[b]] = True
    return paired


def _find_nape(animal: OrientedBody, line: list[int]) -> int | None:
    """Where the model's own spine ends, if `line` strays from it by way of a throat or a jaw."""
    body, links, paired = animal.body, animal.links, _paired_bones(animal)
    legs = {*animal.hind.bones, *animal.fore.bones}
    stations = animal.station(body.at)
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
        above = (body.at[chain[-1]] - body.at[onward]) @ animal.up > 0
        if len(chain) > 1 and chain[-1] not in line and stations[chain[-1]] > 1 and above:
            return chain[-1]
    return None


def _without_detours(animal: OrientedBody, bones: list[int]) -> list[int]:
    """Leave out a belly, a rib or a saddle by which only the skin goes from bone to bone."""
    body, kept = animal.body, [*bones]
    for bone in bones:
        n = kept.index(bone)
        beside = kept[max(n - 1, 0) : n] + kept[n + 1 : n + 2]
        if not 0 < animal.station(body.centre[bone]) < 1 or not beside:
            continue
        is_parent = any(body.hangs_from(other, bone) for other in beside)
        if is_parent and not _is_low(animal, body.at[bone]):
            continue
        drop = (body.at[beside] - body.at[bone]) @ animal.up
        run = np.abs((body.at[beside] - body.at[bone]) @ animal.forward)
        if animal.mirror.sides[bone] or (drop > 0.8 * run + 0.05).all():
            kept.remove(bone)
    return kept


def _is_low(animal: OrientedBody, place: Floats) -> bool:
    """Whether a place is nearer the ground than the trunk, as a root joint is."""
    ground = min((limb.end @ animal.up).min() for limb in animal.hind.limbs)
    top = min(animal.girdle(pair) @ animal.up for pair in (animal.hind, animal.fore))
    return bool(place @ animal.up < ground + 0.55 * (top - ground))


def _with_carriers(animal: OrientedBody, line: list[int]) -> list[int]:
    """Add the joints along the line that its bones hang from, and that the skin passed by."""
    body = animal.body
    above = {n for node in line for n in body.tree.lineage(node)[1:]} - set(line)
    extras = [n for n in body.nodes if n in above] + bare_ancestors(body, line)
    extras = [n for n in extras if not _is_low(animal, body.places[n])]
    # A bare joint belongs if it is a link in the chain, or if the hind legs hang from it nearby.
    tops = [body.nodes[limb.chain[0]] for limb in animal.hind.limbs]
    extras = [
        n
        for n in extras
        if n in body.nodes
        or set(body.tree.lineage(n)) & set(line)
        or (body.tree.parents[tops[0]] == n and abs(animal.station(body.places[n])) < 0.25)
    ]
    trunk = np.linalg.norm(animal.girdle(animal.fore) - animal.girdle(animal.hind))
    return with_inserted(body, line, extras, 0.3 * float(trunk))


def _girdle_joint(animal: OrientedBody, line: list[int], pair: Pair) -> int:
    """Which of a line of nodes carries a pair of legs: the pelvis or the chest."""
    body, fore = animal.body, pair is animal.fore
    top = body.tree.lineage(body.nodes[pair.limbs[0].chain[0]])
    holder = next((node for node in top if node in line), None)
    if fore and holder == line[-1]:  # a head does not carry legs
        return len(line) - 1
    costs = []
    for node in line:
        bone = body.nodes.index(node) if node in body.nodes else None
        places = [body.places[node], body.places[node] if bone is None else body.centre[bone]]
        stations = animal.station(np.array(places))
        outward = stations - 1 if fore else -stations
        cost = 0.08 + np.maximum(-outward, 2.5 * outward).sum()
        if bone is not None and body.hinted([bone], "neck", "head", "tail"):
            cost *= 2.5
        if fore and outward[0] > 0 and holder is None:  # it starts past the shoulders, as necks do
            cost *= 1.5
        costs.append(cost * (0.4 if node == holder else 1))
    return int(np.argmin(costs))


def _is_rump(animal: OrientedBody, node: int, pelvis: int) -> bool:
    """Whether a bone just behind the hips starts the spine, and so is no part of the tail."""
    body = animal.body
    if node not in body.nodes or body.tree.parents[pelvis] != node:
        return False
    bone = body.nodes.index(node)
    return bool(animal.station(body.at[bone]) > -0.3 and animal.station(body.centre[bone]) > -0.12)


def _is_back(animal: OrientedBody, node: int, line: list[int]) -> bool:
    """Whether a bone behind the pelvis moves the back, itself or through one that it carries.

    A tail would wag all that skin.
    """
    body = animal.body
    if node not in body.nodes or body.hinted([bone := body.nodes.index(node)], "tail"):
        return False
    others = {
        *animal.hind.bones,
        *animal.fore.bones,
        *(b for b, n in enumerate(body.nodes) if n in line),
    }
    own = [
        bone,
        *(b for b, n in enumerate(body.nodes) if body.tree.parents[n] == node and b not in others),
    ]
    return bool(body.mass[own].sum() > _BACK_SKIN and animal.station(body.centre_of(own)) > 0)


def _head_scores(animal: OrientedBody, bones: list[int]) -> dict[int, float]:
    """How like a head each bone is: a compact lump of fine skin that bears ears and a jaw."""
    body, links = animal.body, animal.links
    if not bones:
        return {}
    spine = links.parents[animal.hind.limbs[0].chain[0]]
    paths = [links.path(spine, bone) for bone in range(len(body.nodes))]
    scores, faced = {}, _faced(animal, bones)
    for n, bone in enumerate(bones):
        beyond = [other for other, path in enumerate(paths) if bone in path]
        beyond = [b for b in beyond if b not in animal.fore.bones]
        branches = [b for b in beyond if paths[b][-2:-1] == [bone] and b not in bones]
        _, wide, long = spread(body.skin_of(beyond))
        score = body.mass[bone] / body.mass[bones].max()
        branching = 0.7 * animal.mirror.sides[branches].any() + 0.3 * bool(branches)
        score += (1.5 + branching) * body.detail[bone] / body.detail[bones].max()
        score += 0.5 * (n == len(bones) - 1) - 0.8 * np.clip(long / wide - 2.2, 0, 2.5)
        hints = body.hints[bone]
        named = "head" in hints and not body.hinted(bones[:n], "head")
        score += 2 * named + 4 * (bone == faced) - bool(hints & _NOT_THE_HEAD)
        scores[bone] = float(score)
    return scores


def _faced(animal: OrientedBody, bones: list[int]) -> int | None:
    """The end of the neck's own chain, if a face rig lies past it and takes the head's skin."""
    body = animal.body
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
    past[animal.fore.bones] = False
    return chain[-1] if past.sum() >= _FACE_RIG else None


def _is_jaw(animal: OrientedBody, part: list[int], head: list[int], size: float) -> bool:
    """Whether a part reaches forward from its hinge under the rest of the muzzle, as a jaw does."""
    body = animal.body
    bone = next(b for b in part if animal.links.parents[b] not in part)
    middle = body.centre_of(part)
    if animal.mirror.sides[bone] or abs((middle - body.at[head[0]]) @ animal.left) > 0.3 * size:
        return False
    if body.hints[bone] or body.hinted(head, "jaw"):
        return "jaw" in body.hints[bone]
    if (body.at[bone] - body.centre_of(head)) @ animal.up > -0.1 * size:
        return False
    if animal.mirror.sides[part].any() or (middle - body.at[bone]) @ animal.forward < 0.15 * size:
        return False
    rest = body.skin_of([b for b in head if b not in part])
    muzzle = rest[(rest - middle) @ animal.forward > 0]
    share = body.mass[part].sum() / body.mass[head].sum()
    short = spread(body.skin_of(part))[2] < 0.7 * size  # unlike an elephant's trunk
    above = len(muzzle) > 10 and ((muzzle - middle) @ animal.up > 0).mean() > 0.85
    return bool(above and short and 0.04 < share < 0.4)
