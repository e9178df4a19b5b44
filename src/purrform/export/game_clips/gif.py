"""A loop as a GIF, from a camera that rides with the animal, so that the whole picture repeats.

The floor's boards do not repeat with the stride, so near the end they dissolve into those that
lead up to the start. Both sets pass at the animal's speed, and planted paws stay on them.
"""

import math
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from purrform.export import gif
from purrform.export.game_clips.bake import bake_at
from purrform.export.game_clips.goal_clip import GoalClip
from purrform.export.keys import Progress
from purrform.export.video import GIF_DEFAULTS, PALETTE_FRAMES, gif_notes
from purrform.geometry import quaternions
from purrform.geometry.arrays import Floats
from purrform.geometry.curves import turned
from purrform.geometry.filters import ease
from purrform.render.camera import Camera, Outline, spread_to_fit
from purrform.render.renderer import Pixels, Renderer
from purrform.rig.model import Rig
from purrform.rig.skeleton import Motion
from purrform.stage.stage import Stage

_EYE = np.array([-2.1, 0.42, 0.85])  # in lengths of the outline: its right side and some face
_FILL = 0.86
_DISSOLVE = 0.8  # seconds
_FITTED = 200  # frames that the camera is fitted to


def film_loop(
    rig: Rig,
    goal_clip: GoalClip,
    path: Path,
    *,
    in_place: bool,
    fps: float | None,
    size: tuple[int, int] | None,
    progress: Progress | None,
) -> list[str]:
    """Write the GIF, and return notes. The last key repeats the first, so it is not drawn."""
    fps, size = fps or GIF_DEFAULTS[0], size or GIF_DEFAULTS[1]
    rate = min(fps, gif.MOST_FPS)
    ticks = gif.frame_ticks(max(round(goal_clip.length * rig.time_scale * rate), 2) / rate, rate)
    baked = bake_at(rig, goal_clip, ticks / gif.TICKS_A_SECOND, steadied=False, held=True)
    (positions, turns), count = baked.motion.world(), len(ticks) - 1
    camera, course = _camera(rig, baked.motion, size[0] / size[1]), baked.course * (not in_place)
    earlier = course - course[-1]
    earlier[:, :3:2] = turned(earlier[:, :3:2], -course[-1, 3])
    dissolved = ease(ticks / ticks[-1], max(1 - _DISSOLVE / baked.duration, 0.0), 1.0)
    with Renderer(rig, Stage(), size, grain=False) as renderer:

        def draw(frame: int, place: Floats) -> Pixels:
            yaw, shift = quaternions.about_y(place[3]), place[:3] * [1, 0, 1]
            eye, target = quaternions.rotate(yaw, np.array([camera.eye, camera.target])) + shift
            points = quaternions.rotate(yaw, positions[frame]) + shift
            view = Camera(eye, target, fov=camera.fov)
            return renderer.draw(points, quaternions.multiply(yaw, turns[frame]), view)

        def frames(which: range, report: Progress | None) -> Iterator[Pixels]:
            for frame in which:
                pixels, share = draw(frame, course[frame]), dissolved[frame]
                if share and course[-1].any():
                    mixed = (1 - share) * pixels + share * draw(frame, earlier[frame])
                    pixels = mixed.round().astype(np.uint8)
                yield pixels
                if report:
                    report(frame + 1, count)

        samples = frames(range(0, count, max(4, count // PALETTE_FRAMES)), None)
        gif.write_with_palette(path, frames(range(count), progress), ticks, samples)
    return gif_notes(fps)


def _camera(rig: Rig, motion: Motion, aspect: float) -> Camera:
    outline, few = Outline(rig), slice(None, None, math.ceil(len(motion.times) / _FITTED))
    sample = Motion(rig.skeleton, motion.times[few], motion.rotations[few], motion.shifts[few])
    points = outline.points(sample).reshape(-1, 3)
    target = (points.min(axis=0) + points.max(axis=0)) / 2
    eye = target + _EYE * outline.length
    spread = spread_to_fit(points[None], eye[None], target[None], aspect)[0] / _FILL
    return Camera(eye, target, fov=2 * math.atan(spread))
