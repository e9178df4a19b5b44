"""Time a live path early and late in ten minutes of it, beside a peer in the same run.

A frame is posed 60 times a second, and a stretch is planned about 10 times. The peer is planning
the whole path afresh, which is what a frame would otherwise wait for. Run with
`uv run python benchmarks/steering.py`.
"""

import time

import numpy as np

import purrform
from purrform.locomotion.style import STYLES
from purrform.playback.live.follower import Follower
from purrform.studio.planned_take import plan_take

FPS = 60
TIMED = 10  # seconds
ENDS = (20, 600)


def main() -> None:
    times = np.arange(0, ENDS[-1] + 1, 1 / FPS)
    points = np.column_stack([2 * np.sin(times / 3), 0 * times, 1.5 * times])
    plan = plan_take(purrform.Take()).plan
    follower = Follower(plan, STYLES["plain"], walked=False, joined=False)
    frame = 0
    for end in ENDS:
        frames, plans = [], []
        while frame < end * FPS:
            is_timed = frame >= (end - TIMED) * FPS
            frame += 1 if is_timed else FPS // 2
            so_far = purrform.Recording(times[: frame + 1], points[: frame + 1])
            start = time.process_time()
            follower.pose(times[frame], times[frame])
            work = follower.next_plan(so_far, ())
            posed = time.process_time()
            if work:
                follower.adopt(work())
            if is_timed:
                frames.append(posed - start)
                plans += [time.process_time() - posed] if work else []
        start = time.process_time()
        purrform.plan(purrform.Take().with_path(so_far)).pose(end)
        peer, stretch = time.process_time() - start, np.median(plans)
        print(
            f"after {end:3} s: frame {1000 * np.median(frames):.2f} ms, stretch "
            f"{1000 * stretch:.1f} ms, {stretch / peer:.2f} x the peer"
        )


if __name__ == "__main__":
    main()
