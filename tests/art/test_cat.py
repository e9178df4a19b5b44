"""Properties of the shipped cat, read as the product reads it."""

from importlib.resources import files

import numpy as np
import pytest
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from scipy.spatial.transform import Rotation

from purrform.body.loader import load_rig
from purrform.geometry import quaternions
from purrform.rig.skeleton import Motion

GLB = files("purrform") / "assets" / "cat.glb"
BACK = [*(f"spine_{n}" for n in range(1, 6)), "chest"]

# Degrees about +X, or a rotation vector in degrees. A name without a side means both.
POSES = {
    "walk": {"thigh_L": -35, "thigh_R": 35, "scapula_L": 25, "scapula_R": -25, "upper_arm_L": 10},
    "gathered": dict.fromkeys(BACK, 70 / 6)
    | {"thigh": -53, "shin": 48, "hock": -65, "scapula": 20, "upper_arm": 15, "wrist": 120},
    "stretched": dict.fromkeys(BACK, -20 / 6)
    | {"thigh": 80, "shin": -35, "hock": 45, "scapula": -25, "upper_arm": -65, "forearm": 25},
    "paw overhead": {"scapula_L": -45, "upper_arm_L": -105},
    "bent sideways": dict.fromkeys(BACK, (0, 10, 0)),
    "head turned": dict.fromkeys(("neck_1", "neck_2", "head"), (0, 20, 0)),
    "sitting": dict.fromkeys(BACK, 4) | {"thigh": -15, "shin": 70, "hock": -65, "hind_toes": 72},
    "tail upright": {"tail_1": 30, "tail_2": 25, "tail_3": 15},
}


@pytest.fixture(scope="module")
def rig():
    return load_rig()


@pytest.fixture(scope="module")
def coat(rig):
    return part_named(rig, "coat")


def part_named(rig, name):
    return next(part for part in rig.parts if part.material.name == name)


def posed(rig, part, pose):
    skeleton = rig.skeleton
    angles = [pose.get(name, pose.get(name[:-2], 0)) for name in skeleton.names]
    vectors = [(angle, 0, 0) if np.isscalar(angle) else angle for angle in angles]
    rotations = Rotation.from_rotvec(vectors, degrees=True).as_quat()[None]
    motion = Motion(skeleton, np.zeros(1), rotations, np.zeros((1, len(angles), 3)))
    positions, turns = (values[0][part.joints] for values in motion.world())
    arms = quaternions.rotate(turns, part.positions[:, None] - skeleton.rest[part.joints])
    return ((positions + arms) * part.weights[..., None]).sum(1)


def weight_on(part, joints):
    return (part.weights * np.isin(part.joints, joints)).sum(1)


def volume(points, triangles):
    return np.linalg.det(points[triangles]).sum() / 6


def areas(points, triangles):
    a, b, c = points[triangles.T]
    return np.linalg.norm(np.cross(b - a, c - a), axis=1) / 2


def depth_from_front(points, triangles, places):
    """The greatest z at which the mesh covers each (x, y) place."""
    corners = points[triangles]
    around = corners[None, ..., :2] - places[:, None, None]
    ahead, behind = np.roll(around, -1, 2), np.roll(around, 1, 2)
    shares = ahead[..., 0] * behind[..., 1] - ahead[..., 1] * behind[..., 0]
    depths = (shares * corners[..., 2]).sum(2) / np.maximum(shares.sum(2), 1e-18)
    return np.where((shares > 0).all(2), depths, -np.inf).max(1)


def test_it_is_within_budget(rig):
    assert len(GLB.read_bytes()) < 3_000_000
    assert 10_000 <= sum(len(part.triangles) for part in rig.parts) <= 25_000
    assert 45 <= len(rig.skeleton.names) <= 60


def test_its_anatomy_is_complete(rig):
    anatomy, names = rig.anatomy, rig.skeleton.names
    assert [names[joint] for joint in anatomy.spine] == ["pelvis", *BACK]
    assert [names[joint] for joint in anatomy.tail] == [f"tail_{n}" for n in range(1, 11)]
    assert [names[leg.upper] for leg in anatomy.legs] == [
        "thigh_L", "upper_arm_L", "thigh_R", "upper_arm_R",
    ]  # fmt: skip
    assert (names[anatomy.jaw], names[anatomy.belly]) == ("jaw", "belly")
    assert (len(anatomy.ears), len(anatomy.eyes), len(anatomy.eyelids)) == (2, 2, 4)


