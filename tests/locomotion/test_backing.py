"""Walking backwards."""

import numpy as np
import pytest
from curves import steady
from measures import Measured, names
from places import along_z, noted, spans, walk, where

from purrform import Block, ForcedGait, Jump, PurrformError, Stage, Take, plan


def facing(played, times):
    return np.cos(played.track(times)[1])


@pytest.mark.parametrize("turn_rate", [0, 0.4])
@pytest.mark.parametrize("moving", [False, True])
def test_the_animal_goes_tail_first_along_the_path(turn_rate, moving):
    take = Take().with_path(steady(0.4, 5, turn_rate), gaits=[ForcedGait("back", 0, 5)])
    played = plan(take.with_ends(starts_moving=moving, ends_moving=moving))
    assert [name for name in names(played) if name != "stand"] == ["back"]
    seen = Measured(played, 1.5, 4.5)
    travel, ahead = np.diff(seen.hips, axis=0)[:, ::2], (seen.chest - seen.hips)[1:, ::2]
    assert (travel * ahead).sum(axis=1).max() < 0
    assert where(played, played.duration) == pytest.approx(
        take.paths[0].recording.positions[-1, ::2], abs=0.03
    )
    assert Measured(played).faults() == {}


@pytest.mark.parametrize("start", [2.8, 3.0, 3.3])
def test_retracing_a_path_backwards_needs_no_turn(start):
    gaits = [ForcedGait("back", start, 6)]
    played = plan(Take().with_path(along_z([0, 3, 6], [0, 1.5, 0.3]), gaits=gaits))
    assert names(played) == ["stand", "walk", "stand", "back", "stand"]
    assert facing(played, np.arange(0, played.duration, 0.05)).min() > 0.99
    assert where(played, spans(played, "back")[0].start)[1] == pytest.approx(1.5, abs=0.04)
    assert Measured(played).faults() == {}


def test_on_the_way_it_stops_and_turns_round_before_and_after():
    played = plan(walk(9, 0.4).with_gait("back", 3.5, 6.5))
    (back,) = spans(played, "back")
    assert facing(played, [2, back.end - 0.5, played.duration]) == pytest.approx(
        [1, -1, 1], abs=0.02
    )
    assert [where(played, end)[1] for end in (back.start, back.end)] == pytest.approx(
        [1.2, 2.4], abs=0.1
    )
    assert Measured(played).faults() == {}


def test_nothing_is_jumped_backwards():
    gaits = [ForcedGait("back", 0, 10)]
    assert noted(plan(walk(10, 0.4, gaits=gaits, jumps=[Jump(5)])), "Left out the jump")
    take = Take(stage=Stage([Block(0, 2, 1, 1, 0.3)]))
    with pytest.raises(PurrformError, match="backwards"):
        plan(take.with_path(along_z([0, 10], [0, 4]), gaits=gaits))
