"""A leg tool never flips a joint, wherever a smooth wand takes the paw."""

import numpy as np
import pytest
from curves import clock, standing, steady
from fittings import fitted

import purrform
from purrform import Take
from purrform.rig.skeleton import LEG_NAMES

SECONDS, FPS = 6.0, 240  # for an animal of the cat's size; a larger one takes longer
FASTEST = 15.0  # degrees in a frame
FINER = 16
LOW_KNEE = ((0.85, 0.0), (0.35, 0.0), (0.18, 0.0), (0.08, 0.0))
BEASTS = {
    "no blades": {"build": "dog"},
    "two bones": {"build": "dog", "bones": 2},
    "long legs": {"build": "horse", "bones": 5},
    # The blade reaches as far forward as a raised paw is held.
    "long blades": {"build": "dog", "bones": 5, "blade": (0.28, -0.44)},
    "a front knee alone": {"build": "horse", "bones": 3, "fore": LOW_KNEE},
    "pillars": {"build": "elephant"},
    "sprawled": {"build": "lizard"},
}


@pytest.fixture(scope="module", params=["cat", *BEASTS])
def rig(request, tmp_path_factory):
    if request.param == "cat":
        return purrform.load_rig()
    return fitted(tmp_path_factory.mktemp("beast"), **BEASTS[request.param])


def roaming(seed, slower):
    """A wand that goes overhead, behind, across the body and through the top of the leg."""
    dice, times = np.random.default_rng(seed), clock(SECONDS)
    waves = np.sin(times[:, None, None] * dice.uniform(0.4, 1.6, (3, 2)))
    points = 0.25 * (waves * dice.uniform(-1, 1, (3, 2))).sum(axis=2)
    points[:, 1] += dice.uniform(0, 0.25) * np.sin(np.pi * times / SECONDS)
    return purrform.curve_from_points(times * slower, points)


def steps(plan, times, joints):
    """The most that any of some joints turns between frames, in degrees."""
    turns = plan.pose(times).rotations[:, joints].astype(float)
    chords = [np.linalg.norm(turns[1:] + sign * turns[:-1], axis=2) for sign in (1, -1)]
    return np.degrees(4 * np.arcsin(np.min(chords, axis=0).max(axis=1) / 2))


@pytest.mark.parametrize("doing", ["stand", "trot", "sit", "lie", "sleep"])
def test_a_joints_steps_shrink_with_the_frames(rig, doing):
    slower = (rig.hip_height / purrform.load_rig().hip_height) ** 0.5
    end = SECONDS * slower
    take = Take(rig).with_path(steady(1.2 * slower, end) if doing == "trot" else standing(end))
    if doing not in ("stand", "trot"):
        take = take.with_action(doing, 0.0, end)
    plan, times = purrform.plan(take), np.arange(0, end, slower / FPS)
    for seed in range(16):
        tool, leg = ("leg-ik-local", "leg-ik-global")[seed // 4 % 2], seed % 4
        acted = take.with_layer(tool, roaming(seed, slower), leg=LEG_NAMES[leg])
        plan, own = purrform.plan(acted, reuse=plan), rig.anatomy.legs[leg]
        joints = [own.upper, own.lower, own.foot, own.toes]
        coarse = steps(plan, times, joints)
        worst = coarse.argmax()
        fine = steps(plan, np.linspace(*times[worst : worst + 2], FINER + 1), joints)
        assert coarse.max() < FASTEST, seed
        assert fine.max() < 4 * coarse.max() / FINER, seed


@pytest.mark.parametrize("height", [0.7, 1.0, 1.5, 4.0])
@pytest.mark.parametrize(
    ("x", "z"), [(0, 2.2), (3.1, 2.2), (3.6, 0.5)], ids=["ahead", "corner", "side"]
)
def test_a_paw_that_is_pushed_against_a_block_does_not_flip(x, z, height):
    rig = purrform.load_rig()
    block = purrform.Block(*(rig.hip_height * np.array([x, z, 2, 6, height])))
    take, times = Take(rig, purrform.Stage([block])).with_path(standing(SECONDS)), clock(SECONDS)
    own, plan = rig.anatomy.legs[1], None
    for seed in range(6):
        wand = roaming(seed, 1.0)
        reaching = wand.positions + np.outer(np.sin(np.pi * times / SECONDS), [0.1, 0, 0.25])
        acted = take.with_layer("leg-ik-local", purrform.Recording(times, reaching), leg="LF")
        plan = purrform.plan(acted, reuse=plan)
        joints = [own.upper, own.lower, own.foot, own.toes]
        assert steps(plan, np.arange(0, SECONDS, 1 / FPS), joints).max() < FASTEST, seed
