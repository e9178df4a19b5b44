"""Make the Sprites view's poses from its options and the user's drawings. Call it in a thread."""

import io
import math
import threading
import zipfile
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import asdict, replace
from functools import lru_cache
from pathlib import Path

from PIL import Image

from purrform.errors import PurrformError
from purrform.export.game_clips.catalogue import clip_names
from purrform.rig.model import Rig
from purrform.sprites.clock.dial import lay_out
from purrform.sprites.cues import with_cues
from purrform.sprites.drawing import data_url
from purrform.sprites.pixel_art import as_pixel_art
from purrform.sprites.readers.placement import fitted, is_pixel_art, outline
from purrform.sprites.readers.poses import read_drawing, read_poses
from purrform.sprites.sources import CHARACTERS, drawn_character, make_sprites
from purrform.sprites.sprites import CYCLES, POSES, Sprites
from purrform.sprites.writers.folder import sprite_files
from purrform.studio.animals.state import name_of
from purrform.studio.files.places import download_name, legible
from purrform.studio.messages.base import remedies_for
from purrform.studio.messages.sprites import GameSheetOrder, Poses, SpriteOptions, SpritesView
from purrform.studio.sprites.settings import SavedSettings, animal_key, png

_SINK = 0.04  # of a cell's height: an outline or a shadow may reach this far below the ground

_KEPT = 6  # sets of plain poses
_PREVIEW = 640  # pixels a side, at most
_PALETTE = 16
_CELL = 256  # pixels a side, for all but the user's drawings, which keep their size


class Previews:
    def __init__(self, progress: Callable[[int, int], None]) -> None:
        self.settings = SavedSettings()
        self._progress = progress
        self._drawing = threading.Lock()  # so that two pages wait for one rendering
        self._animal = lru_cache(_KEPT)(self._render)
        self._animal_in_full = lru_cache(1)(self._render)  # it may be hundreds of images
        self._drawn = lru_cache(_KEPT)(drawn_character)
        self._read = lru_cache(2)(read_poses)

    def character(self, options: SpriteOptions, rig: Rig) -> str:
        """The key of the character that the options choose."""
        if options.source == "animal":
            return animal_key(rig)
        if options.source == "own" and (sets := list(self.settings.sets())):
            return options.drawings if options.drawings in sets else sets[-1]
        return options.source

    def sprites(self, options: SpriteOptions, rig: Rig, *, whole: bool = False) -> Sprites:
        """The clock's twelve poses or, if `whole`, all that the download has."""
        is_own, character = options.source == "own", self.character(options, rig)
        side = options.cell or (None if is_own else _CELL)
        cell = (side, side) if side else None
        if options.source == "animal":
            directions, frames = (options.directions, options.frames) if whole else (1, None)
            render = self._animal_in_full if frames or directions > 1 else self._animal
            with self._drawing:
                sprites = render(rig, cell, directions, frames)
        elif not is_own:
            sprites = self._drawn(options.source, cell)
        elif folder := self.settings.sets().get(character):
            sprites = self._read(_within(folder), cell)
        else:
            raise PurrformError("There are no drawings of your own yet. Choose twelve.")
        if sprites.is_twelve:
            sprites = _with_drawings(sprites, self.settings.drawings(character))
        if not is_own if options.cues is None else options.cues:
            sprites = with_cues(sprites)
            sprites = fitted(sprites, cell) if cell else sprites
        return as_pixel_art(sprites, _PALETTE) if options.pixel_art else sprites

    def view(self, rig: Rig, *, bare: bool) -> SpritesView:
        """What the view shows. A `bare` one has no poses, and so comes at once."""
        options = self.settings.options
        character = self.character(options, rig)
        poses = trouble = None
        try:
            poses = None if bare else _described(self.sprites(options, rig))
        except PurrformError as error:
            trouble = legible(str(error))
        return SpritesView(
            options=options,
            animal=name_of(rig),
            clips=list(clip_names(rig)),
            sets=[(key, legible(folder.name)) for key, folder in self.settings.sets().items()],
            character=character,
            replaced=self.settings.replaced(character),
            poses=poses,
            trouble=trouble,
        )

    def characters(self, rig: Rig) -> list[str]:
        """The keys of the characters whose poses can be replaced."""
        return [animal_key(rig), *CHARACTERS, *self.settings.sets()]

    def replace(self, character: str, pose: int, path: Path) -> None:
        self.settings.replace(character, pose, read_drawing(path.read_bytes(), path.name))

    def adopt(self, folder: Path) -> None:
        """Add these drawings, and show them. If they are not twelve poses, nothing changes."""
        lay_out(read_poses(_within(folder)))
        changes = {"source": "own", "drawings": self.settings.add_set(folder)}
        self.settings.choose(self.settings.options.model_copy(update=changes))

    def delete(self, key: str) -> None:
        self.settings.delete_set(key)
        if not self.settings.sets() and self.settings.options.source == "own":
            self.settings.choose(self.settings.options.model_copy(update={"source": "animal"}))

    def zipped(self, rig: Rig) -> tuple[str, bytes]:
        return _zipped(self.sprites(self.settings.options, rig, whole=True))

    def zipped_for_game(self, rig: Rig, order: GameSheetOrder) -> tuple[str, bytes]:
        options = self.settings.options
        with self._reporting():
            sprites = make_sprites(
                rig=rig,
                clips=order.clips or None,
                cell=order.cell,
                directions=order.directions,
                pitch=order.pitch,
                fps=order.fps if order.clips else None,
                frames=None if order.clips else options.frames,
                cues=None if order.clips else options.cues,
                palette=_PALETTE if options.pixel_art else None,
                progress=self._progress,
            )
            return _zipped(sprites)

    def _render(
        self, rig: Rig, cell: tuple[int, int] | None, directions: int, frames: int | None
    ) -> Sprites:
        with self._reporting():
            return make_sprites(
                rig=rig,
                cell=cell,
                directions=directions,
                frames=frames,
                cues=False,
                progress=self._progress,
            )

    @contextmanager
    def _reporting(self) -> Iterator[None]:
        self._progress(0, 1)
        try:
            yield
        finally:
            self._progress(1, 1)


