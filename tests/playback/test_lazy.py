"""What is planned on demand, or reused, is what planning it all afresh would give."""

import gc
import weakref
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pytest

import purrform
from purrform import Block, ForcedGait, Jump, Place, PurrformError, Recording, Stage, Take
from purrform.actions import apply
from purrform.locomotion.chunks import LazyRows
from purrform.locomotion.posture import whole_body
from purrform.playback import mixer
from purrform.playback.live.frames import pose_live, warm
from purrform.playback.plan import pose_once

LIVE_ROUNDING = 2e-6  # a clip that is being recorded is played only around the frame


def winding(seconds):
    times = np.arange(0, seconds, 1 / 30)
    speeds = np.interp(times % 12, [0, 1, 4, 6, 9, 11], [0, 0.6, 0.6, 1.5, 3.5, 0])
    heading = np.sin(0.5 * times)
    steps = np.column_stack([speeds * np.sin(heading), speeds * np.cos(heading)])
    return purrform.curve_from_points(times, steps.cumsum(0) / 30)


def hand(seconds):
    times = np.arange(0, seconds, 1 / 30)
    return Recording(times, 0.1 * np.sin(np.outer(times, [1.0, 2.3, 3.1])))


@pytest.fixture(scope="module")
def take():
    """Some of everything: blocks, the highest jump, actions, a cut and an anchored clip."""
    path = winding(24)
    x, _, z = path.positions[15 * 30].tolist()
    return (
        Take(stage=Stage([Block(x, z, 1.0, 1.0, 0.25)]))
        .with_path(path, jumps=[Jump(6.2, 2.0)])
        .with_path(winding(4), join="separate", style="happy")
        .with_action("sit", Place(0, 11.5), 4)
        .with_action("pant", Place(0, 10.0), 5)
        .with_layer("path-translation", hand(20), at=Place(0, 1.0))
        .with_layer("leg-ik-global", hand(3), leg="LF", at=Place(0, 23.0))
    )


def fresh(take):
    """A plan that shares nothing with any other."""
    return purrform.plan(
        Take(take.rig, take.stage, paths=take.paths, actions=take.actions, layers=take.layers)
    )


def assert_same(motions, whole, frames=slice(None), within=0.0):
    for name in ("rotations", "shifts"):
        found = np.concatenate([getattr(motion, name) for motion in motions])
        np.testing.assert_allclose(found, getattr(whole, name)[frames], rtol=0, atol=within)


@pytest.fixture(scope="module")
def whole(take):
    plan = fresh(take)
    return plan.pose(np.arange(0, plan.duration, 0.05))


@pytest.mark.parametrize("threads", [1, 4])
def test_frames_are_the_same_in_any_order_from_any_thread(take, whole, threads):
    plan, order = fresh(take), np.random.default_rng(threads).permutation(len(whole.times))

    def pose(frame):
        if frame % 40 == 0:
            warm(plan, whole.times[-frame])
        return pose_live(plan, None, whole.times[frame])

    with ThreadPoolExecutor(threads) as pool:
        assert_same(list(pool.map(pose, order)), whole, order)


def test_playing_backwards_gives_the_same(take, whole):
    plan = fresh(take)
    assert_same([plan.pose(time) for time in whole.times[::-1]], whole, slice(None, None, -1))


def test_scattered_times_in_one_call(take, whole):
    frames = [400, 3, len(whole.times) - 1, 200, 3]
    assert_same([fresh(take).pose(whole.times[frames])], whole, frames)
    assert len(fresh(take).pose([]).rotations) == 0


def test_one_pass_over_a_take_gives_the_same_and_keeps_nothing(take, whole, monkeypatch):
    bodies = counted(monkeypatch, whole_body, "plan_body")
    plan = fresh(take)
    assert_same([pose_once(plan, times) for times in np.array_split(whole.times, 3)], whole)
    bodies.clear()
    plan.pose(3.0)
    assert bodies


def bent(take):
    old = take.paths[0].recording
    pull = np.exp(-((old.times - 19) ** 2))
    new = Recording(old.times + pull.cumsum() / 200, old.positions + np.outer(pull, [0.3, 0, 0]))
    return take.edit_path(0, recording=new)


@pytest.mark.parametrize(
    "edit",
    [
        bent,
        lambda take: take.edit_path(0, speed=1.1),
        lambda take: take.edit_path(0, style="sneak"),
        lambda take: take.edit_path(0, gaits=[ForcedGait("trot", 1, 4)]),
        lambda take: take.with_path(winding(3), join="extend"),
        lambda take: replace(take, stage=Stage([replace(take.stage.blocks[0], width=3)])),
        lambda take: take.edit_action(0, name="lie"),
        lambda take: take.edit_clip(0, gain=0.5).edit_clip(1, at=Place(0, 2.0)),
        lambda take: take.edit_layer(0, weight=0.5).edit_layer(1, leg="RF"),
    ],
)
def test_an_edited_take_plays_as_if_nothing_were_remembered(take, edit):
    times, edited = np.arange(0, 40, 0.1), edit(take)
    earlier = purrform.plan(take)
    before, plan = earlier.pose(times), purrform.plan(edited, reuse=earlier)
    after, expected = plan.pose(times), fresh(edited)
    assert np.abs(after.rotations - before.rotations).max() > 0.01
    assert_same([after], expected.pose(times))
    assert np.concatenate(plan.prints) == pytest.approx(np.concatenate(expected.prints))


