"""The jaw, ears and eyes. They are named only where there is little doubt."""

import numpy as np

from purrform.gltf.document import Json
from purrform.rig.finding.body import spread
from purrform.rig.finding.figure import Figure


def find_face(figure: Figure, head: int) -> Json:
    """Entries for a map, given the head's bone."""
    body, links = figure.body, figure.links
    rump = links.parents[figure.hind.limbs[0].chain[0]]
    paths = [links.path(rump, bone) for bone in range(len(body.nodes))]
    face = [b for b, path in enumerate(paths) if head in path[:-1] and b not in figure.fore.bones]
    parts = {bone: [b for b in face if bone in paths[b]] for bone in face}
    skull = body.skin_of([head])
    size = float(np.linalg.norm(spread(body.skin_of([head, *face]))))

    found: Json = {}
    jaws = [b for b in face if _is_jaw(figure, parts[b], [head, *face], size)]
    if jaws:
        found["jaw"] = body.nodes[max(jaws, key=lambda bone: body.mass[parts[bone]].sum())]
    ears, eyes = [], []
    for bone in face:
        twin, hints = int(figure.mirror.twins[bone]), body.hints[bone]
        if twin == bone or twin not in face or figure.mirror.sides[paths[bone][-2]]:
            continue
        if (body.centre[bone] - body.centre[twin]) @ figure.left < 0 or "extra" in hints:
            continue
        skin = body.skin_of(parts[bone])
        thin, _, long = spread(skin)
        pivot = np.linalg.norm(body.at[bone] - body.centre[bone])
        apart = body.joined[bone].sum() < 0.02 * body.mass[bone]
        sticks_out = np.linalg.norm(skin - skull.mean(0), axis=1).max() > 1.4 * size
        high = (body.at[bone] - skull.mean(0)) @ figure.up > 0
        pair = [body.nodes[bone], body.nodes[twin]]
        if (
            pivot < 2.5 * long
            and ("eye" in hints or apart)
            and thin > (0.3 if hints else 0.6) * long
        ):
            eyes.append((("eye" in hints), pair))  # a ball that turns about its middle
        elif "ear" in hints or (sticks_out and high and long > 0.12 * size and not hints):
            ears.append((("ear" in hints), pair))
    for part, pairs in (("ears", ears), ("eyes", eyes)):
        sure = [pair for named, pair in pairs if named] or [pair for _, pair in pairs]
        if len(sure) == 1:
            found[part] = sure[0]
    return found


def _is_jaw(figure: Figure, part: list[int], head: list[int], size: float) -> bool:
    """A jaw reaches forward from its hinge, under the rest of the muzzle."""
    body = figure.body
    bone = next(b for b in part if figure.links.parents[b] not in part)
    middle = body.centre_of(part)
    if figure.mirror.sides[bone] or abs((middle - body.at[head[0]]) @ figure.left) > 0.3 * size:
        return False
    if body.hints[bone] or body.hinted(head, "jaw"):
        return "jaw" in body.hints[bone]
    if (body.at[bone] - body.centre_of(head)) @ figure.up > -0.1 * size:
        return False
    if figure.mirror.sides[part].any() or (middle - body.at[bone]) @ figure.forward < 0.15 * size:
        return False
    rest = body.skin_of([b for b in head if b not in part])
    muzzle = rest[(rest - middle) @ figure.forward > 0]
    share = body.mass[part].sum() / body.mass[head].sum()
    short = spread(body.skin_of(part))[2] < 0.7 * size  # unlike an elephant's trunk
    above = len(muzzle) > 10 and ((muzzle - middle) @ figure.up > 0).mean() > 0.85
    return bool(above and short and 0.04 < share < 0.4)
