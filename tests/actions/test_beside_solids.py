"""An animal that rests or is acted beside a wall, an edge or the post stays clear of it."""

from functools import cache

import grounds
import numpy as np
import pytest
from grounds import box, depth_in_box, floor, skin, stage_of

import purrform
from purrform import Block, Post, Stage, Take
from purrform.stage.bird import Bird
from purrform.stage.bird_physics import BirdState

INSIDE = 0.005  # metres: 2 % of the height of the cat's back
END = 2.0  # metres along +Z, where the walk stops
GAP = 0.09  # metres from the walk's line, which is just enough to stand in
FLOOR = (-9, -9, -9), (9, 0, 19)
LEFT, RIGHT = ((GAP, 0, -1), (1, 2, 5)), ((-1, 0, -1), (-GAP, 2, 5))
AHEAD, LOW = ((-2, 0, END + 0.36), (2, 2, 3)), ((-1, 0.25, 1.2), (1, 0.3, 3))
POST = Post(0.2, END, np.pi / 2)


def walked(stage, to=END):
    times = np.linspace(0, 2 * to, 30)
    take = Take(stage=stage).with_path(
        purrform.curve_from_points(times, np.outer(times, [0, 0, 0.5]))
    )
    return take, purrform.plan(take).duration


@cache
def beside(solid, source):
    (x, _, z), (east, top, north) = solid
    if source == "block":
        return walked(Stage([Block((x + east) / 2, (z + north) / 2, north - z, east - x, top)]))
    others = [side for side in range(6) if side != grounds.WEST] if source == "sheet" else ()
    return walked(stage_of(floor(), box(*solid, without=others)))


def rested(walk, name):
    take, end = walk
    plan = purrform.plan(take.with_action(name, end + 0.5, 8.0))
    return plan, skin(plan, np.arange(end, plan.duration, 0.15))[0]


def acted(walk, tool, **options):
    (take, end), times = walk, np.arange(0, 5, 1 / 30)
    hand = purrform.curve_from_points(times, 0.4 * np.sin(np.outer(times, [2.5, 1.7, 1.3])))
    plan = purrform.plan(take.with_layer(tool, hand, at=end, **options))
    return plan, skin(plan, end + times[::2])[0]


def fastest_turn(plan):
    """Of any joint, in degrees a second."""
    turns = plan.pose(np.arange(0, plan.duration, 1 / 120)).rotations.astype(float)
    turns /= np.linalg.norm(turns, axis=2, keepdims=True)
    return 120 * np.degrees(2 * np.arccos(abs((turns[1:] * turns[:-1]).sum(2)).min()))


@pytest.mark.parametrize(
    ("name", "solid", "source"),
    [
        ("lie", LEFT, "mesh"),
        ("sleep", LEFT, "sheet"),
        ("sleep", RIGHT, "block"),
        ("stretch", AHEAD, "mesh"),
        ("sit", LOW, "mesh"),
    ],
)
def test_a_resting_animal_is_clear_of_walls_and_ceilings(name, solid, source):
    plan, points = rested(beside(solid, source), name)
    assert max(depth_in_box(points, *each).max() for each in (solid, FLOOR)) < INSIDE
    assert fastest_turn(plan) < 4000
    assert points[-1].mean(axis=0) == pytest.approx(points[0].mean(axis=0), abs=0.015)


@pytest.mark.parametrize("source", ["mesh", "sheet", "block"])
@pytest.mark.parametrize(("tool", "options"), [("tail-wag", {}), ("leg-ik-local", {"leg": "LF"})])
def test_an_acted_part_comes_up_to_a_wall_and_no_further(tool, options, source):
    assert acted(walked(Stage()), tool, **options)[1][..., 0].max() > GAP + 0.05
    plan, points = acted(beside(LEFT, source), tool, **options)
    assert GAP - 0.05 < points[..., 0].max() < GAP + INSIDE
    assert fastest_turn(plan) < 4000


@pytest.mark.parametrize("tool", ["tail-wag", "head-aim"])
def test_an_acted_part_stays_under_a_low_ceiling(tool):
    assert depth_in_box(acted(beside(LOW, "mesh"), tool)[1], *LOW).max() < 2 * INSIDE


def test_a_sleeping_or_acted_animal_is_clear_of_the_post():
    behind = Post(0.12, -0.33, np.pi / 2)
    for post, (_, points) in (
        (POST, rested(walked(Stage(post=POST)), "sleep")),
        (behind, acted(walked(Stage(post=behind), 0.01), "tail-wag")),
    ):
        apart = np.hypot(points[..., 0] - post.x, points[..., 2] - post.z)
        assert apart.min() > 0.068 * post.height - INSIDE
        assert (points[..., 1] + INSIDE > 0.05 * post.height)[apart < 0.17 * post.height].all()


def test_it_does_not_lie_over_an_edge():
    sofa = (-1, 0, -1), (GAP, 0.42, END + 0.2)
    _, points = rested(walked(stage_of(floor(), box(*sofa))), "sleep")
    lying = points[len(points) // 2]
    borne = lying[lying[:, 1] < 0.43]
    assert len(borne) > 10
    assert (borne[:, ::2] < np.array(sofa[1])[::2] + INSIDE).all()
    assert depth_in_box(points, *sofa).max() < INSIDE


@pytest.mark.parametrize("name", ["sit", "sleep"])
def test_it_rests_on_stairs_and_under_the_upper_storey(name):
    steps = [((-1, -1, 1 + 0.28 * n), (1, 0.18 * (n + 1), 6)) for n in range(8)]
    upper = (-3, 3, -2), (3, 3.2, 9)
    plan, points = rested(walked(stage_of(floor(), *(box(*b) for b in [*steps, upper]))), name)
    depths = np.max([depth_in_box(points, *step) for step in steps], axis=(0, 2))
    assert abs(depths).max() < 2 * INSIDE
    assert fastest_turn(plan) < 4000


def test_it_lies_on_a_slope_that_is_below_zero():
    def slope(x, z):
        return 0.3 * x + 0.1 * z - 5

    _, points = rested(walked(stage_of(grounds.field(slope))), "lie")
    gaps = points[..., 1] - slope(points[..., 0], points[..., 2])
    assert abs(gaps.min(axis=1)).max() < INSIDE
    assert np.median(gaps[len(gaps) // 2]) < 0.6 * np.median(gaps[0])


def test_the_bird_stays_out_of_a_thin_wall():
    stage = stage_of(floor(), grounds.wall(0.1, thickness=0), post=Post(-0.38, 0, np.pi / 2))
    bird = Bird(stage)
    struck = BirdState(bird.rest.copy())
    struck.velocity.z, struck.calm = 3.0, 0.0
    places = BirdState(bird.advance(struck.values, np.empty((240, 0, 7)))).position
    assert 0.05 < places.z.max() < 0.1 - 0.046 * stage.post.height + 1e-6
