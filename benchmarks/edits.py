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
import psutil
from timing import FPS, Result, best_of, layered, roam

import purrform
from purrform.body.model import measure
from purrform.playback.live.frames import pose_live
from purrform.take.courses import chunk_starts

SECONDS = 60
PLAYHEAD = 27.0
TARGETS = {60: 100, 600: 250}  # milliseconds for an edit, by the seconds of the take
PLANS = 1000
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


def play(take: purrform.Take, playhead: float, before: purrform.Plan | None) -> purrform.Plan:
    """All that the studio works out after an edit."""
    plan = purrform.plan(take, reuse=before)
    _ = plan.prints, plan.track(np.arange(0, plan.duration, 0.1)), pose_live(plan, None, playhead)
    return plan


def milliseconds(take: purrform.Take, edit: Edit, playhead: float) -> float:
    """The median processor time of a run of edits, each by a new amount as in a drag."""
    spent, before = [], play(take, playhead, None)
    for amount in np.random.default_rng().uniform(0, 1, 7).tolist():
        edited, start = edit(take, amount), time.process_time()
        before = play(edited, playhead, before)
        spent.append(time.process_time() - start)
    return 1000 * float(np.median(spent))


def forward_kinematics(take: purrform.Take, seconds: float) -> float:
    """The peer's milliseconds."""
    return 1000 * best_of(purrform.plan(take).pose(np.arange(0, seconds, 1 / FPS)).world, 3)


def latency() -> list[Result]:
    results = []
    for seconds, most in TARGETS.items():
        take = roam(seconds)
        spent = np.array([milliseconds(take, edit, PLAYHEAD) for edit in EDITS.values()])
        results.append(
            Result(
                f"An edit to a take of {seconds} s, until it is playable",
                f"at most {most} ms",
                f"{spent.min():.0f} to {spent.max():.0f} ms",
                bool(spent.max() <= most),
                f"{spent.max() / forward_kinematics(take, seconds):.1f} x forward kinematics",
            )
        )
    return results


def memory() -> Result:
    """The peer is the same process after its first hundred plans."""
    resident = []
    for _ in range(PLANS // 100):
        for _ in range(100):
            play(roam(SECONDS), PLAYHEAD, None)
        resident.append(psutil.Process().memory_info().rss / 1e6)
    return Result(
        f"Memory over {PLANS:,} plans of different takes",
        "flat",
        f"{resident[0]:.0f} to {resident[-1]:.0f} MB",
        resident[-1] <= 1.05 * resident[0],
        f"{resident[-1] / resident[0]:.2f} x that after 100 plans",
    )


def main() -> None:
    plain = acting = roam(SECONDS)
    for name, at in (("sit", 19.5), ("stretch", 39.5), ("sleep", 59.5)):
        acting = acting.with_action(name, purrform.Place(0, at), 6.0)
    middles = {span.name: (span.start + span.end) / 2 for span in purrform.plan(acting).gaits}
    peer = forward_kinematics(plain, SECONDS)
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
    print(*latency(), memory(), sep="\n")
