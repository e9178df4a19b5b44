"""Aseprite's JSON export: hash or array, trimmed or not, twelve frames or tagged cycles."""

import json
import re
from pathlib import Path
from typing import Annotated, Any

from PIL import Image
from pydantic import BaseModel, Field, ValidationError

from purrform.errors import LARGEST_SIDE, PurrformError, located
from purrform.sprites.readers.pictures import Picture, read_bytes
from purrform.sprites.readers.placement import cut_out_all, placed, require_drawn
from purrform.sprites.record import LARGEST_JSON, Side
from purrform.sprites.sprites import CYCLES, POSES, SECONDS, Loop, Sprites, twelve_loops

Place = Annotated[int, Field(ge=0, le=LARGEST_SIDE)]
Offset = Annotated[float, Field(ge=-LARGEST_SIDE, le=LARGEST_SIDE)]
UNSET = 100  # ms: the duration of a frame that nobody has timed
AGAIN = "Export it again with File > Export Sprite Sheet."


class _Size(BaseModel):
    w: Side
    h: Side


class _Box(_Size):
    x: Place
    y: Place


class _Point(BaseModel):
    x: Offset
    y: Offset


class _Frame(BaseModel):
    frame: _Box
    rotated: bool = False
    spriteSourceSize: _Point = _Point(x=0, y=0)
    sourceSize: _Size | None = None
    duration: float = Field(UNSET, gt=0, le=65535)


class _Tag(BaseModel):
    name: str
    first: Place = Field(alias="from")
    to: Place
    direction: str = "forward"


class _Key(BaseModel):
    bounds: _Point
    pivot: _Point | None = None


class _Slice(BaseModel):
    keys: list[_Key] = []


class _Meta(BaseModel):
    image: str = ""
    size: _Size | None = None
    frameTags: list[_Tag] = []
    slices: list[_Slice] = []


class Atlas(BaseModel):
    frames: list[_Frame]
    meta: _Meta = _Meta()

    def sheet(self, path: Path) -> Path:
        """The image may be named by its path on another machine. It is looked for only here."""
        name = re.split(r"[/\\]", self.meta.image)[-1] or f"{path.stem}.png"
        beside = {each.name.casefold(): each for each in path.parent.iterdir()}
        for each in (name, f"{path.stem}.png"):
            if each.casefold() in beside:
                return beside[each.casefold()]
        raise PurrformError(f"its image {name!r} is not beside it. Put them in one folder.")


def read_atlas(path: Path) -> Atlas:
    try:
        raw: Any = json.loads(read_bytes(path, LARGEST_JSON))
    except (ValueError, RecursionError) as error:
        raise PurrformError(f"it is not whole JSON ({error}). {AGAIN}") from error
    if not (isinstance(raw, dict) and "frames" in raw):
        raise PurrformError(f"it lists no frames, so it is not an Aseprite export. {AGAIN}")
    if isinstance(frames := raw["frames"], dict):
        # Tools that sort keys put frame 10 before frame 2.
        shapes = {re.sub(r"\d+", "", key) for key in frames}
        numbers = {key: [int(n) for n in re.findall(r"\d{1,9}", key)] for key in frames}
        keys = sorted(frames, key=numbers.__getitem__) if len(shapes) == 1 else frames
        raw["frames"] = [frames[key] for key in keys]
    try:
        return Atlas.model_validate(raw)
    except ValidationError as error:
        fault = error.errors()[0]
        place = ".".join(map(str, fault["loc"]))
        raise PurrformError(f"{place}: {fault['msg']}. {AGAIN}") from error


