"""Measure Purrform against each of its speed and memory targets, and print them as one table.

Run with `uv run python benchmarks/speed.py [--hour]` on an idle machine. It takes a few minutes.
Each module that it calls can also be run alone, and says what its peer does.
"""

import os
import platform
import sys
from dataclasses import replace

import edits
import exports
import first_run
import numpy as np
import startup
import studio
import throughput
import video
from processes import fill_cache
from timing import TOOLS, Result, layered, roam

import purrform

WAND_LAYERS, WAND_MILLISECONDS = 20, 5


def wand_latency() -> Result:
    """From sending the studio a wand's sample to having its pose, over all of the tools."""
    take, spent = layered(replace(roam(60), stage=purrform.Stage.playroom()), WAND_LAYERS), []
    with studio.studio(take) as socket:
        studio.answer(socket, "state")
        with studio.peer(studio.answer(socket, "frame", {"type": "look", "time": 1})) as bare:
            trips = studio.record(bare, *TOOLS[0])
        for tool in TOOLS:
            spent += studio.record(socket, *tool)
            studio.answer(socket, "done", {"type": "end", "id": 0, "keep": False})
    own, peer = (1000 * float(np.percentile(each, 99)) for each in (spent, trips))
    return Result(
        f"A wand sample's pose under {WAND_LAYERS} layers, 99th percentile",
        f"at most {WAND_MILLISECONDS} ms",
        f"{own:.1f} ms",
        own <= WAND_MILLISECONDS,
        f"{own / peer:.1f} x a bare WebSocket's",
    )


def main(hour: bool) -> None:
    print(f"{platform.platform()}, {os.cpu_count()} cores, Python {platform.python_version()}")
    fill_cache()
    results = [*throughput.main(), *edits.latency(), edits.memory(), *exports.main(hour)]
    results += [*startup.main(), wand_latency(), *video.main(), *first_run.main()]
    print("\n| Work | Target | Measured | Beside its peer | Met |\n|---|---|---|---|---|")
    print(*results, sep="\n")


if __name__ == "__main__":
    main(hour="--hour" in sys.argv)
