"""Read each competitor's steps, and write their race as a page, a video or a picture."""

import datetime
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from os import PathLike, fspath
from pathlib import Path
from typing import NamedTuple, TypeVar

from PIL import Image

from purrform.arguments import checked
from purrform.errors import PurrformError, located, require_within, spelled
from purrform.export.outputs import check_output, unused
from purrform.files.atomic import replacing
from purrform.files.dates import ORDERS, as_date, read_day, spoken
from purrform.files.guard import guarded, note_inputs
from purrform.sprites.clock.dial import read_time
from purrform.sprites.sprites import Sprites
from purrform.step_race.competitors import (
    COLOURS,
    Character,
    Competitor,
    choose_characters,
    names_for,
)
from purrform.step_race.days import Day, choose_days, day_of
from purrform.step_race.page import page
from purrform.step_race.painter import RacePainter, usual_size
from purrform.step_race.script import Race
from purrform.step_race.steps.log import parse_zone
from purrform.step_race.steps.reader import read_steps

_PREFIX = "sample:"
_WALKERS = ("cowgirl", "vampire", "cat")  # each is played by the character of its name
_SAMPLES = tuple(_PREFIX + name for name in ("day", *_WALKERS))
_FOLDER = Path(__file__).parents[1] / "assets" / "steps"

_SUFFIXES = (".html", ".mp4", ".webm", ".gif", ".png")
_SECONDS, _LENGTHS = 40.0, (2.0, 600.0)
_SMALLEST = (160, 90)
_GIF_FPS, _VIDEO_FPS = 15, 30
_GIF_SCALE = 0.75

T = TypeVar("T")
Source = str | PathLike[str]
Progress = Callable[[int, int], None]


class Standing(NamedTuple):
    name: str
    steps: int
    day: datetime.date | None  # None for a file of times alone


@checked
@dataclass(frozen=True)
class RaceResult:
    standings: tuple[Standing, ...]  # the winner first
    synthetic: bool  # whether any file is labelled so
    notes: tuple[str, ...]


@guarded()
def race(
    steps: Source | Sequence[Source],
    output: Source,
    *,
    names: Sequence[str | None] = (),
    characters: Sequence[Character | None] = (),
    day: str | datetime.date | None = None,
    date_order: str | None = None,
    timezone: str | Sequence[str | None] = (),
    size: tuple[int, int] | None = None,
    seconds: float | None = None,
    time: str | datetime.time | None = None,
    progress: Progress | None = None,
) -> RaceResult:
    """Race a day of steps, given one file or folder for each competitor.

    `names` and `characters` go to the competitors in order. A character is a built-in one's name,
    a path to twelve poses, or `Sprites`. `timezone` is one for all, or one for each. `seconds` is
    the length of a page or a video. A .png shows the result, or else `time`.
    """
    path = Path(output)
    check_output(path, fps=None, size=size, suffixes=_SUFFIXES)
    if size and (size[0] < _SMALLEST[0] or size[1] < _SMALLEST[1]):
        raise PurrformError(
            f"A race does not fit in {size[0]}x{size[1]}. "
            f"Give at least {_SMALLEST[0]}x{_SMALLEST[1]}."
        )
    if seconds is not None:
        require_within("The race's length in seconds", seconds, *_LENGTHS)
    minute = None if time is None else round(60 * read_time(time), 6)
    order = None if date_order is None else spelled("date order", date_order, ORDERS)
    wanted = None if day is None else read_day(str(day), order)
    files, samples = _files([steps] if isinstance(steps, str | PathLike) else steps)
    given_names = _one_each("names", names, len(files))
    looks = _one_each("characters", characters, len(files))
    zones: Sequence[str | None] = [timezone] if isinstance(timezone, str) else timezone
    zones = _one_each("time zones", [*zones] * (len(files) if len(zones) == 1 else 1), len(files))
    clocks = [None if zone is None else parse_zone(zone) for zone in zones]
    for index, sample in enumerate(samples):
        if sample:
            given_names[index] = given_names[index] or sample.title()
    if progress:
        progress(0, 1)

    # Logs are let go before the avatars are made, since both can be large.
    logs = [read_steps(f, order=order, zone=zone) for f, zone in zip(files, clocks, strict=True)]
    numbers: list[int | None] = choose_days(logs) if wanted is None else [wanted] * len(logs)
    notes: list[str] = []
    days: list[Day] = []
    for file, log, number in zip(files, logs, numbers, strict=True):
        with located(str(file)):
            days.append(day_of(log, number))
        notes += [f"{file}: {note}" for note in (*log.notes, *days[-1].notes)]
    synthetic = any(log.synthetic for log in logs)
    del logs, log
    sprites, character_notes = choose_characters(looks, samples)
    for each in sprites:
        note_inputs(each.inputs)
    show, day_notes = _line_up(names_for(files, given_names), days, sprites, numbers, synthetic)
    written = _write(show, path, size, seconds, minute, progress)
    standings = [
        Standing(each.name, each.day.total, None if number is None else as_date(number))
        for each, number in zip(show.competitors, numbers, strict=True)
    ]
    standings.sort(key=lambda each: -each.steps)
    return RaceResult(tuple(standings), synthetic, (*notes, *day_notes, *character_notes, *written))


