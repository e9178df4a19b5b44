"""Attacks, pounces and rearing: what each does, and how it fits the room that it has."""

from functools import cache

import numpy as np
import pytest
from beasts import beast
from grounds import box, depth_in_box, floor, skin, stage_of
from measures import Measured
from rigs import cat_with

import purrform
from purrform import Block, Stage, Take
from purrform.actions.catalogue import duration_for
from purrform.body.bulk import bulk_of
from purrform.body.model import measure
from purrform.export.game_clips import transitions
from purrform.export.game_clips.action_clips import action_clips, clip_actions
from purrform.export.game_clips.bake import bake
from purrform.playback.locomotion import plan_locomotion
from purrform.rig.model import GRAVITY
from purrform.solver.legs import LF, LH, RF, RH

STILL = purrform.curve_from_points([0, 1], [[0, 0], [0, 0]])
INSIDE = 0.005  # metres


@cache
def cat(way="swipe"):
    return cat_with(f'[actions]\nattacks = "{way}"')


@pytest.fixture(scope="module")
def horse(tmp_path_factory):
    made = beast(tmp_path_factory.mktemp("fight"), "horse")
    return purrform.load_rig(made.path, anatomy=made.map, preset="horse")


def performed(rig, name, duration=None, stage=None):
    """The action's measures, and the frame of each of its events."""
    duration = duration or duration_for(rig, name)
    take = Take(rig, stage=stage or Stage()).with_path(STILL).with_action(name, 2.0, duration)
    plan = purrform.plan(take)
    (span,) = (span for span in plan.gaits if span.name == name)
    seen = Measured(plan, span.start, span.end)
    (timeline,) = plan_locomotion(take._timeline(), 0).parts[0].actions.timelines()
    seconds = measure(rig).time_scale
    return seen, {name: seen.times.searchsorted(when * seconds) for when, name in timeline.events}


def moved(seen, joint):
    """In hip heights, since the start."""
    return (seen.points[:, joint] - seen.points[0, joint]) / seen.size


def test_a_bite_draws_back_lunges_and_shuts_on_the_hit():
    seen, events = performed(cat("bite"), "attack")
    head, hit = moved(seen, seen.anatomy.head)[:, 2], events["hit"]
    gape = 2 * np.arcsin(np.abs(seen.motion.rotations[:, seen.anatomy.jaw, 0]))
    assert head[:hit].min() < -0.1
    assert head[hit] > max(0.4, 0.9 * head.max())
    assert gape[:hit].max() > 0.5 > 5 * gape[hit]
    assert not seen.faults()


def test_a_swipe_raises_a_paw_and_is_at_speed_and_ahead_on_the_hit():
    seen, events = performed(cat(), "attack")
    paw, hit = moved(seen, seen.anatomy.legs[RF].toes), events["hit"]
    speed = np.linalg.norm(np.diff(paw, axis=0), axis=1)
    assert paw[:hit, 1].max() > 1.2
    assert paw[hit, 2] > 0.7
    assert speed[hit] > 0.7 * speed.max()
    assert seen.down[:, [LH, RH]].all()
    assert not seen.faults()


def test_a_horse_kicks_out_behind_from_its_forelegs(horse):
    seen, events = performed(horse, "attack")
    for leg in (LH, RH):
        _, up, forward = moved(seen, seen.anatomy.legs[leg].toes)[events["hit"]]
        assert up > 0.7
        assert forward < -0.4
    assert seen.down[:, [LF, RF]].all()
    assert not seen.faults()


def test_a_butt_hits_with_the_head_down_and_then_tosses():
    seen, events = performed(cat("butt"), "attack")
    pitch, hit = seen.angles(seen.anatomy.head)[1], events["hit"]
    assert pitch[hit] < -0.6
    assert moved(seen, seen.anatomy.head)[hit, 2] > 0.3
    assert pitch[hit:].max() > 0.3
    assert not seen.faults()


def test_a_pounce_falls_freely_from_its_hind_paws_to_its_forepaws_and_comes_back():
    seen, events = performed(cat(), "pounce")
    flight = np.flatnonzero(~seen.down.any(axis=1))
    assert abs(flight[0] - events["takeoff"]) < 8 > abs(flight[-1] - events["hit"])
    assert not seen.down[flight[0] - 1, [LF, RF]].any()
    assert not seen.down[flight[-1] + 1, [LH, RH]].any()
    height = (seen.hips + seen.chest)[flight, 1] / 2
    assert -2 * np.polyfit(seen.times[flight], height, 2)[0] == pytest.approx(GRAVITY, rel=0.2)
    hips = moved(seen, seen.anatomy.spine[0])[:, 2]
    assert hips.max() > 1.0
    assert abs(hips[-1]) < 0.03
    assert not seen.faults()


