"""Read poses from a folder, a zip, a sheet, an animation or an Aseprite export."""

import os
import re
import tempfile
import unicodedata
import zipfile
import zlib
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from PIL import Image, ImageSequence

from purrform.errors import LARGEST_SIDE, PurrformError, located
from purrform.files.guard import note_input
from purrform.files.output_set import recover
from purrform.sprites.readers.aseprite import Atlas, aseprite_sprites, read_atlas
from purrform.sprites.readers.grid import grid_cells
from purrform.sprites.readers.pictures import POSES_ROLE, SUFFIXES, Picture, as_rgba, opened, scaled
from purrform.sprites.readers.placement import (
    cut_out,
    cut_out_all,
    fitted,
    outline,
    placed,
    require_drawn,
)
from purrform.sprites.record import KEY, Record, checksum, record_in_folder, record_in_sheet
from purrform.sprites.sprites import POSES, Sprites
from purrform.sprites.template import is_template, template_cells

# Numbers that are not a pose's: a version, a pixel density, a size, or the count of a copy.
_ASIDES = re.compile(r"(?<![a-z])v\d+|@\d+x|\d+x\d+|\d+px|copy \(?\d+\)?$")
_STRAY = 100  # beyond the last pose by this much, a number is a date or the like

_USUAL_SIDE = 1024  # larger drawings are shrunk to it, unless a larger cell is asked for
_LEAST_VECTOR = 32  # an SVG smaller than this is in units of its own, not pixels
_MOST_UNPACKED, _MOST_ENTRIES = 1_000_000_000, 5000
Cell = tuple[int, int] | None


def read_poses(path: str | os.PathLike[str], cell: Cell = None) -> Sprites:
    """A folder or zip of drawings, a grid, the template, an Aseprite export, or our own output.

    With a `cell` they are scaled to fit it.
    """
    path = Path(path)
    with located(str(path)):
        try:
            if not path.exists():
                raise PurrformError("there is no such file or folder. Check the name.")
            recover(path if path.is_dir() else path.parent)
            sprites = _read(path, cell)
        except OSError as error:
            raise PurrformError(f"it cannot be opened: {error.strerror or error}.") from error
    return fitted(sprites, cell) if cell else sprites


def read_drawing(data: bytes, name: str) -> Image.Image:
    """One drawing as RGBA, cut out of its paper, and at most 1,024 pixels a side."""
    with located(name):
        picture = Picture(data)
        image = cut_out(picture.decode(_scale([picture.size()], picture.is_vector, None)))
        if not outline(image):
            raise PurrformError("it is blank. Choose a picture with a drawing in it.")
        return image


def _read(path: Path, cell: Cell) -> Sprites:
    suffix = path.suffix.lower()
    if path.is_dir():
        return _folder(path, Path(os.path.realpath(path)).name, cell)
    if suffix == ".zip":
        return _zip(path, cell)
    if suffix in {".ase", ".aseprite"}:
        raise PurrformError(
            "Aseprite's own files are not read. Use File > Export Sprite Sheet, with JSON Data "
            "ticked, and name the JSON file."
        )
    if suffix != ".json":
        return _image(path, cell)
    atlas = read_atlas(path)
    sheet = atlas.sheet(path)
    if path.name in {"aseprite.json", "pixi.json"} and (ours := _own_sheet(sheet)):
        return ours
    return aseprite_sprites(atlas, sheet, path.stem)


def _folder(folder: Path, name: str, cell: Cell) -> Sprites:
    entries = sorted(each for each in folder.iterdir() if not _is_litter(each.name))
    inner = [each for each in entries if each.is_dir()]
    pictures = [each for each in entries if each.suffix.lower() in SUFFIXES and each not in inner]
    if record := record_in_folder(folder):
        for each in record.files:
            note_input(folder / each, POSES_ROLE)
        if folder / "poses" in inner:
            sprites = _folder(folder / "poses", name, cell)
            return replace(sprites, notes=sprites.notes + _passed_over(pictures, record))
        return _image(folder / "sheet.png", cell)
    real = Path(os.path.realpath(folder))
    if record := (record_in_folder(real.parent) if real.name == "poses" else None):
        return _files(pictures, name, cell, record)
    if len(pictures) < POSES // 2:
        exports = [each for each in entries if each.suffix.lower() == ".json" and _atlas(each)]
        within = [each for each in inner if each.name.lower() == "poses"]
        if len(only := exports or within or pictures or inner) == 1 and not (
            only[0].is_dir() and only[0].is_symlink()
        ):
            with located(only[0].name):
                return _folder(only[0], name, cell) if within == only else _read(only[0], cell)
        if exports:
            raise PurrformError(f"it holds {len(exports)} Aseprite exports. Name one JSON file.")
    if not pictures:
        raise PurrformError("it holds no pictures. Name a folder of twelve PNG or SVG files.")
    return _files(pictures, name, cell, None)


