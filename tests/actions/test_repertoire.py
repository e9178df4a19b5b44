"""What an animal does when it is asked for something that its kind never does."""

import numpy as np
import pytest
from beasts import beast
from measures import Measured, names

import purrform
from purrform.batch.wander import wander
from purrform.body.model import measure
from purrform.export.game_clips.catalogue import clip_names, gait_loops, left_out
from purrform.studio.drawn_path import with_path
from purrform.studio.lessons import judge
from purrform.studio.messages.requests import PathStroke
from purrform.studio.planned_take import plan_take


@pytest.fixture(scope="module")
def rigs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("kinds")
    made = {name: beast(folder, name) for name in ("horse", "elephant", "lizard")}
    return {
        name: purrform.load_rig(each.path, anatomy=each.map, preset=name)
        for name, each in made.items()
    }


def walking(rig, jump=None, edge=None):
    """A walk of 16 hip heights, with a jump or an edge of some hip heights halfway."""
    size, seconds = rig.hip_height, 40 * measure(rig).time_scale
    line = purrform.curve_from_points([0, seconds], [[0, 0, 0], [0, 0, 16 * size]])
    blocks = [purrform.Block(0, 14 * size, 12 * size, 80 * size, edge * size)] if edge else []
    jumps = [purrform.Jump(seconds / 2, jump * size)] if jump else []
    return purrform.Take(rig, stage=purrform.Stage(blocks)).with_path(line, jumps=jumps)


def test_an_elephant_walks_on_through_a_jump(rigs):
    asked, plain = (purrform.plan(walking(rigs["elephant"], jump)) for jump in (1.0, None))
    assert "jump" not in names(asked)
    np.testing.assert_array_equal(asked.prints[0], plain.prints[0])
    (note,) = set(asked.notes) - set(plain.notes)
    assert "A jump is asked for at" in note
    assert "never jumps" in note


def test_an_elephant_steps_onto_a_low_edge_and_is_stopped_by_a_high_one(rigs):
    rig = rigs["elephant"]
    plan = purrform.plan(walking(rig, edge=0.2))
    assert "jump" not in names(plan)
    assert plan.prints[0][-1, 1] == pytest.approx(0.2 * rig.hip_height)
    stopped = purrform.plan(walking(rig, edge=0.5))
    assert any("It can step over an edge of up to" in note for note in stopped.notes)
    assert not stopped.prints[0][:, 1].any()


def test_the_studio_stops_an_elephants_path_short_of_an_edge(rigs):
    take = walking(rigs["elephant"], edge=0.5)
    empty, spec = purrform.Take(take.rig, stage=take.stage), PathStroke(kind="path", join="blend")
    edited = with_path(plan_take(empty), take.paths[0].recording, [], spec)
    assert "stops at an edge" in edited.note
    assert 4 < purrform.plan(edited.take).prints[1][-1, 2] / take.rig.hip_height < 8


def test_a_horse_jumps_no_higher_than_its_kind(rigs):
    rig = rigs["horse"]
    ability, plan = measure(rig).species.jump, purrform.plan(walking(rig, jump=3.0))
    measured = Measured(plan)
    trunk = (measured.hips + measured.chest)[:, 1] / 2 / rig.hip_height
    assert trunk.max() - trunk[0] == pytest.approx(ability.rise, abs=0.2)
    assert any(note.startswith("Lowered the jump") for note in plan.notes)
    for edge, is_too_high in ((ability.rise, False), (2 * ability.rise, True)):
        notes = purrform.plan(walking(rig, edge=edge)).notes
        assert any("its path is blocked" in note for note in notes) == is_too_high


@pytest.mark.parametrize(
    ("kind", "does", "words"),
    [("horse", "stand", "stands at rest"), ("lizard", "lie", "lies down")],
)
def test_an_animal_that_never_sits_does_the_nearest_thing(rigs, kind, does, words):
    rig, stand = rigs[kind], purrform.curve_from_points([0, 1], [[0, 0], [0, 0]])
    seconds = 40 * measure(rig).time_scale
    plan = purrform.plan(purrform.Take(rig).with_path(stand).with_action("sit", 0.0, seconds))
    assert set(names(plan)) == {"stand", does}
    assert plan.duration > seconds
    assert any(f"never sits, so it {words}" in note for note in plan.notes)
    measured = Measured(plan)
    assert measured.faults() == {}
    assert (np.ptp(measured.hips[:, 1]) < 0.05 * rig.hip_height) == (does == "stand")


def test_a_horse_stretches_without_bowing(rigs):
    rig, stand = rigs["horse"], purrform.curve_from_points([0, 1], [[0, 0], [0, 0]])
    seconds = 50 * measure(rig).time_scale
    plan = purrform.plan(purrform.Take(rig).with_path(stand).with_action("stretch", 0.0, seconds))
    measured = Measured(plan)
    assert measured.faults() == {}
    assert np.ptp(measured.chest[:, 1]) < 0.1 * rig.hip_height
    assert any("never bows" in note for note in plan.notes)


def test_clips_wanders_and_lessons_leave_out_what_an_elephant_never_does(rigs):
    rig = rigs["elephant"]
    clips = set(clip_names(rig))
    assert {"walk-loop", "trot-loop", "gallop-loop", "lie", "sleep-get-up"} <= clips
    assert not [name for name in clips if name.startswith(("jump", "hop", "fall", "sit", "pounce"))]
    told = [note.split(" never ")[1].split(",")[0] for note in left_out(measure(rig).species)]
    assert told == ["jumps", "sits", "grooms", "pounces"]
    assert gait_loops(measure(rig).species)["gallop"][0] == "amble"
    take = wander(rig, 3, 90.0)
    assert not [note for note in purrform.plan(take).notes if "never" in note]
    assert "jump" not in [goal.name for goal in judge(plan_take(take), purrform.Take(rig))]
