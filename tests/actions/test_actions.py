"""Actions: when they happen, and that the body rests on the ground without sliding or popping."""

from functools import cache
from itertools import permutations

import numpy as np
import pytest
from curves import clock, corners, steady, steered, wander
from measures import Measured
from rigs import rerolled_cat
from scipy import sparse

import purrform
from purrform import Jump, Take
from purrform.geometry import quaternions
from purrform.layers.clips import Place
from purrform.stage.stage import STAGES

RESTS = ("sit", "lie", "sleep", "stretch", "pant")

POSTURES = ("sit", "lie", "sleep", "stretch")
SINK = 0.0027  # metres: 1 % of the height of the back


@cache
def stroll():
    """Under way from 0.5 s to 3.6 s."""
    return Take().with_path(steady(0.6, 3.0))


@cache
def paused():
    """Standing from about 4 s to 13 s."""
    times = clock(16.0)
    return Take().with_path(steered(times, 0.6 * ((times < 3) | (times > 13))))


def acted(take, *actions):
    for action in actions:
        take = take.with_action(*action)
    return purrform.plan(take)


def bouts(plan):
    return [(span.name, span.start, span.end) for span in plan.gaits if span.name in RESTS]


def near(*expected, within=0.02):
    return [
        (name, pytest.approx(start, abs=within), pytest.approx(end, abs=within))
        for name, start, end in expected
    ]


def clearance(plan, times, joints=None):
    """The height of the lowest skin at each time; of only what follows some joints, if given."""
    points, turns = plan.pose(times).world()
    axes = quaternions.to_matrix(turns)
    points -= np.einsum("fjmn,jn->fjm", axes, plan.rig.skeleton.rest)
    lowest = np.full(len(points), np.inf)
    for part in plan.rig.parts:
        owners = part.joints[np.arange(len(part.joints)), part.weights.argmax(axis=1)]
        own = np.isin(owners, owners if joints is None else joints)
        rest, bound, weights = part.positions[own], part.joints[own], part.weights[own]
        blend = sparse.csr_array(
            (weights.ravel(), bound.ravel(), 4 * np.arange(len(rest) + 1)),
            (len(rest), points.shape[1]),
        )
        for frame in range(len(points)):
            turn = (blend @ axes[frame].reshape(-1, 9)).reshape(-1, 3, 3)
            skin = np.einsum("vmn,vn->vm", turn, rest) + blend @ points[frame]
            heights = skin[:, 1] - plan.stage.height(skin[:, ::2])
            lowest[frame] = heights.min(initial=lowest[frame])
    return lowest


def hand(x, y, z):
    times = clock(2.0)
    out = np.sin(np.pi / 2 * np.minimum(times / 0.7, 1)) ** 2
    return purrform.curve_from_points(times, np.outer(out, [x, y, z]) + np.array([0, 1.0, 0]))


def test_a_moving_animal_stops_where_it_was_and_carries_on():
    plain, plan = acted(stroll()), acted(stroll(), ("sit", 2.0, 3.0))
    ((_, start, end),) = bouts(plan)
    assert [span.name for span in plan.gaits][1:-1] == ["walk", "stand", "sit", "stand", "walk"]
    assert 2.0 < start < 2.7
    assert end - start == pytest.approx(3.0, abs=0.02)
    assert plan.track(start)[0] == pytest.approx(plain.track(2.0)[0], abs=0.02)
    assert plan.track(plan.duration)[0] == pytest.approx(plain.track(plain.duration)[0], abs=1e-3)


def test_a_pause_is_lengthened_only_as_needed():
    plain = acted(paused())
    inside, over = acted(paused(), ("lie", 5.0, 4.0)), acted(paused(), ("lie", 11.0, 6.0))
    assert bouts(inside) == near(("lie", 5.0, 9.0))
    assert inside.duration == plain.duration
    assert bouts(over) == near(("lie", 11.0, 17.0))
    assert 3.5 < over.duration - plain.duration < 4.5


@pytest.mark.parametrize("name", ["sit", "pant"])
@pytest.mark.parametrize("at", [0.0, 9.0])
def test_actions_keep_their_time_at_and_past_the_ends(name, at):
    plan = acted(stroll(), (name, at, 0.5 if name == "pant" and not at else 3.0))
    assert bouts(plan)[0][1] == pytest.approx(at, abs=0.02)
    assert plan.duration > bouts(plan)[0][2]


def test_a_wait_carries_an_action_along_the_path():
    ((_, start, _),) = bouts(acted(stroll(), ("sit", Place(0, 0.5, 1.5), 2.0)))
    assert 2.4 < start < 3.2


@pytest.mark.parametrize("at", [3.0, 5.0, 5.7, 5.95])
def test_sleep_follows_a_sit_without_standing_up(at):
    plan = acted(stroll(), ("sit", 2.0, 3.0), ("sleep", at, 6.0))
    (first, start, middle), (second, again, end) = bouts(plan)
    assert (first, second, middle) == ("sit", "sleep", again)
    assert end - again == pytest.approx(6.0, abs=0.02)
    hips = Measured(plan, start + 1.5, end - 1.5).hips[:, 1]
    assert hips.max() < 0.55 * plan.rig.hip_height