def _is_litter(name: str) -> bool:
    return name.startswith((".", "~$")) or name == "__MACOSX"


def _passed_over(pictures: Sequence[Path], record: Record) -> tuple[str, ...]:
    """Notes on work beside an output's poses/ that its user may think is being read."""
    notes = []
    for sheet in (each for each in pictures if each.name == "sheet.png"):
        with suppress(PurrformError):
            if checksum(Picture.at(sheet).decode()) != record.checksum:
                notes.append("sheet.png has been changed, but poses/ was read. Name it to read it.")
    if len(pictures) > POSES:
        notes.append("poses/ was read, not the drawings beside it. Give those their own folder.")
    return tuple(notes)


def _image(path: Path, cell: Cell) -> Sprites:
    if ours := _own_sheet(path):
        return ours
    if atlas := _atlas(path.with_suffix(".json")):
        return aseprite_sprites(atlas, path, path.stem)
    picture = Picture.at(path)
    if cells := _animation(picture, cell):
        cells, cut = cut_out_all(cells)
        notes = [*cut, "The animation's twelve frames are poses 0 to 11."]
    else:
        width, height = picture.size()
        side = (width * height / POSES) ** 0.5
        scale = _scale([(side, side)], picture.is_vector, cell)
        scale = min(scale, LARGEST_SIDE / max(width, height))
        image = picture.decode(scale)
        if is_template(image):
            cells, notes = [cut_out(each) for each in template_cells(image)], []
        else:
            cells, notes = grid_cells(image)
        notes += _shrunk(scale, cell)
    require_drawn(cells)
    return placed(path.stem, cells, notes=notes)


def _own_sheet(path: Path) -> Sprites | None:
    record = record_in_sheet(path) or record_in_folder(path.parent)
    if not record or (picture := Picture.at(path)).size() != record.size:
        return None
    sheet = picture.decode()
    images, notes = cut_out_all([sheet.crop(record.box(n)) for n in range(record.count)])
    require_drawn(images)
    return _own(images, record, notes)


def _own(images: Sequence[Image.Image], record: Record, notes: Sequence[str]) -> Sprites:
    found = placed(
        record.name,
        images,
        loops=record.loops,
        pivot=record.pivot,
        canvas=record.cell,
        clips=record.clips,
    )
    across, down = found.pivot[0] - record.pivot[0], found.pivot[1] - record.pivot[1]
    if any(image.size != record.cell for image in images):
        notes = [*notes, "Poses of another size than the cell were stood on the ground line."]
    sprites = replace(
        found,
        loops=record.loops,
        heads=record.heads and tuple((x + across, y + down, r) for x, y, r in record.heads),
        pixel_art=record.pixel_art,
        notes=tuple(notes),
    )
    return replace(sprites, has_cues=record.cues)


def _atlas(path: Path) -> Atlas | None:
    with suppress(PurrformError):
        return read_atlas(path)
    return None


def _animation(picture: Picture, cell: Cell) -> list[Image.Image]:
    if picture.is_vector:
        return []
    with opened(picture.data) as image:
        if getattr(image, "n_frames", 1) != POSES:
            return []
        scale = _scale([image.size], False, cell)
        return [scaled(as_rgba(frame), scale) for frame in ImageSequence.Iterator(image)]


def _scale(sizes: Sequence[tuple[float, float]], vector: bool, cell: Cell) -> float:
    """One scale for all, at which to decode them. Only vectors gain by being enlarged."""
    width, height = max(w for w, _ in sizes), max(h for _, h in sizes)
    if vector and cell:
        return min(cell[0] / width, cell[1] / height)
    if vector and max(width, height) < _LEAST_VECTOR:
        return 256 / max(width, height)
    return min(max(_USUAL_SIDE, *(cell or (0,))) / max(width, height), 1.0)


def _shrunk(scale: float, cell: Cell) -> tuple[str, ...]:
    note = f"The drawings were shrunk to {scale:.0%} of their size. Choose a size with --cell."
    return (note,) if scale < 1 and not cell else ()


def _files(paths: Sequence[Path], name: str, cell: Cell, record: Record | None) -> Sprites:
    files, notes = _numbered(paths, record.count, 0) if record else _numbered(paths, POSES)
    labels = [f"{number} ({file.name})" for number, file in files.items()]
    sizes, vector = [], True
    for label, file in zip(labels, files.values(), strict=True):
        with located(f"Pose {label}"):
            picture = Picture.at(file)
            sizes.append(picture.size())
            vector &= picture.is_vector
    scale = 1.0 if record else _scale(sizes, vector, cell)
    images = []
    for label, file, size in zip(labels, files.values(), sizes, strict=True):
        with located(f"Pose {label}"):
            if record and max(size) > 2 * max(record.cell):
                raise PurrformError(
                    "it is far larger than the others. Save it at {}x{}.".format(*record.cell)
                )
            images.append(Picture.at(file).decode(scale))
    cued = any(image.info.get(KEY) == "cues" for image in images)
    images, cut = cut_out_all(images)
    require_drawn(images, labels)
    notes += cut + _shrunk(scale, cell)
    if record:
        return _own(images, record, notes)
    sprites = placed(name, images, notes=notes)
    return replace(sprites, has_cues=cued)


