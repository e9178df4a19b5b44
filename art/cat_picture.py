"""Draw `docs/cat.gif`, in which the cat gallops in, leaps a block, swats the bird and trots off.

Run it with `uv run python -m art.cat_picture`. The camera stands still, so that only the cat's
pixels change, which keeps the file under 2 MB.
"""

from pathlib import Path

import numpy as np

import purrform
from art.takes import act, passing, route, swish, timed, with_clip
from purrform import Block, Jump, Post, Stage, Take
from purrform.export import gif
from purrform.geometry.curves import unit
from purrform.geometry.filters import ease
from purrform.render.camera import Camera
from purrform.render.renderer import Renderer

PICTURE = Path(__file__).resolve().parent.parent / "docs" / "cat.gif"
SIZE, FPS = (800, 360), 25
CAMERA = Camera((0, 1.0, 3.7), (0, 0.335, 0), fov=np.radians(13.5))
HURDLE = Block(-0.2, -1.45, 0.5, 0.14, 0.11)
ROOM = Stage((HURDLE,), Post(0.78, 0.0, -np.pi / 2))


def performance():
    """The take, and the time at which the cat stops by the bird."""
    x, _, z = ROOM.post.perch(ROOM)
    stop = x - 0.19, z - 0.22
    run = route(
        *[(6, -1.45, 3.2), (3, -1.45, 3.4), (1, -1.45, 3.2), (-0.3, -1.45, 2.8), (-1, -1.35, 1.8)],
        *[(-1.08, -0.85, 1.3), (-0.55, -0.7, 1.3), (x - 0.42, z - 0.48, 1), (*stop, 0.6)],
    )
    away = route((*stop, 0.8), (x - 0.05, z + 0.08, 1), (x + 0.4, z + 0.27, 1.5), (6, 0.3, 1.6))
    take = Take(stage=ROOM).with_path(run, jumps=[Jump(passing(run, HURDLE.x, HURDLE.z), 0.25)])
    take = take.with_path(away, style="happy").with_pause(purrform.Place(1), 1.7)
    there = next(span.start for span in purrform.plan(take).gaits[1:] if span.name == "stand")
    take = take.with_layer("tail-wag", swish(0.7, 0.2), at=there - 0.3, loops=3, name="Tail")
    swat = act(
        *[(0.25, -0.02, 0.2, 0.06), (0.46, -0.06, 0.32, 0.12), (0.58, 0.14, 0.29, 0.34)],
        *[(0.8, 0.08, 0.12, 0.14), (1.1, 0, 0, 0)],
    )
    lunge = act((0.4, 0, -0.03, -0.12), (0.65, 0, 0.1, 0.08), (1.2, 0, 0, 0))
    take = with_clip(take, "Paw", "leg-ik-local", swat, there + 0.1, "LF")
    return with_clip(take, "Body", "path-translation", lunge, there + 0.1), there


def write(path):
    take, there = performance()
    plan = purrform.plan(take)
    times = np.arange(0, plan.duration, 1 / FPS)
    positions, turns = plan.pose(times).world()
    # It starts just before the cat comes into view, and ends when its tail has gone.
    across = CAMERA.project(positions, SIZE[0] / SIZE[1])[..., 0]
    first, last = np.flatnonzero((abs(across) < 1.1).any(axis=1))[[0, -1]]
    shown = slice(first, last + 1)
    times, positions, turns = times[shown], positions[shown], turns[shown]
    # The bird swings on over the loop's join, and is brought to rest before the next swat.
    left = ease(times, there - 0.5, times[0])[:, None]
    now, later = plan.bird(times), plan.bird(times + len(times) / FPS)
    places, spins = (a + left * (b - a) for a, b in zip(now, later, strict=True))
    with Renderer(plan.rig, plan.stage, SIZE) as renderer:
        poses = zip(positions, turns, zip(places, unit(spins), strict=True), strict=True)
        frames = [renderer.draw(at, turn, CAMERA, bird) for at, turn, bird in poses]
    # A viewer that shows only the first frame should show the leap.
    leap = timed(take, "jump")
    start = np.searchsorted(times, 0.6 * leap.start + 0.4 * leap.end)
    frames = frames[start:] + frames[:start]
    gif.write_with_palette(path, frames, gif.frame_ticks(len(frames) / FPS, FPS), frames[::12])
    print(f"{path.stat().st_size / 1e6:.2f} MB", *plan.hits(), sep="; ")


if __name__ == "__main__":
    write(PICTURE)
