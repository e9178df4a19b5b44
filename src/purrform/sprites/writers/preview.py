"""The text files of an output folder: the atlases for engines, and the preview page."""

import json
from collections.abc import Mapping, Sequence
from html import escape
from pathlib import Path
from string import Template
from typing import Any

from purrform.sprites.record import COMPONENT, KEY, SHEET, Record
from purrform.sprites.sprites import CYCLES

WEB = Path(__file__).parents[2] / "assets" / "web"
_FACINGS = {"n": "North", "s": "South", "e": "East", "w": "West"}
_DIAGRAM = """<section aria-label="Diagram">
<img class="diagram" src="diagram.svg" alt="Twelve poses in a circle, joined by the four cycles">
</section>"""


def preview_html(record: Record, twelve: bool, savings: Sequence[str]) -> str:
    (width, height), name = record.cell, escape(record.name)
    suffixes = [
        suffix
        for suffix in (key.removeprefix("walk") for key in record.loops if key.startswith("walk"))
        if all(activity + suffix in record.loops for activity in CYCLES)
    ]
    facings = "".join(
        f'<option value="{escape(json.dumps(_facing(record, suffix)))}">'
        f"{escape(_compass(suffix))}</option>"
        for suffix in suffixes
    )
    cards = "".join(
        f'<figure><div class="pad">{_element(record, activity)}</div><figcaption>'
        f"<b>{activity.capitalize()}</b><span>{_summary(record, activity, twelve)}</span>"
        f'<a href="{activity}.gif" aria-label="{activity} as a GIF">GIF</a></figcaption></figure>'
        for activity in CYCLES
    )
    buttons = "".join(
        f'<button type="button" value="{activity}" aria-pressed="{str(not n).lower()}">'
        f"{activity.capitalize()}</button>"
        for n, activity in enumerate(CYCLES)
    )
    snippet = f'<script src="{COMPONENT}"></script>\n{_element(record, "walk")}'
    return Template((WEB / "preview.html").read_text(encoding="utf-8")).substitute(
        name=name,
        component=COMPONENT,
        summary=f"{record.count} {'poses' if twelve else 'frames'} of {width} &times; {height}",
        hint="Walk and run change over at poses 3 and 9, which they share." if twelve else "",
        hero=_element(record, "walk"),
        hero_height=_shown(record, 280, 1.5),
        card_height=_shown(record, 140, 1),
        aspect=f"{width / height:.4f}",
        below=f"{max(1 - record.pivot[1] / height, 0):.4f}",
        rendering="pixelated" if record.pixel_art else "auto",
        buttons=buttons,
        facings=f'<select aria-label="Facing">{facings}</select>' if len(suffixes) > 1 else "",
        cards=cards,
        diagram=_DIAGRAM if twelve else "",
        savings=escape(" ".join(savings)),
        snippet=escape(snippet.replace(" ms=", "\n  ms=")),
    )


def aseprite_json(record: Record) -> str:
    """Aseprite's atlas. A tag is a range of entries, so a shared pose has two entries."""
    frames: dict[str, Any] = {}
    tags = []
    for name, loop in record.loops.items():
        first = len(frames)
        for n, image in enumerate(loop.frames):
            start, end = (round(1000 * loop.seconds * each) for each in (n, n + 1))
            timed = {"duration": max(end - start, 1), "pivot": _anchor(record)}
            frames[str(len(frames))] = _frame(record, image) | timed  # Phaser needs these names
        tags.append({"name": name, "from": first, "to": len(frames) - 1, "direction": "forward"})
    x, y = map(round, record.pivot)
    key = {"frame": 0, "bounds": _whole(record), "pivot": {"x": x, "y": y}}
    more = {
        "frameTags": tags,
        "slices": [{"name": "ground", "color": "#0000ffff", "keys": [key]}],
        KEY: record.model_dump(mode="json"),
    }
    return _text({"frames": frames, "meta": _meta(record) | more})


def pixi_json(record: Record) -> str:
    # PixiJS keeps every sheet's frames in one cache, so their names carry the character's.
    names = [f"{record.name}/{n:02}" for n in range(record.count)]
    anchor, loops = {"anchor": _anchor(record)}, record.loops.items()
    more = {
        "fps": {name: round(1 / loop.seconds, 4) for name, loop in loops},
        "groundSpeed": {name: round(loop.speed, 2) for name, loop in loops},
    }
    return _text(
        {
            "frames": {name: _frame(record, n) | anchor for n, name in enumerate(names)},
            "animations": {name: [names[n] for n in loop.frames] for name, loop in loops},
            "meta": _meta(record) | more,
        }
    )


