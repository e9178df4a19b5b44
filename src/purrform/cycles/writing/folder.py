"""Write the output folder whole or not at all, and touch nothing in it that is not ours."""

import os
import secrets
import shutil
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from pathlib import Path

from purrform.cycles.algebra import CYCLES
from purrform.cycles.diagram import diagram_svg
from purrform.cycles.reading.pictures import SUFFIXES
from purrform.cycles.record import KEY, checksum, pose_file, record_in_folder
from purrform.cycles.sprites import Sprites, twelve_loops
from purrform.cycles.writing.atlases import aseprite_json, godot_tres, pixi_json
from purrform.cycles.writing.gifs import cycle_gif
from purrform.cycles.writing.preview import COMPONENT, component_js, preview_html
from purrform.cycles.writing.sheet import layout, png, savings, sheet_image
from purrform.errors import PurrformError, require_type

PREVIEW = "preview.html"
_ALWAYS = ("sheet.png", "aseprite.json", "pixi.json", "godot.tres", PREVIEW, COMPONENT)


def write_sprites(sprites: Sprites, folder: str | os.PathLike[str]) -> tuple[str, ...]:
    """Write poses, sheet, atlases, GIFs and a preview page. Returns notes on the bytes saved."""
    require_type("What is written", sprites, Sprites, "Make some with make_sprites.")
    check_folder(folder)
    files, notes = sprite_files(sprites)
    with _reporting(folder):
        target = Path(os.path.realpath(folder))
        ours = _ours(target)
        _refuse_others(folder, set(files) - ours)
        _commit(target, files, ours - set(files))
    return notes


def check_folder(folder: str | os.PathLike[str]) -> None:
    """Fail now, rather than after the work, if the folder cannot be written."""
    with _reporting(folder):
        target = Path(os.path.realpath(folder))
        if not _ours(target):
            # Our poses among a user's drawings would double every one of them.
            theirs = (each for each in target.glob("poses/*") if each.suffix.lower() in SUFFIXES)
            _refuse_others(folder, _names(0, False) | {f"poses/{each.name}" for each in theirs})
        with _staging(_nearest(target)):
            pass


def sprite_files(sprites: Sprites) -> tuple[dict[str, bytes], tuple[str, ...]]:
    """The folder's files by name, and the notes."""
    record = layout(sprites)
    sheet = sheet_image(sprites.images, record)
    record = record.model_copy(update={"checksum": checksum(sheet)})
    notes = savings(sprites, sheet, record)
    texts = {
        "aseprite.json": aseprite_json(record),
        "pixi.json": pixi_json(record),
        "godot.tres": godot_tres(record),
        PREVIEW: preview_html(record, sprites.is_twelve, notes),
        **({"diagram.svg": diagram_svg(sprites)} if sprites.is_twelve else {}),
    }
    mark = {KEY: "cues"} if record.cues else {}  # for poses that are copied elsewhere
    files = {
        **{pose_file(n): png(sheet.crop(record.box(n)), mark) for n in range(record.count)},
        **{f"{name}.gif": cycle_gif(sprites, sprites.loops[name]) for name in CYCLES},
        **{name: text.encode(errors="replace") for name, text in texts.items()},
        "sheet.png": png(sheet, {KEY: record.model_dump_json()}),
        COMPONENT: component_js(),
    }
    return files, notes


def _names(count: int, twelve: bool) -> set[str]:
    gifs = (f"{name}.gif" for name in CYCLES)
    return {*_ALWAYS, *gifs, *map(pose_file, range(count)), *["diagram.svg"] * twelve}


def _ours(folder: Path) -> set[str]:
    """What an earlier run wrote here."""
    if not (record := record_in_folder(folder)):
        return set()
    twelve = all(record.loops[name].frames == loop.frames for name, loop in twelve_loops().items())
    return _names(record.count, twelve)


def _refuse_others(folder: str | os.PathLike[str], names: set[str]) -> None:
    if taken := sorted(name for name in names if os.path.lexists(Path(folder, name))):
        raise PurrformError(
            f"Cannot write {folder}: it holds {taken[0]}, which Purrform did not write and will "
            "not replace. Choose another folder."
        )


def _nearest(folder: Path) -> Path:
    """The folder, or the closest one above it that exists."""
    found = next(each for each in (folder, *folder.parents) if each.exists())
    if not found.is_dir():
        raise NotADirectoryError(0, f"{found.name} is a file, not a folder")
    return found


def _commit(folder: Path, files: Mapping[str, bytes], stale: set[str]) -> None:
    home = _nearest(folder)
    below = folder.relative_to(home)
    with _staging(home) as staging:
        new, old = staging / "new", staging / "old"
        for name, data in files.items():
            path = new / below / name
            path.parent.mkdir(parents=True, exist_ok=True)
            with path.open("wb") as file:
                file.write(data)
                file.flush()
                os.fsync(file.fileno())
        if below.parts:
            (new / below.parts[0]).rename(home / below.parts[0])
            return
        (old / "poses").mkdir(parents=True)
        with ExitStack() as undo:
            if not (folder / "poses").is_dir():
                (folder / "poses").mkdir()
                undo.callback((folder / "poses").rmdir)
            for name in (*files, *stale):
                path = folder / name
                if path.is_dir():
                    raise IsADirectoryError(0, f"{name} in it is a folder")
                if os.path.lexists(path):
                    path.replace(old / name)
                    undo.callback((old / name).replace, path)
                if name in files:
                    (new / name).replace(path)
                    undo.callback(path.unlink)
            undo.pop_all()


@contextmanager
def _staging(home: Path) -> Iterator[Path]:
    staging = home / f".purrform-{secrets.token_hex(6)}"
    staging.mkdir()
    try:
        yield staging
    finally:
        shutil.rmtree(staging, ignore_errors=True)


@contextmanager
def _reporting(folder: str | os.PathLike[str]) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise PurrformError(
            f"Cannot write {folder}: {error.strerror or error}. Choose another place."
        ) from error
