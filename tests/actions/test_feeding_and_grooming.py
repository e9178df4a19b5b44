"""Eating, drinking, sniffing, grooming, and the alert and relaxed idles."""

import numpy as np
import pytest
from appendages import skin_of
from beasts import beast
from hooves import horse_with_hoof_bones
from measures import Measured
from rigs import cat_with

import purrform
from purrform.actions.ground_contact import rest_on_ground
from purrform.body.model import measure
from purrform.export.game_clips.catalogue import clip_names, standard_clips
from purrform.export.game_clips.goal_clip import locomotion_of
from purrform.solver.legs import LF, LH, RF

STILL = purrform.curve_from_points([0, 1], [[0, 0], [0, 0]])
TOUCHING, SUNK = 0.04, -0.03  # hip heights


@pytest.fixture(scope="module")
def rigs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("feeders")
    kinds = {
        "dog": ("dog", {}),
        "horse": ("horse", {}),
        "pig": ("dachshund", {}),
        "giraffe": ("horse", {"span": 0.6}),
    }
    made = {name: beast(folder, build, **changes) for name, (build, changes) in kinds.items()}
    return {"cat": purrform.load_rig()} | {
        name: purrform.load_rig(each.path, anatomy=each.map, preset=name)
        for name, each in made.items()
    }


def asked(rig, name, duration=None, stage=None):
    take = purrform.Take(rig, stage=stage or purrform.Stage()).with_path(STILL)
    return take.with_action(name, 0.5, duration)


def timeline_of(take):
    return locomotion_of(take).parts[0].actions.timelines()[0]


def head_skin(plan, times):
    """(times, points, 3), in hip heights."""
    head = plan.rig.anatomy.head
    return skin_of(plan.rig, range(head, measure(plan.rig).solver_rig.ends[head]), plan.pose(times))


def clearance(plan, times):
    """From the ground up to the head."""
    skin, size = head_skin(plan, times), plan.rig.hip_height
    return (skin[..., 1] - plan.stage.height(size * skin[..., ::2]) / size).min(axis=1)


def moments(take):
    return np.array([event.time for event in timeline_of(take).events]) * (
        measure(take.rig).time_scale
    )


@pytest.mark.parametrize(
    ("kind", "name", "event"),
    [
        ("cat", "eat", "bite"),
        ("dog", "drink", "sip"),
        ("horse", "eat", "bite"),
        ("pig", "eat", "bite"),
        ("giraffe", "drink", "sip"),
    ],
)
def test_the_muzzle_is_on_the_ground_at_each_mouthful(rigs, kind, name, event):
    take = asked(rigs[kind], name)
    plan, times = purrform.plan(take), moments(take)
    assert {each.name for each in timeline_of(take).events} == {event}
    assert len(times) > 3
    assert np.diff(times).std() > 0.15 * np.diff(times).mean()
    assert np.median(clearance(plan, times)) < TOUCHING
    assert clearance(plan, np.linspace(0, plan.duration, 25)).min() > SUNK
    assert Measured(plan).faults() == {}


def test_it_finds_the_ground_on_a_slope(rigs):
    for ends in ((0.0, 1.0), (1.0, 0.0)):
        take = asked(
            rigs["dog"], "drink", stage=purrform.Stage([purrform.Block(0, 0, 4, 4, *ends)])
        )
        gaps = clearance(purrform.plan(take), moments(take))
        assert gaps.min() > SUNK
        assert np.median(gaps) < TOUCHING


def test_a_giraffe_straddles_to_drink_and_reaches_up_to_eat(rigs):
    rig = rigs["giraffe"]
    take = asked(rig, "drink")
    places = purrform.plan(take).pose([0.0, moments(take)[0]]).world()[0] / rig.hip_height
    stands, drinks = (
        places[:, rig.anatomy.legs[LF].toes] - places[:, rig.anatomy.legs[RF].toes]
    ).T[0]
    assert drinks > stands + 0.3
    take = asked(rig, "eat")
    tops = head_skin(purrform.plan(take), [0.0, *moments(take)])[..., 1].max(axis=1)
    assert tops[1:].min() > tops[0] + 0.05


def test_a_short_meal_has_fewer_bites_at_the_same_pace(rigs):
    short, usual = moments(asked(rigs["dog"], "eat", 4.2)), moments(asked(rigs["dog"], "eat"))
    assert 1 < len(short) < len(usual)
    assert short[1] - short[0] == pytest.approx(usual[1] - usual[0], rel=0.25)


