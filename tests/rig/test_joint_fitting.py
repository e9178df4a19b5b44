"""A skeleton is fitted to a bare mesh in any axes and state of repair, or the mesh is refused."""

import numpy as np
import pytest
from beasts import beast
from scipy.spatial.transform import Rotation
from stripped import bare_document, stripped

import purrform
from purrform import PurrformError
from purrform.formats.gltf.bare_mesh import read_bare
from purrform.rig.autorig.fit import fit_armature
from purrform.rig.autorig.plinth import above_cuts, plinth_cuts
from purrform.rig.autorig.voxels import voxelise

CORNERS = np.array([(x, y, z) for x in (0, 1) for y in (0, 1) for z in (0, 1)])
QUADS = np.array(
    [(0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3)]
)


def box(low, high):
    points = low + CORNERS * np.subtract(high, low, dtype=float)
    return points, np.vstack([QUADS[:, :3], QUADS[:, [0, 2, 3]]])


def joined(*meshes):
    starts = np.cumsum([0, *(len(points) for points, _ in meshes)])
    triangles = [own + start for (_, own), start in zip(meshes, starts, strict=False)]
    return np.vstack([points for points, _ in meshes]), np.vstack(triangles)


def legs(places, width=0.16):
    return [box((x - width / 2, 0, z), (x + width / 2, 0.9, z + width)) for x, z in places]


@pytest.fixture(scope="module")
def cat():
    return stripped(purrform.load_rig())


def places(armature):
    return dict(zip(armature.names, armature.positions, strict=True))


def test_a_damaged_cat_in_any_axes_and_unit_gets_joints_near_its_own(cat):
    random = np.random.default_rng(3)
    turn = Rotation.random(random_state=random).as_matrix()
    kept = cat.triangles[random.random(len(cat.triangles)) > 0.05]
    soup = cat.points[kept].reshape(-1, 3), np.arange(kept.size).reshape(-1, 3)
    points, triangles = joined(soup, box((9, 9, 9), (9.002, 9.002, 9.002)))  # and a far speck

    armature = fit_armature(250 * points @ turn.T, triangles, "scan", [])

    assert armature.species == "cat"
    assert np.diagonal(armature.axes @ turn).min() > np.cos(np.radians(6))
    ours, theirs = places(armature), places(cat.armature)
    limbs = [name for name in theirs if name[-2:] in ("_L", "_R") and "tip" not in name]
    errors = [np.linalg.norm(ours[n] @ turn / 250 - theirs[n]) for n in (*limbs, "pelvis", "head")]
    assert np.mean(errors) < 0.03 * np.ptp(cat.points[:, 2])
    assert max(errors) < 0.06 * np.ptp(cat.points[:, 2])
    assert {"ear_L", "ear_R", "tail_tip"} <= ours.keys()


def test_legs_in_mid_stride_are_followed_from_level_hips(tmp_path):
    model = purrform.load_rig(beast(tmp_path, "horse", stride="bound", mapped=True).path)
    mesh = read_bare(model.source.model)
    armature = fit_armature(mesh.points, mesh.triangles, "mesh", [(3, ["pony"])])

    ours = places(armature)
    assert armature.species == "horse"
    assert ours["thigh_L"][1:] == pytest.approx(ours["thigh_R"][1:])
    assert abs(ours["hind_toes_L"][2] - ours["hind_toes_R"][2]) > 0.2 * model.hip_height
    for name in ("hind_toes_L", "hind_toes_R", "front_toes_L", "front_toes_R", "hock_L", "wrist_R"):
        assert np.linalg.norm(mesh.points - ours[name], axis=1).min() < 0.12 * model.hip_height


@pytest.mark.parametrize(
    ("low", "high"),
    [((-0.1, -0.05, -0.25), (0.1, 0.001, 0.25)), ((-5, -0.001, -5), (5, 0, 5))],
    ids=["plinth", "floor"],
)
def test_what_it_stands_on_is_taken_away_and_its_paws_are_kept(cat, low, high):
    both = read_bare(bare_document(*joined((cat.points, cat.triangles), box(low, high))))
    alone = above_cuts(both, plinth_cuts(both))
    assert alone.points.min(0) == pytest.approx(cat.points.min(0), abs=0.002)
    assert alone.points.max(0) == pytest.approx(cat.points.max(0), abs=0.002)
    assert not len(plinth_cuts(alone))


TRUNK = box((-0.3, 0.8, -0.9), (0.3, 1.4, 0.9))
HEAD = box((-0.2, 1.2, 0.8), (0.2, 1.7, 1.5))
FOUR = [(x, z) for x in (-0.22, 0.22) for z in (-0.85, 0.65)]
ARMS = box((-0.8, 1.3, 0), (0.8, 1.42, 0.12))


def test_a_trunk_above_broad_paws_is_not_taken_for_a_plinth_upside_down():
    paws = [box((x - 0.15, 0, z - 0.1), (x + 0.15, 0.1, z + 0.25)) for x, z in FOUR]
    assert not len(plinth_cuts(read_bare(bare_document(*joined(TRUNK, *legs(FOUR), *paws)))))


@pytest.mark.parametrize(
    ("meshes", "reason"),
    [
        ([TRUNK], "no four separate legs|does not rest"),
        ([box((-0.6, 0.85, -0.9), (0.6, 0.95, 0.9)), *legs(FOUR, 0.08)], "flat slab"),
        ([TRUNK, HEAD, *legs([*FOUR, (-0.22, -0.1), (0.22, -0.1)])], "more than four legs"),
        ([box((-0.25, 0.8, 0), (0.25, 1.7, 0.2)), ARMS, *legs([(-0.16, 0), (0.16, 0)])], "legs"),
        ([TRUNK, HEAD, *legs(FOUR), box((2, 0, 0), (3, 1, 1))], "several separate things"),
    ],
    ids=["block", "table", "insect", "biped", "scene"],
)
def test_what_is_no_standing_quadruped_is_refused_with_the_reason(meshes, reason):
    with pytest.raises(PurrformError, match=f"^thing.stl has no skeleton[^.]*: [^.]*({reason})"):
        fit_armature(*joined(*meshes), "thing.stl", [])


def test_a_large_hole_does_not_hollow_the_solid():
    points, triangles = box((0, 0, 0), (1, 1, 4))
    whole, holed = (voxelise(points, kept, 0.05).solid for kept in (triangles, triangles[:-1]))
    assert holed.sum() > 0.95 * whole.sum()
