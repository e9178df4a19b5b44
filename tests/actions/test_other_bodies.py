"""Actions and tools on animals of other builds."""

import re

import numpy as np
import pytest
from beasts import beast
from measures import Measured

import purrform
from purrform.body.model import measure
from purrform.cli.app import main
from purrform.render.animal import Skin

RESTS = ("sit", "lie", "sleep", "stretch", "pant")

BUILDS = {
    "horse": {"build": "horse"},
    "dachshund": {"build": "dachshund"},
    "elephant": {"build": "elephant"},
    "low-poly": {"bones": 3, "spine": 1, "tail": 0},
}


@pytest.fixture(scope="module", params=BUILDS)
def made(request, tmp_path_factory):
    return beast(tmp_path_factory.mktemp("beast"), **BUILDS[request.param])


@pytest.fixture(scope="module")
def still(made):
    return standing(made)


def standing(made, preset=None):
    stand = purrform.curve_from_points([0, 1], [[0, 0], [0, 0]])
    return purrform.Take(purrform.load_rig(made.path, anatomy=made.map, preset=preset)).with_path(
        stand
    )


def heights(plan, times):
    """Of every vertex (times, vertices), in hip heights, and the joint that each follows."""
    rig, skin = plan.rig, Skin(plan.rig)
    poses = zip(*plan.pose(times).world(), strict=True)
    owners = [p.joints[np.arange(len(p.joints)), p.weights.argmax(axis=1)] for p in rig.parts]
    found = [skin.pose(points / rig.hip_height, turns)[0][:, 1] for points, turns in poses]
    return np.array(found), np.concatenate(owners)


@pytest.mark.parametrize("name", ["sit", "lie", "sleep", "stretch"])
def test_an_action_rests_on_the_ground_with_its_paws_planted(made, still, name):
    if name == "sit" and not measure(still.rig).species.actions.sits:
        still = standing(made, "dog")
    beat, body = measure(still.rig).time_scale, still.rig.anatomy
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


@pytest.mark.parametrize("name", ["sit", "lie"])
@pytest.mark.parametrize("shape", [{"build": "horse"}, {"tail": 3}])
def test_a_tail_of_few_bones_lies_on_the_ground(tmp_path, shape, name):
    take = standing(beast(tmp_path, **shape), "dog" if name == "sit" else None)
    beat = measure(take.rig).time_scale
    skin, owners = heights(purrform.plan(take.with_action(name, 0.0, 50 * beat)), [28 * beat])
    assert -0.03 < skin[0, owners == take.rig.anatomy.tail[-1]].min() < 0.05


def test_a_tail_whose_bones_were_drawn_from_the_tip_moves_like_any_other(tmp_path):
    takes = [standing(beast(tmp_path, tail_reversed=way)) for way in (False, True)]
    beat = measure(takes[0].rig).time_scale
    usual, backwards = (
        heights(purrform.plan(take.with_action("sit", 0.0, 50 * beat)), [0.0, 28 * beat])[0]
        for take in takes
    )
    np.testing.assert_allclose(backwards, usual, atol=0.01)


@pytest.mark.parametrize(
    ("tool", "part", "shape"),
    [("tail-wag", "tail", {"tail": 0}), ("head-aim", "head", {"head": False, "neck": 0})],
)
def test_a_tool_whose_part_is_missing_says_so(tmp_path, capsys, monkeypatch, tool, part, shape):
    take, file, wand = standing(beast(tmp_path, **shape)), tmp_path / "a.purr", tmp_path / "a.csv"
    words = f"The {tool} tool needs a {part}, and {take.rig.source.name} has no {part} bone."
    with pytest.raises(purrform.PurrformError, match=re.escape(words)):
        take.with_layer(tool)

    purrform.save(take, file)
    saved = file.read_bytes()
    wand.write_text("t,x,y,z\n0,0,1,0\n1,0.2,1,0\n")
    monkeypatch.setattr("signal.signal", lambda *_: None)
    monkeypatch.setattr(
        "sys.argv", ["purrform", "layer", f"{file}", "--tool", tool, "--wand", f"{wand}"]
    )
    with pytest.raises(SystemExit, match="2"):
        main()
    assert words in " ".join(capsys.readouterr().err.split())
    assert file.read_bytes() == saved


@pytest.mark.parametrize("neck", [0, 2])
def test_every_action_plays_with_no_tail_and_no_head_bone(tmp_path, neck):
    take = standing(beast(tmp_path, head=False, neck=neck, tail=0))
    beat = measure(take.rig).time_scale
    for name in RESTS:
        plan = purrform.plan(take.with_action(name, 0.0, 30 * beat))
        skin, _ = heights(plan, beat * np.arange(31.0))
        assert Measured(plan).faults() == {}, name
        assert skin.min() > -0.03, name
        assert (skin[0] - skin).max() > 0.05, name
