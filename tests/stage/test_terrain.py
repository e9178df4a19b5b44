"""The terrain's index must give the answers of a look at every block."""

import numpy as np
import pytest

from purrform import Block, Stage
from purrform.geometry.box_tree import next_in
from purrform.stage.solids import support_height

COUNTS = [0, 1, 4, 5, 37, 200]


def scattered(count):
    """Ramps of every size and heading, and points along a wander, at random and on corners."""
    dice = np.random.default_rng(count)
    blocks = [
        Block(*dice.uniform(-15, 15, 2), *dice.lognormal(0, 0.8, 2), *dice.uniform(0, 3, 2), turn)
        for turn in dice.uniform(-4, 4, count)
    ]
    corners = [block.corners()[:, ::2] for block in blocks]
    wander = dice.normal(0, 0.4, (500, 2)).cumsum(axis=0)
    return blocks, np.vstack([wander, dice.uniform(-20, 20, (300, 2)), *corners])


def brute_height(blocks, points, berth=None):
    """With a `berth`, walls rise at 4 in 1 to that far outside each top."""
    heights = np.zeros(len(points))
    for block in blocks:
        sin, cos = np.sin(block.heading), np.cos(block.heading)
        local = (points - (block.x, block.z)) @ [[sin, cos], [cos, -sin]]
        half = np.array([block.length, block.width]) / 2
        top = np.interp(local[:, 0], [-half[0], half[0]], block.heights)
        outside = np.hypot(*(abs(local) - half).clip(0).T)
        top = top * (outside < 1e-11) if berth is None else top - 4 * (outside - berth).clip(0)
        heights = np.maximum(heights, top)
    return heights


@pytest.mark.parametrize("count", COUNTS)
def test_heights_are_those_of_the_highest_block(count):
    blocks, points = scattered(count)
    terrain, expected = Stage(blocks).terrain, brute_height(blocks, points)
    assert terrain.height(points, 0) == pytest.approx(expected)
    assert terrain.in_units_of(0.3).height(points / 0.3, 0) == pytest.approx(expected / 0.3)
    assert [terrain.height_at(*point, 0) for point in points[::7]] == pytest.approx(expected[::7])
    for berth in (0.0, 0.6):
        found = [
            support_height(terrain.solids, (x, 0, z), berth, (x, 9, z)) for x, z in points[::7]
        ]
        assert found == pytest.approx(brute_height(blocks, points[::7], berth))


@pytest.mark.parametrize("count", COUNTS)
def test_only_blocks_within_reach_count_as_near(count):
    blocks, points = scattered(count)
    terrain, reach = Stage(blocks).terrain, 0.4
    corners = np.reshape([block.corners()[:, ::2] for block in blocks], (-1, 4, 2))
    least, most = corners.min(axis=1) - reach, corners.max(axis=1) + reach
    for some in (*np.array_split(points, 60), points):
        near = ((least < some[:, None]) & (some[:, None] < most)).all(axis=2)
        assert terrain.is_bare(some, reach) == (not near.any())
        boxed = ((least < some.max(axis=0)) & (some.min(axis=0) < most)).all(axis=1)
        kept = [block for block, inside in zip(blocks, boxed, strict=True) if inside]
        assert terrain.around(some, reach).height(points, 0) == pytest.approx(
            brute_height(kept, points)
        )


def test_a_search_reads_few_of_the_rows():
    class Counted(np.ndarray):
        def __getitem__(self, index):
            read.append(index)
            return np.asarray(self)[index]

    blocks = Stage([Block(0, 2 * n, 1, 1, 0.2) for n in range(200)]).terrain.blocks.view(Counted)
    for z in range(0, 400, 14):
        read, area = [], (0, z, 0, z)
        found = next_in(blocks, area, 0)
        assert found < next_in(blocks, area, found + 1) == 200
        assert len(read) < 20
