"""A model's own clips, played as actions."""

from dataclasses import replace

import numpy as np
import pytest
from mimes import mime
from purrs import FORMAT_7

import purrform
from purrform.actions.model_actions import model_actions, plain_names
from purrform.body.loader import using_clips
from purrform.export.game_clips.bake import bake
from purrform.export.game_clips.catalogue import standard_clips
from purrform.export.game_clips.goal_clip import locomotion_of
from purrform.export.game_clips.take_loop import take_loop
from purrform.geometry import quaternions
from purrform.rig.retarget import pose_edits as edits
from purrform.rig.retarget.model_clips import model_clip
from purrform.studio.animals.state import describe_animal
from purrform.studio.animals.swap import swapped
from purrform.take.edits import recast

EAST = purrform.curve_from_points([0, 2], [[0, 0], [1.2, 0]])
FRAME = 1 / 60


@pytest.fixture(scope="module")
def rig(tmp_path_factory):
    return purrform.load_rig(mime(tmp_path_factory.mktemp("mime")), clips_from="own")


def acted(rig, name, duration=None, stage=None):
    take = purrform.Take(rig, stage or purrform.Stage()).with_path(EAST)
    take = take.with_action(name, 1.5, duration)
    plan = purrform.plan(take)
    return take, plan, next(span for span in plan.gaits if span.name == name)


def shapes(motion):
    """The distances between joints, which do not depend on where the animal is."""
    places = motion.world()[0][:, 1:]
    return np.linalg.norm(places[:, :, None] - places[:, None], axis=-1)


def test_clips_get_plain_names_and_a_rest_pose_gets_none(rig):
    _, plan, span = acted(rig, "idle-2")
    assert "The actions from mime.glb are idle-2, attack, fall-over." in plan.notes
    assert (span.end - span.start, span.is_moving) == (pytest.approx(1.5), False)
    titles = "Rat_Head_But", "Rat_Pause", "rat headBut", "Rat_咬む合う"
    assert plain_names(titles) == ["head-but", "pause-clip", "head-but-2", "咬む合う"]
    with pytest.raises(purrform.PurrformError, match="fall-over"):
        purrform.Take(rig).with_path(EAST).with_action("t-pose", 1)


def test_a_clip_replaces_our_action_and_repeats_facing_the_way_it_stands(rig):
    _, plan, span = acted(rig, "attack", 2.0)
    clip = edits.frames_of(model_clip(rig, 1), np.arange(6, 55, 6))
    for repeat in (0, 1):
        played = plan.pose(span.start + repeat + clip.times)
        assert shapes(played) == pytest.approx(shapes(clip), abs=1e-4)
    nose = quaternions.rotate(played.world()[1][:, rig.anatomy.head], (0, 0, 1))
    assert nose[:, 0].min() > 0.99
    lifts = plan.stances[1][:, 1] - span.start
    assert ((lifts > 0) & (lifts < 2)).sum() == 2


def test_a_fall_is_held_and_the_animal_then_gets_up_and_goes_on(rig):
    _, plan, span = acted(rig, "fall-over", 3.0)
    places = plan.pose([span.start + 1.1, span.end, plan.duration]).world()[0]
    assert places[0] == pytest.approx(places[1], abs=1e-6)
    pelvis = rig.anatomy.spine[0]
    assert places[1, pelvis, 1] < 0.5 * places[2, pelvis, 1]
    assert places[2, 0, 0] == pytest.approx(1.2, abs=0.05)


def test_actions_play_in_the_order_in_which_they_were_placed(rig):
    take = purrform.Take(rig).with_path(EAST).with_action("sit", 9.0, 2.0)
    spans = purrform.plan(take.with_action("idle-2", 9.1).with_action("attack", 9.2)).gaits
    names = [span.name for span in spans if not span.is_moving and span.name != "stand"]
    assert names == ["sit", "idle-2", "attack"]


@pytest.mark.parametrize("is_borrowed", [False, True])
def test_on_a_ramp_the_paws_step_in_and_out_and_stay_on_it(rig, is_borrowed):
    if is_borrowed:  # by a skeleton that is not the donor's
        longer = replace(rig.skeleton, rest=rig.skeleton.rest * (1, 1, 1.02))
        rig = purrform.load_rig(height=0.35, clips_from=replace(rig, skeleton=longer))
    ramp = purrform.Block(0.6, 0, 4, 3, 0.01, 0.81, np.pi / 2)
    _, plan, span = acted(rig, "idle-2", stage=purrform.Stage([ramp]))
    (own,), size = plan._evaluator.performances, rig.hip_height
    times = np.arange(own.opens - 0.05, own.closes + 0.05, FRAME)
    places = plan.pose(times).world()[0]
    paws = places[:, edits.paw_joints(rig)]
    heights = (paws[..., 1] - plan.stage.terrain.height(paws[..., ::2], np.inf)) / size
    heights -= heights[-1]  # where it stands again
    assert abs(heights[(times > span.start) & (times < span.end)]).max() < 0.02
    is_down = heights < 0.015
    slides = np.linalg.norm(np.diff(paws[..., ::2], axis=0), axis=2) * is_down[1:] * is_down[:-1]
    assert slides.sum(0).max() < 0.04 * size
    assert np.linalg.norm(np.diff(places, 2, axis=0), axis=2).max() < 0.05 * size


