"""Paint the clock, and write a picture of one moment or a video of a whole day."""

import datetime
import math
import os
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from PIL import Image, ImageColor, ImageDraw

from purrform.errors import PurrformError, located, require_within
from purrform.export.encoding import FILMS, write_frames
from purrform.export.outputs import check_output, unused
from purrform.files.atomic import replacing
from purrform.files.guard import guarded, note_inputs
from purrform.sprites.clock.dial import LOOK, Box, lay_out, minutes, play_day, player_at, read_time
from purrform.sprites.drawing import Ink, Point, font, resized
from purrform.sprites.readers.poses import read_poses
from purrform.sprites.sky import SkyPainter
from purrform.sprites.sources import CHARACTERS, make_sprites
from purrform.sprites.sprites import CYCLES, POSES, Player, Sprites

_REACH = 1.04  # of the dial's picture, which has room for a glowing plate
_SMOOTH = 2400  # pixels across, up to which shapes are drawn larger for smooth edges
_HEAVY = 700  # pixels of radius above which only the faces of one cycle are kept

_DAY = 24.0  # seconds
_DAYS = (2.0, 3600.0)
_SMALLEST = 96  # pixels a side
_SIZES = {".png": (1280, 960), ".gif": (800, 600)}
_VIDEO_SIZE = (960, 720)
_GIF_FPS, _VIDEO_FPS = 20, 30  # both hold a tenth of a second exactly
_CELL = (384, 384)  # for built-in characters, which are then sharp in the middle of the dial


@guarded()
def clock(
    poses: Sprites | str | os.PathLike[str],
    output: str | os.PathLike[str],
    *,
    time: str | datetime.time | None = None,
    size: tuple[int, int] | None = None,
    seconds: float | None = None,
    progress: Callable[[int, int], None] | None = None,
) -> tuple[str, ...]:
    """Draw twelve poses as a clock, and return notes.

    `poses` is a sheet's folder, drawings, or a built-in character's name. A .png shows `time`, or
    now. A .gif, .mp4 or .webm is a day that lasts `seconds`, and starts at `time`, or midnight.
    """
    path = Path(output)
    suffix = path.suffix.lower()
    check_output(path, fps=None, size=size, suffixes=(".png", *FILMS))
    size = size or _SIZES.get(suffix, _VIDEO_SIZE)
    if min(size) < _SMALLEST:
        raise PurrformError(
            f"A clock does not fit in {size[0]}x{size[1]}. Give at least {_SMALLEST} pixels a side."
        )
    hour = read_time(("now" if suffix == ".png" else "0:00") if time is None else time)
    if seconds is not None:
        require_within("The day's length in seconds", seconds, *_DAYS)
    sprites = poses if isinstance(poses, Sprites) else _read(os.fspath(poses))
    note_inputs(sprites.inputs)
    with located(sprites.name if isinstance(poses, Sprites) else os.fspath(poses)):
        painter = _ClockPainter(sprites, size)

    if suffix == ".png":
        with replacing(path) as draft:
            painter.paint(hour, player_at(hour)).save(draft)
        return *sprites.notes, *unused(seconds, "A picture has no length")

    fps = _GIF_FPS if suffix == ".gif" else _VIDEO_FPS
    count = round((seconds or _DAY) * fps)
    players, first = play_day(sprites, count, fps), round(hour / 24 * count)

    def frames() -> Iterator[Image.Image]:
        for done in range(count):
            frame = (first + done) % count
            yield painter.paint(24 * frame / count, players[frame])
            if progress:
                progress(done + 1, count)

    return *sprites.notes, *write_frames(path, frames(), size, fps)


def _read(name: str) -> Sprites:
    path = Path(name)
    if name.lower() in ("cat", *CHARACTERS) and not path.exists():
        return make_sprites(character=name.lower(), cell=_CELL)
    if not (name and os.path.lexists(path)):
        raise PurrformError(
            f"There is no folder or file {name!r}. Name a sheet's folder, your drawings, "
            f"or one of cat, {', '.join(CHARACTERS)}."
        )
    return read_poses(path)