def test_places_stay_put_when_their_stand_grows():
    take = paused().with_action("sit", 10.0, 8.0)
    seconds = [5.0, 12.0, 15.0, 17.5]
    places = [take._timeline().place_at(second) for second in seconds]
    longer = take.edit_action(0, duration=20.0).with_action("sleep", 29.0, 5.0)._timeline()
    assert [longer.time_of(place) for place in places] == pytest.approx(seconds, abs=0.02)


@pytest.mark.parametrize("at", [3.0, 3.3, 3.6, 3.9])
def test_no_action_interrupts_a_jump(at):
    plan = acted(Take().with_path(steady(1.8), jumps=[Jump(3.0)]), ("sit", at, 2.0))
    ((_, start, end),) = bouts(plan)
    (jump,) = (span for span in plan.gaits if span.name == "jump")
    assert jump.end < start or end < jump.start
    assert Measured(plan).faults() == {}


def test_an_action_changes_nothing_well_before_it():
    take, times = Take().with_path(wander(3, 60.0, top=2.0)), np.linspace(0, 25, 200)
    plain, plan = acted(take), acted(take, ("sleep", 50.0, 5.0))
    assert np.array_equal(plain.pose(times).rotations, plan.pose(times).rotations)


def test_panting_needs_no_stop():
    plain, plan = acted(stroll()), acted(stroll(), ("pant", 1.0, 2.5))
    assert plan.duration == plain.duration
    assert all(map(np.array_equal, plan.stances, plain.stances))
    moved, jaw = Measured(plan, 1.6, 2.9), plan.rig.anatomy.jaw
    assert moved.faults() == {}
    assert (2 * np.arcsin(moved.motion.rotations[:, jaw, 0])).min() > 0.3
    head = plan.rig.anatomy.head
    assert (moved.points - Measured(plain, 1.6, 2.9).points)[:, head, 1].max() < -0.015


@pytest.mark.parametrize("duration", [0.5, 1.4, 2.5, 8.0])
@pytest.mark.parametrize("name", RESTS)
def test_any_duration_is_clean(name, duration):
    plan = acted(stroll(), (name, 5.0, duration))
    assert Measured(plan, 4.5).faults() == {}
    assert clearance(plan, np.linspace(5.0, 5.0 + duration, 20)).min() > -SINK


@pytest.mark.parametrize(("first", "second"), list(permutations(POSTURES, 2)))
def test_any_action_follows_any_other(first, second):
    plan = acted(stroll(), (first, 5.0, 4.0), (second, 9.0, 4.0), ("pant", 6.0, 6.0))
    assert Measured(plan, 4.5).faults() == {}
    assert clearance(plan, np.linspace(7.0, 11.0, 12)).min() > -SINK


@pytest.mark.parametrize("seed", range(6))
def test_random_actions_on_random_paths(seed):
    dice = np.random.default_rng(seed)
    actions = [
        (str(dice.choice(RESTS)), dice.uniform(0, 16), dice.uniform(0.5, 5)) for _ in range(4)
    ]
    plan = acted(Take().with_path(wander(seed, 10.0, jumps=seed % 2)), *actions)
    assert Measured(plan).faults() == {}
    assert all((np.diff(stances.ravel()) > 0).all() for stances in plan.stances)


@pytest.mark.parametrize(
    "at", [1.0, 2.1, 3.2, 4.2, 7.6], ids=["floor", "foot", "up", "crest", "down"]
)
@pytest.mark.parametrize("name", ["sit", "lie", "sleep"])
def test_the_body_rests_on_the_ground(name, at):
    take = Take(stage=STAGES["playroom"]).with_path(corners([(0, 0.5), (0, 6)], 0.6))
    plan = acted(take, (name, at, 6.0))
    ((_, start, end),) = bouts(plan)
    anatomy, held = plan.rig.anatomy, [start + 3.2]
    trunk = [*anatomy.spine, anatomy.belly, anatomy.tail[0], *(leg.upper for leg in anatomy.legs)]
    assert clearance(plan, np.linspace(start, end, 16)).min() > -SINK
    assert clearance(plan, held, trunk) < 0.003
    assert clearance(plan, held, anatomy.tail[1:]) < 0.008
    assert Measured(plan, start, end).faults() == {}


@pytest.mark.parametrize("name", POSTURES)
def test_no_paw_is_dragged_along_the_ground(name):
    moved = Measured(acted(stroll(), (name, 5.0, 7.0)), 4.5)
    for soles, heights in zip(moved.soles, moved.heights, strict=True):
        travel = np.linalg.norm(np.diff(soles[..., ::2], axis=0), axis=2) / moved.size
        stillest = np.where(heights[1:] < 0.01, travel, np.inf).min(axis=1)
        assert stillest[np.isfinite(stillest)].sum() < 0.04


