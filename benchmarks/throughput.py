"""Plan and pose a 60 s take with five layers, beside Blender baking a rig with four IK legs.

Run with `uv run python benchmarks/throughput.py`. It fetches `bpy` through uv the first time, into
an environment of its own, since that pins an old NumPy.
"""

import json
import shutil
import subprocess
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
from scipy.spatial.transform import Rotation
from timing import FPS, Result, layered, peak_megabytes, roam, timed

import purrform

SECONDS, LAYERS, TURNS = 60, 5, 5
LEAST_RATIO, MOST_GROWTH = 50, 11
BLENDER = ["run", "--quiet", "--no-project", "--no-config", "--python=3.11", "--with=bpy==5.0.*"]


def ours(seconds: float, repeats: int) -> tuple[float, float]:
    """Median seconds on the clock and of the processor. Each take is new."""
    times, spent = np.arange(0, seconds, 1 / FPS), []
    for _ in range(repeats + 1):
        take = layered(roam(seconds), LAYERS, seconds)
        spent.append(timed(lambda take=take: purrform.plan(take).pose(times)))
    wall, processor = np.median(spent[1:], axis=0)
    return float(wall), float(processor)


def blenders() -> dict[str, Any]:
    """What `baking.py` measures, given the cat's skeleton and where its trunk and paws go."""
    plan = purrform.plan(layered(roam(SECONDS), LAYERS))
    skeleton, motion = plan.rig.skeleton, plan.pose(np.arange(0, SECONDS, 1 / FPS))
    points, spine = motion.world()[0], list(plan.rig.anatomy.spine)
    forward = points[:, spine[-1]] - points[:, spine[0]]
    heading = np.unwrap(np.arctan2(forward[:, 0], forward[:, 2]))
    middle = Rotation.from_rotvec(np.outer(heading, [0, 1, 0])).apply(skeleton.rest[spine].mean(0))
    with tempfile.TemporaryDirectory() as folder:
        given = Path(folder) / "given.npz"
        np.savez(
            given,
            parents=skeleton.parents,
            rest=skeleton.rest,
            points=points,
            travel=points[:, spine].mean(1) - middle,
            heading=heading,
            paws=[leg.paw for leg in plan.rig.anatomy.legs],
        )
        script = Path(__file__).with_name("baking.py")
        command = [shutil.which("uv") or "uv", *BLENDER, "python", script, given]
        printed = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout
    return json.loads(next(line for line in printed.splitlines() if line.startswith("{")))


def main() -> list[Result]:
    # A shared machine's speed drifts, so the two take turns, and each figure is a median of turns.
    turns = [(blenders(), ours(SECONDS, 20), ours(10 * SECONDS, 2)[0]) for _ in range(TURNS)]
    peers, short, longs = zip(*turns, strict=True)
    peer, frames = sorted(peers, key=lambda each: each["bake"]["wall"])[TURNS // 2], SECONDS * FPS
    (wall, processor), long = np.median(short, axis=0), np.median(longs)
    bake, step = peer["bake"], peer["step"]
    ratios = (each["bake"]["wall"] / own[0] for each, own in zip(peers, short, strict=True))
    print("Times Blender's frame rate, turn by turn:", *(f"{ratio:.0f}" for ratio in ratios))
    print(
        f"Blender {peer['version']}: a bake takes {1000 * bake['wall'] / frames:.2f} ms a frame "
        f"({1000 * bake['processor'] / frames:.2f} of processor), of which stepping is "
        f"{1000 * step['wall'] / frames:.2f}. Its paws miss by {1000 * peer['miss']:.1f} mm."
    )
    take, times = layered(roam(SECONDS), LAYERS), np.arange(0, SECONDS, 1 / FPS)
    print(
        f"Purrform: {1000 * wall:.0f} ms ({1000 * processor:.0f} of processor), "
        f"{frames / wall:,.0f} frames a second, "
        f"{peak_megabytes(lambda: purrform.plan(take).pose(times)):.0f} MB. "
        f"By processor time, {bake['processor'] / processor:.0f} x Blender."
    )
    ratio = bake["wall"] / wall
    return [
        Result(
            f"Plan and pose {SECONDS} s with {LAYERS} layers",
            f"at least {LEAST_RATIO} x Blender",
            f"{1000 * wall:.0f} ms",
            ratio >= LEAST_RATIO,
            f"{ratio:.0f} x Blender's frame rate",
        ),
        Result(
            "The same for ten times the take",
            f"at most {MOST_GROWTH} x the time",
            f"{1000 * long:.0f} ms",
            long / wall <= MOST_GROWTH,
            f"{long / wall:.1f} x the shorter one",
        ),
    ]


if __name__ == "__main__":
    print(*main(), sep="\n")