class _ClockPainter:
    def __init__(self, sprites: Sprites, size: tuple[int, int]) -> None:
        self._sprites, self._dial = sprites, lay_out(sprites)
        self._radius = radius = round(min(LOOK.tallest * size[1], LOOK.widest * size[0]))
        self._centre = size[0] // 2, round(size[1] / 2 + LOOK.drop * radius)
        self._sky = SkyPainter(size, (self._centre[1] + LOOK.horizon * radius) / size[1])
        is_dark = self._dial.middle.is_dark
        self._ground, self._ink = (LOOK.dark, LOOK.pale) if is_dark else (LOOK.pale, LOOK.dark)
        self._faces: dict[Player, tuple[Image.Image, tuple[int, int]]] = {}

    def paint(self, hour: float, player: Player) -> Image.Image:
        picture = self._sky.paint(hour)
        if player not in self._faces:
            if self._radius > _HEAVY:
                self._faces = {p: face for p, face in self._faces.items() if p.step == player.step}
            self._faces[player] = self._face(player)
        for part, (x, y) in (
            self._faces[player],
            self._hand(LOOK.hour_hand, hour / 12),
            self._hand(LOOK.minute_hand, hour),
        ):
            picture.paste(part, (self._centre[0] + x, self._centre[1] + y), part)
        caption, margin = self._caption(hour, player), round(0.05 * self._radius)
        picture.paste(caption, (margin, picture.height - caption.height - margin), caption)
        return picture

    def _face(self, player: Player) -> tuple[Image.Image, tuple[int, int]]:
        pen = _Pen(self._radius, (-_REACH, -_REACH), (_REACH, _REACH))
        cycle, colour = CYCLES[player.activity], LOOK.colours[player.activity]
        pen.disc((0, 0), LOOK.face, _mix(self._ground, self._ink, 0, LOOK.face_opacity))
        for minute in range(60):
            tick = _turned((0, 0.022 - LOOK.face), minute / 60)
            pen.disc(tick, 0.005, _mix(self._ground, self._ink, 0.4))
        x, y, width = self._dial.shadow
        pen.disc((x, y), width, _mix(self._ground, self._ink, 0.16, 0.95), squash=0.13)
        corners = [_hour(pose, LOOK.face) for pose in (*cycle.poses, cycle.start)]
        pen.line(corners, 0.014, _mix(LOOK.pale, colour, 0.6))

        for pose, place in enumerate(self._dial.hours):
            at, ground = _hour(pose, LOOK.ring), LOOK.dark if place.is_dark else LOOK.pale
            is_lit = pose == player.pose
            if is_lit:
                pen.disc(at, LOOK.plate + 0.032, LOOK.glow)
            rim = colour if pose in cycle else _mix(ground, "#8d8399", 0.45)
            pen.disc(at, LOOK.plate + (0.01 if pose in cycle else 0), rim)
            tint = (0.15 if place.is_dark else 0.45) * is_lit
            pen.disc(at, LOOK.plate - 0.007, _mix(ground, LOOK.glow, tint))
        for pose in range(POSES):
            at, is_in = _hour(pose, LOOK.face), pose in cycle
            pen.disc(at, LOOK.badge, colour if is_in else _mix(LOOK.pale, LOOK.dark, 0.12))
            pen.text(at, str(pose), 0.066, "#fff" if is_in else LOOK.dark)

        face = pen.finish()
        places = [(n, _hour(n, LOOK.ring), place) for n, place in enumerate(self._dial.hours)]
        for pose, at, place in (*places, (player.pose, (0, 0), self._dial.middle)):
            left, top = (
                round((at[n] + place.box[n]) * self._radius) - pen.corner[n] for n in (0, 1)
            )
            figure, (x, y) = self._figure(pose, place.box)
            face.alpha_composite(figure, (left + x, top + y))
        return face, pen.corner

    def _figure(self, pose: int, box: Box) -> tuple[Image.Image, tuple[int, int]]:
        """What is drawn of a pose, at the size of its box, and where that starts in the box."""
        image = self._sprites.images[pose]
        scale = box[2] * self._radius / image.width
        drawn = image.getchannel("A").getbbox() or (0, 0, 1, 1)
        left, top, right, bottom = (round(side * scale) for side in drawn)
        image, size = image.crop(drawn), (max(right - left, 1), max(bottom - top, 1))
        return resized(image, size, scale, self._sprites.pixel_art), (left, top)

    def _hand(self, outline: Sequence[Point], turns: float) -> tuple[Image.Image, tuple[int, int]]:
        points = [_turned(point, turns) for point in outline]
        xs, ys = zip(*points, strict=True)
        pen = _Pen(self._radius, (min(xs), min(ys)), (max(xs), max(ys)))
        pen.polygon(points, self._ink)
        return pen.finish(), pen.corner

    def _caption(self, hour: float, player: Player) -> Image.Image:
        pen = _Pen(self._radius, (0, 0), (0.42, 0.25))
        pen.card((0, 0), (0.42, 0.25), LOOK.pale)
        # Each figure has a place of its own, so that a running time does not shake.
        time = "{:02}:{:02}".format(*divmod(minutes(hour), 60))
        for figure, x in zip(time, (-0.122, -0.052, 0, 0.052, 0.122), strict=True):
            pen.text((0.21 + x, 0.082), figure, 0.12, LOOK.dark)
        pen.text((0.21, 0.188), player.activity.title(), 0.075, LOOK.colours[player.activity])
        return pen.finish()


