"""Paints the coat: a ginger mackerel tabby with cream points. Colours are sRGB."""

import numpy as np
from scipy.spatial import KDTree

from art import body, fur, head
from art.atlas import Atlas
from art.eyelids import EYE_RADIUS, lid_edge
from art.fields import blend, ellipsoid, fold, mix, ramp, unit
from art.parts import Part, encode
from art.skeleton import EYE_CENTRE, INDEX, PLACE, TAIL_BASE, TAIL_DIRECTION, to_head
from art.skin import Skin
from art.stripes import stripe_distance
from art.weights import diffuse
from purrform.geometry.arrays import Floats

GINGER = (233, 162, 92)
RUSSET = (212, 132, 68)
HONEY = (245, 202, 146)
STRIPE = (174, 96, 48)
CREAM = (255, 242, 220)
PINK = (244, 172, 162)
LINER = (52, 28, 22)
MOUTH = (190, 100, 104)
THROAT = (104, 40, 48)
SHADE = np.array([0.62, 0.44, 0.36])  # light that has bounced about in ginger fur


def _cream_distance(p: Floats) -> Floats:
    """Negative on the muzzle, bib, belly, socks and the tip of the tail."""
    q = to_head(p)
    muzzle = blend(
        ellipsoid(q, (0, -26, 38), (26, 17, 30)), ellipsoid(q, (0, -38, 16), (29, 17, 34)), 8
    )
    bib = blend(
        ellipsoid(p, (0, 228, 200), (33, 50, 48)), ellipsoid(p, (0, 178, 160), (24, 50, 50)), 16
    )
    belly = ellipsoid(p, (0, 140, 0), (35, 40, 170)) + 30 * ramp(body.trunk(p), 2, 12)
    socks = p[:, 1] - np.where(p[:, 2] > 0, 46 + 0.5 * (p[:, 2] - 105), 58 + 0.6 * (p[:, 2] + 160))
    tip = 262 - (p - TAIL_BASE) @ TAIL_DIRECTION
    socks = np.where(p[:, 1] < 120, socks, 50)
    return np.asarray(np.min([blend(muzzle, bib, 16), belly, socks, tip], axis=0))


def _pattern(points: Floats, normals: Floats) -> Floats:
    """Dark along the back and pale beneath, then the stripes, then the cream."""
    p = fold(points)
    cream = _cream_distance(p)
    on_head = ramp(0.6 * p[:, 1] + 0.8 * p[:, 2], 300, 330)
    colour = mix(
        GINGER, RUSSET, ramp(normals[:, 1], 0.1, 1) * ramp(p[:, 1], 150, 240) * (1 - 0.5 * on_head)
    )
    inner = ramp(normals[:, 0] * np.sign(points[:, 0]), 0, -0.9) * ramp(p[:, 1], 230, 180)
    pale = np.maximum(
        ramp(cream, 34 - 22 * on_head, -4),
        0.8 * np.maximum(inner, ramp(normals[:, 1], -0.2, -1) * ramp(p[:, 2], -300, -120)),
    )
    colour = mix(colour, HONEY, 0.85 * pale)
    stripes, soft = stripe_distance(points), 2.4 - 1.3 * on_head
    ink = 0.76 * ramp(stripes, soft, -soft) + 0.15 * ramp(stripes, 4 * soft, -2)
    colour = mix(colour, STRIPE, ink * (1 - 0.6 * pale))
    return mix(colour, CREAM, ramp(cream, 3, -2.5))


def _ears(colour: Floats, q: Floats, tufts: Floats) -> Floats:
    e = head.to_ear(q)
    depth = head.ear_depth(e)
    hollow = ramp(head.ear_cone(e), -1, -2.6) * ramp(e[:, 1], -3, 4) * ramp(e[:, 2] + tufts, 11, 5)
    colour = mix(colour, STRIPE, 0.7 * ramp(e[:, 1], 20, 42))
    rim = ramp(depth, 2.5, 0.5) * ramp(head.skull(q), 0.5, 4) * (q[:, 1] > 10)
    colour = mix(colour, HONEY, rim * ramp(head.ear_cone(e), 0.3, -0.6))
    lining = mix(PINK, (226, 138, 132), ramp(depth, 6, 18))
    lining = mix(
        lining, CREAM, 0.75 * ramp(depth + 2 * tufts + 0.2 * e[:, 0], 8, 1) * ramp(e[:, 1], 1, 10)
    )
    return mix(colour, lining, hollow)


def _eye_rims(colour: Floats, q: Floats, tufts: Floats) -> Floats:
    """Pale spectacles, and a dark liner that is heavier above and at the corners."""
    turn = np.linspace(0, 2 * np.pi, 600)
    gap, nearest = KDTree(lid_edge(turn)).query(q)
    rise, across = np.sin(turn[nearest]), np.cos(turn[nearest])
    colour = mix(colour, CREAM, (0.62 - 0.22 * rise) * ramp(gap + 0.3 * tufts, 5.2, 1.6))
    liner = 1.05 + 0.45 * rise + 0.7 * across**8
    colour = mix(colour, LINER, ramp(gap - liner, 0.3, -0.2))

    return mix(colour, LINER, ramp(np.linalg.norm(q - EYE_CENTRE, axis=1) - EYE_RADIUS, 0.6, 0.3))