def counted(monkeypatch, module, name):
    calls, function = [], getattr(module, name)
    monkeypatch.setattr(module, name, lambda *given: calls.append(given) or function(*given))
    return calls


def test_an_edit_plans_only_the_body_that_is_posed_and_plays_no_clip_again(take, monkeypatch):
    earlier = purrform.plan(take)
    bodies = counted(monkeypatch, whole_body, "plan_body")
    rests = counted(monkeypatch, apply, "rest_on_ground")
    plays = counted(monkeypatch, mixer, "play")
    plan = purrform.plan(take.edit_path(0, speed=0.93), reuse=earlier)
    plan.track(np.arange(0, plan.duration, 0.1))
    assert not bodies
    pose_live(plan, None, 2.0)
    assert (len(bodies), len(rests), len(plays)) == (1, 0, 0)


def test_an_acted_frame_plans_only_its_own_block_of_the_body(monkeypatch):
    plan = purrform.plan(Take().with_path(winding(60)).with_layer("spine", hand(60), at=Place()))
    bodies = counted(monkeypatch, whole_body, "plan_body")
    plan.pose(45.0)
    assert len(bodies) == 1


def test_an_action_that_an_edit_leaves_alone_is_not_rested_again(take, monkeypatch):
    earlier = purrform.plan(take)
    earlier.pose(15.0)
    rests = counted(monkeypatch, apply, "rest_on_ground")
    plan = purrform.plan(take.edit_path(1, style="tired"), reuse=earlier)
    assert any(span.name == "sit" and span.start < 15 < span.end for span in plan.gaits)
    plan.pose(15.0)
    assert not rests


def test_warming_leaves_nothing_to_plan(take, monkeypatch):
    bodies = counted(monkeypatch, whole_body, "plan_body")
    plan = fresh(take)
    for start in (3.0, plan.cuts[0] - 2, plan.duration - 2, plan.duration + 100):
        warm(plan, start)
        assert bodies
        bodies.clear()
        warm(plan, start)
        for time in start + np.arange(0, 4, 0.1):
            pose_live(plan, take.layers[0], time, into=1.0)
        assert not bodies


@pytest.mark.parametrize("after", [0.5, 9.0, 70.0])
def test_past_its_end_a_live_frame_is_that_of_the_longer_take(after):
    short = Take().with_path(winding(3))
    plan = purrform.plan(short)
    now = plan.duration + after
    longer = short.with_layer("leg-ik-global", hand(3), leg="RF", at=now - 1)
    live = [pose_live(plan, None, now - 1.2), pose_live(plan, longer.layers[0], now)]
    assert_same(live, purrform.plan(longer).pose([now - 1.2, now]), within=LIVE_ROUNDING)


def test_a_rehearsal_plays_the_clip_by_the_hands_clock():
    take = Take().with_path(winding(8))
    plan = purrform.plan(take)
    layer = take.with_layer("spine", hand(9), at=6.0).layers[0]
    earlier = purrform.plan(take.with_layer("spine", hand(9), at=1.0))
    assert_same([pose_live(plan, layer, 3.0, into=2.0)], earlier.pose(3.0), within=LIVE_ROUNDING)
    late = pose_live(plan, layer, 0.5, into=8.0)
    assert np.abs(late.rotations - plan.pose(0.5).rotations).max() > 0.01
    with pytest.raises(PurrformError, match="A time in the take"):
        pose_live(plan, None, 4000.0)


def test_a_plan_is_freed_as_soon_as_it_is_dropped():
    plan = purrform.plan(Take(stage=Stage.playroom()).with_path(winding(2)))
    plan.bird(1.0)
    watched = weakref.ref(plan), weakref.ref(plan._locomotion.parts[0].goals)
    gc.disable()
    try:
        del plan
        assert [each() for each in watched] == [None, None]
    finally:
        gc.enable()


def test_each_row_is_planned_once():
    planned = np.zeros(30_001)

    def rows(window):
        planned[window] += 1
        return np.arange(window.start, window.stop)[:, None]

    table = LazyRows([0, 1, *range(300, 30_000, 700), len(planned)], 1, rows)
    for start, length in np.random.default_rng(0).integers(0, [31_000, 7000], (30, 2)).tolist():
        own = slice(start, start + length)
        assert (table.covering(own.start, own.stop)[own, 0] == np.arange(30_001)[own]).all()
    table.covering(-1, 40_000)
    assert (planned == 1).all()


def test_the_planners_ground_is_the_stages():
    stage = Stage([*Stage.playroom().blocks, Block(1.0, 1.0, 2.0, 0.3, 0.1, 0.5, heading=0.7)])
    ground = stage.terrain.in_units_of(0.25)
    points = np.random.default_rng(0).uniform(-6, 24, (40, 100, 2))
    assert ground.height(points, 0) == pytest.approx(4 * stage.height(points / 4))
    for point in points[0]:
        near = points[np.linalg.norm(points - point, axis=-1) < 3]
        assert not (ground.is_bare(point[None], 3.0) and ground.height(near, 0).any())
