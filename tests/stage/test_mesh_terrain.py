"""A soup of triangles as the terrain: which surface is met, and what is near."""

import grounds
import numpy as np
import pytest
from grounds import BOTTOM, NORTH, box, field, flipped, floor, stage_of

from purrform import Block, Post
from purrform.geometry.triangle_tree import Branch, corners_of, next_leaf, triangle_tree
from purrform.stage.solids import Solids, nearest_wall

HIP = 0.25
SPOILT = {"sound": 0.0, "inside out": 1.1, "half flipped": 0.5}
ROOM = box((-3, 0, -2), (3, 2.5, 12))[:, ::-1]


def met(parts, x, z, level=0.0, blocks=()):
    """The ground and the ceiling for a cat, in metres."""
    terrain = stage_of(*parts, blocks=blocks).terrain.in_units_of(HIP)
    points = np.stack(np.broadcast_arrays(x, z), axis=-1) / HIP
    level = np.divide(level, HIP)
    return HIP * terrain.height(points, level), HIP * terrain.ceiling(points, level)


def near(expected):
    return pytest.approx(expected, abs=1e-3)


@pytest.mark.parametrize("share", SPOILT.values(), ids=SPOILT)
@pytest.mark.parametrize("indoors", [False, True])
@pytest.mark.parametrize(
    ("thing", "ground", "ceiling"),
    [
        (grounds.table(0.7, (2, 4)), 0.0, 0.7),
        (grounds.table(0.22, (2, 4)), 0.0, 0.22),
        (grounds.table(0.12, (2, 4)), 0.17, None),
        (grounds.sofa(), 0.42, None),
        (box((-1, 0, 2.5), (1, 0.42, 3.7)), 0.42, None),
        (box((-1, 0, 2.5), (1, 0.42, 3.7), [BOTTOM]), 0.42, None),
        (grounds.wall(2.9, height=2.0), 2.0, None),
    ],
    ids=["table", "low table", "slab", "sunk sofa", "sofa", "bottomless sofa", "wall"],
)
def test_it_goes_under_what_it_can_and_onto_the_rest(thing, ground, ceiling, indoors, share):
    soup = flipped(np.concatenate([ROOM if indoors else floor(), thing]), share)
    roof = 2.5 if indoors else np.inf
    heights, ceilings = met([soup], [0, 0.5, -0.3, 0], [3, 3.05, 2.95, 0])
    assert heights == near([ground] * 3 + [0])
    assert ceilings == near([ceiling or roof] * 3 + [roof])


def test_a_sofa_without_a_back_is_solid_and_a_sheet_on_legs_or_a_tunnel_is_not():
    assert met([floor(), box((-1, 0, 2), (1, 0.42, 3), [BOTTOM, NORTH])], 0, 2.5)[0] == near(0.42)
    assert met([ROOM, floor(0.7, (-1, 1), (2, 3))], 0, 2.5) == near((0, 0.7))
    sides = [box((x, 0, 2), (x + 0.1, 0.4, 9)) for x in (-0.3, 0.2)]
    assert met([floor(), *sides, box((-0.3, 0.4, 2), (0.3, 0.5, 9))], 0, 5) == near((0, 0.4))


@pytest.mark.parametrize("share", SPOILT.values(), ids=SPOILT)
def test_each_stair_is_met_from_the_ones_beside_it(share):
    treads = np.arange(13)
    soup = [flipped(np.concatenate([floor(), grounds.stairs(13, 0.18, 0.28)]), share)]
    for off in (-1, 0, 1, 2):
        heights, _ = met(soup, 0.1, 1.64 + 0.28 * treads, 0.18 * (treads + 1 + off))
        assert heights == near(0.18 * (treads + 1))


def test_open_treads_are_met_from_the_one_below():
    treads = [box((-1, 0.2 * n - 0.01, n), (1, 0.2 * n, n + 1)) for n in range(2, 6)]
    steps = np.arange(2, 6)
    assert met([floor(), *treads], 0, steps + 0.5, 0.2 * (steps - 1))[0] == near(0.2 * steps)


def test_treads_that_overlap_are_a_ceiling_even_with_no_floor_under_them():
    treads = [box((-1, 0.3 + 0.1 * n, n), (1, 0.42 + 0.1 * n, n + 1.1)) for n in range(3)]
    heights, ceilings = met([box((2, 0, 0), (3, 1, 1)), *treads], 0, [0.5, 1.05, 2.05], 0)
    assert (heights, ceilings) == (near([0] * 3), near([0.3, 0.3, 0.4]))


def test_a_platform_with_boards_lying_on_it_is_solid():
    platform = [box((-1, 0, 2), (1, 1.2, 4)), box((-1, 1.2, 2), (1, 1.24, 4))]
    assert met([floor(), *platform], 0, 3)[0] == near(1.24)


def test_the_level_chooses_the_storey():
    heights, ceilings = met([grounds.two_storeys()], [0] * 5, 7, [-np.inf, 0, 1, 2.52, np.inf])
    assert heights == near([0, 0, 0, 2.52, 2.52])
    assert ceilings == near([2.32, 2.32, 2.32, np.inf, np.inf])
    sheets = [floor(), floor(3.0), box((-3, 0, -2), (3, 6, 12), [BOTTOM])]
    assert met(sheets, [0, 0], 5, [0, 3])[0] == near([0, 3])


