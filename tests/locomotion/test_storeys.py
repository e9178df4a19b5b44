"""Which floor the animal is on where several overlap, and what a curve's own height says."""

import numpy as np
import pytest
from followings import Live
from grounds import box, field, floor, quads, stage_of, table, two_storeys, wall
from journeys import journey, line, track

import purrform
from purrform import Stage
from purrform.studio.advice import plain
from purrform.take.paths import jumps_of

UPSTAIRS = 14 * 0.18
# Under the upper floor, round to the stairs, up them, and back over the start.
OVER_ITSELF = [(2, 4), (2, 0), (0, 0), (0, 7), (2, 7), (2, 0)]


@pytest.fixture(scope="module")
def house():
    return stage_of(two_storeys())


def ends(plan):
    return track(plan)[[0, -1], 1]


@pytest.mark.parametrize(
    ("height", "level"), [(-5, 0), (0, 0), (1.1, 0), (2.25, 0), (3.6, UPSTAIRS)]
)
def test_it_starts_on_the_floor_below_the_curve_or_else_the_lowest(house, height, level):
    assert ends(journey(house, [(2, height, 0), (2, height, 2)])) == pytest.approx(level, abs=0.01)


def test_a_curve_with_no_heights_starts_on_a_hill_and_not_inside_it():
    hill = stage_of(field(lambda x, z: 2 - 0.2 * z, z=(-2, 10)))
    assert ends(journey(hill, [(0, 0), (0, 2)])) == pytest.approx([2, 1.6], abs=0.03)


def test_it_climbs_open_stairs_rather_than_creep_under_their_first_tread():
    treads = [
        box((-1, 0.24 + 0.15 * n, 1 + 0.4 * n), (1, 0.38 + 0.15 * n, 1.42 + 0.4 * n))
        for n in range(5)
    ]
    plan = journey(stage_of(floor(), *treads), [(0, 0), (0, 2.8)])
    assert ends(plan) == pytest.approx([0, 0.98], abs=0.06)


def test_it_keeps_its_storey_across_chunks_halts_and_links(house):
    whole = journey(house, OVER_ITSELF, 0.35)
    assert ends(whole) == pytest.approx([0, UPSTAIRS], abs=0.01)
    take = purrform.Take(stage=house).with_path(line(OVER_ITSELF[:5]))
    take = take.with_action("sit", purrform.Place(0, 1e3)).with_path(line([(2, 6), (2, 0)]))
    assert ends(purrform.plan(take)) == pytest.approx([0, UPSTAIRS], abs=0.01)


def test_it_winds_up_a_spiral_stair():
    angles = np.radians(np.arange(31) * 24)
    rim = np.column_stack([np.sin(angles), 0 * angles, np.cos(angles)])
    treads = np.stack([0.2 * rim[:-1], 1.3 * rim[:-1], 1.3 * rim[1:], 0.2 * rim[1:]], axis=1)
    treads[..., 1] = 0.15 * np.arange(30)[:, None]
    turn = np.radians(np.linspace(5, 690, 200))
    plan = journey(stage_of(floor(), quads(treads)), 0.8 * np.c_[np.sin(turn), np.cos(turn)], 0.4)
    assert ends(plan) == pytest.approx([0, 28 * 0.15], abs=0.15)
    assert np.diff(track(plan)[:, 1]).min() > -0.02


@pytest.mark.parametrize(
    ("heights", "level"),
    [((0, 0, 0, 0), 0), ((0.75,) * 4, 0), ((1.1,) * 4, 0), ((0, 0, 0.75, 0.75), 0.75)],
    ids=["no heights", "carried level with it", "carried above it", "drawn onto it"],
)
def test_only_a_curve_that_is_drawn_onto_a_table_goes_onto_it(heights, level):
    corners = np.column_stack([np.zeros(4), heights, [0, 1.9, 2.1, 2.7]])
    assert ends(journey(stage_of(floor(), table()), corners))[1] == pytest.approx(level, abs=0.01)


def test_a_deep_gap_is_jumped_and_a_deep_drop_is_not():
    for far, reached in ((2.6, 4), (9, 1.6)):
        decks = (box((-1, 2.9, near), (1, 3, end)) for near, end in ((-1, 2), (far, 12)))
        plan = journey(stage_of(floor(), *decks), [(0, 3, 0), (0, 3, 4)], 1.0)
        assert track(plan)[-1] == pytest.approx([0, 3, reached], abs=0.1)


def test_a_live_path_keeps_its_storey_and_its_side_of_a_wall():
    deck = box((-1, 0.5, -1), (1, 0.55, 6))
    ramp = field(lambda x, z: 0.55 * (z + 3) / 2, x=(-1, 1), z=(-3, -1), cell=9)
    stage = stage_of(floor(z=(-5, 9)), deck, ramp, wall(0.7, (-9, 9)))
    for start, level in ((-3.2, 0.55), (-0.5, 0)):
        times = np.arange(0, (1.2 - start) / 1.2, 1 / 30)
        points = np.column_stack([0 * times, 0 * times, start + 1.2 * times])
        live = Live(purrform.Recording(times, points), take=purrform.Take(stage=stage))
        assert live.track[-1, 1] == pytest.approx(level, abs=0.02)
        assert 0 < live.track[12:, 2].max() < 0.5  # from when it has taken up the path


def test_a_curve_that_follows_the_ground_holds_no_w():
    def bumps(x, z):
        return 0.15 * np.sin(4 * z) * np.exp(-((z - 5.1) ** 2) / 2)

    z = np.linspace(0, 10, 300)
    path = purrform.Take().with_path(line(np.c_[0 * z, bumps(0, z), z], 1.0)).paths[0]
    assert jumps_of(path, Stage())
    assert jumps_of(path, stage_of(floor()))
    assert not jumps_of(path, stage_of(field(bumps, cell=0.1)))


def test_a_curve_that_climbs_on_a_flat_stage_gets_a_note():
    z = np.linspace(0, 8, 200)
    (note,) = journey(Stage(), np.c_[0 * z, 0.7 * np.sin(z * np.pi / 8) ** 2, z]).notes
    assert "0.7 m" in note
    assert "--stage" in note
    assert plain(note).endswith("stays on the floor.")
    assert not journey(Stage(), np.c_[0 * z, 1.1 + 0.03 * np.sin(9 * z), z]).notes
