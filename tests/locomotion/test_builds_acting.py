"""Actions and tools on animals of other builds."""

import numpy as np
import pytest
from beasts import beast
from measures import Measured

import purrform
from purrform.locomotion.sizing.build import measure
from purrform.render.skin import Skin

BUILDS = {
    "horse": {"build": "horse"},
    "dachshund": {"build": "dachshund"},
    "elephant": {"build": "elephant"},
    "low-poly": {"bones": 3, "spine": 1, "tail": 0},
}


@pytest.fixture(scope="module", params=BUILDS)
def still(request, tmp_path_factory):
    made = beast(tmp_path_factory.mktemp("beast"), **BUILDS[request.param])
    stand = purrform.curve_from_points([0, 1], [[0, 0], [0, 0]])
    return purrform.Take(purrform.load_rig(made.path, anatomy=made.map)).with_path(stand)


def heights(plan, times):
    """Of every vertex (times, vertices), in hip heights, and the joint that each follows."""
    rig, skin = plan.rig, Skin(plan.rig)
    poses = zip(*plan.pose(times).world(), strict=True)
    owners = [p.joints[np.arange(len(p.joints)), p.weights.argmax(axis=1)] for p in rig.parts]
    found = [skin.pose(points / rig.hip_height, turns)[0][:, 1] for points, turns in poses]
    return np.array(found), np.concatenate(owners)


@pytest.mark.parametrize("name", ["sit", "lie", "sleep", "stretch"])
def test_an_action_rests_on_the_ground_with_its_paws_planted(still, name):
    beat, body = measure(still.rig).beat, still.rig.anatomy
    plan = purrform.plan(still.with_action(name, 0.0, 50 * beat))
    assert Measured(plan).faults() == {}
    skin, owners = heights(plan, beat * np.arange(51.0))
    assert skin.min() > -0.03
    if name != "stretch":
        assert (
            skin[28, np.isin(owners, [*body.spine, *(leg.upper for leg in body.legs)])].min() < 0.05
        )
    if name == "sleep":
        assert skin[28, owners == body.head].min() < 0.04


@pytest.mark.parametrize("tool", ["spine", "path-translation", "head-aim"])
def test_a_tool_moves_the_body_and_not_the_paws(still, tool):
    press = purrform.curve_from_points([0, 1], [[0, 1, 0], [0.1, 0.6, -0.2]])
    plan = purrform.plan(still.with_layer(tool, press))
    skin, _ = heights(plan, [0.0, 1.0])
    assert (skin[0] - skin[1]).max() > 0.05
    assert skin.min() > -0.03
    assert Measured(plan).faults() == {}


def test_aiming_a_head_needs_a_head_or_a_neck(tmp_path):
    made = beast(tmp_path, head=False, neck=0)
    take = purrform.Take(purrform.load_rig(made.path, anatomy=made.map))
    with pytest.raises(purrform.PurrformError, match=r"needs a head, and .* has no head bone"):
        take.with_layer("head-aim")
