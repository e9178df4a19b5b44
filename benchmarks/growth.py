"""Time takes with ten times as many things in them, each beside the smaller take in the same run.

The time covers building the take call by call, planning it, and posing ten frames a second. Run
with `uv run python benchmarks/growth.py`.
"""

from collections.abc import Callable
from functools import partial

import numpy as np
from timing import Result, best_of, hand

import purrform
from purrform import Block, Stage, Take

LIMIT = 12  # times the cost, for ten times as many
SPEED, APART = 0.8, 4.0  # metres a second; seconds of path for each thing
WAG = hand(0, 1.0)


def straight(count: int) -> purrform.Recording:
    times = np.arange(0, APART * count + 2, 1 / 30)
    return purrform.curve_from_points(times, np.outer(times, [0, 0, SPEED]))


def actions(count: int) -> Take:
    take = Take().with_path(straight(count))
    for number in range(count):
        take = take.with_action("sit", 2 + (APART + 3) * number, 2.0)
    return take


def actions_in_one_stand(count: int) -> Take:
    take = Take().with_path(straight(1))
    for number in range(count):
        take = take.with_action(("sit", "lie")[number % 2], 8 + 5.0 * number, 3.0)
    return take


def layers(count: int) -> Take:
    take = Take().with_path(straight(count))
    for number in range(count):
        take = take.with_layer("tail-wag", WAG, at=APART * number)
    return take


def paths(count: int) -> Take:
    take, piece = Take(), straight(1)
    for _ in range(count):
        take = take.with_path(piece, join="extend")
    return take


def blocks(count: int) -> Take:
    places = SPEED * APART * (np.arange(count) + 0.7)
    stage = Stage([Block(0, z, length=1.2, width=1.2, height=0.2) for z in places.tolist()])
    return Take(stage=stage).with_path(straight(count))


GROWN: list[tuple[Callable[[int], Take], int]] = [
    (actions, 300),
    (actions_in_one_stand, 300),
    (layers, 300),
    (paths, 300),
    (blocks, 200),
]


def play(make: Callable[[int], Take], count: int) -> None:
    planned = purrform.plan(make(count))
    planned.pose(np.arange(0, planned.duration, 0.1))


def main() -> list[Result]:
    results = []
    for make, count in GROWN:
        built, played = (
            [best_of(partial(work, n), repeats) for n in (count // 10, count)]
            for work, repeats in ((make, 3), (partial(play, make), 1))
        )
        ratios = built[1] / built[0], played[1] / played[0]
        what = f"{count} {make.__name__.replace('_', ' ')}"
        measured = f"{built[1]:.2f} s to build, {played[1]:.1f} s in all"
        peer = "{:.1f} x and {:.1f} x a tenth as many".format(*ratios)
        results.append(Result(what, f"{LIMIT} x", measured, max(ratios) <= LIMIT, peer))
    return results


if __name__ == "__main__":
    print(*main(), sep="\n")
