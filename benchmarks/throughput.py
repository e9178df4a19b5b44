"""Plan and pose a 60 s take with five layers, beside Blender baking a rig with four IK legs.

The cat plays it on the flat stage and on a mesh of hills, and a horse on the flat stage. Blender
bakes the same animal's skeleton each time.

Run with `uv run python benchmarks/throughput.py`. It fetches `bpy` through uv the first time, into
an environment of its own, since that pins an old NumPy.
"""

import json
import shutil
import subprocess
import sys
import tempfile
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import terrain
from scipy.spatial.transform import Rotation
from timing import FPS, Result, layered, peak_megabytes, roam, timed

import purrform
from purrform import Take

sys.path.insert(0, str(Path(__file__).parents[1] / "tests/support"))
import grounds
from hooves import horse_with_hoof_bones

SECONDS, LAYERS, TURNS, FEWER_TURNS = 60, 5, 5, 3
LEAST_RATIO, MOST_GROWTH = 75, 11
TRIANGLES = 500_000
BLENDER = ["run", "--quiet", "--no-project", "--no-config", "--python=3.11", "--with=bpy==5.0.*"]


def workload(setting: Take, seconds: float = SECONDS) -> Take:
    """A new take, with the animal and the stage of an empty one."""
    return layered(replace(setting, paths=roam(seconds).paths), LAYERS, seconds)


def on_hills(folder: Path) -> Take:
    points = roam(SECONDS).paths[0].recording.positions[:, ::2]
    soup = terrain.hills(TRIANGLES, *zip(points.min(0) - 5, points.max(0) + 5, strict=True))
    return Take(stage=terrain.loaded(grounds.write_stl(folder / "hills.stl", soup)))


def with_horse(folder: Path) -> Take:
    return Take(purrform.load_rig(horse_with_hoof_bones(folder).path, preset="horse"))


def ours(setting: Take, seconds: float, repeats: int) -> tuple[float, float]:
    """Median seconds on the clock and of the processor. Each take is new."""
    times, spent = np.arange(0, seconds, 1 / FPS), []
    for _ in range(repeats + 1):
        take = workload(setting, seconds)
        spent.append(timed(lambda take=take: purrform.plan(take).pose(times)))
    wall, processor = np.median(spent[1:], axis=0)
    return float(wall), float(processor)


def blenders(setting: Take) -> dict[str, Any]:
    """What `baking.py` measures, given an animal's skeleton and where its trunk and paws go."""
    plan = purrform.plan(workload(setting))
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


def beside_blender(what: str, bake: float, wall: float) -> Result:
    ratio = bake / wall
    return Result(
        what,
        f"at least {LEAST_RATIO} x Blender",
        f"{1000 * wall:.0f} ms",
        ratio >= LEAST_RATIO,
        f"{ratio:.0f} x Blender's frame rate",
    )


def variant(what: str, setting: Take) -> Result:
    turns = [
        (blenders(setting)["bake"]["wall"], ours(setting, SECONDS, 10)[0])
        for _ in range(FEWER_TURNS)
    ]
    return beside_blender(what, *np.median(turns, axis=0).tolist())


def main() -> list[Result]:
    cat = Take()
    with tempfile.TemporaryDirectory() as folder:
        hilly, horse = on_hills(Path(folder)), with_horse(Path(folder))
    # A shared machine's speed drifts, so the two take turns, and each figure is a median of turns.
    turns = [
        (blenders(cat), ours(cat, SECONDS, 20), ours(cat, 10 * SECONDS, 2)[0]) for _ in range(TURNS)
    ]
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
    take, times = workload(cat), np.arange(0, SECONDS, 1 / FPS)
    print(
        f"Purrform: {1000 * wall:.0f} ms ({1000 * processor:.0f} of processor), "
        f"{frames / wall:,.0f} frames a second, "
        f"{peak_megabytes(lambda: purrform.plan(take).pose(times)):.0f} MB. "
        f"By processor time, {bake['processor'] / processor:.0f} x Blender."
    )
    return [
        beside_blender(f"Plan and pose {SECONDS} s with {LAYERS} layers", bake["wall"], wall),
        Result(
            "The same for ten times the take",
            f"at most {MOST_GROWTH} x the time",
            f"{1000 * long:.0f} ms",
            long / wall <= MOST_GROWTH,
            f"{long / wall:.1f} x the shorter one",
        ),
        variant(f"The {SECONDS} s on a mesh ground of {TRIANGLES:,} triangles", hilly),
        variant(f"The {SECONDS} s with a hoofed animal", horse),
    ]


if __name__ == "__main__":
    print(*main(), sep="\n")
