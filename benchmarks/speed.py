"""Measure Purrform against each of its speed and memory targets, and print them as one table.

Run with `uv run python benchmarks/speed.py [--hour]` on an idle machine. It takes a few minutes.
Each module that it calls can also be run alone, and says what its peer does.
"""

import os
import platform
import sys

import edits
import exports
import startup
import throughput
import video


def main(hour: bool) -> None:
    print(f"{platform.platform()}, {os.cpu_count()} cores, Python {platform.python_version()}")
    results = [*throughput.main(), *edits.latency(), edits.memory(), *exports.main(hour)]
    results += [*startup.main(), *video.main()]
    print("\n| Work | Target | Measured | Beside its peer | Met |\n|---|---|---|---|---|")
    print(*results, sep="\n")


if __name__ == "__main__":
    main(hour="--hour" in sys.argv)