def godot_tres(record: Record) -> str:
    (width, height), (x, y) = record.cell, record.pivot
    parts = [
        f'[gd_resource type="SpriteFrames" load_steps={record.count + 2} format=3]',
        '[ext_resource type="Texture2D" path="sheet.png" id="1"]',  # relative, so it may be moved
    ]
    for n in range(record.count):
        left, top, _, _ = record.box(n)
        parts.append(
            f'[sub_resource type="AtlasTexture" id="AtlasTexture_{n}"]\n'
            f'atlas = ExtResource("1")\nregion = Rect2({left}, {top}, {width}, {height})'
        )
    animations = []
    for name, loop in record.loops.items():
        frames = ", ".join(
            f'{{\n"duration": 1.0,\n"texture": SubResource("AtlasTexture_{n}")\n}}'
            for n in loop.frames
        )
        animations.append(
            f'{{\n"frames": [{frames}],\n"loop": true,\n"name": &{_quoted(name)},\n'
            f'"speed": {round(1 / loop.seconds, 4)}\n}}'
        )
    parts.append(
        f"[resource]\nresource_name = {_quoted(record.name)}\n"
        f"animations = [{', '.join(animations)}]\n"
        f"metadata/offset = Vector2({width / 2 - x:g}, {height / 2 - y:g})"
    )
    return "\n\n".join(parts) + "\n"


def _facing(record: Record, suffix: str) -> dict[str, str]:
    """Where a direction's twelve poses start, or else the frames of its full cycles."""
    loops = [record.loops[name + suffix].frames for name in CYCLES]
    first = loops[0][0]
    if loops == [tuple(first + pose for pose in cycle.poses) for cycle in CYCLES.values()]:
        return {"first": str(first)}
    return {"frames": ", ".join(" ".join(map(str, frames)) for frames in loops)}


def _compass(suffix: str) -> str:
    letters = suffix.lstrip("_") or "e"
    if set(letters) <= set(_FACINGS):
        return "-".join(_FACINGS[letter] for letter in letters).capitalize()
    return letters


def _element(record: Record, activity: str) -> str:
    attributes: Mapping[str, str] = {
        "src": "sheet.png",
        "cell": "{} {}".format(*record.cell),
        "columns": str(record.columns),
        "ms": " ".join(f"{1000 * record.loops[name].seconds:.5g}" for name in CYCLES),
        **{key: value for key, value in _facing(record, "").items() if value != "0"},
        "activity": activity,
    }
    written = " ".join(f'{key}="{escape(value)}"' for key, value in attributes.items())
    return f"<purrform-sprite {written}></purrform-sprite>"


def _summary(record: Record, activity: str, twelve: bool) -> str:
    frames = record.loops[activity].frames
    return " ".join(map(str, frames)) if twelve else f"{len(frames)} frames"


def _shown(record: Record, room: int, largest: float) -> int:
    """The height to show a cell at: pixel art grows by whole numbers, and smooth art little."""
    width, height = record.cell
    scale = min(room / height, 1.4 * room / width)
    return round(height * ((int(scale) or scale) if record.pixel_art else min(scale, largest)))


def _anchor(record: Record) -> dict[str, float]:
    return {"x": record.pivot[0] / record.cell[0], "y": record.pivot[1] / record.cell[1]}


def _frame(record: Record, image: int) -> dict[str, Any]:
    left, top, _, _ = record.box(image)
    return {
        "frame": _whole(record) | {"x": left, "y": top},
        "rotated": False,
        "trimmed": False,
        "spriteSourceSize": _whole(record),
        "sourceSize": {"w": record.cell[0], "h": record.cell[1]},
    }


def _whole(record: Record) -> dict[str, int]:
    return {"x": 0, "y": 0, "w": record.cell[0], "h": record.cell[1]}


def _text(document: dict[str, Any]) -> str:
    return json.dumps(document, indent=1) + "\n"


def _meta(record: Record) -> dict[str, Any]:
    size = {"w": record.size[0], "h": record.size[1]}
    return {"app": "Purrform", "image": SHEET, "format": "RGBA8888", "size": size, "scale": "1"}


def _quoted(text: str) -> str:
    return json.dumps("".join(c if c.isprintable() else " " for c in text), ensure_ascii=False)
