"""Which joints of a long chain are chosen to bend."""

import numpy as np
import pytest

from purrform.rig.retarget.leg_roles import LegChain, assign_roles, hinges

# (up, forward) from the top of each leg to its hoof.
HIND = [(1, 0), (0.72, 0.05), (0.44, -0.1), (0.15, -0.05), (0.06, 0)]
FORE = [(0.83, 0.1), (0.61, 0), (0.35, 0), (0.17, -0.01), (0.06, 0.03)]


def bending(joints, front, digs=0.0):
    """The height of the joint that has each role."""
    points = np.insert(np.array(joints, float), 0, 0.15, axis=1)
    points = points[hinges(points)]
    chain = LegChain(points, points[-1] * (1, 0, 1), front, np.broadcast_to(digs, len(points)), 0.2)
    return {role: points[place, 1] for role, place in assign_roles(chain, chain)[0].items()}


@pytest.mark.parametrize("halved", [False, True])
@pytest.mark.parametrize("leg", [HIND, FORE], ids=["hind", "fore"])
def test_a_horse_bends_at_its_hock_and_knee_and_not_halfway_down_a_bone(leg, halved):
    joints = [*leg, *((np.add(leg[:3], leg[1:4]) / 2).tolist() * halved)]
    cast = bending(sorted(map(tuple, joints), reverse=True), leg is FORE)
    assert [cast[role] for role in ("upper", "lower", "foot")] == [up for up, _ in leg[:3]]


def test_a_straight_leg_of_equal_bones_keeps_them_all():
    assert hinges(np.linspace((0, 1, 0), (0, 0, 0), 6)) == list(range(6))


def test_a_bone_that_holds_the_heel_is_the_paw():
    leg = [(0.88, 0), (0.74, -0.02), (0.15, 0.01), (0.05, 0.03)]
    assert bending(leg, True, digs=[0, 0, 0, 0.03])["toes"] == 0.15
