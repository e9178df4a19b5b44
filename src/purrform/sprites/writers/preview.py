"""The preview page of an output folder, for the four cycles or for game clips."""

import json
from collections.abc import Mapping, Sequence
from html import escape
from pathlib import Path
from string import Template

from purrform.errors import counted
from purrform.sprites.record import COMPONENT, Record
from purrform.sprites.sprites import CYCLES, Loop, are_cosets

WEB = Path(__file__).parents[2] / "assets" / "web"
_FACINGS = {"n": "North", "s": "South", "e": "East", "w": "West"}
_DIAGRAM = """<section aria-label="Diagram">
<img class="diagram" src="diagram.svg" alt="Twelve poses in a circle, joined by the four cycles">
</section>"""


def preview_html(record: Record, savings: Sequence[str]) -> str:
    (width, height), name, twelve = record.cell, escape(record.name), are_cosets(record.loops)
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


def clips_html(record: Record, savings: Sequence[str]) -> str:
    (width, height), first = record.cell, record.clips[0]
    suffixes = [
        suffix
        for suffix in (key.removeprefix(first) for key in record.loops if key.startswith(first))
        if all(name + suffix in record.loops for name in record.clips)
    ]
    facings = "".join(
        f'<option value="{escape(suffix)}">{escape(_compass(suffix))}</option>'
        for suffix in suffixes
    )
    cards = "".join(
        f'<figure><canvas data-clip="{escape(name)}" width="{width}" height="{height}" role="img" '
        f'aria-label="{escape(name)}"></canvas><figcaption><b>{escape(name)}</b>'
        f'<a href="{gif}" aria-label="{escape(name)} as a GIF">GIF</a>'
        f"<span>{_timing(record.loops[name])}</span></figcaption></figure>"
        for name, gif in record.gifs.items()
    )
    plays = {
        name: {
            "corners": [record.box(frame)[:2] for frame in loop.frames],
            "seconds": loop.seconds,
            "repeats": loop.repeats,
        }
        for name, loop in record.loops.items()
    }
    return Template((WEB / "clips.html").read_text(encoding="utf-8")).substitute(
        name=escape(record.name),
        summary=f"{counted(len(record.clips), 'clip')} in cells of {width} &times; {height} pixels",
        shown=round(_shown(record, 200, 1.5) * width / height),
        rendering="pixelated" if record.pixel_art else "auto",
        hidden="" if len(suffixes) > 1 else " hidden",
        facings=facings,
        cards=cards,
        savings=escape(" ".join(savings)),
        plays=escape(json.dumps(plays)),
    )


def _timing(loop: Loop) -> str:
    count = len(loop.frames)
    return f"{count} frames in {count * loop.seconds:.2f} s, {'looped' if loop.repeats else 'once'}"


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