def _zipped(sprites: Sprites) -> tuple[str, bytes]:
    """A name for the output folder, and the folder."""
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in sprite_files(sprites)[0].items():
            archive.writestr(name, content)
    kind = "clip sprites" if sprites.clips else "sprites"
    return download_name(f"{sprites.name} {kind}", ".zip"), data.getvalue()


def _within(folder: Path) -> Path:
    """A lone file is a grid or an export, and not one of twelve drawings."""
    first, *others = folder.iterdir()
    return folder if others else first


def _with_drawings(sprites: Sprites, drawings: Mapping[int, Image.Image]) -> Sprites:
    images = list(sprites.images)
    for pose, drawing in drawings.items():
        images[pose] = _fitted(drawing, sprites, pose)
    return replace(sprites, images=tuple(images))


def _fitted(drawing: Image.Image, sprites: Sprites, pose: int) -> Image.Image:
    """A drawing at the size and place of the pose that it replaces, as far as the cell allows."""
    (width, height), drawn = sprites.cell, outline(drawing) or (0, 0, *drawing.size)
    # One that was drawn over a pose from the sheet is in its place already.
    if drawing.size == sprites.cell and drawn[3] <= sprites.pivot[1] + _SINK * height:
        return drawing
    left, top, right, foot = outline(sprites.images[pose]) or (0, 0, width, height)
    drawing = drawing.crop(drawn)
    alike = math.sqrt((right - left) * (foot - top) / (drawing.width * drawing.height))
    scale = min(alike, (width - 2) / drawing.width, (foot - 1) / drawing.height)
    size = max(round(drawing.width * scale), 1), max(round(drawing.height * scale), 1)
    is_blocky = sprites.pixel_art or (scale > 1 and is_pixel_art([drawing]))
    drawing = drawing.resize(
        size, Image.Resampling.NEAREST if is_blocky else Image.Resampling.LANCZOS
    )
    if sprites.pixel_art:
        drawing.putalpha(drawing.getchannel("A").point(lambda alpha: 255 * (alpha >= 128)))
    cell = Image.new("RGBA", sprites.cell)
    x = min(max((left + right - size[0]) // 2, 1), width - 1 - size[0])
    cell.paste(drawing, (x, foot - size[1]))
    return cell


def _described(sprites: Sprites) -> Poses:
    dial, images = lay_out(sprites), []
    for image in sprites.images[:POSES]:
        preview = image.copy()
        preview.thumbnail((_PREVIEW, _PREVIEW))
        images.append(data_url(png(preview)))
    return Poses(
        images=images,
        cell=sprites.cell,
        pixel_art=sprites.pixel_art,
        seconds={name: sprites.loops[name].seconds for name in CYCLES},
        notes=[legible(note) for note in sprites.notes],
        remedies=remedies_for(map(legible, sprites.notes)),
        **asdict(dial),
    )
