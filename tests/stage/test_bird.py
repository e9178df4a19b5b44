"""The bird alone, among scripted capsules."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from purrform import Block, Post, PurrformError, Stage
from purrform.geometry import quaternions
from purrform.stage import stage as sizes
from purrform.stage.bird import Bird, Swing
from purrform.stage.bird_physics import ASLEEP, GRAVITY, RATE, BirdState
from purrform.stage.props import cord_model, cord_pose

STAGE = Stage(post=Post(0, 0))
POST = STAGE.post
PERCH, TIP = POST.perch(STAGE), POST.tip(STAGE)
RADIUS, PAW = sizes.BIRD_RADIUS * POST.height, 0.018


def balls(*tracks, radius=PAW):
    """Capsules (steps, n, 7) from the tracks of their middles."""
    return np.stack([np.c_[t, t, np.full(len(t), radius)] for t in tracks], axis=1)


def thrown(velocity, seconds, stage=STAGE):
    bird = Bird(stage)
    state = bird.rest.copy()
    BirdState(state).velocity.values[:], BirdState(state).calm = velocity, 0
    return bird.advance(state, np.empty((round(seconds * RATE) + 1, 0, 7)))


def norm(vectors):
    return np.linalg.norm(vectors, axis=-1)


class Swiper:
    """A paw that crosses the perch at 1.5 m/s at each of some times, and counts its work."""

    parts = ("LF",)

    def __init__(self, *moments, cuts=()):
        self.moments, self.cuts, self.frames = np.array(moments), cuts, 0

    def capsules(self, times):
        self.frames += len(times)
        since = times - self.moments[abs(times[:, None] - self.moments).argmin(axis=1)]
        return balls(PERCH + np.c_[1.5 * since, 0 * since - 3 * since**2, 0 * since + 0.01])

    def is_near(self, centre, radius, edges):
        return (abs(edges[:-1, None] + 0.5 - self.moments) < 1.5).any(axis=1)


def test_it_swings_like_a_pendulum():
    x = thrown((0.3, 0, 0), 4)[:, 0]
    rising = np.flatnonzero((x[:-1] < 0) & (x[1:] >= 0)) / RATE
    assert np.diff(rising) == pytest.approx(2 * np.pi * np.sqrt(POST.string / GRAVITY), rel=0.02)


@pytest.mark.parametrize("seed", range(12))
def test_untouched_it_never_gains_energy_and_falls_asleep_on_its_perch(seed):
    states = thrown(np.random.default_rng(seed).normal(0, 2, 3), 30)
    energy = GRAVITY * states[:, 1] + 0.5 * norm(BirdState(states).velocity.values) ** 2
    assert np.diff(energy).max() < 1e-9
    assert norm(states[:, :3] - TIP).max() <= POST.string + 1e-12
    assert BirdState(states).calm[-1] >= ASLEEP
    assert np.array_equal(states[-1], states[-RATE])
    assert norm(states[-1, :3] - PERCH) < 1e-3
    assert abs(states[-1, 3:7] @ POST.turn) > 0.999


def test_tossed_up_it_flies_free_on_a_sagging_string_then_jerks_taut():
    states = thrown((0.2, 1.8, 0), 0.6)
    slack = POST.string - norm(states[:, :3] - TIP)
    assert 0.12 < slack.max() < 1.8**2 / 2 / GRAVITY
    assert np.diff(BirdState(states).velocity.y).max() > 1.5

    mesh, _, moves = cord_model(POST)
    turns, weights = cord_pose(POST, STAGE, states[:, :3], states[:, 3:7])
    points = TIP + quaternions.rotate(
        turns[:, None], mesh.positions + np.tensordot(weights, moves, 1)
    )
    axes = points.reshape(len(states), -1, 7, 3)[:, :, :6].mean(axis=2)
    loops = states[:, :3] + quaternions.rotate(
        states[:, 3:7], np.array([0, sizes.LOOP, 0]) * POST.height
    )
    assert norm(axes[:, -1] - TIP).max() < 1e-9
    assert norm(axes[:, 0] - loops).max() < 1e-9
    whole = np.maximum(POST.string - sizes.LOOP * POST.height, norm(loops - TIP))
    assert norm(np.diff(axes, axis=1)).sum(axis=1) == pytest.approx(whole, rel=0.01)
    assert norm(weights[0, :3]) == 0
    assert norm(weights[slack.argmax(), :3]) > 0.2


@pytest.mark.parametrize("seed", range(60))
def test_no_swipe_passes_through(seed):
    dice = np.random.default_rng(seed)
    way, speed = dice.normal(size=3), 10 ** dice.uniform(0.5, 4)
    way /= norm(way)
    aside = np.cross(way, dice.normal(size=3))
    aside *= (seed % 3 > 0) * dice.uniform(0, 0.8) * (RADIUS + PAW) / norm(aside)
    steps = np.arange(-14, 15) + dice.uniform()
    bird, paw = Bird(STAGE), PERCH + aside + np.outer(steps * speed / RATE, way)
    states = bird.advance(bird.rest, balls(paw))
    assert np.isfinite(states).all()
    assert BirdState(states).struck.max() > 0.4 * speed
    assert norm(states[:, :3] - PERCH).max() > 0.15 * (RADIUS + PAW)
    assert norm(states[:, :3] - paw).min() > 0.99 * (RADIUS + PAW)
    assert norm(states[:, :3] - TIP).max() <= POST.string + 1e-12


@pytest.mark.parametrize("speed", [5, 50, 5000])
def test_a_paw_that_stops_just_past_the_perch_has_the_bird_ahead_of_it(speed):
    x = np.minimum(np.arange(-3.3, 9) * speed / RATE, 0.1)
    bird = Bird(STAGE)
    states = bird.advance(bird.rest, balls(PERCH + np.c_[x, 0 * x + 0.005, 0 * x]))
    assert (states[:, 0] > x).all()


def test_the_middle_of_a_turning_forearm_knocks_it():
    ends = PERCH + np.array([[(0, -0.1, -0.2), (side, 0.1, 0.2)] for side in (-0.3, 0.3, 0.3)])
    bird = Bird(STAGE)
    states = bird.advance(bird.rest, np.c_[ends.reshape(3, 6), [0.01] * 3][:, None])
    assert states[-1, 0] > 0.03


def test_a_slow_paw_only_nudges_it():
    x = np.linspace(-0.06, 0.0, 3 * RATE)
    bird = Bird(STAGE)
    states = bird.advance(bird.rest, balls(PERCH + np.c_[x, 0 * x, 0 * x]))
    assert states[-1, 0] == pytest.approx(RADIUS + PAW, abs=0.003)
    assert norm(BirdState(states).velocity.values).max() < 0.05


@pytest.mark.parametrize("radius", [PAW, 0.08, 0.6])
@pytest.mark.parametrize("ways", [[(1, 0, 0), (-1, 0, 0)], [(0, 1, 0)], [*np.eye(3), *-np.eye(3)]])
def test_pinched_it_is_squeezed_out_and_not_fired(ways, radius):
    gaps = np.r_[np.linspace(radius + 0.05, 0, RATE), np.zeros(RATE)]
    bird = Bird(STAGE)
    paws = balls(*(PERCH + np.outer(gaps, way) for way in ways), radius=radius)
    states = bird.advance(bird.rest, paws)
    assert np.isfinite(states).all()
    assert norm(BirdState(states).velocity.values).max() < 3
    assert norm(states[:, :3] - TIP).max() < POST.string + RADIUS
    if radius < POST.string and len(ways) < 3:
        assert norm(states[:, None, :3] - paws[..., :3]).min() > radius + 0.8 * RADIUS


def test_it_bounces_off_the_post_and_off_a_block():
    close = Stage(post=Post(0, 0, arm=0.15))
    states = thrown((0, 0, -2), 1, close)
    assert states[:, 2].min() == pytest.approx(sizes.TRUNK_RADIUS * POST.height + RADIUS, abs=0.008)
    walled = Stage([Block(0.11, 0.38, 1.0, 0.02, 0.6)], POST)
    assert thrown((5, 0, 0), 1, walled)[:, 0].max() <= 0.1 - RADIUS + 1e-9
    ramp = Stage([Block(0, 0.8, 1.0, 1.0, 0.1, 1.0)], POST)
    states = thrown((0, 0, 3), 1, ramp)
    assert RADIUS <= (states[:, 1] - ramp.height(states[:, :3:2])).min() < 1.6 * RADIUS


def test_any_order_any_rate_and_any_thread_give_the_same_bits():
    times = np.arange(600) / 60

    def fresh():
        return Swing(Bird(STAGE), Swiper(0.7, 2.2, 6.0), 10.0)

    whole = np.hstack(fresh().at(times))
    assert np.ptp(whole[:, 0]) > 0.3
    assert np.array_equal(np.hstack(fresh().at(np.arange(150) / 15)), whole[::4])
    order, swing = np.random.default_rng(0).permutation(600), fresh()
    with ThreadPoolExecutor(4) as pool:
        rows = list(pool.map(lambda index: np.hstack(swing.at(times[[index]]))[0], order))
    assert np.array_equal(rows, whole[order])


def test_stepping_frame_by_frame_from_a_checkpoint_gives_the_same_swing():
    paw = Swiper(0.7, 2.2)
    swing = Swing(Bird(STAGE), paw, 4.0)
    start, state = swing.checkpoint(1.234)
    for step in range(round(start * RATE), 3 * RATE, 2):
        state = swing.bird.advance(state, paw.capsules((step + np.arange(3)) / RATE))[-1]
    assert np.array_equal(state, swing.checkpoint(3.0)[1])


def test_an_hour_costs_only_the_moments_of_play_and_only_once():
    paw = Swiper(5.0, 3590.0)
    swing = Swing(Bird(STAGE), paw, 3600.0)
    assert norm(swing.at(np.array([3590.25]))[0] - PERCH) > 0.1
    assert [(round(hit.time), hit.part) for hit in swing.hits()] == [(5, "LF"), (3590, "LF")]
    posed = paw.frames
    swing.at(np.linspace(0, 3600, 999))
    assert paw.frames == posed < 8 * RATE


@pytest.mark.parametrize("cut", [0.5, 1.0, 1.2345])
def test_a_cut_is_not_a_swipe(cut):
    def swing(cuts):
        paw = Swiper(1.0, cuts=cuts)
        paw.capsules = lambda t: balls(PERCH + np.outer(np.where(t < cut, -1, 1), (1, 0, 0)))
        return Swing(Bird(STAGE), paw, 2.0)

    assert swing(()).hits()
    assert not swing((cut,)).hits()
    assert np.array_equal(swing((cut,)).at(np.array([2.0]))[0][0], PERCH)


def test_misshapen_capsules_are_refused():
    bird = Bird(STAGE)
    for capsules in np.zeros((3, 1, 6)), np.full((3, 1, 7), np.nan), np.zeros((0, 1, 7)):
        with pytest.raises(PurrformError, match="finite capsules"):
            bird.advance(bird.rest, capsules)
