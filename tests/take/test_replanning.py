"""An edit plans only what it reaches, and gives what planning the whole take afresh would."""

from dataclasses import replace

import numpy as np
import pytest

import purrform
from purrform import Block, ForcedGait, Jump, Place, Recording, Stage, Style, Take
from purrform.geometry.remembering import Memo, NearMemo
from purrform.locomotion.changes import Change, changed
from purrform.locomotion.routing import line, pace, route
from purrform.locomotion.stepping import footprints, schedule
from purrform.take import reshaping
from purrform.take.courses import chunk_starts
from purrform.take.timeline import timeline
from purrform.take.travel import chunks_until, plan_travel, travel


def rambling(seed, seconds):
    """Every gait, and pauses, at uneven times."""
    dice, times = np.random.default_rng(seed), np.arange(0, seconds, 1 / 30)
    knots = np.arange(0, seconds + 3, 3.0)
    speeds = np.interp(times, knots, dice.choice([0, 0, 0.5, 0.6, 1.4, 3.5, 4], len(knots)))
    heading = np.interp(times, knots, dice.normal(0, 0.6, len(knots)).cumsum())
    steps = np.column_stack([speeds * np.sin(heading), speeds * np.cos(heading)])
    return purrform.curve_from_points(times, steps.cumsum(0) / 30)