def _files(sources: Sequence[Source]) -> tuple[list[Path], list[str | None]]:
    """Each competitor's file, and its character if it is a sample."""
    files: list[Path] = []
    samples: list[str | None] = []
    for source in (fspath(each) for each in sources):
        is_sample = source.lower().startswith(_PREFIX)
        if not source:
            raise PurrformError(f"{source!r} cannot be raced. Name a file of steps.")
        found = _sample_files(source) if is_sample else [Path(source)]
        files += found
        samples += [file.stem if is_sample else None for file in found]
    if not 1 <= len(files) <= len(COLOURS):
        raise PurrformError(
            f"A race has from 1 to {len(COLOURS)} competitors, not {len(files)}. "
            "Name one file of steps for each, or try sample:day."
        )
    return files, samples


def _sample_files(name: str) -> list[Path]:
    """sample:day is all three walkers. Each is also a sample by itself."""
    if name.lower() not in _SAMPLES:
        raise PurrformError(f"There are no steps {name}. Choose from {', '.join(_SAMPLES)}.")
    key = name.lower().removeprefix(_PREFIX)
    return [_FOLDER / f"{walker}.csv" for walker in _WALKERS if key in ("day", walker)]


def _one_each(what: str, values: Sequence[T | None], count: int) -> list[T | None]:
    if len(values) > count:
        raise PurrformError(
            f"There are more {what} ({len(values)}) than competitors ({count}). "
            "Give at most one for each, in order."
        )
    return [*values, *[None] * (count - len(values))]


def _line_up(
    names: list[str],
    days: list[Day],
    sprites: list[Sprites],
    numbers: list[int | None],
    synthetic: bool,
) -> tuple[Race, list[str]]:
    dates = sorted({number for number in numbers if number is not None})
    labels = [str(as_date(n)) if n is not None and len(dates) > 1 else "" for n in numbers]
    title, notes = "One day", []
    if len(dates) == 1:
        title = f"{as_date(dates[0]):%a} {spoken(dates[0])}"
    elif dates:
        title = "Different days"
        own = ", ".join(f"{name} on {on}" for name, on in zip(names, labels, strict=True) if on)
        notes.append(f"The files share no full day, so each races its own latest: {own}.")
    competitors = list(map(Competitor, names, days, sprites, COLOURS, labels))
    return Race(competitors, title, synthetic=synthetic), notes


def _write(
    show: Race,
    path: Path,
    size: tuple[int, int] | None,
    seconds: float | None,
    minute: float | None,
    progress: Progress | None,
) -> tuple[str, ...]:
    suffix = path.suffix.lower()
    untimed = unused(minute, "Only a .png has a time")
    if suffix == ".html":
        text = page(show, seconds or _SECONDS)
        with replacing(path) as draft:
            draft.write_text(text, encoding="utf-8")
        return *unused(size, "A page has no fixed size"), *untimed

    width, height = usual_size(len(show.competitors))
    scale = _GIF_SCALE if suffix == ".gif" else 1
    size = size or (round(width * scale), round(height * scale))
    painter = RacePainter(show, size)
    if suffix == ".png":
        with replacing(path) as draft:
            painter.paint(show.still(minute)).save(draft)
        return *painter.notes, *unused(seconds, "A picture has no length")

    from purrform.export.encoding import write_frames

    fps = _GIF_FPS if suffix == ".gif" else _VIDEO_FPS
    frames = show.film(seconds or _SECONDS, fps)

    def pictures() -> Iterator[Image.Image]:
        for done, frame in enumerate(frames, 1):
            yield painter.paint(frame)
            if progress:
                progress(done, len(frames))

    return *painter.notes, *write_frames(path, pictures(), size, fps), *untimed
