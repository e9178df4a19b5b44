"""Hoofed, flat-footed, pillar and sprawled legs, and which way a stranger's legs bend."""

import numpy as np
import pytest
from beasts import beast
from curves import planned, steady
from fittings import edited, posed_skin
from hooves import horse_with_hoof_bones
from measures import Measured
from mutants import Mutant
from scipy.spatial.transform import Rotation

import purrform
from purrform.body.leg_bends import bends_of
from purrform.body.size import with_preset
from purrform.formats.gltf.document import NodeTrack
from purrform.formats.gltf.reader import read_gltf
from purrform.formats.gltf.writer import write_document
from purrform.solver.legs import FRONT, HIND, LF, LH

# Straight forelegs whose one joint is too high to be taken for a knee without knowing the species.
HIGH_KNEE = ((0.85, 0.0), (0.46, 0.0), (0.2, 0.0), (0.08, 0.0))
FLAT_FOOT = ((1, 0), (0.58, 0.14), (0.13, -0.14), (0.05, 0.06))
ROLES = ("upper", "lower", "foot", "toes")


def load(folder, preset, *args, **build):
    made = beast(folder, *args, **build)
    return purrform.load_rig(made.path, anatomy=made.map, height=0.23, preset=preset)


def moving(rig, speed=0.6):
    seen = Measured(planned(steady(speed, 4.0), rig=rig), 1.5, 3.2)
    assert seen.faults() == {}
    return seen


def bend(seen, above, joint, below):
    """Degrees, seen from the side; positive if the joint points forward."""
    heading = seen.angles(seen.anatomy.root)[0]
    forward = np.column_stack([np.sin(heading), 0 * heading, np.cos(heading)])
    bones = seen.direction(above, joint), seen.direction(joint, below)
    first, second = (np.arctan2((b * forward).sum(1), -b[:, 1]) for b in bones)
    return np.degrees(first - second)


def loaded(seen, leg):
    """The frames in the middle half of a leg's stances."""
    down, up = seen.plan.stances[leg].T
    return (np.abs(seen.times[:, None] - (down + up) / 2) < (up - down) / 4).any(axis=1)


def with_clip(made, name, degrees, joint="lower"):
    """The model, with a clip in which that joint of each foreleg bends so far."""
    turns = Rotation.from_euler("x", [[0], [degrees], [0]], degrees=True).as_quat()
    tracks = [NodeTrack(made.nodes[f"{leg}_{joint}"], "rotation", turns) for leg in ("LF", "RF")]
    return edited(made, lambda _, document: document.add_animation(name, np.arange(3.0), tracks))


@pytest.mark.parametrize("speed", [0.6, 1.5])
@pytest.mark.parametrize("build", [{"bones": 5}, {"bones": 3, "fore": HIGH_KNEE}], ids=str)
def test_a_hoofed_knee_is_straight_under_load_and_folds_forward(tmp_path, build, speed):
    seen = moving(load(tmp_path, "cattle", "horse", **build), speed)
    leg = seen.anatomy.legs[LF]
    above = (leg.lower, leg.foot) if build["bones"] == 5 else (leg.upper, leg.lower)
    knee = bend(seen, *above, leg.toes)
    assert np.abs(knee[loaded(seen, LF)]).max() < 8
    assert knee.min() > -5
    assert knee.max() > 45


def test_a_hoofed_knee_stays_folded_for_as_long_as_its_hoof_is_drawn_up(tmp_path):
    rig = load(tmp_path, "horse", "horse", bones=5)
    seen, leg = moving(rig, 4.0), rig.anatomy.legs[LF]
    length = np.linalg.norm(seen.points[:, leg.toes] - seen.points[:, leg.upper], axis=1)
    drawn_up = ~seen.down[:, LF] & (length < 0.7 * length.max())
    assert bend(seen, leg.lower, leg.foot, leg.toes)[drawn_up].min() > 35


def test_a_fetlock_sinks_over_a_still_hoof_and_flicks_back(tmp_path):
    made = horse_with_hoof_bones(tmp_path)
    seen = moving(purrform.load_rig(made.path, height=0.23, preset="horse"), 1.5)
    fetlock, stance = seen.anatomy.legs[LF].toes, loaded(seen, LF)
    pastern, hoof = (np.degrees(seen.angles(joint)[1]) for joint in (fetlock, fetlock + 1))
    assert pastern[stance].max() > 10
    assert hoof[stance].max() < 0.1
    assert seen.points[stance, fetlock, 1].min() < seen.plan.rig.skeleton.rest[fetlock, 1] - 0.001
    assert pastern.min() < -70


def test_a_flat_foot_keeps_its_heel_down_and_then_rolls_off(tmp_path):
    made = beast(tmp_path, hind=FLAT_FOOT)
    legs = {name: dict(zip(ROLES, leg, strict=True)) for name, leg in made.map["legs"].items()}
    rig = purrform.load_rig(
        made.path, anatomy=made.map | {"legs": legs}, height=0.23, preset="bear"
    )
    seen, heel = moving(rig, 0.45), rig.anatomy.legs[LH].foot
    rise = (seen.points[:, heel, 1] - rig.skeleton.rest[heel, 1]) / rig.hip_height
    assert np.abs(np.percentile(rise[loaded(seen, LH)], [0, 50])).max() < 0.01
    assert rise[seen.down[:, LH]].max() > 0.07


