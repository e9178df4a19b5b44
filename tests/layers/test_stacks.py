"""Laws that hold whatever is acted."""

from pathlib import Path

import numpy as np
import pytest
from curves import corners, standing, steady, wander, waving
from measures import Measured
from rigs import rerolled_cat
from scipy.spatial.transform import Rotation

import purrform
from purrform import Take
from purrform.body.model import measure
from purrform.layers.tools import TOOLS
from purrform.rig.skeleton import LEG_NAMES
from purrform.stage.stage import STAGES

HAND = Path(__file__).parents[3] / "shared" / "data" / "recordings" / "tum_fr1_xyz.txt"
GROUNDED = ("path-translation", "tail-wag", "head-aim", "spine")


def real_hand():
    if not HAND.exists():
        pytest.skip("the recording of a real hand is not beside the checkout")
    return purrform.read_curve(HAND)


def stack(seed, source, names=None):
    """Up to eight random layers over a wander, or over the playroom's ramps."""
    dice, names = np.random.default_rng(seed), names or sorted(TOOLS)
    take = Take().with_path(wander(seed, 9.0, top=dice.choice([1.0, 4.0])))
    if seed % 2:
        ramps = corners([(0.1, 0.8), (-0.1, 3.4), (0.1, 5.0)], dice.uniform(0.5, 1.5))
        take = Take(stage=STAGES["playroom"]).with_path(ramps)
    for index in range(dice.integers(3, 9)):
        tool = str(dice.choice(names))
        choices = {"leg": LEG_NAMES, "joint": take.rig.skeleton.names[1:]}
        target = {k: str(dice.choice(v)) for k, v in choices.items() if k == TOOLS[tool].needs}
        if source == "real":
            start = dice.uniform(0, 20)
            recording, clip = real_hand(), {"trim": (start, start + 7), "gain": dice.uniform(1, 4)}
        else:
            recording, clip = waving(100 * seed + index, size=dice.choice([0.1, 0.4, 3.0])), {}
        take = take.with_layer(
            tool, recording, at=dice.uniform(0, 5), hold=bool(dice.random() < 0.3), **target, **clip
        )
    return take


def swing_and_twist(seen, joint, bone, middle):
    """Radians about X, across it and about the bone, worked out apart from the solver."""
    turn = Rotation.from_rotvec([-middle, 0, 0]) * Rotation.from_quat(
        seen.motion.rotations[:, joint]
    )
    quaternion = turn.as_quat(canonical=True)
    twist = 2 * np.arctan2(quaternion[:, :3] @ bone, quaternion[:, 3])
    swing = (turn * Rotation.from_rotvec(np.outer(-twist, bone))).as_rotvec()
    across = np.cross(bone, [1, 0, 0])
    across /= np.linalg.norm(across)
    return swing @ np.cross(across, bone), swing @ across, twist


def assert_sane(seen):
    anatomy, solver_rig = seen.anatomy, measure(seen.plan.rig).solver_rig
    assert np.isfinite(seen.motion.rotations).all()
    assert np.isfinite(seen.motion.shifts).all()
    sliding = {anatomy.root, anatomy.spine[0], anatomy.belly, *(leg.blade for leg in anatomy.legs)}
    assert set(np.flatnonzero(seen.motion.shifts.any(axis=(0, 2)))) <= sliding
    for joint, row in zip(solver_rig.limited, solver_rig.joint_limits, strict=True):
        hinge, across, twist = swing_and_twist(seen, joint, row[:3], row[3])
        assert np.hypot(hinge / row[4], across / row[5]).max() < 1.001
        assert abs(twist).max() < row[6] + 0.001
    assert seen.sink()[0] < 0.01
    joints = seen.points[:, [j for leg in anatomy.legs for j in (leg.lower, leg.foot, leg.toes)]]
    assert (joints[..., 1] > seen.plan.stage.height(joints[..., ::2])).all()
    tail = seen.points[::4, anatomy.tail]
    apart = np.linalg.norm(tail[:, :, None] - tail[:, None], axis=3).min(axis=0)
    assert apart[np.triu_indices(len(anatomy.tail), 3)].min() > 0.2 * seen.size


