"""Time one frame under 20 layers, beside a peer in the same run.

In a live frame, the last layer is still being recorded: its clip gains a sample, and the newest
instant is posed. The peer is NumPy doing only forward kinematics on one finished frame. Run with
`uv run python benchmarks/live.py`.
"""

import time
from collections.abc import Callable
from dataclasses import replace

import numpy as np
from timing import FPS, TOOLS, layered, roam

import purrform
from purrform.playback.live.frames import pose_live

LAYERS = 20


def milliseconds(frame: Callable[[int], object]) -> tuple[float, float]:
    """The median and the 99th percentile, over a minute of frames."""
    spent = []
    for index in range(2, 60 * FPS, 3):
        start = time.perf_counter()
        frame(index)
        spent.append(time.perf_counter() - start)
    median, worst = 1000 * np.percentile(spent[10:], [50, 99])
    return float(median), float(worst)


def main() -> None:
    take = layered(roam(60), LAYERS)
    plan = purrform.plan(take)
    plan.pose(np.arange(0, 60, 1 / FPS))  # the body is planned as it is first posed
    finished = plan.pose(1.0)
    peer = milliseconds(lambda _: finished.world())[0]

    def show(name: str, frame: Callable[[int], object]) -> None:
        median, worst = milliseconds(frame)
        print(
            f"{name:24} median {median:.3f} ms, p99 {worst:.3f} ms, {median / peer:.2f} x the peer"
        )

    show("scrubbing", lambda index: plan.pose(index / FPS))
    for layer in take.layers[: len(TOOLS)]:
        others = purrform.plan(take.without_layer(layer.name))
        others.pose(np.arange(0, 60, 1 / FPS))

        def live(count: int, layer: purrform.Layer = layer, others: purrform.Plan = others) -> None:
            clip, whole = layer.clips[0], layer.clips[0].recording
            turns = None if whole.orientations is None else whole.orientations[:count]
            so_far = purrform.Recording(whole.times[:count], whole.positions[:count], turns)
            growing = replace(layer, clips=(replace(clip, recording=so_far),))
            pose_live(others, growing, float(so_far.times[-1]))

        show(f"live {layer.tool}", live)


if __name__ == "__main__":
    main()
