"""Planning is pure: a take gives the same poses whatever was planned before it."""

import gc
import tracemalloc
from dataclasses import replace

import numpy as np
import pytest

import purrform
from purrform import Block, ForcedGait, Jump, Place, Recording, Stage, Style, Take
from purrform.take import edits
from purrform.take.courses import chunk_starts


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
    held = recording.times[list(edits.handles(recording, take.rig.hip_height))]
    return edits.bend(take, 0, int(np.abs(held - at).argmin()), np.array(pull))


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


EDITS = {
    "block": obstruct,
    "bend": bend,
    "jump": lambda take, at: take.edit_path(0, jumps=[*take.paths[0].jumps, Jump(at, 0.4)]),
    "gait": lambda take, at: take.edit_path(0, gaits=[ForcedGait("canter", at, at + 4)]),
    "sit": lambda take, at: take.with_action("sit", Place(0, at), 3.3),
    "append": lambda take, at: take.with_path(rambling(round(at), 8), join="extend"),
    "fewer jumps": lambda take, at: take.edit_path(0, jumps=take.paths[0].jumps[1:]),
    "cut short": cut_short,
    "apart": lambda take, at: take.with_path(rambling(round(at), 5), join="separate"),
    "stride": lambda take, at: take.edit_path(-1, style=Style(stride=np.sin(at))),
    "crouch": lambda take, at: take.edit_path(0, style=Style(crouch=np.sin(at))),
    "speed": lambda take, at: take.edit_path(-1, speed=1 + 0.2 * np.sin(at)),
}


def assert_identical(found, wanted):
    times = np.arange(0, wanted.duration, 0.5)
    assert (found.duration, found.gaits) == (wanted.duration, wanted.gaits)
    found, wanted = found.pose(times), wanted.pose(times)
    assert np.array_equal(found.rotations, wanted.rotations)
    assert np.array_equal(found.shifts, wanted.shifts)


@pytest.mark.parametrize("seed", range(2))
def test_a_run_of_edits_gives_what_the_saved_take_gives(seed, tmp_path):
    dice, take = np.random.default_rng(seed), ramble(seed, 70)
    plan = purrform.plan(take)
    for name in dice.permutation(list(EDITS)):
        take = EDITS[name](take, float(dice.uniform(0, 50)))
        plan = purrform.plan(take, reuse=plan)
        purrform.save(take, tmp_path / "edited.purr")
        assert_identical(plan, purrform.plan(purrform.load(tmp_path / "edited.purr")))


@pytest.mark.parametrize("style", ["plain", "happy", Style(crouch=0.5), None])
def test_another_style_or_take_planned_before_changes_no_bit(style):
    take, wanted = ramble(1, 40), purrform.plan(ramble(1, 40))
    other = purrform.plan(take.edit_path(0, style=style) if style else ramble(3, 40))
    other.pose(np.arange(40.0))
    assert_identical(purrform.plan(take, reuse=other), wanted)


def test_plans_that_are_dropped_leave_nothing_behind():
    def held_after(seeds):
        for seed in seeds:
            purrform.plan(ramble(seed, 12).with_action("sit", 4.0)).pose([1.0, 6.0])
        gc.collect()
        return tracemalloc.get_traced_memory()[0]

    held_after(range(4))
    tracemalloc.start()
    try:
        before = held_after(range(4, 6))
        assert held_after(range(6, 18)) - before < 100_000  # bytes; one plan holds megabytes
    finally:
        tracemalloc.stop()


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
    build = take._timeline().body
    starts = chunk_starts(replace(take.paths[0], anchors=anchors, speed=speed), build)
    spans = np.diff(starts, append=100) / chunk_starts(take.paths[0], build)[1] / speed
    assert spans.min() > 0.25
    assert spans.max() < 1.51
