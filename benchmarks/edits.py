"""Time edits to a take until it is playable, beside a peer in the same run.

Playable means planned, with its prints and its whole route to draw, and posed at the playhead. The
peer is NumPy doing only forward kinematics on the whole take. Run with
`uv run python benchmarks/edits.py`.
"""

import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np
from timing import FPS, Result, best_of, layered, roam

import purrform
from purrform.body.model import measure
from purrform.playback.live.frames import pose_live
from purrform.take.courses import chunk_starts

SECONDS = 60
PLAYHEAD = 27.0
MOST_GROWTH = 2
Edit = Callable[[purrform.Take, float], purrform.Take]  # by an amount from 0 to 1


def bend(take: purrform.Take, amount: float) -> purrform.Take:
    """Pull the path aside at 25 s. The detour takes time, so all that follows it comes later."""
    old = take.paths[0].recording
    pull = amount * np.exp(-((old.times - 25) ** 2))
    new = purrform.Recording(
        old.times + pull.cumsum() / 400, old.positions + np.outer(pull, [0.3, 0, 0])
    )
    # As in the studio, what is placed on the path moves with it.
    path, moved = take.paths[0], partial(np.interp, xp=old.times, fp=new.times)
    jumps = [replace(jump, at=float(moved(jump.at))) for jump in path.jumps]
    anchors = moved(chunk_starts(path, measure(take.rig))[1:]).tolist()
    return take.edit_path(0, recording=new, jumps=jumps, anchors=anchors)


def move_block(take: purrform.Take, amount: float) -> purrform.Take:
    x, _, z = take.paths[0].recording.positions[23 * FPS].tolist()
    block = purrform.Block(x + 0.2 * amount, z, length=1.2, width=1.2, height=0.2)
    return replace(take, stage=purrform.Stage([*take.stage.blocks, block], take.stage.post))


EDITS: dict[str, Edit] = {
    "bend": bend,
    "speed": lambda take, by: take.edit_path(0, speed=1 + 0.05 * by),
    "style": lambda take, by: take.edit_path(0, style=purrform.Style(crouch=by, stride=by)),
    "gait": lambda take, by: take.edit_path(0, gaits=[purrform.ForcedGait("trot", 21, 24 + by)]),
    "jump": lambda take, by: take.edit_path(
        0, jumps=[*take.paths[0].jumps, purrform.Jump(24.0, 0.2 + 0.2 * by)]
    ),
    "append": lambda take, by: take.with_path(roam(5 + by).paths[0].recording, join="extend"),
    "block": move_block,
}


def around_the_playroom() -> purrform.Take:
    """Loops over the platform and past the post, which keep the path near edges all the way."""
    times = np.arange(0, SECONDS, 1 / FPS)
    points = np.column_stack([1.6 * np.sin(0.5 * times), 3 - 3.4 * np.cos(0.21 * times)])
    take = purrform.Take(stage=purrform.Stage.playroom())
    return take.with_path(purrform.curve_from_points(times, points))


def play(take: purrform.Take, playhead: float) -> object:
    plan = purrform.plan(take)
    return (
        plan.prints,
        plan.track(np.arange(0, plan.duration, 0.1)),
        pose_live(plan, None, playhead),
    )


def replan(take: purrform.Take, playhead: float) -> object:
    """Less than `play`, whose prints and route are as long as the take whatever was edited."""
    return purrform.plan(take).pose(playhead)


def milliseconds(
    take: purrform.Take,
    edit: Edit,
    playhead: float,
    work: Callable[[purrform.Take, float], object] = play,
) -> float:
    """The median processor time of a run of edits, each by a new amount as in a drag."""
    spent = []
    for amount in np.random.default_rng().uniform(0, 1, 10).tolist():
        edited, start = edit(take, amount), time.process_time()
        work(edited, playhead)
        spent.append(time.process_time() - start)
    return 1000 * float(np.median(spent[1:]))


def locality() -> list[Result]:
    """The same edits to one minute and to ten, in turn, so that a busy spell slows both."""
    takes, names = (roam(SECONDS), roam(10 * SECONDS)), ("bend", "gait", "jump", "append", "block")
    short, long = np.median(
        [
            [
                [milliseconds(take, EDITS[name], PLAYHEAD, replan) for name in names]
                for take in takes
            ]
            for _ in range(3)
        ],
        axis=0,
    )
    return [
        Result(
            "Plan and pose after a local edit to ten minutes",
            f"about as long as on one (at most {MOST_GROWTH} x)",
            f"{long.min():.0f} to {long.max():.0f} ms",
            bool((long / short).max() <= MOST_GROWTH),
            f"{(long / short).min():.1f} to {(long / short).max():.1f} x the same on one minute",
        )
    ]


def main() -> None:
    plain = acting = roam(SECONDS)
    for name, at in (("sit", 19.5), ("stretch", 39.5), ("sleep", 59.5)):
        acting = acting.with_action(name, purrform.Place(0, at), 6.0)
    middles = {span.name: (span.start + span.end) / 2 for span in purrform.plan(acting).gaits}
    peer = 1000 * best_of(purrform.plan(plain).pose(np.arange(0, SECONDS, 1 / FPS)).world)
    print(f"{'ms (x the peer)':20}" + "".join(f"{name:>12}" for name in EDITS))
    for name, take, playhead in (
        ("plain", plain, PLAYHEAD),
        ("playroom", around_the_playroom(), PLAYHEAD),
        ("20 layers", layered(plain, 20), PLAYHEAD),
        ("3 actions", acting, PLAYHEAD + 6),
        ("playhead in a sit", acting, middles["sit"]),
        ("playhead in a sleep", acting, middles["sleep"]),
        ("10 minutes", roam(600), PLAYHEAD),
    ):
        spent = [milliseconds(take, edit, playhead) for edit in EDITS.values()]
        print(f"{name:20}" + "".join(f"{ms:6.0f} ({ms / peer:3.1f})" for ms in spent))


if __name__ == "__main__":
    main()
    print(*locality())
