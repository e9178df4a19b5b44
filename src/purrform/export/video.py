"""MP4, WebM and GIF files of a plan, seen by the follow camera."""

import math
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
from scipy.spatial import KDTree

from purrform.export import encoding
from purrform.export.encoding import encode, even_size, frame_rate
from purrform.geometry.arrays import Floats
from purrform.playback.plan import Plan
from purrform.render.follow_camera import FollowCamera
from purrform.render.renderer import Pixels, Renderer, check_size
from purrform.render.scenery import bird_poses

VIDEO_DEFAULTS = (60.0, (1280, 720))
GIF_DEFAULTS = (25.0, (640, 360))
CHUNK = 120  # frames posed at once
PALETTE_FRAMES = 12

Progress = Callable[[int, int], None]


def write_video(
    plan: Plan,
    path: Path,
    *,
    fps: float | None = None,
    size: tuple[int, int] | None = None,
    span: tuple[float, float] | None = None,
    progress: Progress | None = None,
) -> list[str]:
    """Film `span` (seconds; all by default) in the format of the suffix, and return notes.

    Frames are written as they are drawn. `progress` gets the number done and the number in all.
    """
    suffix = path.suffix.lower()
    usual_fps, usual_size = GIF_DEFAULTS if suffix == ".gif" else VIDEO_DEFAULTS
    fps, size = usual_fps if fps is None else fps, size or usual_size
    check_size(size)
    write = _write_gif if suffix == ".gif" else _write_film
    return write(plan, path, fps, size, span or (0.0, plan.duration), progress)


def _write_gif(
    plan: Plan,
    path: Path,
    fps: float,
    size: tuple[int, int],
    span: tuple[float, float],
    progress: Progress | None,
) -> list[str]:
    ticks = encoding.frame_ticks(span[1] - span[0], fps)
    # Each frame shows the moment at which it will appear, so uneven delays do not judder.
    times = span[0] + ticks[:-1] / encoding.TICKS_A_SECOND
    camera = FollowCamera(plan, size[0] / size[1])
    with Renderer(plan.rig, plan.stage, size, grain=False) as renderer:
        palette = encoding.Palette(
            _frames(plan, renderer, camera, _palette_times(plan, times), None)
        )
        frames = _frames(plan, renderer, camera, times, progress)
        encoding.write(path, frames, np.diff(ticks), palette)
    return gif_notes(fps)


def gif_notes(fps: float) -> list[str]:
    if fps <= encoding.MOST_FPS:
        return []
    return [
        f"The GIF has {encoding.MOST_FPS} frames a second, not {fps:g}: "
        "browsers play faster GIFs in slow motion."
    ]


def _palette_times(plan: Plan, times: Floats) -> Floats:
    """Times spread over the take, and a few by blocks and the bird, which may be seen briefly."""
    chosen = np.linspace(0, len(times) - 1, PALETTE_FRAMES).astype(int).tolist()
    if plan.stage.blocks:
        corners = np.concatenate([block.corners() for block in plan.stage.blocks])
        gaps, nearest = KDTree(plan.track(times)[0]).query(corners)
        chosen += np.asarray(nearest)[np.argsort(gaps)[: PALETTE_FRAMES // 2]].tolist()
    if plan.stage.post:  # the bird is small, so it takes a few frames to earn its colours
        gaps = np.linalg.norm(plan.track(times)[0] - plan.stage.post.perch(plan.stage), axis=1)
        chosen += np.argsort(gaps)[: PALETTE_FRAMES // 2].tolist()
    return times[sorted(set(chosen))]


def _write_film(
    plan: Plan,
    path: Path,
    fps: float,
    size: tuple[int, int],
    span: tuple[float, float],
    progress: Progress | None,
) -> list[str]:
    even, notes = even_size(size)
    rate = frame_rate(fps)
    count = max(math.floor((span[1] - span[0]) * rate + 0.5), 1)
    times = span[0] + np.arange(count) / float(rate)
    camera = FollowCamera(plan, even[0] / even[1])
    with Renderer(plan.rig, plan.stage, even) as renderer:
        encode(path, _frames(plan, renderer, camera, times, progress), even, rate)
    return notes


def _frames(
    plan: Plan, renderer: Renderer, camera: FollowCamera, times: Floats, progress: Progress | None
) -> Iterator[Pixels]:
    for first in range(0, len(times), CHUNK):
        positions, turns = plan.pose(times[first : first + CHUNK]).world()
        birds = bird_poses(plan, times[first : first + CHUNK])
        for index, (at, turn, bird) in enumerate(zip(positions, turns, birds, strict=True), first):
            yield renderer.draw(at, turn, camera.at(times[index]), bird)
            if progress:
                progress(index + 1, len(times))
