"""Bring a posed model to the stage's origin, upright and on the ground, in its own units."""

import math

import numpy as np

from purrform.geometry.arrays import Floats
from purrform.gltf.nodes import World
from purrform.rig.fitting.hanging import Hanging
from purrform.rig.fitting.joining import Body
from purrform.rig.fitting.squaring import mirror_gap, shift
from purrform.rig.fitting.standing import places, snapped, unit, upright
from purrform.rig.roles import Roles
from purrform.rig.skin import Flesh, Mesh

# Leg lengths from the origin within which a model is taken to be placed right; more if it is posed.
_PLACED, _PLACED_ROUGHLY = 0.005, 0.1
_ASKEW = math.radians(15)  # as far as a pose, or carelessly placed joints, may turn an animal
_REARING = math.radians(60)  # as far as a pose may tip it


def matrix_of(linear: Floats, offset: Floats) -> Floats:
    matrix = np.eye(4)
    matrix[:3, :3], matrix[:3, 3] = linear, offset
    return matrix


def moved(world: World, by: Floats) -> World:
    return {node: by @ matrix for node, matrix in world.items()}


def centring(
    roles: Roles, hanging: Hanging, meshes: list[Mesh], world: World, axes: Floats
) -> Floats:
    """The matrix that puts a pose upright with its midline at x = 0.

    Joints are often placed by eye, so the `axes` that the mesh was made along are believed
    instead, unless the trunk is less symmetrical by them.
    """
    found = upright(roles, world, axes if roles.up is None else np.vstack([axes, roles.up]))
    sockets = places(world, [leg.nodes[0] for leg in roles.legs])
    trunk = Flesh.of(meshes, world).held_by(hanging.family(roles.spine))
    trunk = trunk if len(trunk) else sockets
    made = _frame(snapped(found[1], axes, _ASKEW), snapped(found[2], axes, _ASKEW))
    across = trunk @ made[0]
    middles = (
        (made, 0.0),
        (made, across.min() + np.ptp(across) / 2),
        (found, (sockets @ found[0]).mean()),
    )
    gaps = [mirror_gap(trunk - middle * turn[0], turn[0]) for turn, middle in middles]
    enough = 1.2 * min(gaps) + 1e-3 * np.ptp(trunk, axis=0).max()
    turn, middle = next(each for each, gap in zip(middles, gaps, strict=True) if gap <= enough)
    return matrix_of(turn, np.array([0.0 - middle, 0.0, 0.0]))


def _frame(up: Floats, forward: Floats) -> Floats:
    left = unit(np.cross(up, forward))
    return np.array([left, up, np.cross(left, up)])


def sort_sides(roles: Roles, world: World) -> None:
    """A mirrored model has its left on the right, so sides go by where they are once upright."""

    def leftward(ours: list[int], theirs: list[int]) -> bool:
        return bool(places(world, ours)[:, 0].mean() > places(world, theirs)[:, 0].mean())

    hind, fore = (leftward(roles.legs[n].nodes, roles.legs[n + 2].nodes) for n in range(2))
    if hind != fore:
        raise roles.fault("the left legs are on different sides, so one is on the animal's right")
    if not hind:
        roles.legs = roles.legs[2:] + roles.legs[:2]
    for pair in (roles.ears, roles.eyes):
        if pair and not leftward(pair[:1], pair[1:]):
            pair.reverse()


def ground(
    body: Body, roles: Roles, hanging: Hanging, meshes: list[Mesh], saved: World, *, posed: bool
) -> Floats:
    """Put the body on the ground at the origin, and give the matrix that does so for the model."""
    centred = centring(roles, hanging, meshes, saved, np.eye(3))
    axes = _model_axes(roles, centred[:3, :3], posed)
    knees = places(saved, [leg.joints["lower"].node or 0 for leg in body.legs]) @ axes.T
    hind, fore = knees[::2, 2].mean(), knees[1::2, 2].mean()
    pivot = 0.0 if hanging.root is None else float(saved[hanging.root][:3, 3] @ axes[2])
    legs = hanging.family([node for leg in roles.legs for node in leg.nodes])
    origin = np.array([
        knees[:, 0].mean() if posed else -centred[0, 3],
        (Flesh.of(meshes, saved).held_by(legs) @ axes[1]).min(),
        pivot if hind < pivot < fore else (hind + fore) / 2,
    ])  # fmt: skip
    origin[abs(origin) < (_PLACED_ROUGHLY if posed else _PLACED) * body.size] = 0.0

    lowest = min(leg.paw.carry(leg.skin)[:, 1].min() for leg in body.legs)
    middle = np.mean([leg.joints["lower"].point[2] for leg in body.legs])
    offset = np.array([0.0, -lowest, (hind + fore) / 2 - origin[2] - middle])
    offset[abs(offset) < 0.4 * _PLACED * body.size] = 0.0
    shift(body.spine[0], offset)
    return matrix_of(axes, 0.0 - origin)


def _model_axes(roles: Roles, found: Floats, posed: bool) -> Floats:
    """The axes of the model's own world, in which its clips will stand and travel."""
    for role, given, row in (("up", roles.up, found[1]), ("forward", roles.forward, found[2])):
        if given is not None and given @ row < 0.1:
            shown = [round(float(v), 2) + 0.0 for v in row]
            raise roles.fault(f"{role} disagrees with the legs, which make it {shown}")
    if not posed:
        return found
    up = found[1] if roles.up is None else roles.up
    up = np.eye(3)[1] if up[1] > math.cos(_REARING) else snapped(up, np.eye(3), _ASKEW)
    return _frame(up, snapped(_frame(up, found[2])[2], np.eye(3), _ASKEW))