def ramble(seed, seconds):
    curve = rambling(seed, seconds)
    places = curve.positions[[len(curve.times) // 3, -len(curve.times) // 5]]
    stage = Stage([Block(x, z, 1.2, 1.2, 0.2) for x, _, z in places.tolist()] * (seed % 2))
    jumps = [Jump(at) for at in np.arange(9.0, seconds - 1, 23.0).tolist()]
    return Take(stage=stage).with_path(curve, jumps=jumps)


def bend(take, at, pull=(0.3, -0.2)):
    recording = take.paths[0].recording
    held = recording.times[list(reshaping.handles(recording, take.rig.hip_height))]
    return reshaping.bend(take, 0, int(np.abs(held - at).argmin()), np.array(pull))


def cut_short(take, at):
    old = take.paths[0].recording
    own = old.times <= max(at, 0.8 * old.times[-1])
    shorter = Recording(old.times[own], old.positions[own])
    return take.edit_path(0, recording=shorter, jumps=take.paths[0].jumps[:2])


def obstruct(take, at):
    """Put a block, too low to jump or not, in the way."""
    x, _, z = take.paths[0].recording.positions[round(at * 30)].tolist()
    block = Block(x, z, 0.8, 0.8, 0.05 if round(at) % 2 else 0.2)
    return replace(take, stage=Stage([*take.stage.blocks, block]))


LOCAL = {
    "block": obstruct,
    "bend": bend,
    "jump": lambda take, at: take.edit_path(0, jumps=[*take.paths[0].jumps, Jump(at, 0.4)]),
    "gait": lambda take, at: take.edit_path(0, gaits=[ForcedGait("canter", at, at + 4)]),
    "sit": lambda take, at: take.with_action("sit", Place(0, at), 3.3),
    "append": lambda take, at: take.with_path(rambling(round(at), 8), join="extend"),
}
EDITS = LOCAL | {
    "fewer jumps": lambda take, at: take.edit_path(0, jumps=take.paths[0].jumps[1:]),
    "cut short": cut_short,
    "apart": lambda take, at: take.with_path(rambling(round(at), 5), join="separate"),
    "stride": lambda take, at: take.edit_path(-1, style=Style(stride=np.sin(at))),
    "crouch": lambda take, at: take.edit_path(0, style=Style(crouch=np.sin(at))),
    "speed": lambda take, at: take.edit_path(-1, speed=1 + 0.2 * np.sin(at)),
}


def afresh(take, duration):
    with pytest.MonkeyPatch.context() as patch:
        for kind in (Memo, NearMemo):
            patch.setattr(kind, "get", lambda *given: given[-1]())
        timed = timeline.__wrapped__(take.rig, take.stage, take.paths, take.actions)
    return plan_travel(timed, chunks_until(timed, duration))


def assert_as_afresh(take):
    plan = purrform.plan(take)
    for found, wanted in zip(plan._travel.parts, afresh(take, plan.duration).parts, strict=True):
        assert np.array_equal(found.activities, wanted.activities)
        found, wanted = found.groundwork, wanted.groundwork
        pairs = [(found.root, wanted.root), (found.route.rows, wanted.route.rows)]
        pairs += [(found.blend.shares, wanted.blend.shares), (found.labels, wanted.labels)]
        for steps, same in zip(found.steps, wanted.steps, strict=True):
            pairs += zip(vars(steps).values(), vars(same).values(), strict=True)
        for one, other in pairs:
            np.testing.assert_allclose(one, other, rtol=0, atol=1e-6)


@pytest.mark.parametrize("seed", range(4))
def test_a_run_of_edits_gives_what_planning_afresh_would(seed):
    dice, take = np.random.default_rng(seed), ramble(seed, 130)
    purrform.plan(take)
    for name in dice.permutation(list(EDITS)):
        before, take = take, EDITS[name](take, float(dice.uniform(0, 95)))
        assert_as_afresh(take)
        if dice.random() < 0.4:  # undo
            assert_as_afresh(take := before)


@pytest.mark.parametrize("style", ["plain", "happy", Style(crouch=0.5), None])
def test_another_style_or_take_planned_before_changes_no_bit(style):
    take, times = ramble(1, 40), np.arange(0, 40, 0.1)
    travel.cache_clear()
    wanted = purrform.plan(take).pose(times)
    travel.cache_clear()
    purrform.plan(take.edit_path(0, style=style) if style else ramble(3, 40))
    timeline.cache_clear()
    found = purrform.plan(take).pose(times)
    assert np.array_equal(found.rotations, wanted.rotations)
    assert np.array_equal(found.shifts, wanted.shifts)


def work_for(edit, take):
    """How many chunks are traced and timed, ticks routed, runs scheduled and swings placed."""
    purrform.plan(take)
    edited, work = edit(take, 30.0), np.zeros(5)
    with pytest.MonkeyPatch.context() as patch:
        for index, (module, name, size) in enumerate([
            (line, "_chunk", lambda *_: 1),
            (pace, "time_chunk", lambda *_: 1),
            (route, "_chunk", lambda _, places, *__: len(places)),
            (schedule, "_run", lambda *_: 1),
            (footprints, "_steps", lambda *given: len(given[-1].lifts)),
        ]):  # fmt: skip
            function = getattr(module, name)

            def counted(*given, index=index, size=size, function=function):
                work[index] += size(*given)
                return function(*given)

            patch.setattr(module, name, counted)
        purrform.plan(edited)
    return work


@pytest.mark.parametrize("name", LOCAL)
def test_an_edit_is_no_more_work_on_a_take_four_times_as_long(name, monkeypatch):
    first, more = ramble(2, 100), rambling(3, 300)
    if name == "append":  # which happens at the end, so the take grows at its start
        long = Take().with_path(more).with_path(first.paths[0].recording, join="extend")
    else:
        long = first.with_path(more, join="extend")
    found = []
    for take in (first, long):
        monkeypatch.setattr(line, "_TRACED", NearMemo(1 << 25, 0))
        monkeypatch.setattr(pace, "_TIMED", NearMemo(1 << 25, 0))
        timeline.cache_clear()
        found.append(work_for(LOCAL[name], take if name != "bend" else bend(take, 1.0)))
    assert found[0][3:].all()
    assert (found[1] <= 1.25 * found[0]).all()


def test_a_bend_leaves_the_later_steps_where_they_were():
    take = ramble(2, 130)
    bent = bend(take, 30.0, (1.5, 1.0))
    before, after = purrform.plan(take), purrform.plan(bent)
    assert abs(after.duration - before.duration) > 0.01
    for old, new in zip(before.prints, after.prints, strict=True):
        assert new[-100:] == pytest.approx(old[-100:], abs=1e-6)


def test_a_bent_take_is_saved_with_its_anchors(tmp_path):
    bent = bend(ramble(2, 50), 10.0)
    purrform.save(bent, tmp_path / "bent.purr")
    assert purrform.load(tmp_path / "bent.purr").paths[0].anchors == bent.paths[0].anchors != ()


@pytest.mark.parametrize("anchors", [(), (1.0, 2.0, 3.0), (80.0, 20.0), (16.0, 500.0), (44.0,)])
@pytest.mark.parametrize("speed", [0.5, 1.0, 2.0])
def test_chunks_keep_near_their_usual_length_whatever_the_anchors(anchors, speed):
    take = ramble(2, 100)
    build = take._timeline().build
    starts = chunk_starts(replace(take.paths[0], anchors=anchors, speed=speed), build)
    spans = np.diff(starts, append=100) / chunk_starts(take.paths[0], build)[1] / speed
    assert spans.min() > 0.25
    assert spans.max() < 1.51


@pytest.mark.parametrize(
    ("new", "added", "change"),
    [
        ([1, 2, 3, 4], 0, Change(4, 0, 0)),
        ([1, 9, 3, 4], 0, Change(1, 2, 0)),
        ([1, 2, 2, 3, 4], 0, Change(2, 2, 1)),
        ([1, 4], 0, Change(1, 1, -2)),
        ([1, 2, 3, 4, 5], 0, Change(4, 5, 1)),
        ([1, 7, 8, 13, 14], 10, Change(1, 3, 1)),
    ],
)
def test_finding_the_rows_that_changed(new, added, change):
    assert changed(np.array([1.0, 2, 3, 4]), np.array(new, float), added) == change


def test_only_rounding_is_overlooked_in_what_is_remembered():
    memo, values = NearMemo(10_000, 0), np.array([1.0, 2.0])
    assert memo.get("key", [values], lambda: "first") == "first"
    assert memo.get("key", [values + 1e-12], lambda: "second") == "first"
    assert memo.get("key", [values + 1e-7], lambda: "third") == "third"
    assert memo.get("key", [values[::-1]], lambda: "fourth") == "fourth"
    assert memo.get("other", [values], lambda: "fifth") == "fifth"
