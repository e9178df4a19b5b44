"""The race as one page, which needs no other file and no network."""

import json
import re
from dataclasses import asdict
from pathlib import Path
from typing import Any

from PIL import Image

from purrform.sprites.drawing import data_url, encoded
from purrform.sprites.sky import sky_data
from purrform.sprites.sprites import Sprites
from purrform.step_race import script
from purrform.step_race.competitors import avatar
from purrform.step_race.days import ACTIVITIES, spells
from purrform.step_race.script import Race

FPS = 30
_FIGURE = 240  # pixels, so that avatars are sharp on a fine screen
_GUTTER = 8  # pixels between poses, so that none bleeds into the next
_HERE = Path(__file__).parent
_SKY = _HERE.parent / "assets" / "web" / "sky.js"


def page(race: Race, seconds: float) -> str:
    # With no "<" in the data, no name can end its script or open a comment.
    data = json.dumps(_data(race, seconds), separators=(",", ":")).replace("<", "\\u003c")
    parts = {
        "style": (_HERE / "page.css").read_text(encoding="utf-8"),
        "data": data,
        "script": "\n".join(f.read_text(encoding="utf-8") for f in (_SKY, _HERE / "page.js")),
    }
    template = (_HERE / "page.html").read_text(encoding="utf-8")
    return re.sub(r"/\*(\w+)\*/", lambda found: parts[found[1]], template)


def _data(race: Race, seconds: float) -> dict[str, Any]:
    frames = race.film(seconds, FPS)
    acts = list(dict.fromkeys([*ACTIVITIES, *(r.activity for f in frames for r in f.runners)]))
    characters = list(dict.fromkeys(each.sprites for each in race.competitors))
    lanes = zip(race.competitors, race.activities, script.TUFTS, strict=False)
    return {
        "title": race.title,
        "label": script.SYNTHETIC if race.synthetic else "",
        "fps": FPS,
        "finish": sum(frame.finished is None for frame in frames),
        "sky": sky_data(),
        "field": [script.field_colours(n / 4) for n in range(97)],
        "posts": [[post / race.track, script.short(post)] for post in race.posts],
        "confetti": script.CONFETTI,
        "confettiColours": script.CONFETTI_COLOURS,
        "activities": [asdict(activity) for activity in acts],
        "legend": len(ACTIVITIES),
        "avatars": [_sheet(sprites) for sprites in characters],
        "competitors": [
            {
                "name": each.name,
                "colour": each.colour,
                "date": each.date,
                "avatar": characters.index(each.sprites),
                "tufts": tufts,
                "day": [[acts.index(a), start, end] for a, start, end in spells(day)],
            }
            for each, day, tufts in lanes
        ],
        "frames": [
            [
                round(frame.minute, 2),
                frame.time,
                frame.leader,
                frame.headline,
                [
                    [r.pose, round(r.along, 4), r.steps, r.rank, acts.index(r.activity)]
                    for r in frame.runners
                ],
            ]
            for frame in frames
        ],
    }


def _sheet(sprites: Sprites) -> dict[str, Any]:
    """The poses in a row. Lengths are in heights of the avatar."""
    figure = avatar(sprites, _FIGURE)
    width, height = (side + 2 * _GUTTER for side in figure.images[0].size)
    sheet = Image.new("RGBA", (width * len(figure.images), height))
    for pose, image in enumerate(figure.images):
        sheet.paste(image, (pose * width + _GUTTER, _GUTTER))
    return {
        "image": data_url(encoded(sheet, "WEBP", quality=90, lossless=sprites.pixel_art), "webp"),
        "width": width / _FIGURE,
        "height": height / _FIGURE,
        "left": (figure.pivot[0] + _GUTTER) / _FIGURE,
        "up": (figure.pivot[1] + _GUTTER) / _FIGURE,
    }