@pytest.mark.parametrize("source", ["random", "real"])
@pytest.mark.parametrize("seed", range(8))
def test_any_stack_of_layers_gives_a_sane_pose(seed, source):
    assert_sane(Measured(purrform.plan(stack(seed, source))))


@pytest.mark.parametrize("source", ["random", "real"])
@pytest.mark.parametrize("seed", range(8))
def test_paws_that_no_tool_lifts_stay_planted(seed, source):
    take = stack(seed, source, [*GROUNDED, "leg-ik-local", "leg-ik-global"])
    lifted = {layer.leg for layer in take.layers}
    if any(layer.tool == "spine" for layer in take.layers):
        lifted |= {"LF", "RF"}
    planted = [leg for leg, name in enumerate(LEG_NAMES) if name not in lifted]
    faults = Measured(purrform.plan(take), planted=planted).faults()
    assert not faults.keys() & {"slide", "hover", "sink"}, faults


@pytest.mark.parametrize("tool", GROUNDED)
@pytest.mark.parametrize("size", ["real", 0.2, 0.5, 3.0])
def test_a_walk_under_a_tool_neither_slides_sinks_nor_pops(tool, size):
    recording = real_hand() if size == "real" else waving(7, 8.0, size)
    take = Take().with_path(steady(0.6, 8.0)).with_layer(tool, recording, trim=(0, 8))
    plan = purrform.plan(take)
    _, walk, _ = plan.gaits
    assert Measured(plan, walk.start, walk.end).faults() == {}
    assert Measured(plan, planted=(0, 2)).faults() == {}


@pytest.mark.parametrize("tool", ["tail-wag", "head-aim"])
def test_the_tail_and_head_tools_move_only_their_own_joints(tool):
    take, times = Take().with_path(wander(2, 8.0)), np.arange(0, 8, 0.02)
    plain = purrform.plan(take).pose(times)
    acted = purrform.plan(take.with_layer(tool, waving(1, size=1.0))).pose(times)
    anatomy = take.rig.anatomy
    head = *anatomy.neck, anatomy.head, *anatomy.eyes, *anatomy.ears  # the ears follow through
    own = anatomy.tail if tool == "tail-wag" else head
    moved = abs(acted.rotations - plain.rotations).max(axis=(0, 2)) > 1e-6
    assert set(np.flatnonzero(moved)) == set(own)
    assert acted.shifts == pytest.approx(plain.shifts, abs=1e-7)


@pytest.mark.parametrize("tool", sorted(TOOLS))
def test_a_still_wand_changes_nothing(tool):
    take, times = Take().with_path(wander(1, 6.0)), np.arange(0, 7, 0.02)
    target = {"leg": {"leg": "LF"}, "joint": {"joint": "head"}}.get(TOOLS[tool].needs, {})
    plain = purrform.plan(take).pose(times)
    acted = purrform.plan(take.with_layer(tool, standing(), **target)).pose(times)
    assert acted.rotations == pytest.approx(plain.rotations, abs=1e-6)
    assert acted.shifts == pytest.approx(plain.shifts, abs=1e-6)


def test_acting_survives_a_change_of_animal(tmp_path):
    def head_and_paw(rig):
        take = Take(rig).with_path(standing(9.0))
        slower = (rig.hip_height / purrform.load_rig().hip_height) ** -0.5
        take = take.with_layer("spine", waving(3), speed=slower)
        take = take.with_layer("leg-ik-local", waving(4), leg="RF", speed=slower)
        points = purrform.plan(take).pose(np.linspace(0, 4, 50) / slower).world()[0]
        return points[:, [rig.anatomy.spine[-1], rig.anatomy.legs[3].toes]] / rig.hip_height

    giant = purrform.load_rig(rerolled_cat(tmp_path))
    assert head_and_paw(giant) == pytest.approx(head_and_paw(purrform.load_rig()), abs=0.02)