def test_an_hour_of_eating_is_keyed_with_no_more_changes_than_two_minutes(rigs):
    minutes, hour = (timeline_of(asked(rigs["dog"], "eat", each)) for each in (120.0, 3500.0))
    assert len(hour.changes) < 1.5 * len(minutes.changes)
    assert len(hour.events) == pytest.approx(len(minutes.events) * 3500 / 120, rel=0.05)
    # Late repeats move as early ones do, and one differs from the next.
    first, second, late = (hour.postures(np.linspace(*hour.holds[k], 60)) for k in (1, 2, 401))
    np.testing.assert_allclose(late.values, first.values, atol=1e-6)
    assert abs(second.head.yaw - first.head.yaw).max() > 0.1


def test_a_long_meal_is_rested_on_the_ground_once_and_then_replayed(rigs):
    timeline = timeline_of(asked(rigs["dog"], "eat", 600.0))
    lifts = rest_on_ground(timeline)
    assert len(lifts.times) < 0.25 * 4 * timeline.holds[-1][1]
    early, late = (np.linspace(*timeline.holds[k], 60) for k in (5, 61))
    poses = [lifts.add_to(timeline.postures(times), times).values for times in (early, late)]
    np.testing.assert_allclose(*poses, atol=1e-6)


def test_a_sniff_casts_to_both_sides_with_the_nose_down(rigs):
    plan = purrform.plan(asked(rigs["dog"], "sniff"))
    skin = head_skin(plan, np.linspace(0, plan.duration, 40))
    aside = skin[skin[..., 1].min(axis=1) < 0.1, :, 0].mean(axis=1)
    assert aside.min() < -0.12
    assert aside.max() > 0.12
    assert Measured(plan).faults() == {}


@pytest.mark.parametrize(("kind", "leg"), [("cat", LF), ("dog", LH), (None, LH)])
def test_a_grooming_paw_comes_up_to_the_head(rigs, kind, leg):
    rig = rigs[kind] if kind else cat_with('[actions]\nsits = false\ngrooms = "scratch"')
    measured = Measured(purrform.plan(asked(rig, "groom")))
    paw = measured.points[::60, rig.anatomy.legs[leg].toes, None] / rig.hip_height
    gaps = np.linalg.norm(head_skin(measured.plan, measured.times[::60]) - paw, axis=2)
    assert gaps.min() < (0.15 if kind else 0.4)
    assert (np.ptp(measured.hips[:, 1]) > 0.3 * rig.hip_height) == bool(kind)
    assert measured.faults() == {}


def test_a_horse_turns_its_head_back_to_its_flank(rigs):
    measured = Measured(purrform.plan(asked(rigs["horse"], "groom")))
    assert measured.angles(measured.anatomy.head)[0].max() > 2.0
    assert measured.faults() == {}


@pytest.mark.parametrize("kind", ["dog", "horse"])
def test_the_idles_carry_the_head_high_and_low_and_end_in_the_stand(rigs, kind):
    rig = rigs[kind]
    alert, relaxed = (Measured(purrform.plan(asked(rig, name))) for name in ("alert", "relax"))
    for measured, way in ((alert, 1), (relaxed, -1)):
        head = measured.points[:, rig.anatomy.head, 1] / rig.hip_height
        assert way * (np.median(head) - head[0]) > 0.08
        assert head[-1] == pytest.approx(head[0], abs=0.04)
        assert measured.faults() == {}
    looks = alert.angles(rig.anatomy.head)[0]
    assert looks.min() < -0.6 < 0.6 < looks.max()
    assert np.ptp(relaxed.hips[:, 0]) > 0.1 * rig.hip_height


def test_games_get_the_clips_with_their_events(rigs):
    wanted = {"eat", "eat-get-up", "drink-hold-loop", "sniff", "groom", "idle-alert-loop"}
    assert wanted | {"idle-relaxed-loop"} <= set(clip_names(rigs["dog"]))
    (loop,) = standard_clips(rigs["dog"], ["eat-hold-loop"])
    clip = loop.goal_clip
    assert sum(clip.start < event.time < clip.end for event in loop.events) == 4
    assert "groom" not in clip_names(cat_with('[actions]\ngrooms = "never"'))


def test_fetlocks_that_sink_do_not_hold_a_grazing_horse_up(tmp_path):
    made = horse_with_hoof_bones(tmp_path)
    rig = purrform.load_rig(made.path, preset="horse")
    solver_rig, take = measure(rig).solver_rig, asked(rig, "eat")
    assert solver_rig.hooves[LF] != rig.anatomy.legs[LF].toes
    assert np.median(clearance(purrform.plan(take), moments(take))) < TOUCHING