def _muzzle(colour: Floats, q: Floats, jaw: Floats) -> Floats:
    """Whisker spots, the line of the lips and the inside of the mouth."""
    x, y, z = q.T
    for row, count in enumerate((3, 4, 3)):
        for n in range(count):
            spot = np.hypot(x - 6.5 - 2.7 * n, y + 16.6 + 2.5 * row - 0.25 * n)
            colour = mix(colour, (190, 136, 100), 0.45 * ramp(spot, 0.65, 0.2) * (z > 40))
    lips = np.maximum(head.skull(q), head.jaw(q))
    in_muzzle = ramp(z, 32, 36) * ramp(x, 17, 14)
    colour = mix(colour, (112, 62, 52), ramp(lips, 0.9, 0.3) * in_muzzle)
    colour = mix(colour, MOUTH, ramp(lips, -0.3, -1.5) * ramp(x, 15.5, 13) * (z > 18) * (y < -15))
    # The skin that stretches between the jaws is the back of the mouth.
    back = ramp(np.abs(jaw - 0.5), 0.5, 0.42) * ramp(x, 14, 11) * ramp(lips, 0.6, 0) * (z > 16)
    colour = mix(colour, THROAT, back)
    philtrum = ramp(x, 0.65, 0.2) * (z > 44) * (y < -13) * ramp(head.skull(q), 0.6, 0.3)
    return mix(colour, (130, 72, 62), philtrum)


def _paws(colour: Floats, p: Floats) -> Floats:
    """Pads, and the clefts between the toes."""
    balls = np.where(p[:, 2:] > 0, PLACE["front_toes_L"], PLACE["hind_toes_L"])
    x, z = np.abs(p[:, 0] - balls[:, 0]), p[:, 2] - balls[:, 2]
    pads = np.minimum(np.hypot(x / 6, (z - 3) / 6.5), np.hypot((x - 4.5) / 4.6, z / 4.4))
    for across, ahead in body.TOES[2:]:
        pads = np.minimum(pads, np.hypot((x - 0.97 * across) / 3.3, (z - ahead + 0.5) / 4.3))
    colour = mix(colour, PINK, ramp(pads, 1.08, 0.92) * ramp(p[:, 1], 4, 3))
    clefts = np.minimum(x + 9 * ramp(z, 19, 9), np.abs(x - 5.4 - 0.22 * z) + 9 * ramp(z, 15, 4))
    return mix(
        colour,
        (196, 152, 122),
        0.7 * ramp(clefts, 1.2, 0.1) * ramp(p[:, 1], 21, 12) * ramp(p[:, 1], 1, 4),
    )


def coat(skin: Skin, atlas: Atlas) -> Part:
    points, normals = atlas.spread(skin.points), unit(atlas.spread(skin.normals))
    direction = unit(atlas.spread(fur.lie(skin.points, skin.normals)))
    hairs, tufts = fur.grain(points, direction, 0.55, 6), fur.grain(points, direction, 1.6, 13)
    p = fold(points)
    # Each hair shows the colour of the skin at its root, which frays the pattern's edges.
    fray = np.interp(np.linalg.norm(to_head(p) - (0, -8, 45), axis=1), (15, 80), (0.35, 1.25))
    colour = _pattern(points + direction * (fray * (0.55 * tufts + 0.8 * hairs))[:, None], normals)

    hidden = diffuse(skin.sculpted, skin.triangles, fur.occlusion(skin.sculpted, skin.normals), 2)
    # Lids lie inside the field but are in the open when shut.
    hidden *= ramp(np.linalg.norm(to_head(fold(skin.points)) - EYE_CENTRE, axis=1), 18, 25)
    colour = mix(colour, colour * SHADE, 0.5 * ramp(atlas.spread(hidden), 0.05, 0.75))
    on_head, on_paws = (p[:, 2] > 170) & (p[:, 1] > 240), p[:, 1] < 26
    wisps, jaw = 0.7 * (tufts + hairs), atlas.spread(skin.weights[:, INDEX["jaw"]])
    q = to_head(p[on_head])
    face = _eye_rims(_ears(colour[on_head], q, wisps[on_head]), q, wisps[on_head])
    colour[on_head] = _muzzle(face, q, jaw[on_head])
    colour *= 1 + (0.018 * hairs + 0.013 * tufts)[:, None] * (0.8, 1.15, 1.6)
    colour[on_paws] = _paws(colour[on_paws], p[on_paws])

    at = atlas.sources
    mesh = skin.points[at], skin.normals[at], atlas.triangles, skin.weights[at]
    return Part("coat", *mesh, 0.9, uvs=atlas.uvs, jpeg=encode(colour[atlas.nearest], 88))