def test_a_tail_layer_plays_over_a_clip_and_poses_do_not_depend_on_their_order(rig):
    take, plain, span = acted(rig, "idle-2")
    swing = purrform.Recording([0, 0.5, 1], [(0, 0, 0), (0.2, 0, 0), (0.2, 0, 0)])
    plan = purrform.plan(take.with_layer("tail-wag", swing, at=span.start))
    times = span.start + np.array([0.8, -0.1, 1.6])
    moved = np.linalg.norm(plan.pose(times).world()[0] - plain.pose(times).world()[0], axis=2)[0]
    assert moved[rig.anatomy.tail[-1]] > 0.1 * rig.hip_height
    assert moved[[rig.anatomy.head, *edits.paw_joints(rig)]].max() < 1e-4
    alone = np.concatenate([plan.pose(time).rotations for time in times])
    assert alone == pytest.approx(plan.pose(times).rotations, abs=1e-6)


def test_an_action_that_the_animal_loses_is_kept_stood_for_and_stored(rig, tmp_path):
    take = purrform.load(FORMAT_7)
    assert "fall-over" in [span.name for span in purrform.plan(take).gaits]
    purrform.save(recast(take, purrform.load_rig())[0], tmp_path / "a.purr")
    bare = purrform.load(tmp_path / "a.purr")
    plan = purrform.plan(bare)
    assert bare.actions == take.actions
    assert any("no action called 'fall-over'" in note for note in plan.notes)
    assert {span.name for span in plan.gaits if not span.is_moving} == {"stand"}


def test_game_clips_still_have_the_built_in_action_of_a_clips_name(rig):
    take = purrform.Take(rig).with_path(EAST).with_action("attack", 1)
    (timed,) = locomotion_of(take).timeline.courses[0].speed_profile.actions
    assert timed.name == "attack"


def test_the_studio_lists_the_clips_and_keeps_their_timing_through_a_resize(rig):
    animal = describe_animal(rig)
    assert [each.name for each in animal.actions if each.group == "own"] == [*model_actions(rig)]
    assert [each.name for each in animal.actions].count("attack") == 1
    ours = purrform.Take(using_clips(rig, "none")).with_path(EAST).with_action("attack", 1)
    larger = purrform.load_rig(height=1.0, clips_from=rig)
    assert swapped(ours, larger, resize=True)[0].actions[0].duration == pytest.approx(1.0)


def test_game_clips_have_the_models_own_actions_and_join_the_idle(rig):
    names = ["idle-loop", "attack", "fall-over", "fall-over-hold-loop", "fall-over-get-up"]
    clips = {entry.name: entry for entry in standard_clips(rig, names)}
    poses = {name: bake(rig, clips[name].goal_clip, 60, in_place=True).motion for name in names}
    places = {name: motion.world()[0] for name, motion in poses.items()}
    for name, entry in clips.items():
        assert places[name][0] == pytest.approx(places[entry.before][-1], abs=1e-3)
        assert places[name][-1] == pytest.approx(places[entry.after][0], abs=1e-3)
    middle = shapes(edits.frames_of(model_clip(rig, 1), np.array([30])))
    assert abs(shapes(poses["attack"]) - middle).max(axis=(1, 2)).min() < 2e-3
    assert abs(shapes(poses["idle-loop"]) - middle).max(axis=(1, 2)).min() > 0.02


def test_a_loop_of_a_take_holds_a_models_own_action_whole(rig):
    take, plan, span = acted(rig, "attack")
    (played,) = plan._evaluator.performances
    take = take.with_pause(played.closes, 2.0)
    entry, _ = take_loop(purrform.TakeLoop(take, span.start, span.end))
    loop = bake(rig, entry.goal_clip, 60, in_place=True).motion
    middle = shapes(plan.pose((span.start + span.end) / 2))
    assert abs(shapes(loop) - middle).max(axis=(1, 2)).min() < 5e-3
    assert loop.world()[0][0] == pytest.approx(loop.world()[0][-1], abs=1e-3)


def test_a_loop_of_a_take_keeps_a_look_during_a_clip(rig):
    take, plain, span = acted(rig, "attack")
    (played,) = plain._evaluator.performances
    take = take.with_pause(played.closes, 2.0).with_look((1.2, 0.2, 2.0), 0.0, span.end + 2)
    middle = (span.start + span.end) / 2
    looking = shapes(purrform.plan(take).pose(middle))
    assert abs(looking - shapes(plain.pose(middle))).max() > 0.02
    entry, _ = take_loop(purrform.TakeLoop(take, span.start, span.end))
    loop = bake(rig, entry.goal_clip, 60, in_place=True).motion
    assert abs(shapes(loop) - looking).max(axis=(1, 2)).min() < 5e-3