def test_hills_are_met_from_any_level_and_the_floor_is_at_their_lowest_point():
    hills = grounds.hills(1.0)
    x, y, z = hills.mean(axis=1)[::37].T
    for level in (-np.inf, -0.5, y, np.inf):
        assert met([hills], x, z, level)[0] == near(y)
    assert met([hills], 50, 50)[0] == near(hills[..., 1].min())


def test_cracks_and_small_holes_are_bridged_and_gaps_are_not():
    for width, expected in ((0.001, 1), (0.05, 1), (0.1, 0), (0.5, 0)):
        halves = [floor(1, z=(0, 2)), floor(1, z=(2 + width, 4)), floor(0)]
        across = 2 + width * np.linspace(0.05, 0.95, 9)
        assert met(halves, 0.3, across, 1.0)[0] == near([expected] * 9)


def test_blocks_and_the_post_stand_on_a_ground():
    parts, block = [floor(-1.0), floor(2.0, z=(2, 4))], Block(0, 3, 1, 1, 0.3)
    heights, ceilings = met(parts, [0, 2], 3, -1.0, [block])
    assert (heights, ceilings) == (near([0.3, -1]), near([2, 2]))
    stage = stage_of(*parts, post=Post(2, 3))
    assert stage.post.foot(stage) == near([2, -1, 3])


def test_clearance_sees_thin_walls_between_two_heights_only():
    terrain = stage_of(floor(), grounds.wall(5, thickness=0), grounds.table()).terrain
    points = np.array([(0, 4.7), (0, 5.1), (3.3, 5.4), (0, 2.5), (0.8, 2.03)])
    assert terrain.clearance(points, 0.1, 0.4, 0.6) == near([0.3, 0.1, 0.5, 0.6, 0.14])
    assert terrain.clearance(points, 0.1, 0.8, 0.6)[3] == 0
    assert terrain.is_free(points, 0.1, 0.4, 0.2).tolist() == [True, False, True, True, False]
    assert terrain.is_free(points, 2.6, 3.0, 0.2).all()


def test_clearance_is_that_of_the_nearest_point_of_any_triangle():
    dice = np.random.default_rng(1)
    soup = dice.uniform(-2, 2, (40, 1, 3)) + dice.normal(0, 0.4, (40, 3, 3))
    shares = np.array([(u, v, 150 - u - v) for u in range(151) for v in range(151 - u)]) / 150
    cloud, points = (shares @ soup).reshape(-1, 3), dice.uniform(-2, 2, (60, 2))
    cloud = cloud[(cloud[:, 1] > -0.2) & (cloud[:, 1] < 0.3)]
    expected = np.linalg.norm(cloud[:, ::2] - points[:, None], axis=2).min(axis=1).clip(0, 1)
    found = stage_of(soup).terrain.clearance(points, -0.2, 0.3, 1.0)
    assert found == pytest.approx(expected, abs=0.03)


def test_every_animal_and_plan_shares_the_mesh():
    terrain = stage_of(floor(), blocks=[Block(0, 9, 1, 1, 1)]).terrain
    other = terrain.in_units_of(HIP).around(np.zeros((1, 2)), 1.0)
    assert other.solids.mesh is terrain.solids.mesh
    assert not other.is_bare(np.zeros((1, 2)), 1.0)


def test_huge_triangles_and_far_specks_do_not_lengthen_a_search():
    class Counted(np.ndarray):
        def __getitem__(self, index):
            read.append(index)
            return np.asarray(self)[index]

    tiny = floor(cell=0.05)
    specks = tiny[:8] + 10.0 ** np.arange(1, 9)[:, None, None]
    huge = [floor(-n, (-900 - n, 800), (-700, 600 + n), cell=1e4) for n in range(1, 6)]
    tree = triangle_tree(np.concatenate([tiny, specks, *huge]))
    counted = tree._replace(branches=tree.branches.view(Counted))
    read, row, heights = [], 0, set()
    while row < len(tree.branches) - 1:
        first, stop, row = next_leaf(counted, (0.31, -9, 4.02), (0.31, 9, 4.02), row)
        heights |= {corners_of(tree, index)[0][1] for index in range(first, stop)}
    assert heights == {0, -1, -2, -3, -4, -5}
    assert len(read) < 80


def test_skipping_open_ground_hides_no_wall():
    steep = field(lambda x, z: 0.8 * np.sin(3 * x) * np.cos(z), (-2, 2), (-2, 2), cell=0.3)
    tree = triangle_tree(np.concatenate([steep, box((0.5, -1, 0.5), (1, 1.5, 1))]))
    unpruned = tree._replace(branches=tree.branches.copy())
    Branch(unpruned.branches).slope = np.inf
    found = []
    for point in map(tuple, np.random.default_rng(0).uniform(-1.5, 1.5, (60, 3)).tolist()):
        found.append(nearest_wall(Solids(mesh=tree), point, 0.5, point))
        assert found[-1] == nearest_wall(Solids(mesh=unpruned), point, 0.5, point)
    assert 10 < sum(gap < 0.5 for gap, _ in found) < 50
