"""A simplified mesh has fewer triangles, and looks the same."""

from dataclasses import replace

import numpy as np
import pytest

import purrform
from purrform.render.follow_camera import FollowCamera
from purrform.render.renderer import Renderer
from purrform.render.simplify import collapse, simplified

SIDE = 21
FREE = np.ones(SIDE * SIDE, bool)


def sheet():
    """A flat square of 40 pixels a side, with one more column for whatever is painted on it."""
    x, y = 2.0 * np.indices((SIDE, SIDE)).reshape(2, -1)
    index = np.arange(SIDE * SIDE).reshape(SIDE, SIDE)
    a, b, c, d = index[:-1, :-1], index[1:, :-1], index[1:, 1:], index[:-1, 1:]
    return np.stack([a, b, c, a, c, d], -1).reshape(-1, 3), np.c_[x, y, 0 * x, 0 * x]


def areas(vertices, triangles):
    a, b, c = vertices[triangles, :3].swapaxes(0, 1)
    return np.cross(b - a, c - a)[:, 2] / 2


def test_a_flat_sheet_keeps_its_border_and_is_covered_once():
    triangles, vertices = sheet()
    fewer = collapse(triangles, vertices, FREE, longest=12)
    assert len(fewer) < len(triangles) / 3
    assert areas(vertices, fewer).min() > 0
    assert areas(vertices, fewer).sum() == pytest.approx(40 * 40)
    assert np.isin(np.flatnonzero((vertices[:, :2] % 40 == 0).any(axis=1)), fewer).all()
    corners = vertices[fewer]
    assert np.linalg.norm(corners - np.roll(corners, 1, axis=1), axis=2).max() < 12


@pytest.mark.parametrize("column", [2, 3], ids=["spike", "spot"])
def test_a_small_feature_stays(column):
    triangles, vertices = sheet()
    middle = len(vertices) // 2
    vertices[middle, column] = 8
    assert middle in collapse(triangles, vertices, FREE, longest=12)


@pytest.mark.parametrize("zigzag", [0, 1], ids=["straight", "crooked"])
def test_a_seam_stays_closed_and_loses_vertices_only_where_it_is_straight(zigzag):
    triangles, vertices = sheet()
    seam, right = vertices[:, 0] == 20, vertices[triangles, 0].mean(axis=1) > 20
    vertices[:, 0] += 4 * zigzag * (vertices[:, 1] % 4 > 0)
    triangles[right] += len(vertices)
    vertices, seam = np.vstack([vertices, np.add(vertices, (0, 0, 0, 100))]), np.r_[seam, seam]
    fewer = collapse(triangles, vertices, np.r_[FREE, FREE], longest=12)
    assert not np.ptp(vertices[fewer, 3], axis=1).any()
    assert areas(vertices, fewer).sum() == pytest.approx(40 * 40)
    one, other = np.isin(np.flatnonzero(seam), fewer).reshape(2, SIDE)
    assert np.array_equal(one, other)
    assert one.all() if zigzag else one.sum() < 0.7 * SIDE


def test_triangles_that_share_no_vertices_all_stay():
    triangles, vertices = sheet()
    apart = np.arange(triangles.size).reshape(-1, 3)
    assert np.array_equal(
        collapse(apart, vertices[triangles.ravel()], FREE[triangles.ravel()], longest=12), apart
    )


def test_the_cat_looks_the_same_with_far_fewer_triangles():
    plan = purrform.plan(purrform.Take().with_path(purrform.read_curve("sample:tour")))
    light = simplified(plan.rig, 80)
    before, after = (sum(len(p.triangles) for p in rig.parts) for rig in (plan.rig, light))
    assert after < 0.6 * before
    (positions,), (turns,) = plan.pose(1.5).world()
    camera, pictures = FollowCamera(plan, 4 / 3).at(1.5), []
    for rig in (plan.rig, light):
        with Renderer(rig, plan.stage, (320, 240)) as renderer:
            pictures.append(renderer.draw(positions, turns, camera).astype(int))
    errors = abs(pictures[0] - pictures[1]).max(axis=2)
    assert errors.mean() < 1
    assert (errors > 40).mean() < 0.002


def test_the_eyelids_and_the_jaw_keep_every_vertex():
    def moving(rig):
        joints = np.flatnonzero(rig.skeleton.parents == rig.anatomy.head)
        joints = np.setdiff1d(joints, rig.anatomy.ears)
        return sum(np.isin(part.owners, joints).sum() for part in rig.parts)

    cat = purrform.load_rig()
    assert moving(simplified(cat, 80)) == moving(cat) > 100


def test_a_part_far_smaller_than_a_pixel_can_still_be_drawn():
    cat = purrform.load_rig()
    specks = tuple(replace(part, positions=part.positions * 1e-3) for part in cat.parts[1:])
    assert all(len(part.triangles) for part in simplified(replace(cat, parts=specks), 1).parts)