class _Pen:
    """Draws a part of the dial, in its own lengths. `finish` gives it at `radius` pixels to one."""

    def __init__(self, radius: int, low: Point, high: Point) -> None:
        self.corner = math.floor(low[0] * radius), math.floor(low[1] * radius)
        width, height = (math.ceil(high[n] * radius) - self.corner[n] for n in (0, 1))
        self._fine = min(max(_SMOOTH // width, 1), 4)
        self._scale = radius * self._fine
        self._image = Image.new("RGBA", (width * self._fine, height * self._fine))
        self._draw = ImageDraw.Draw(self._image)

    def _at(self, x: float, y: float) -> Point:
        left, top = self.corner
        return x * self._scale - left * self._fine, y * self._scale - top * self._fine

    def disc(self, at: Point, radius: float, ink: Ink, squash: float = 1) -> None:
        corners = [self._at(at[0] + s * radius, at[1] + s * radius * squash) for s in (-1, 1)]
        self._draw.ellipse(corners, ink)

    def card(self, low: Point, high: Point, ink: Ink) -> None:
        self._draw.rounded_rectangle([self._at(*low), self._at(*high)], 0.05 * self._scale, ink)

    def line(self, points: Sequence[Point], width: float, ink: Ink) -> None:
        self._draw.line([self._at(*p) for p in points], ink, max(round(width * self._scale), 1))

    def polygon(self, points: Sequence[Point], ink: Ink) -> None:
        self._draw.polygon([self._at(*p) for p in points], ink)

    def text(self, at: Point, text: str, size: float, ink: Ink) -> None:
        pixels = max(round(size * self._scale), 1)
        self._draw.text(
            self._at(*at), text, ink, font(pixels), "mm", stroke_width=round(pixels / 45)
        )

    def finish(self) -> Image.Image:
        return self._image.reduce(self._fine)


def _mix(under: str, over: str, share: float, opacity: float = 1) -> Ink:
    pairs = zip(ImageColor.getrgb(under), ImageColor.getrgb(over), strict=True)
    return *(round(a + (b - a) * share) for a, b in pairs), round(255 * opacity)


def _turned(point: Point, turns: float) -> Point:
    """Clockwise about the centre."""
    cos, sin = math.cos(math.tau * turns), math.sin(math.tau * turns)
    return point[0] * cos - point[1] * sin, point[0] * sin + point[1] * cos


def _hour(pose: int, distance: float) -> Point:
    return _turned((0, -distance), pose / POSES)
