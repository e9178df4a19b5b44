"""What a steered point makes of the ground ahead of it."""

import grounds
import numpy as np
import pytest
from page_modules import running

CAT = {"hip_height": 0.23, "highest_edge": 1, "highest_step": 0.29, "headroom": 0.22, "flank": 0.06}
# Steers at a heading for 4 m. Gives where it got to, what stopped it, and the steepest on the way.
WALK = """(corners, build, at, heading) => {
    const bounds = meshOf(corners).geometry.boundingBox;
    const size = Math.max(...bounds.max.clone().sub(bounds.min));
    const mesh = meshOf(corners.map((each, n) => (each - bounds.min.getComponent(n % 3)) / size));
    const lookout = new Lookout(build, [], new GroundSurface(indexed([mesh]), bounds));
    let steepest = 0;
    for (let n = 0; n < 100; n++) {
        const way = lookout.steer(at, heading, 0.6);
        if (typeof way !== "number") return [at, way, steepest];
        steepest = Math.max(steepest, lookout.steepness(at, way, 0.6));
        const [x, z] = [at[0] + 0.04 * Math.sin(way), at[2] + 0.04 * Math.cos(way)];
        at = [x, lookout.step(at, x, z), z];
    }
    return [at, null, steepest];
}"""
DOOR = np.concatenate([grounds.wall(x=(-3, 0.1)), grounds.wall(x=(0.9, 3))])
CRACKED = np.concatenate([grounds.floor(2, z=(-1, 1.98)), grounds.floor(2, z=(2.02, 9))])


@pytest.fixture(scope="module")
def walk():
    files = ("src/tools/path/lookout.ts", "src/viewport/groundSurface.ts")
    with running(*files, "../tests/support/meshes.mjs") as call:
        yield lambda part, level=0, heading=0: call(
            WALK, np.concatenate([grounds.floor(), part]).ravel(), CAT, [0, level, 0.01], heading
        )


@pytest.mark.parametrize(
    ("part", "start", "end", "steepest"),
    [
        pytest.param(grounds.stairs(), 0, 0.85, 1, id="stairs"),
        pytest.param(grounds.table(0.3, z=(2, 5)), 0, 0, 0, id="under a table"),
        pytest.param(grounds.sofa(z=(2.5, 5)), 0, 0.42, 0, id="onto a sofa"),
        pytest.param(DOOR, 0, 0, 0, id="past a door frame"),
        pytest.param(CRACKED, 2, 2, 0, id="over a crack"),
    ],
)
def test_it_goes_where_the_animal_can(walk, part, start, end, steepest):
    (_, y, z), stop, steep = walk(part, start)
    assert (stop, steep) == (None, steepest)
    assert y == pytest.approx(end, abs=1e-4)
    assert z > 3.8


@pytest.mark.parametrize(
    ("part", "start", "why"),
    [
        (grounds.wall(), 0, "wall"),
        (grounds.wall(thickness=0), 0, "wall"),
        (grounds.floor(2, z=(-1, 3)), 2, "edge"),
    ],
)
def test_it_pulls_up_at_what_it_meets_head_on(walk, part, start, why):
    (x, y, z), stop, _ = walk(part, start)
    assert stop == why
    assert (x, y, z) == pytest.approx((0, start, 2.4), abs=0.1)


def test_it_slides_along_a_wall_that_it_meets_at_a_slant(walk):
    (x, _, z), stop, _ = walk(grounds.box((0.5, 0, -2), (0.7, 2.5, 9)), heading=0.5)
    assert stop is None
    assert 0.2 < x < 0.5 - CAT["flank"] / 2
    assert z > 3.7
