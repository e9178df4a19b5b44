"""MP4, WebM and GIF files of a plan, seen by the follow camera."""

import math
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np
from scipy.spatial import KDTree

from purrform.export import gif
from purrform.export.encoding import encode, even_size, frame_rate
from purrform.export.keys import Progress
from purrform.geometry.arrays import Floats
from purrform.playback.plan import Plan
from purrform.render.follow_camera import FollowCamera
from purrform.render.props import bird_poses
from purrform.render.renderer import Pixels, Renderer, check_size
from purrform.render.simplify import simplified

VIDEO_DEFAULTS = (60.0, (1280, 720))
GIF_DEFAULTS = (25.0, (640, 360))
CHUNK = 120  # frames posed at once
PALETTE_FRAMES = 12
_HIP_SHARE = 1 / 3  # of the picture's shorter side that a hip height takes in a close view
_LEAST_DETAIL = 720  # pixels; a smaller picture is drawn large and then reduced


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
    is_gif, (start, end) = path.suffix.lower() == ".gif", span or (0.0, plan.duration)
    usual_fps, usual_size = GIF_DEFAULTS if is_gif else VIDEO_DEFAULTS
    fps, size = fps or usual_fps, size or usual_size
    check_size(size)
    size, notes = (size, gif_notes(fps)) if is_gif else even_size(size)
    camera = FollowCamera(plan, size[0] / size[1])
    rig = simplified(plan.rig, _HIP_SHARE * max(min(size), _LEAST_DETAIL))
    with Renderer(rig, plan.stage, size, grain=not is_gif) as renderer:
        frames = partial(_frames, plan, renderer.draw if is_gif else renderer.draw_padded, camera)
        if is_gif:
            ticks = gif.frame_ticks(end - start, fps)
            # Each frame shows the moment at which it will appear, so uneven delays do not judder.
            times = start + ticks[:-1] / gif.TICKS_A_SECOND
            samples = frames(_palette_times(plan, times), None)
            gif.write_with_palette(path, frames(times, progress), ticks, samples)
        else:
            rate = frame_rate(fps)
            count = max(math.floor((end - start) * rate + 0.5), 1)
            encode(path, frames(start + np.arange(count) / float(rate), progress), size, rate)
    return notes


def gif_notes(fps: float) -> list[str]:
    if fps <= gif.MOST_FPS:
        return []
    return [
        f"The GIF has {gif.MOST_FPS} frames a second, not {fps:g}: "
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


def _frames(
    plan: Plan,
    draw: Callable[..., Pixels],
    camera: FollowCamera,
    times: Floats,
    progress: Progress | None,
) -> Iterator[Pixels]:
    for first in range(0, len(times), CHUNK):
        positions, turns = plan.pose(times[first : first + CHUNK]).world()
        birds = bird_poses(plan, times[first : first + CHUNK])
        for index, (at, turn, bird) in enumerate(zip(positions, turns, birds, strict=True), first):
            yield draw(at, turn, camera.at(times[index]), bird)
            if progress:
                progress(index + 1, len(times))
