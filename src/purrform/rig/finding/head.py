"""Which bone of the line beyond the shoulders is the head."""

from itertools import pairwise

import numpy as np

from purrform.rig.finding.body import SAME_PLACE, spread, unit
from purrform.rig.finding.figure import Figure, paired_bones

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