def test_every_part_faces_outwards(rig):
    assert all(volume(part.positions, part.triangles) > 0 for part in rig.parts)


def test_the_body_is_one_closed_surface(coat):
    points, welded = np.unique(coat.positions, axis=0, return_inverse=True)
    triangles = welded.ravel()[coat.triangles]
    ends = triangles.ravel(), np.roll(triangles, 1, 1).ravel()
    edges = coo_array((np.ones(triangles.size), ends)).tocsr()
    assert edges.max() == 1
    assert (edges != edges.T).nnz == 0
    assert connected_components(edges)[0] == 1
    assert len(points) - edges.nnz // 2 + len(triangles) == 2  # no tunnels


@pytest.mark.parametrize("name", POSES)
def test_the_skin_holds_its_shape(rig, coat, name):
    points, triangles = posed(rig, coat, POSES[name]), coat.triangles
    # Gathering squeezes the belly between the thighs and a spine that runs well above its middle.
    allowed = 0.17 if name == "gathered" else 0.1
    ratio = volume(points, triangles) / volume(coat.positions, triangles)
    assert ratio == pytest.approx(1, abs=allowed)
    rest = areas(coat.positions, triangles)
    growth = areas(points, triangles) / rest
    assert rest[(growth < 1 / 3) | (growth > 3)].sum() < 0.04 * rest.sum()


def test_no_leg_pulls_on_the_other_side(rig, coat):
    for leg in rig.anatomy.legs:
        side = np.sign(rig.skeleton.rest[leg.upper, 0])
        pull = weight_on(coat, [leg.upper, leg.lower, leg.foot, leg.toes])
        assert not pull[coat.positions[:, 0] * side <= 0].any()


def test_soles_are_flat_on_the_floor_and_rigid(rig, coat):
    height = coat.positions[:, 1]
    toes = [leg.toes for leg in rig.anatomy.legs]
    assert height.min() == pytest.approx(0, abs=1e-6)
    assert weight_on(coat, toes)[height < 0.011] == pytest.approx(1)
    for joint in toes:
        touching = coat.positions[(weight_on(coat, [joint]) > 0) & (height < 1e-5)]
        assert np.ptp(touching[:, ::2], axis=0).min() > 0.015


@pytest.mark.parametrize("lean", [-55, -25, 35, 70])
def test_rolling_over_the_toes_keeps_the_paw_above_the_floor(rig, coat, lean):
    names, rest = rig.skeleton.names, rig.skeleton.rest
    for leg in rig.anatomy.legs:
        _, rise, ahead = rest[leg.foot] - rest[leg.toes]
        turn = lean - np.degrees(np.arctan2(ahead, rise))
        points = posed(rig, coat, {"root": turn, names[leg.toes]: -turn})
        ball = Rotation.from_euler("x", turn, degrees=True).apply(rest[leg.toes].copy())
        heights = points[weight_on(coat, [leg.foot, leg.toes]) > 0.5, 1] - ball[1]
        assert heights.min() + rest[leg.toes, 1] > -1e-5


def test_the_lids_shut_over_the_eyes(rig, coat):
    eyes, names = part_named(rig, "eyes"), rig.skeleton.names
    shut = {names[lid.joint]: np.degrees(lid.close) for lid in rig.anatomy.eyelids}
    for joint in rig.anatomy.eyes:
        centre = rig.skeleton.rest[joint]
        places = centre[:2] + np.random.default_rng(0).uniform(-0.014, 0.014, (400, 2))
        ball = depth_from_front(eyes.positions, eyes.triangles, places)
        near = (np.linalg.norm(coat.positions - centre, axis=1) < 0.04)[coat.triangles].any(1)
        seen_open, seen_shut = (
            (ball > depth_from_front(posed(rig, coat, pose), coat.triangles[near], places)).mean()
            for pose in ({}, shut)
        )
        assert seen_open > 0.35
        assert seen_shut == 0


def test_the_jaw_opens_on_a_tongue(rig, coat):
    tongue = part_named(rig, "tongue")

    def seen(pose):
        points = posed(rig, tongue, pose)
        places = points[tongue.triangles].mean(1)[:, :2]
        face = coat.triangles[(coat.positions[coat.triangles, 2] > 0.22).all(1)]
        skin = depth_from_front(posed(rig, coat, pose), face, places)
        return (depth_from_front(points, tongue.triangles, places) > skin).mean()

    assert seen({}) == 0
    assert seen({"jaw": 22}) > 0.5