def _numbered(
    files: Sequence[Path], count: int, first: int | None = None
) -> tuple[dict[int, Path], tuple[str, ...]]:
    """The files in order, under the user's own numbers, and notes."""
    numbers = _numbers(files, count)
    seen = sorted(set(numbers.values()))
    if first is None and len(seen) == count == seen[-1] - seen[0] + 1 and seen[0] > count:
        first = seen[0]  # as a camera or a timeline numbers them
    numbers = {file: n for file, n in numbers.items() if n < (first or 0) + count + _STRAY}
    found: dict[int, list[Path]] = {}
    for file, number in numbers.items():
        found.setdefault(number, []).append(file)
    faults = [
        f"Pose {number} is doubled: {_listed(repr(file.name) for file in same)}. Keep one."
        for number, same in sorted(found.items())
        if len(same) > 1
    ]
    scheme = f"Number the {count} drawings 0 to {count - 1}, or 1 to {count}."
    if not found:
        raise PurrformError(f"no picture has a pose's number in its name. {scheme}")
    unsure = first is None and 0 not in found and count not in found
    if first is None:
        first = int(0 not in found)
    wanted = range(first, first + count)
    missing = [str(n) for n in wanted if n not in found]
    if unsure:
        missing[-1] = f"0 or {count}" if len(missing) == 1 else f"either 0 or {count}"
    if missing:
        faults.append(
            f"Pose {missing[0]} is missing."
            if len(missing) == 1
            else f"Poses {_listed(missing)} are missing."
        )
    extra = [repr(found[n][0].name) for n in sorted(found) if n not in wanted]
    if extra:
        faults.append(f"There is no place for {_listed(extra)}.")
    if faults:
        raise PurrformError(" ".join([*faults, scheme] if missing or extra else faults))
    notes = []
    if first:
        notes.append(f"Your drawings {first} to {wanted[-1]} are poses 0 to {count - 1}.")
    if strays := [repr(file.name) for file in files if file not in numbers]:
        notes.append(f"Left out {_listed(strays)}, for want of a pose's number.")
    return {number: found[number][0] for number in wanted}, tuple(notes)


def _numbers(files: Sequence[Path], count: int) -> dict[Path, int]:
    """Of several numbers in a name, the pose's is in the place that differs most between names."""
    runs = {}
    for file in files:
        stem = unicodedata.normalize("NFKC", file.stem).casefold()
        digits = re.findall(r"\d+", _ASIDES.sub(" ", stem)) or re.findall(r"(?<![\dx])\d+$", stem)
        if digits:
            runs[file] = [int(each) for each in digits]
    readings = [
        {file: run[max(min(place, len(run) - 1), -len(run))] for file, run in runs.items()}
        for place in (0, -1, 1, -2, 2, -3)
    ]

    def merit(reading: dict[Path, int]) -> tuple[int, int]:
        values = set(reading.values())
        return sum(value <= count for value in values), len(values)

    whole = [each for each in readings if len(set(each.values())) == count == len(each)]
    return max(whole or readings, key=merit)


def _listed(items: Iterable[str]) -> str:
    words = list(items)
    if len(words) > 12:
        words[11:] = [f"{len(words) - 11} more"]
    return " and ".join(filter(None, [", ".join(words[:-1]), words[-1]]))


def _zip(path: Path, cell: Cell) -> Sprites:
    note_input(path, POSES_ROLE)
    with tempfile.TemporaryDirectory() as scratch:
        try:
            with zipfile.ZipFile(path) as archive:
                entries = archive.infolist()
                if (
                    len(entries) > _MOST_ENTRIES
                    or sum(e.file_size for e in entries) > _MOST_UNPACKED
                ):
                    raise PurrformError(
                        f"it is over the limit of {_MOST_ENTRIES:,} files or 1 GB unpacked. "
                        "Zip the drawings alone."
                    )
                for entry in entries:
                    entry.filename = entry.filename.replace("\\", "/")
                    if Path(entry.filename).suffix.lower() in {*SUFFIXES, ".json"}:
                        archive.extract(entry, scratch)  # which keeps it inside the folder
        except (zipfile.BadZipFile, zlib.error, RuntimeError, EOFError, ValueError) as error:
            raise PurrformError(
                "it is damaged or has a password. Unpack it, and name the folder."
            ) from error
        return _folder(Path(scratch), path.stem, cell)