def test_a_pillar_stays_nearly_straight_and_folds_its_wrist_forward(tmp_path):
    seen = moving(load(tmp_path, "elephant", "elephant"))
    for index in (LH, LF):
        leg = seen.anatomy.legs[index]
        assert np.abs(bend(seen, leg.upper, leg.lower, leg.foot))[loaded(seen, index)].max() < 20
    assert np.degrees(seen.angles(leg.toes)[1]).min() < -35


@pytest.mark.parametrize("bones", [3, 4])
def test_a_sprawled_leg_sweeps_its_upper_bone_out_at_the_side(tmp_path, bones):
    rig = load(tmp_path, "lizard", "lizard", bones=bones)
    seen = moving(rig)
    heading = seen.angles(rig.anatomy.root)[0]
    for leg in rig.anatomy.legs[:2]:
        x, up, z = seen.direction(leg.upper, leg.lower).T
        ahead = (np.arctan2(x, z) - heading) % (2 * np.pi)
        assert np.abs(up).max() < 0.6
        assert np.sin(ahead).min() > 0.3
        assert np.ptp(ahead) > 0.6
    assert posed_skin(seen.plan, seen.times[::12])[..., 1].min() > -0.02 * rig.hip_height


def test_a_sprawler_that_was_modelled_on_its_belly_rises_to_walk(tmp_path):
    made = beast(tmp_path, "lizard", girth=0.6, sprawl=0.45)
    rig = purrform.load_rig(made.path, anatomy=made.map, height=0.23, preset="lizard")
    hips = rig.anatomy.spine[0]
    assert moving(rig).points[:, hips, 1].min() > rig.skeleton.rest[hips, 1] + 0.1 * 0.23


def test_a_deep_heel_stays_above_the_floor(tmp_path):
    made = beast(tmp_path)
    dog = Mutant(read_gltf(made.path), made.map)
    for leg in dog.legs()[::2]:  # a tuft behind each hind foot, which nearly touches the ground
        tuft = dog.at[leg[-1]] * (1, 0, 1) + [(0, 0.01, -0.1), (0, 0.1, -0.05), (0.01, 0.1, -0.05)]
        dog.add_skin(tuft, np.array([[0, 1, 2]]), leg[-2])
    write_document(dog.build()[0], made.path)
    seen = moving(purrform.load_rig(made.path, height=0.23, preset="dog"), 1.5)
    assert posed_skin(seen.plan, seen.times[::6])[..., 1].min() > -0.015 * 0.23


@pytest.mark.parametrize("side", [1, -1])
@pytest.mark.parametrize(
    ("clip", "degrees", "way"), [("Walk", 70, 1), ("Walk", -70, -1), ("take", 70, -1)]
)
def test_a_models_own_clips_say_which_way_it_bends(tmp_path, clip, degrees, way, side):
    made = beast(tmp_path, bones=3, straight=True, parent=np.diag([2.0 * side, 2, 2, 1]))
    front = bends_of(purrform.load_rig(with_clip(made, clip, degrees), preset="dog"))[FRONT]
    assert front.way == way
    assert (front.sure > 0.9) == (clip == "Walk")


def test_a_damaged_clip_is_no_evidence(tmp_path):
    made = beast(tmp_path, bones=3, straight=True)
    with_clip(made, "Walk", 70)
    edited(made, lambda _, document: document.json["animations"][0]["samplers"][0].pop("input"))
    assert bends_of(purrform.load_rig(made.path, preset="dog"))[FRONT].lower is None


def test_the_report_is_no_surer_of_a_leg_than_of_its_bend(tmp_path):
    made = beast(tmp_path, "horse", bones=3, fore=HIGH_KNEE)
    guessed = purrform.describe_rig(made.path, preset="cattle")
    assert guessed["bends"]["front"]["points"] == "forward"
    assert 0.6 < guessed["confidence"]["LF"] < guessed["confidence"]["LH"] < 0.95
    disputed = purrform.describe_rig(with_clip(made, "walk", -70), preset="cattle")
    assert disputed["bends"]["front"]["points"] == "forward"
    assert disputed["confidence"]["LF"] < 0.6
    assert any("front legs bend" in note for note in disputed["notes"])
    assert bends_of(purrform.load_rig(made.path, preset="cattle"))[HIND].sure > 0.6


def test_a_doubt_about_a_bend_is_a_note_that_comes_and_goes_with_the_species(tmp_path):
    def doubts(rig):
        return sum("which way the front legs bend" in note for note in rig.notes)

    path = with_clip(beast(tmp_path, "horse", bones=3, fore=HIGH_KNEE), "walk", -70)
    rig = purrform.load_rig(path, preset="cattle")
    assert doubts(rig) == doubts(purrform.load_rig(path, preset="cattle", height=1.2)) == 1
    assert doubts(with_preset(rig, "horse")) == 1
    assert doubts(with_preset(rig, "dog")) == 0
