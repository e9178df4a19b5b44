"""Marks, and takes that open or close in mid-stride."""

import re

import numpy as np
import pytest
from curves import wander
from measures import Measured
from places import NOD, along_z, middle, noted, spans, speeds, stands, walk, where

import purrform
from purrform import Block, Jump, PurrformError, Stage, Take, plan


def marked(take, *marks):
    for z, time in marks:
        take = take.with_mark(take.place_near(0, z), time)
    return take


@pytest.mark.parametrize(
    "marks",
    [[(3, 4.0)], [(3, 2.2)], [(3, 9.0)], [(3, 40.0)], [(6, 4.0)], [(4, 9), (1, 1.5), (5, 9.8)]],
)
@pytest.mark.parametrize("speed", [1, 3])
def test_the_animal_is_at_each_mark_on_time(marks, speed):
    played = plan(marked(walk(), *marks).edit_path(0, speed=speed))
    for z, time in marks:
        assert where(played, time) == pytest.approx([0, z], abs=0.03)
    assert not noted(played, "mark")
    assert Measured(played).faults() == {}


def test_the_speed_after_the_last_mark_is_the_paths_own():
    played = plan(marked(walk(), (3, 3.0)))
    assert speeds(played, [2.0, 5.0]) == pytest.approx([1.25, 0.6], abs=0.08)


def test_a_mark_out_of_reach_gives_the_earliest_time_that_can_be_met():
    (note,) = noted(plan(marked(walk(), (5, 0.5))), "0.50 s is out of reach", "earliest")
    earliest = float(re.findall(r"[\d.]+(?= s)", note)[-1])
    played = plan(marked(walk(), (5, earliest)))
    assert not noted(played, "mark")
    assert where(played, earliest)[1] == pytest.approx(5, abs=0.05)
    assert noted(plan(marked(walk(), (5, earliest - 0.1))), "out of reach")


def test_a_mark_holds_through_what_is_added_before_it_and_across_a_cut():
    take = walk(5).with_path(along_z([0, 4, 7, 12], [4, 6, 6, 9]), join="separate")
    take = marked(take, (8, 16.0)).with_action("sit", 2.0, 2.0).with_jump(take.place_near(0, 7))
    played = plan(take)
    assert where(played, 16.0)[1] == pytest.approx(8, abs=0.03)
    assert [s.end - s.start for s in stands(played, 2)] == pytest.approx([2.8], abs=0.4)
    assert middle(played, *spans(played, "jump"))[1] == pytest.approx(7, abs=0.1)


@pytest.mark.parametrize("seed", range(4))
def test_random_marks_on_a_random_path_are_met(seed):
    dice, take = np.random.default_rng(seed), Take().with_path(wander(seed, 30.0, top=1.5))
    moves = [span for span in plan(take).gaits if span.is_moving and span.end > span.start + 1]
    times = [(span.start + span.end) / 2 for span in moves]
    places = [take.place_at(time) for time in times]
    due = np.diff(times, prepend=0) * dice.uniform(1.15, 2, len(times))
    assert len(places) >= 3
    for place, time in zip(places, due.cumsum(), strict=True):
        take = take.with_mark(place, time)
    assert [take.time_of(each.at) for each in take.marks] == pytest.approx(due.cumsum(), abs=0.02)


def test_a_mark_is_checked():
    with pytest.raises(PurrformError, match="mark's time"):
        walk().with_mark(1.0, -2)


@pytest.mark.parametrize(("speed", "gait"), [(0.5, "walk"), (1.6, "trot"), (4.0, "gallop")])
def test_a_take_opens_and_closes_in_mid_stride(speed, gait):
    played = plan(walk(3, speed).with_ends(starts_moving=True, ends_moving=True))
    assert [(s.name, s.start, s.end) for s in played.gaits] == [(gait, 0, played.duration)]
    assert played.duration == pytest.approx(3, abs=0.02)
    assert [where(played, end)[1] for end in (0, 9)] == pytest.approx([0, 3 * speed], abs=0.02)
    assert speeds(played, [0, 2.97]) == pytest.approx(speed, rel=0.03)
    assert played.notes == ()
    assert Measured(played).faults() == {}
    for stances, prints in zip(played.stances, played.prints, strict=True):
        assert 0 <= stances.min() < stances.max() <= played.duration
        assert (np.diff(stances) > 0).all()
        assert -0.5 < prints[:, 2].min() < prints[:, 2].max() < 3 * speed + 0.5


def test_a_moving_start_leaves_out_the_hands_own_and_ignores_the_ground_behind():
    take = Take(stage=Stage([Block(0, -2, 1, 1, 3), Block(0, 7, 1, 1, 0.5)]))
    take = take.with_path(along_z([0, 0.8, 1.3, 4], [0, 0, 0.2, 4]), jumps=[Jump(2.5)])
    played = plan(take.with_ends(starts_moving=True, ends_moving=True))
    assert speeds(played, [0]) == pytest.approx(1.4, abs=0.15)
    assert [span.name for span in played.gaits] == ["trot", "jump", "trot"]


def test_things_keep_their_spots_and_marks_their_times_when_the_take_opens_moving():
    take = marked(walk(), (4, 6.0)).with_layer("tail-wag", NOD, at=0.1, loops=20)
    take = take.with_pause(take.place_near(0, 2), 1.0).with_ends(
        starts_moving=True, ends_moving=True
    )
    played = plan(take)
    assert played.gaits[0].is_moving
    assert played.gaits[-1].is_moving
    assert take.time_of(take.layers[0].clips[0].at) == 0
    assert middle(played, *stands(played))[1] == pytest.approx(2, abs=0.03)
    assert where(played, 6.0)[1] == pytest.approx(4, abs=0.03)


@pytest.mark.parametrize(("at", "verb"), [(0.0, "starts"), (12.0, "ends")])
def test_an_action_at_an_end_keeps_that_end_standing_and_says_so(at, verb):
    played = plan(walk().with_ends(starts_moving=True, ends_moving=True).with_action("sit", 12.0))
    if not at:
        played = plan(walk().with_action("sit", at).with_ends(starts_moving=True))
    assert noted(played, f"The take {verb} standing")
    assert len(spans(played, "sit")) == 1


@pytest.mark.parametrize("speed", [0.1, 0.2])
def test_a_slow_path_keeps_its_time_when_both_ends_are_in_mid_stride(speed):
    path = purrform.curve_from_points([0, 10], [[0, 0], [0, 10 * speed]])
    take = Take().with_path(path).with_ends(starts_moving=True, ends_moving=True)
    assert purrform.plan(take).duration == pytest.approx(10, abs=0.2)
