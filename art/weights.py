"""How strongly each joint pulls each vertex of the left half of the skin."""

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import splu

from art import body
from art.fields import ellipsoid, ramp, unit
from art.skeleton import (
    FRONT_LEG,
    HIND_LEG,
    INDEX,
    NAMES,
    NECK,
    PLACE,
    SPINE,
    TAIL,
    TAIL_BASE,
    TAIL_DIRECTION,
)
from purrform.geometry.arrays import Floats, Ints


def diffuse(points: Floats, triangles: Ints, values: Floats, reach: float) -> Floats:
    """Values blurred over the surface for about `reach`, so never across a gap."""
    count = len(points)
    corners = points[triangles]
    ahead, behind = np.roll(corners, -1, 1) - corners, np.roll(corners, 1, 1) - corners
    doubled_area = np.linalg.norm(np.cross(ahead, behind), axis=2)
    cotangents = (ahead * behind).sum(2) / np.maximum(doubled_area, 1e-9)
    ends = np.roll(triangles, -1, 1).ravel(), np.roll(triangles, 1, 1).ravel()
    links = sparse.coo_array((cotangents.ravel() / 2, ends), (count, count)).tocsr()
    links = (links + links.T).maximum(0)
    areas = np.bincount(triangles.ravel(), doubled_area.ravel() / 6, count)
    system = sparse.diags_array(areas + reach**2 * links.sum(1)) - reach**2 * links
    return np.asarray(splu(system.tocsc()).solve((values.T * areas).T))


def _shares(names: tuple[str, ...], passed: list[Floats]) -> Floats:
    """Weights down a chain, from how far each vertex is past every joint but the first."""
    weights = np.zeros((len(passed[0]), len(NAMES)))
    left = np.ones(len(weights))
    for name, share in zip(names, [*passed, np.zeros(len(weights))], strict=True):
        weights[:, INDEX[name]] = left * (1 - share)
        left = left * share
    return weights


def _past(p: Floats, joint: str, facing: tuple[float, float], width: float | Floats) -> Floats:
    """0 to 1 across the plane through a joint whose normal is `facing`, as (y, z)."""
    return ramp((p - PLACE[joint]) @ unit((0, *facing)), -width, width)


def _axis(p: Floats) -> Floats:
    """The weights of the skin as if the cat had no legs."""
    forward = [_past(p, name, (0, 1), 36) for name in SPINE[1:]]
    forward += [
        _past(p, "neck_1", (0.62, 0.8), 32),
        _past(p, "neck_2", (0.6, 0.8), 26),
        _past(p + np.array([0, 0, 24]), "head", (0.6, 0.8), 20),
    ]
    weights = _shares((*SPINE, *NECK, "head"), forward)
    along = (p - TAIL_BASE) @ TAIL_DIRECTION
    joints = [(PLACE[name] - TAIL_BASE) @ TAIL_DIRECTION for name in TAIL[1:]]
    tail = _shares(TAIL, [ramp(along, at - 22, at + 22) for at in joints])
    in_tail = (ramp(along, -18, 20) * ramp(body.tail(p), 24, 2))[:, None]
    weights += (tail - weights) * in_tail
    breath = 0.6 * ramp(ellipsoid(p, (0, 140, 0), (60, 45, 35)), 40, -25)
    weights *= 1 - breath[:, None]
    weights[:, INDEX["belly"]] = breath
    return weights


def _hind(p: Floats) -> Floats:
    behind_knee = np.interp(p[:, 2], (-150, -85), (40, 20))
    passed = [
        _past(p, "shin_L", (-1, -0.1), behind_knee),
        _past(p, "hock_L", (-0.95, -0.3), np.interp(p[:, 2], (-185, -155), (12, 19))),
        ramp(p[:, 1] - 0.6 * np.maximum(p[:, 2] - PLACE["hind_toes_L"][2] - 6, 0), 28, 11.5),
    ]
    return _shares(tuple(f"{name}_L" for name in HIND_LEG), passed)


def _front(p: Floats) -> Floats:
    passed = [
        _past(p, "upper_arm_L", (-1, 0.15), 38),
        _past(p, "forearm_L", (-0.97, -0.25), 24),
        _past(p, "wrist_L", (-0.96, 0.28), np.interp(p[:, 2], (95, 120), (15, 10))),
        ramp(p[:, 1] - 0.6 * np.maximum(p[:, 2] - PLACE["front_toes_L"][2] - 6, 0), 26, 11.5),
    ]
    return _shares(tuple(f"{name}_L" for name in FRONT_LEG), passed)


def body_weights(p: Floats, triangles: Ints) -> Floats:
    """(vertices, joints) weights for everything but the features of the face."""
    weights = _axis(p)
    trunk = body.trunk(p)
    height = p[:, 1]
    limbs = (
        (body.hind_leg, _hind, ramp(height, 275, 185), 13),
        (body.front_leg, _front, 0.55 + 0.45 * ramp(height, 270, 185), 14),
    )
    for shape, chain, grip, reach in limbs:
        owned = ramp(trunk - shape(p), -10, 12) * grip
        share = diffuse(p, triangles, owned, reach)
        share += (1 - share) * ramp(trunk, 8, 42) * ramp(height, 215, 150) * ramp(shape(p), 8, 3)
        # The breast goes with the arm, or a reaching leg would leave a dent in front of it.
        breast = ramp(np.linalg.norm(p - (34, 185, 155), axis=1), 62, 10)
        share += (1 - share) * 0.65 * breast * ramp(shape(p), 38, 8)
        # The midline belongs to neither side, so one leg never drags the other.
        share *= np.where(height > 110, ramp(p[:, 0], 0, 22), 1)
        weights += (chain(p) - weights) * share[:, None]
    return weights


def strongest_four(weights: Floats) -> tuple[Ints, Floats]:
    """Joint indices and weights. Taking the fifth weight off the rest leaves no steps."""
    order = np.argsort(-weights, axis=1, kind="stable")[:, :5]
    ranked = np.take_along_axis(weights, order, axis=1)
    kept = ranked[:, :4] - ranked[:, 4:]
    kept[kept < 1e-3] = 0
    return np.where(kept > 0, order[:, :4], 0), kept / kept.sum(1, keepdims=True)
