"""The clock as a file: a picture of one moment, or a film of a whole day."""

import datetime
import os
from collections.abc import Callable, Iterator
from pathlib import Path

from PIL import Image

from purrform.cycles.characters import CHARACTERS
from purrform.cycles.clock.painting import ClockPainter
from purrform.cycles.clock.routine import play_day, player_at, read_time
from purrform.cycles.reading.poses import read_poses
from purrform.cycles.sources import make_sprites
from purrform.cycles.sprites import Sprites
from purrform.errors import PurrformError, located, require_within
from purrform.export.encoding import FILMS, write_frames
from purrform.export.outputs import check_output, unused
from purrform.files.atomic import replacing
from purrform.files.guard import guarded, note_inputs

DAY = 24.0  # seconds
DAYS = (2.0, 3600.0)
SMALLEST = 96  # pixels a side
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
    if min(size) < SMALLEST:
        raise PurrformError(
            f"A clock does not fit in {size[0]}x{size[1]}. Give at least {SMALLEST} pixels a side."
        )
    hour = read_time(("now" if suffix == ".png" else "0:00") if time is None else time)
    if seconds is not None:
        require_within("The day's length in seconds", seconds, *DAYS)
    sprites = poses if isinstance(poses, Sprites) else _read(os.fspath(poses))
    note_inputs(sprites.inputs)
    with located(sprites.name if isinstance(poses, Sprites) else os.fspath(poses)):
        painter = ClockPainter(sprites, size)

    if suffix == ".png":
        with replacing(path) as draft:
            painter.paint(hour, player_at(hour)).save(draft)
        return *sprites.notes, *unused(seconds, "A picture has no length")

    fps = _GIF_FPS if suffix == ".gif" else _VIDEO_FPS
    count = round((seconds or DAY) * fps)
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
