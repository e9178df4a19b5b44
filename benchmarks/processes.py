"""Measuring a whole process, as a user would start it. Needs Linux or macOS."""

import os
import subprocess
import sys
from typing import NamedTuple

PURRFORM = ("-m", "purrform")


class Cost(NamedTuple):
    wall: float  # seconds
    processor: float  # seconds, over all threads
    megabytes: float  # the most that was resident


# A child starts with its parent's peak of memory, so a small process in between does the measuring.
_MEASURE = """
import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run([sys.executable, *sys.argv[1:]], stdout=subprocess.DEVNULL, check=True)
used = resource.getrusage(resource.RUSAGE_CHILDREN)
size = used.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
print(time.perf_counter() - start, used.ru_utime + used.ru_stime, size / 1e6)
"""


def cost(*arguments: object, repeats: int = 1) -> Cost:
    """The least of each measure over some runs of Python, which may keep its bytecode."""
    command = [sys.executable, "-c", _MEASURE, *map(str, arguments)]
    settings = os.environ | {"PYTHONDONTWRITEBYTECODE": ""}
    runs = []
    for _ in range(repeats):
        done = subprocess.run(command, env=settings, capture_output=True, text=True)
        if done.returncode:
            raise RuntimeError(done.stderr)
        runs.append(map(float, done.stdout.split()))
    return Cost(*map(min, zip(*runs, strict=True)))


def fill_cache() -> None:
    """Compile whatever is missing, since commands would otherwise run it as plain Python."""
    subprocess.run([sys.executable, "-m", "purrform.playback.compiler"], check=True)
