"""The shape of the trunk, legs and tail. Each field describes the left half."""

import numpy as np

from art.fields import blend, carve, ellipsoid, ramp, sweep
from art.skeleton import PLACE, TAIL_BASE, TAIL_DIRECTION, TAIL_LENGTH
from purrform.geometry.arrays import Floats

# Each toe's place across the paw and ahead of the ball.
TOES = ((-12.4, 11.5), (-4.6, 18.0), (4.6, 18.0), (12.4, 11.5))


def trunk(p: Floats) -> Floats:
    # The ribs narrow to a keel, which lets the elbows swing past them.
    keeled = p.copy()
    keeled[:, 0] *= 1 + 0.42 * ramp(p[:, 1], 225, 140) * ramp(p[:, 2], -70, 20)
    barrel = sweep(
        keeled,
        (0, 232, -150, 37, 33),
        (0, 228, -112, 50, 41),
        (0, 224, -62, 52, 46),
        (0, 209, -2, 61, 55),
        (0, 201, 52, 66, 55),
        (0, 204, 98, 64, 48),
        (0, 208, 128, 50, 38),
    )
    barrel = blend(barrel, ellipsoid(p, (0, 216, -146), (22, 32, 32)), 12)  # between the hams
    pouch = ellipsoid(p, (0, 188, -76), (26, 27, 42))
    neck = sweep(p, (0, 220, 112, 53, 45), (0, 246, 156, 47, 43), (0, 278, 194, 41, 41))
    ruff = ellipsoid(p, (0, 216, 155), (37, 52, 41))
    return blend(blend(blend(barrel, pouch, 18), neck, 14), ruff, 14)


def tail(p: Floats) -> Floats:
    radii = (20, 17.2, 17.8, 19.2, 20.5, 20.8, 18.6, 10.5)
    along = np.linspace(-12, TAIL_LENGTH - 8, len(radii))
    centres = TAIL_BASE + along[:, None] * TAIL_DIRECTION
    return sweep(p, *np.column_stack([centres, radii, radii]))


def paw(p: Floats, ball: Floats) -> Floats:
    q = p - ball * (1, 0, 1)
    toes = np.full(len(p), 1e3)
    for x, z in TOES:
        toe = sweep(q, (0.6 * x, 13, z - 11, 9.5, 7), (x, 7.6, z, 8.8, 6.2))
        toes = blend(toes, toe, 1.5)
    return blend(ellipsoid(q, (0, 10, 5), (17, 13.5, 17.5)), toes, 4)


def hind_leg(p: Floats) -> Floats:
    thigh = sweep(
        p,
        (24, 232, -136, 36, 22),
        (34, 200, -128, 47, 25),
        (40, 168, -114, 38, 21),
        (41, 148, -101, 23, 16),
    )
    shank = sweep(
        p,
        (40, 152, -114, 29, 18),
        (39, 122, -134, 26, 17),
        (37, 95, -158, 18.5, 14),
        (36, 74, -169, 15.5, 13.5),
        (35, 46, -164, 14.2, 13.6),
        (34, 19, -155, 13.5, 15),
    )
    hamstring = sweep(p, (26, 208, -155, 28, 21), (36, 165, -146, 25, 17), (38, 116, -149, 14, 11))
    heel = sweep(p, (37, 112, -158, 8, 7), (36, 82, -178, 9.5, 9))
    leg = blend(blend(blend(thigh, hamstring, 8), shank, 10), heel, 8)
    return blend(leg, paw(p, PLACE["hind_toes_L"]), 8)


def front_leg(p: Floats) -> Floats:
    shoulder = sweep(p, (16, 250, 98, 22, 15), (28, 224, 110, 32, 20), (32, 198, 121, 29, 21))
    arm = sweep(
        p,
        (33, 194, 119, 32, 21),
        (39, 164, 108, 29, 21),
        (39.5, 132, 98, 24, 19.5),
        (36, 95, 100, 20.5, 18),
        (33, 58, 106, 16.3, 15.4),
        (32, 40, 110, 15.2, 14.8),
        (31, 19, 119, 13.5, 15),
    )
    elbow = ellipsoid(p, (43, 136, 85), (13, 16, 13))
    leg = blend(blend(shoulder, arm, 8), elbow, 10)
    return blend(leg, paw(p, PLACE["front_toes_L"]), 8)


def body(p: Floats) -> Floats:
    # Limbs melt into the trunk above and stand clear of it below, where they must swing.
    reach = np.interp(p[:, 1], (140, 215), (14, 28))
    shape = blend(trunk(p), tail(p), 26)
    shape = blend(shape, np.minimum(hind_leg(p), front_leg(p)), reach)
    return carve(shape, p[:, 1], 3)
