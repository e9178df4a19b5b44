from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from purrform.errors import PurrformError
from purrform.sprites.sprites import CYCLES, SHARED, Cycle, Player

seeded = settings(derandomize=True, deadline=None)
numbers = st.integers(0, 11)
cycles = st.builds(Cycle, numbers, numbers)


def play(player, wishes):
    players = [player]
    for wish in wishes:
        players.append(players[-1].advance(wish))
    return players


def test_the_four_cycles_are_the_papers_and_use_every_pose():
    poses = {name: cycle.poses for name, cycle in CYCLES.items()}
    assert poses == {
        "walk": (0, 3, 6, 9),
        "run": (1, 3, 5, 7, 9, 11),
        "tired": (2, 8),
        "sleep": (4, 10),
    }
    assert sorted(pose for each in poses.values() for pose in each) == sorted([*range(12), *SHARED])
    assert SHARED == (3, 9)


@seeded
@given(cycles)
def test_a_cycle_is_a_coset_of_a_subgroup(cycle):
    subgroup = set(Cycle(0, cycle.step).poses)
    assert {(a - b) % 12 for a in subgroup for b in subgroup} == subgroup
    assert set(cycle.poses) == {(cycle.start + each) % 12 for each in subgroup}
    assert len(set(cycle.poses)) == len(cycle.poses)
    assert 12 % len(cycle.poses) == 0


@seeded
@given(numbers, numbers, numbers)
def test_cosets_of_one_step_are_equal_or_apart(step, one, other):
    first, second = Cycle(one, step), Cycle(other, step)
    assert set(first.poses) & set(second.poses) == (set(first.poses) if other in first else set())


@seeded
@given(st.sampled_from(list(CYCLES)), st.integers(0, 20))
def test_a_player_left_alone_goes_round_its_cycle(name, count):
    poses = CYCLES[name].poses
    shown = [player.pose for player in play(Player.of(name), [None] * count)]
    assert shown == [poses[n % len(poses)] for n in range(count + 1)]


@seeded
@given(st.lists(st.sampled_from(["walk", "run"]), max_size=40))
def test_walk_and_run_change_only_at_a_shared_pose_and_never_skip(wishes):
    for before, after in pairwise(play(Player(), wishes)):
        assert after.pose == (before.pose + after.step) % 12
        assert after.step == before.step or before.pose in SHARED


@seeded
@given(st.lists(st.sampled_from(list(CYCLES)), max_size=12), st.sampled_from(list(CYCLES)))
def test_any_activity_is_reached_within_three_poses_and_kept(past, wish):
    later = play(play(Player(), past)[-1], [wish] * 8)[3:]
    assert {player.activity for player in later} == {wish}


@pytest.mark.parametrize(
    "make",
    [
        lambda: Player(2, 3),
        lambda: Player(0.0, 3),
        lambda: Cycle(12, 1),
        lambda: Player().advance("fly"),
    ],
)
def test_nonsense_is_refused(make):
    with pytest.raises(PurrformError):
        make()
