"""A PNG of side views, at the moments that best show each gait, above a footfall diagram."""

import math
from collections.abc import Callable
from pathlib import Path

import numpy as np
from PIL import Image

from purrform.body.species import species_of
from purrform.export import footfalls
from purrform.export.footfalls import FAINT_INK, Box, Canvas
from purrform.geometry.arrays import Floats
from purrform.playback.plan import Plan
from purrform.render.props import bird_poses
from purrform.render.renderer import Renderer, check_size
from purrform.render.side_camera import side_views

# How much a second of each is worth showing, where a second of walking or trotting is 1.
_INTEREST = {"stand": 0.1, "jump": 3.0}
_GALLOPING = 0.5  # what a full gallop adds

_WIDTH = 1920  # pixels, by default, when a pixel is a point
_MARGIN, _GAP = 28, 12
_FRAME_WIDTH, _FRAME_ASPECT = 457, 1.5
_PLATE = (244, 240, 232)  # the colour behind a caption
_MOST_ROWS, _MOST_COLUMNS = 6, 12


def write_strip(
    plan: Plan,
    path: Path,
    *,
    size: tuple[int, int] | None = None,
    span: tuple[float, float] | None = None,
    progress: Callable[[int, int], None] | None = None,
) -> list[str]:
    """Picture `span` (seconds; all by default) and return notes.

    With no `size`, the picture grows taller as the diagram of a long take wraps.
    """
    span = span or (0.0, plan.duration)
    if size is None:
        lines = footfalls.lines_wanted(plan, span, _WIDTH - 2 * _MARGIN)
        size, scale = (_WIDTH, 964 + (lines - 1) * footfalls.LINE_HEIGHT), 1.0
    else:
        check_size(size)
        # Lettering grows with the picture, but leaves a narrow or a shallow one room for it all.
        scale = min(math.sqrt(size[0] * size[1] / (_WIDTH * 1000)), size[0] / 960, size[1] / 620)
        room = size[1] / scale / 2 // footfalls.LEAST_LINE_HEIGHT
        lines = min(footfalls.lines_wanted(plan, span, size[0] / scale - 2 * _MARGIN), int(room))
    canvas = Canvas(size, scale)
    right, bottom = size[0] / scale - _MARGIN, size[1] / scale - _MARGIN / 2
    divide = max(bottom - footfalls.KEY_HEIGHT - lines * footfalls.LINE_HEIGHT, 0.38 * bottom)
    cells = _grid((_MARGIN, _MARGIN, right, divide - _GAP))
    times = telling_times(plan, span, len(cells))

    left, top, far, low = canvas.pixels(cells[0])
    frame_size = (far - left, low - top)
    cameras = side_views(plan, times, frame_size[0] / frame_size[1])
    positions, turns = plan.pose(times).world()
    birds = bird_poses(plan, times)
    with Renderer(plan.rig, plan.stage, frame_size) as renderer:
        for index, (x, y, _, _) in enumerate(cells):
            pixels = renderer.draw(positions[index], turns[index], cameras[index], birds[index])
            picture = Image.fromarray(pixels)
            x, y = round(x * scale) / scale, round(y * scale) / scale
            canvas.rounded(
                (x, y, x + picture.width / scale, y + picture.height / scale), 10, picture
            )
            _caption(canvas, x, y, index + 1, times[index], plan)
            if progress:
                progress(index + 1, len(cells))
    footfalls.draw_footfalls(canvas, (_MARGIN, divide, right, bottom), plan, span, lines, times)
    canvas.image.save(path, "PNG")
    return []


def telling_times(plan: Plan, span: tuple[float, float], count: int) -> Floats:
    """`count` times in order: every gait if there is room, then more of those that last longest.

    Frames of one gait fall at different points of the stride, where even spacing might catch the
    same pose each time.
    """
    clipped = [(max(g.start, span[0]), min(g.end, span[1]), g.name) for g in plan.gaits]
    stretches = [s for s in clipped if s[1] > s[0]] or [(*span, "stand")]
    gaits = species_of(plan.rig).gaits.values()
    interest = _INTEREST | {gait.name: 1 + _GALLOPING * gait.mood[2] for gait in gaits}
    worth = np.array([(end - start) * interest.get(name, 1.0) for start, end, name in stretches])
    names = np.array([name for _, _, name in stretches])
    shares = np.zeros(len(stretches), int)
    for _ in range(count):
        claims = worth / (2 * shares + 1)
        unseen = ~np.isin(names, names[shares > 0])
        shares[np.argmax(claims * unseen if unseen.any() else claims)] += 1

    steps = plan.stances[0][:, 0]
    times: list[tuple[float, str]] = []
    for (start, end, name), share in zip(stretches, shares, strict=True):
        inside = steps[(steps >= start) & (steps <= end)]
        shown = shares[names == name].sum()
        for place in range(share):
            time = start + (place + 0.5) / share * (end - start)
            if name not in ("stand", "jump") and len(inside) > share:
                stride = int((place + 0.5) / share * (len(inside) - 1))
                phase = sum(other == name for _, other in times) / shown
                time = inside[stride] + phase * (inside[stride + 1] - inside[stride])
            times.append((time, name))
    return np.sort([time for time, _ in times])


def _grid(box: Box) -> list[Box]:
    """Cells of about the usual size that fill a box, in reading order."""
    left, top, right, bottom = box
    width, height = right - left + _GAP, bottom - top + _GAP
    rows = int(np.clip(round(height / (_FRAME_WIDTH / _FRAME_ASPECT + _GAP)), 1, _MOST_ROWS))
    columns = int(np.clip(round(width / (height / rows * _FRAME_ASPECT)), 2, _MOST_COLUMNS))
    across, down = width / columns, height / rows
    corners = [(left + c * across, top + r * down) for r in range(rows) for c in range(columns)]
    return [(x, y, x + across - _GAP, y + down - _GAP) for x, y in corners]


def _caption(canvas: Canvas, x: float, y: float, number: int, time: float, plan: Plan) -> None:
    label = f"{time:.2f} s"
    gait = next((gait.name for gait in plan.gaits if gait.start <= time <= gait.end), "")
    if plan.stage.ground:  # which may be dark or busy
        width = canvas.text_width(label, 19) + canvas.text_width(gait, 19)
        canvas.rounded((x + 6, y + 6, x + 66 + width, y + 40), 17, _PLATE)
    canvas.badge(x + 23, y + 23, number)
    canvas.text(x + 44, y + 23, label, 19)
    canvas.text(x + 54 + canvas.text_width(label, 19), y + 23, gait, 19, colour=FAINT_INK)
