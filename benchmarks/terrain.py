"""Load large grounds and plan on them, each beside its peer in the same run.

Run with `uv run python benchmarks/terrain.py`.
"""

import sys
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
from timing import FPS, Result, best_of, peak_megabytes

import purrform
from purrform import Stage, Take
from purrform.stage.ground import load_ground

sys.path.insert(0, str(Path(__file__).parents[1] / "tests/support"))
import grounds

LOAD_SECONDS, LOAD_MEGABYTES, PLANNING, GROWTH = 5, 1000, 2, 1.2  # the targets
PILLARS = 3
SIDE, SECONDS = 50.0, 60  # metres across the hills; of the route
SPAN = -SIDE / 2, SIDE / 2


def hills(
    triangles: int, x: tuple[float, float] = SPAN, z: tuple[float, float] = SPAN
) -> np.ndarray:
    cell = np.sqrt(2 * np.ptp(x) * np.ptp(z) / triangles)
    return grounds.field(lambda x, z: 0.3 * np.sin(1.1 * x) * np.cos(0.9 * z), x, z, cell)


def loaded(path: Path) -> Stage:
    stage = Stage(ground=load_ground(path, up="y"))
    stage.terrain.height_at(0.0, 0.0, 0.0)
    return stage


def winding() -> purrform.Recording:
    """A winding minute that goes from a walk to a trot and back."""
    times = np.arange(0, SECONDS, 1 / FPS)
    speeds, heading = 1 + 0.5 * np.sin(0.3 * times), 0.12 * times + 0.6 * np.sin(0.4 * times)
    steps = np.column_stack([speeds * np.sin(heading), speeds * np.cos(heading)])
    return purrform.curve_from_points(times, steps.cumsum(axis=0) / FPS)


def pillars() -> list[np.ndarray]:
    """Some that stand on the route, too tall to jump."""
    places = winding().positions[FPS * SECONDS // (2 * PILLARS) :: FPS * SECONDS // PILLARS]
    return [grounds.box((x - 0.3, -1, z - 0.3), (x + 0.3, 3, z + 0.3)) for x, _, z in places]


def plan_on(stage: Stage, posed: bool = False) -> None:
    curve = winding()
    planned = purrform.plan(Take(stage=stage).with_path(curve))
    if posed:
        planned.pose(curve.times)
    else:
        planned._evaluator.prepare(0.0, planned.duration)


def main() -> list[Result]:
    half, full = hills(500_000), hills(2_000_000)
    specks = half[:6] + 10.0 ** np.linspace(2, 4.5, 6)[:, None, None] * (1, 0, 1)
    sheets = [grounds.floor(-1 - n, (-2e3, 2e3), (-2e3, 2e3), cell=1e4) for n in range(3)]
    soups = {
        "half": [half],
        "full": [full],
        "far": [half, hills(1_400_000) + np.array([2 * SIDE, 0, 0])],
        "uneven": [half, specks, *sheets],
        "pillars": [half, *pillars()],
    }
    with tempfile.TemporaryDirectory() as folder:
        paths = {
            name: grounds.write_stl(Path(folder, f"{name}.stl"), *soups[name]) for name in soups
        }
        short, long = (best_of(partial(loaded, paths[name]), 1) for name in ("half", "full"))
        small, large = (peak_megabytes(partial(loaded, paths[name])) for name in ("half", "full"))
        stages = {name: loaded(paths[name]) for name in soups if name != "full"}
    flat, hilly = (best_of(partial(plan_on, stage), 5) for stage in (Stage(), stages["half"]))
    posed = [best_of(partial(plan_on, stage, True), 5) for stage in (Stage(), stages["half"])]
    detoured = best_of(partial(plan_on, stages["pillars"]), 5)
    results = [
        Result(
            "Load 500,000 triangles",
            f"{LOAD_SECONDS} s, {LOAD_MEGABYTES:,} MB",
            f"{short:.1f} s, {small:.0f} MB",
            short < LOAD_SECONDS and small < LOAD_MEGABYTES,
        ),
        Result(
            "Load 2 million",
            f"{4 * GROWTH:g} x",
            f"{long:.1f} s, {large:.0f} MB",
            max(long / short, large / small) <= 4 * GROWTH,
            f"{long / short:.1f} x and {large / small:.1f} x a quarter as many",
        ),
    ]
    rows = [
        ("Plan 60 s on 500,000", hilly, flat, PLANNING, "the flat stage"),
        ("Plan and pose it", posed[1], posed[0], np.inf, "the flat stage"),
        (f"Plan round {PILLARS} pillars on them", detoured, flat, PLANNING, "the flat stage"),
    ]
    for name, what in (
        ("far", "1.4 million more, far off"),
        ("uneven", "huge ones and far specks"),
    ):
        time = best_of(partial(plan_on, stages[name]), 5)
        rows.append((f"Plan with {what}", time, hilly, GROWTH, "without them"))
    for what, time, peer, most, name in rows:
        ratio = time / peer
        measured = f"{1000 * time:.0f} ms"
        target = f"{most:g} x" if most < np.inf else "none"
        results.append(Result(what, target, measured, ratio <= most, f"{ratio:.2f} x {name}"))
    return results


if __name__ == "__main__":
    print(*main(), sep="\n")
