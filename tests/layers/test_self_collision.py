"""The tail and acted paws stay out of the trunk, the head and the other legs."""

import numpy as np
import pytest
from curves import standing, wand, waving
from fittings import fitted

import purrform
from purrform import Take
from purrform.body.model import measure
from purrform.geometry.quaternions import rotate
from purrform.rig.skeleton import LEG_NAMES
from purrform.solver.loose_rig import CAPSULES_PER_LEG, LEG_CAPSULES, NECK_CAPSULE

TIMES = np.arange(0, 6, 1 / 30)


@pytest.fixture(scope="module", params=["cat", "dog"])
def rig(request, tmp_path_factory):
    if request.param == "cat":
        return purrform.load_rig()
    return fitted(tmp_path_factory.mktemp("beast"), names=lambda number, _: f"b{number}")


def depths(rig, motion, joints):
    """How far inside each capsule some joints get, in hip heights."""
    solver = measure(rig).solver_rig
    balls, carriers = solver.capsules.reshape(-1, 2, 4), solver.capsule_joints
    places, turns = motion.world()
    places = places / rig.hip_height
    ends = places[:, carriers] + rotate(turns[:, carriers], balls[..., :3] - solver.rest[carriers])
    shares = np.linspace(0, 1, 12)[:, None, None]
    centres = ends[:, None, :, 0] + shares * (ends[:, None, :, 1] - ends[:, None, :, 0])
    radii = balls[:, 0, 3] + shares[..., 0] * (balls[:, 1, 3] - balls[:, 0, 3])
    gaps = np.linalg.norm(places[:, joints, None, None] - centres[:, None], axis=-1)
    return (radii - gaps).max(axis=(0, 1, 2))


def test_capsules_are_as_thick_as_the_skin(tmp_path):
    rig = fitted(tmp_path, girth=0.3, limb=0.06)
    radii = measure(rig).solver_rig.capsules[:, 3::4]
    assert radii[:4] == pytest.approx(0.28, abs=0.05)
    assert radii[LEG_CAPSULES + 1 :: CAPSULES_PER_LEG] == pytest.approx(0.06, abs=0.015)


@pytest.mark.parametrize("tool", ["leg-ik-local", "leg-ik-global"])
@pytest.mark.parametrize("leg", [0, 3])
def test_a_paw_that_is_swept_through_the_body_goes_round_it(rig, tool, leg):
    inwards = -0.1 if leg < 2 else 0.1
    ahead = 0.25 if leg == 0 else 0.15
    keys = [(0, 0, 0), (inwards, 0.03, 0), (inwards, 0.15, ahead), (inwards, 0.3, 0.1)]
    keys += [(inwards, 0.1, 0), (0, 0.04, 0.3 if leg == 0 else -0.3), (0, 0, 0)]
    take = (
        Take(rig)
        .with_path(standing())
        .with_layer(tool, wand(dict(enumerate(keys))), leg=LEG_NAMES[leg])
    )
    own, motion = rig.anatomy.legs[leg], purrform.plan(take).pose(TIMES)
    first = LEG_CAPSULES + CAPSULES_PER_LEG * leg
    others = np.delete(depths(rig, motion, [own.foot, own.toes]), range(first, first + 3))
    assert others.max() < 0.03
    assert np.ptp(motion.world()[0][:, own.toes, 1]) > 0.3 * rig.hip_height


@pytest.mark.parametrize("action", ["sit", "sleep"])
def test_a_tail_that_is_wagged_at_the_body_stays_out_of_the_trunk(action):
    rig = purrform.load_rig()
    take, tail = Take(rig).with_path(standing()).with_action(action, 0.0, 6.0), rig.anatomy.tail
    for seed in range(4):
        plan = purrform.plan(take.with_layer("tail-wag", waving(seed, size=0.3)))
        assert depths(rig, plan.pose(TIMES), list(tail[3:]))[:NECK_CAPSULE].max() < 0.02, seed
        turns = plan.pose(np.arange(0, 6, 1 / 960)).rotations[:, tail]
        assert np.degrees(2 * abs(np.diff(turns, axis=0)).max()) < 15, seed


@pytest.mark.parametrize("leg", range(4))
def test_a_paw_that_is_acted_in_a_curl_stays_out_of_the_trunk(rig, leg):
    seconds, own = (
        6 * (rig.hip_height / purrform.load_rig().hip_height) ** 0.5,
        rig.anatomy.legs[leg],
    )
    take = Take(rig).with_path(standing(seconds)).with_action("sleep", 0.0, seconds)
    plan, curled = purrform.plan(take), seconds * np.linspace(0.38, 0.66, 50)
    for seed in range(4):
        acted = take.with_layer("leg-ik-local", waving(seed, seconds, 0.3), leg=LEG_NAMES[leg])
        motion = purrform.plan(acted, reuse=plan).pose(curled)
        assert depths(rig, motion, [own.toes])[:NECK_CAPSULE].max() < 0.02, seed
        # The hock that is lain on cannot leave the bend of the waist, and presses into it.
        pressed = 0.08 if LEG_NAMES[leg] == "RH" else 0.02
        assert depths(rig, motion, [own.foot])[:NECK_CAPSULE].max() < pressed, seed