def test_prints_are_where_the_paws_are():
    plan = acted(stroll(), ("sit", 5.0, 3.0), ("sleep", 8.0, 5.0), ("stretch", 13.0, 8.0))
    for leg, stances, prints in zip(plan.rig.anatomy.legs, plan.stances, plan.prints, strict=True):
        assert (stances[:, 0] > 5).sum() >= 3
        balls = plan.pose(stances.mean(axis=1)).world()[0][:, leg.toes]
        assert balls[:, ::2] == pytest.approx(prints[:, ::2], abs=0.004)


def test_the_poses_are_what_they_are_called():
    def held(name, after):
        now = Measured(acted(stroll(), (name, 5.0, 10.0)), 5 + after, 5.01 + after)
        return now, now.hips[0, 1] / now.size, now.chest[0, 1] / now.size

    _, hips, chest = held("sit", 5.0)
    assert hips < 0.45 < 0.9 < chest
    _, hips, chest = held("lie", 5.0)
    assert max(hips, chest) < 0.55
    _, hips, chest = held("stretch", 2.0)
    assert chest < 0.55 < 0.9 < hips
    asleep = held("sleep", 5.5)[0]
    anatomy, points = asleep.anatomy, asleep.points[0]
    assert np.linalg.norm(points[anatomy.head] - points[anatomy.tail[-1]]) < 0.45 * asleep.size
    for lid in anatomy.eyelids:
        shut = 2 * np.arccos(asleep.motion.rotations[0, lid.joint, 3])
        assert shut == pytest.approx(np.linalg.norm(lid.close), abs=0.01)


@pytest.mark.parametrize("name", ["sit", "sleep"])
def test_a_long_hold_stays_alive_and_does_not_repeat(name):
    plan = acted(stroll(), (name, 5.0, 180.0))
    anatomy, times = plan.rig.anatomy, np.arange(15.0, 175.0, 0.1)
    points = plan.pose(times).world()[0]
    for joint in (anatomy.belly, anatomy.tail[-1]):
        assert np.ptp(points[:, joint].reshape(16, -1, 3), axis=1).max(axis=1).min() > 0.002
    tip = points[:, anatomy.tail[-1]] - points[:, anatomy.tail[-1]].mean(axis=0)
    likeness = [(tip[lag:] * tip[:-lag]).mean() / (tip**2).mean() for lag in range(30, 800)]
    assert max(likeness) < 0.8
    assert clearance(plan, times[::80]).min() > -SINK


def test_a_bigger_animal_with_other_bone_axes_moves_the_same(tmp_path):
    slower, curve = np.sqrt(3.0), steady(0.6, 3.0)
    big = purrform.curve_from_points(slower * curve.times, 3 * curve.positions)
    actions = [("sit", 2.0, 3.0), ("sleep", 5.0, 6.0), ("stretch", 11.0, 7.0), ("pant", 3.0, 2.0)]
    cat = acted(stroll(), *actions)
    other = acted(
        Take(purrform.load_rig(rerolled_cat(tmp_path))).with_path(big),
        *((name, slower * at, slower * duration) for name, at, duration in actions),
    )
    times = np.linspace(0, cat.duration, 150)
    expected = cat.pose(times).world()[0]
    assert other.pose(slower * times).world()[0] / 3 == pytest.approx(expected, abs=1e-3)


@pytest.mark.parametrize(
    ("tool", "move", "options", "joint"),
    [
        ("head-aim", (0.25, 0.2, 0), {}, lambda anatomy: anatomy.jaw),
        ("tail-wag", (-0.3, 0.1, 0), {}, lambda anatomy: anatomy.tail[-1]),
        ("leg-ik-local", (0, 0.25, 0.2), {"leg": "LF"}, lambda anatomy: anatomy.legs[1].toes),
        ("spine", (0, 0.35, 0), {}, lambda anatomy: anatomy.legs[1].toes),
    ],
)
def test_layers_act_over_a_sit(tool, move, options, joint):
    take = stroll().with_action("sit", 2.0, 8.0)
    plain, plan = acted(take), acted(take.with_layer(tool, hand(*move), at=5.0, **options))
    times, anatomy = [4.9, 6.5], plan.rig.anatomy
    moved = np.linalg.norm(plan.pose(times).world()[0] - plain.pose(times).world()[0], axis=2)
    assert moved[0].max() < 1e-6
    assert moved[1, joint(anatomy)] > 0.02
    assert moved[1, [anatomy.legs[0].toes, anatomy.legs[2].toes]].max() < 1e-3
    assert clearance(plan, np.linspace(5.0, 8.0, 10)).min() > -SINK


@pytest.mark.parametrize("name", ["sit", "lie", "sleep"])
@pytest.mark.parametrize("tool", ["head-aim", "spine", "path-translation"])
def test_layers_cannot_press_a_resting_body_into_the_ground(name, tool):
    take = stroll().with_action(name, 5.0, 9.0).with_layer(tool, hand(0.1, -0.4, 0.2), at=9.0)
    plan = acted(take)
    assert clearance(plan, np.linspace(9.0, 11.0, 6)).min() > -SINK
    assert Measured(plan, 9.0, 11.0).faults() == {}
