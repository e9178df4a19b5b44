"""Write the output folder whole or not at all, and touch nothing in it that is not ours."""

import json
import os
import re
from contextlib import suppress
from pathlib import Path

from PIL import Image

from purrform.errors import PurrformError
from purrform.files.atomic import reporting
from purrform.files.guard import guarded, note_inputs
from purrform.files.output_set import (
    check_folder_writable,
    digest,
    recover,
    refuse_replacing,
    replace_set,
)
from purrform.sprites.diagram import diagram_svg
from purrform.sprites.readers.pictures import POSES_ROLE, SUFFIXES, Picture, opened, read_bytes
from purrform.sprites.readers.placement import cut_out
from purrform.sprites.readers.poses import read_poses
from purrform.sprites.record import (
    ALWAYS,
    COMPONENT,
    KEY,
    PREVIEW,
    SHEET,
    Record,
    checksum,
    pose_file,
    record_in_folder,
    record_in_sheet,
)
from purrform.sprites.sprites import Sprites
from purrform.sprites.writers.atlases import aseprite_json, godot_tres, pixi_json
from purrform.sprites.writers.preview import WEB, clips_html, preview_html
from purrform.sprites.writers.sheet import cycle_gif, layout, png, savings, sheet_image

_DIGESTS = f"{KEY} digests"  # among the sheet's texts: those of the folder's other files


def write_sprites(sprites: Sprites, folder: str | os.PathLike[str]) -> tuple[str, ...]:
    """Write poses, sheet, atlases, GIFs and a preview page. Returns notes on the bytes saved."""
    folder = Path(folder)
    check_folder(folder)
    files, notes = sprite_files(sprites)
    with reporting(folder):
        record = record_in_folder(folder)
        ours = record.files if record else set()
        changed = _changed(folder, record) if record else set()
        # A repainted picture that these sprites were made from stays the user's own file.
        kept = {name for name in changed & set(files) if _shows(folder / name, files[name])}
        files = {name: content for name, content in files.items() if name not in kept}
        stale = ours - kept - set(files)
        with guarded():
            # A folder may be made again from its own poses, but not over any other input.
            note_inputs({k: each for k, each in sprites.inputs.items() if each.role != POSES_ROLE})
            refuse_replacing(folder, {*files, *stale}, ours, lambda name: name not in changed)
    replace_set(folder, files, stale)
    return notes


def check_folder(folder: str | os.PathLike[str]) -> None:
    """Fail now, rather than after the work, if the folder cannot be written."""
    folder = Path(folder)
    check_folder_writable(folder)
    with reporting(folder):
        recover(folder)
        if not record_in_folder(folder):
            # Our poses among a user's drawings would double every one of them.
            theirs = (each for each in folder.glob("poses/*") if each.suffix.lower() in SUFFIXES)
            refuse_replacing(folder, [*ALWAYS, *(f"poses/{e.name}" for e in theirs)], (), bool)


def sprite_files(sprites: Sprites) -> tuple[dict[str, bytes], tuple[str, ...]]:
    """The folder's files by name, and the notes."""
    record = layout(sprites)
    sheet = sheet_image(sprites.images, record)
    record = record.model_copy(update={"checksum": checksum(sheet)})
    notes = savings(sprites, sheet, record)
    page = clips_html(record, notes) if record.clips else preview_html(record, notes)
    texts = {
        "aseprite.json": aseprite_json(record),
        "pixi.json": pixi_json(record),
        "godot.tres": godot_tres(record),
        PREVIEW: page,
        **({"diagram.svg": diagram_svg(sprites)} if sprites.is_twelve else {}),
    }
    mark = {KEY: "cues"} if record.cues else {}  # for poses that are copied elsewhere
    files = {
        **{pose_file(n): png(sheet.crop(record.box(n)), mark) for n in range(record.count)},
        **{file: cycle_gif(sprites, sprites.loops[name]) for name, file in record.gifs.items()},
        **{name: text.encode(errors="replace") for name, text in texts.items()},
        **({} if record.clips else {COMPONENT: (WEB / COMPONENT).read_bytes()}),
    }
    digests = {name: digest(content) for name, content in files.items()}
    files[SHEET] = png(
        sheet,
        {KEY: json.dumps(record.stored(), separators=(",", ":")), _DIGESTS: json.dumps(digests)},
    )
    return files, notes


def _changed(folder: Path, record: Record) -> set[str]:
    """The files of an earlier run that somebody has changed since."""
    found = {n: (folder / n).read_bytes() for n in record.files if (folder / n).is_file()}
    written = _digests(folder)
    changed = {name for name, content in found.items() if written.get(name) != digest(content)}
    if changed - {SHEET} and (SHEET not in written or len(written) == 1):
        # Editors drop a PNG's texts. The folder is then made again, to compare with.
        for name, content in _remade(folder, record).items():
            if name != SHEET and _bare_digest(content) == _bare_digest(found.get(name, b"")):
                changed.discard(name)
    return changed


def _bare_digest(content: bytes) -> str:
    """A digest without any embedded pictures, whose clear pixels may hide other colours."""
    return digest(re.sub(rb"base64,[\w+/=]*", b"", content))


def _digests(folder: Path) -> dict[str, str]:
    """The digests that the sheet lists, and the sheet's own if its pixels are unchanged."""
    digests: dict[str, str] = {}
    with suppress(PurrformError):
        content = read_bytes(folder / SHEET)
        with opened(content) as image, suppress(ValueError, TypeError):
            digests |= json.loads(image.info.get(_DIGESTS, "{}"))
        own = record_in_sheet(folder / SHEET)
        if own and own.checksum == checksum(Picture(content).decode()):
            digests[SHEET] = digest(content)
    return digests


def _remade(folder: Path, record: Record) -> dict[str, bytes]:
    """The folder's files, from the sheet or the poses if either is unchanged."""
    for source in (folder / SHEET, folder):
        with suppress(PurrformError):
            files, _ = sprite_files(read_poses(source))
            if checksum(Picture(files[SHEET]).decode()) == record.checksum:
                return files
    return {}


def _shows(path: Path, content: bytes) -> bool:
    """Whether a picture holds the same drawing as a new one, paper and margins apart."""

    def drawing(image: Image.Image) -> tuple[tuple[int, int], int]:
        image = cut_out(image)
        image = image.crop(image.getbbox())
        return image.size, checksum(image)

    with suppress(PurrformError):
        theirs, new = Picture.at(path).decode(), Picture(content).decode()
        return path.suffix == ".png" and drawing(theirs) == drawing(new)
    return False
