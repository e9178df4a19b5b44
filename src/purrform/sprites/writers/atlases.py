"""The atlases of an output folder, for Aseprite and Phaser, for PixiJS and for Godot."""

import json
from typing import Any

from purrform.sprites.record import KEY, SHEET, Record


def aseprite_json(record: Record) -> str:
    """Aseprite's atlas. A tag is a range of entries, so a shared pose has two entries."""
    frames: dict[str, Any] = {}
    tags: list[dict[str, Any]] = []
    for name, loop in record.loops.items():
        first = len(frames)
        for n, image in enumerate(loop.frames):
            start, end = (round(1000 * loop.seconds * each) for each in (n, n + 1))
            timed = {"duration": max(end - start, 1), "pivot": _anchor(record)}
            frames[str(len(frames))] = _frame(record, image) | timed  # Phaser needs these names
        tags.append({"name": name, "from": first, "to": len(frames) - 1, "direction": "forward"})
        if not loop.repeats:
            tags[-1]["repeat"] = "1"
    x, y = map(round, record.pivot)
    key = {"frame": 0, "bounds": _whole(record), "pivot": {"x": x, "y": y}}
    more = {
        "frameTags": tags,
        "slices": [{"name": "ground", "color": "#0000ffff", "keys": [key]}],
        KEY: record.stored(),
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
            f'{{\n"frames": [{frames}],\n"loop": {json.dumps(loop.repeats)},\n'
            f'"name": &{_quoted(name)},\n"speed": {round(1 / loop.seconds, 4)}\n}}'
        )
    parts.append(
        f"[resource]\nresource_name = {_quoted(record.name)}\n"
        f"animations = [{', '.join(animations)}]\n"
        f"metadata/offset = Vector2({width / 2 - x:g}, {height / 2 - y:g})"
    )
    if record.clips:  # Godot writes a dictionary as JSON does
        parts[-1] += f"\nmetadata/clips = {json.dumps(_clips(record), ensure_ascii=False)}"
    return "\n\n".join(parts) + "\n"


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
    meta = {"app": "Purrform", "image": SHEET, "format": "RGBA8888", "size": size, "scale": "1"}
    return meta | ({"clips": _clips(record)} if record.clips else {})


def _clips(record: Record) -> dict[str, Any]:
    """What a game needs to know of each clip, for which the formats have no fields of their own."""
    return {
        name: {
            "loop": loop.repeats,
            "leadsTo": loop.leads_to,
            "duration": round(duration := loop.seconds * len(loop.frames), 4),
            "speed": round(loop.speed, 2),
            "velocity": [round(sum(m[axis] for m in loop.moves) / duration, 2) for axis in (0, 1)],
            "moves": loop.moves,
            "events": [{"name": event, "frame": frame} for frame, event in loop.events],
        }
        for name, loop in record.loops.items()
    }


def _quoted(text: str) -> str:
    return json.dumps("".join(c if c.isprintable() else " " for c in text), ensure_ascii=False)