def test_a_games_pounce_travels_a_body_length_on_its_root_or_stays_in_place():
    rig = cat()
    idle, bulk = transitions.idle(rig), bulk_of(measure(rig))
    (entry,) = action_clips(rig, "pounce", idle)
    assert [event.name for event in entry.events] == ["takeoff", "hit"]
    stand = bake(rig, idle.cut(idle.start, idle.start + 1), 30, in_place=True).motion.world()[0][0]
    for in_place in (False, True):
        baked = bake(rig, entry.goal_clip, 30, in_place=in_place)
        points = baked.motion.world()[0]
        root = points[:, rig.anatomy.root]
        assert baked.course[-1, 2] > (bulk.nose + bulk.rump) * rig.hip_height
        np.testing.assert_allclose(root, baked.course[:, :3] * (not in_place), atol=1e-5)
        np.testing.assert_allclose(points[-1] - root[-1], stand, atol=1e-3)
        if not in_place:  # there the body surges about a root that a game moves at one speed
            assert np.ptp((points[:, rig.anatomy.spine[0]] - root)[:, 2]) < 0.4 * rig.hip_height


def test_a_species_has_no_clip_of_what_it_never_does():
    never = measure(cat_with("[actions]\nrears = 0\npounces = false")).species
    assert {"attack", "pounce", "rear"} & set(clip_actions(never)) == {"attack"}


def test_a_rear_is_balanced_over_the_hind_paws_and_lands_on_its_event(horse):
    for rig in (cat(), horse):
        seen, events = performed(rig, "rear")
        top = seen.chest[:, 1].argmax()
        _, up, forward = (seen.chest - seen.hips)[top]
        paws = np.mean([seen.soles[leg][top, :, 2].mean() for leg in (LH, RH)])
        assert np.arctan2(up, forward) > 0.85
        assert abs((seen.chest + seen.hips)[top, 2] / 2 - paws) < 0.2 * seen.size
        assert abs(top + seen.down[top:, LF].argmax() - events["land"]) < 12
        assert not seen.faults()


def test_a_longer_rear_stays_up_for_longer():
    seen, _ = performed(cat(), "rear", 4.0)
    assert (~seen.down[:, LF]).mean() > 0.75


def test_a_pounce_straight_from_lying_is_over_in_time():
    take = Take(cat()).with_path(STILL).with_action("lie", 2.0, 3.0).with_action("pounce", 4.9)
    assert not Measured(purrform.plan(take), 5.0).faults()


@pytest.mark.parametrize(
    ("way", "name", "solid"),
    [
        ("bite", "attack", ((-2, 0, 0.36), (2, 2, 3))),
        ("swipe", "pounce", ((-2, 0, 0.5), (2, 2, 3))),
        ("kick", "attack", ((-2, 0, -3), (2, 2, -0.3))),
        ("swipe", "rear", ((-1, 0.45, -1), (1, 0.5, 1))),
        ("swipe", "rear", ((-1, 0.28, -1), (1, 0.5, 1))),
        ("swipe", "pounce", ((-1, 0.28, -1), (1, 0.5, 1))),
    ],
)
def test_it_keeps_out_of_walls_and_ceilings(way, name, solid):
    seen, _ = performed(cat(way), name, stage=stage_of(floor(), box(*solid)))
    points = skin(seen.plan, seen.times[::8])[0]
    assert depth_in_box(points, *solid).max() < INSIDE
    assert np.ptp(seen.hips, axis=0).max() > 0.1 * seen.size  # and it still does something


def test_it_does_not_pounce_off_a_ledge():
    seen, _ = performed(cat(), "pounce", stage=Stage([Block(0, -0.7, 2.0, 2.0, 0.5)]))
    assert max(soles[..., 2].max() for soles in seen.soles) < 0.5
    assert not seen.faults()


@pytest.mark.parametrize(("half", "lunge"), [(0.125, 0.4), (0.09, 0.0)])
def test_a_bite_in_a_passage_goes_as_far_as_its_head_has_room(half, lunge):
    walls = box((half, 0, -2), (1, 2, 2)), box((-1, 0, -2), (-half, 2, 2))
    seen, _ = performed(cat("bite"), "attack", stage=stage_of(floor(), *walls))
    assert moved(seen, seen.anatomy.head)[:, 2].max() >= lunge
    assert np.abs(skin(seen.plan, seen.times[::8])[0][..., 0]).max() < half + INSIDE
