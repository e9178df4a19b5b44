"""Turn a message's advice for the command line into controls for the page.

Notes and errors are the same everywhere. Advice that names a flag is always a sentence of its own,
so the page can leave it out and offer what it would do. Notes that were stored in a take have only
their text, which is why this works on text.
"""

import re
from collections.abc import Iterable
from typing import Literal, NamedTuple, cast

Option = Literal[
    "up", "scale", "speed", "height", "parts", "in-place", "cell", "day", "date-order", "timezone"
]

_FLAGS = "up|scale|speed|height|in-place|cell|day|date-order|timezone|stage|rig|map|frames"
_REST = r"(?:[^.]|\.(?=\S))*"  # of a sentence, in which a point is followed by no space
# Users' names are quoted, so nothing after a quotation mark is taken for a flag.
_ADVICE = re.compile(rf"(?<=\.) [A-Z][^.'\"]*?(?: --(?:{_FLAGS})\b|\bpurrform [a-z]){_REST}\.?")
_CHOICE = re.compile(r"--([a-z-]+) (?:([yz])\b|(\S+) (?:for|to) ((?:(?!, or )[^.])+))")
_LABELS: dict[Option, str] = {
    "scale": "Metres to a unit",
    "speed": "Times as fast",
    "height": "Set its hip height",
    "parts": "Check its parts",
    "in-place": "Export in place",
    "cell": "Cell size, in pixels",
    "day": "Day",
    "timezone": "Time zone",
}


class Control(NamedTuple):
    option: Option
    label: str
    value: str | None  # a button sets this; with none, the user gives a value


def plain(text: str) -> str:
    """Without its advice for the command line, or any bytes of a name that are not Unicode."""
    return _ADVICE.sub("", text).encode(errors="replace").decode()


def controls(text: str) -> Iterable[Control]:
    """Those that do what a message advises."""
    for advice in _ADVICE.findall(text):
        if choices := _CHOICE.findall(advice):
            for option, axis, value, label in choices:
                label = f"Read with {axis} up" if axis else label[0].upper() + label[1:]
                yield Control(cast(Option, option), label, axis or value)
        else:
            advice = advice.replace("purrform rig", "--parts")
            yield from (
                Control(o, label, None) for o, label in _LABELS.items() if f"--{o}" in advice
            )
