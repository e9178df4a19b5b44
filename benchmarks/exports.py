"""Export a layered take, and one ten times as long.

Memory is that of a whole process, beside a peer that holds the poses and writes them out raw. Time
is the processor's, in a warm process. Run with `uv run python benchmarks/exports.py [--hour]`; the
long take is ten minutes unless it is an hour.
"""

import sys
import tempfile
from pathlib import Path

import numpy as np
from processes import PURRFORM, cost
from timing import Result, layered, roam, timed

import purrform

LAYERS = 5
MEMORY_LIMIT, GROWTH_LIMIT = 2000, 11  # megabytes; times as long for ten times the take
PEER = """
import sys, numpy, purrform
plan = purrform.plan(purrform.load(sys.argv[1]))
motion = plan.pose(numpy.arange(0, plan.duration, 1 / 60))
numpy.savez(sys.argv[2], motion.rotations, motion.shifts)
"""


def spent(seconds: float, output: Path) -> float:
    """The take is new, so that none of its planning is recalled."""
    take = layered(roam(seconds), LAYERS, seconds)
    return timed(lambda: purrform.write(purrform.plan(take), output))[1]


def main(hour: bool = False) -> list[Result]:
    # The animal needs a moment to stop, and an hour is the most that a take may last.
    seconds, name = (3570, "An hour") if hour else (600, "Ten minutes")
    results = []
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        long = folder / "long.purr"
        purrform.save(layered(roam(seconds), LAYERS, seconds), long)
        peer = cost("-c", PEER, long, folder / "peer.npz").megabytes
        for kind in ("GLB", "FBX", "BVH"):
            output = folder / f"out.{kind.lower()}"
            megabytes = cost(*PURRFORM, "animate", long, "-o", output).megabytes
            # Ten short ones, half before and half after, meet as many busy spells as the long one.
            times = [spent(each, output) for each in np.insert([seconds / 10] * 10, 5, seconds)]
            most = times.pop(5)
            least = float(np.mean(times))
            results += [
                Result(
                    f"{name} with {LAYERS} layers to {kind}",
                    f"under {MEMORY_LIMIT:,} MB",
                    f"{megabytes:,.0f} MB",
                    megabytes < MEMORY_LIMIT,
                    f"{megabytes / peer:.2f} x holding the poses",
                ),
                Result(
                    "Its time, against a tenth of the take",
                    f"at most {GROWTH_LIMIT} x the time",
                    f"{most:.1f} s",
                    most / least <= GROWTH_LIMIT,
                    f"{most / least:.1f} x the shorter one",
                ),
            ]
    return results


if __name__ == "__main__":
    print(*main(hour="--hour" in sys.argv), sep="\n")