def aseprite_sprites(atlas: Atlas, sheet_path: Path, name: str) -> Sprites:
    order, loops = _arrangement(atlas)
    with located(sheet_path.name):
        sheet = Picture.at(sheet_path).decode()
    if (size := atlas.meta.size) and (size.w, size.h) != sheet.size:
        raise PurrformError(
            f"it describes an image of {size.w}x{size.h}, but {sheet_path.name} is "
            f"{sheet.width}x{sheet.height}. {AGAIN}"
        )
    sizes = [atlas.frames[n].sourceSize or atlas.frames[n].frame for n in order]
    if sum(each.w * each.h for each in sizes) > LARGEST_SIDE**2:
        raise PurrformError(f"its frames overfill a sheet of {LARGEST_SIDE:,} pixels a side.")
    cells = [_cell(atlas, sheet, n) for n in order]
    images, notes = cut_out_all(cells)
    require_drawn(images, [f"{pose} (frame {n + 1})" for pose, n in enumerate(order)])
    if loops["run"].frames == CYCLES["run"].poses:
        for pose, frame in zip(CYCLES["run"].poses, _tags(atlas).get("run", ()), strict=False):
            if len(atlas.frames) > POSES and _cell(atlas, sheet, frame) != cells[pose]:
                notes += (f"Pose {pose} differs between walk and run. The walk's is used.",)
    pivots = [
        (key.bounds.x + key.pivot.x, key.bounds.y + key.pivot.y)
        for each in atlas.meta.slices
        for key in each.keys
        if key.pivot
    ]
    return placed(name, images, loops=loops, pivot=next(iter(pivots), None), notes=notes)


def _tags(atlas: Atlas) -> dict[str, list[int]]:
    tags = {}
    for tag in atlas.meta.frameTags:
        name = next((each for each in CYCLES if tag.name.strip().lower().startswith(each)), None)
        if name and name not in tags:
            if not tag.first <= tag.to < len(atlas.frames):
                raise PurrformError(f"its tag {tag.name!r} runs past its frames. {AGAIN}")
            frames = list(range(tag.first, tag.to + 1))[:: -1 if "reverse" in tag.direction else 1]
            tags[name] = frames + (frames[-2:0:-1] if "pingpong" in tag.direction else [])
    return tags


def _arrangement(atlas: Atlas) -> tuple[list[int], dict[str, Loop]]:
    """The frame that each image comes from, and the loops over those images."""
    tags, count = _tags(atlas), len(atlas.frames)
    if len(tags) < len(CYCLES):
        if count != POSES:
            absent = ", ".join(name for name in CYCLES if name not in tags)
            raise PurrformError(
                f"it has {count} frames and no tag for {absent}. Export the twelve poses in order, "
                "or tag walk, run, tired and sleep."
            )
        tags = {name: list(cycle.poses) for name, cycle in CYCLES.items()}
    timed = any(frame.duration != UNSET for frame in atlas.frames)
    seconds = {
        name: sum(atlas.frames[n].duration for n in frames) / len(frames) / 1000
        for name, frames in tags.items()
    }
    seconds = seconds if timed else SECONDS
    if all(len(tags[name]) == len(cycle.poses) for name, cycle in CYCLES.items()):
        source: dict[int, int] = {}
        for name, cycle in CYCLES.items():
            source = dict(zip(cycle.poses, tags[name], strict=True)) | source
        return [source[pose] for pose in range(POSES)], twelve_loops(seconds)
    order = sorted({n for frames in tags.values() for n in frames})
    return order, {n: Loop(tuple(map(order.index, tags[n])), seconds[n]) for n in CYCLES}


def _cell(atlas: Atlas, sheet: Image.Image, index: int) -> Image.Image:
    entry = atlas.frames[index]
    box, size = entry.frame, entry.sourceSize or entry.frame
    width, height = (box.h, box.w) if entry.rotated else (box.w, box.h)
    if box.x + width > sheet.width or box.y + height > sheet.height:
        raise PurrformError(f"frame {index + 1} lies outside the image. {AGAIN}")
    part = sheet.crop((box.x, box.y, box.x + width, box.y + height))
    cell = Image.new("RGBA", (size.w, size.h))
    corner = round(entry.spriteSourceSize.x), round(entry.spriteSourceSize.y)
    cell.paste(part.transpose(Image.Transpose.ROTATE_90) if entry.rotated else part, corner)
    return cell
