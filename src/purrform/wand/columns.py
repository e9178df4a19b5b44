"""What a column's name says: which quantity it holds, and in what unit."""

import math
import re
import unicodedata
from dataclasses import dataclass

QUATERNION = ("qx", "qy", "qz", "qw")
HELICAL = ("rx", "ry", "rz")  # a rotation's axis, times its angle


def _spellings(units: dict[str, float]) -> dict[str, float]:
    return {name: factor for names, factor in units.items() for name in names.split()}


SECONDS = _spellings(
    {
        "s sec secs second seconds": 1.0,
        "ms msec msecs milli millis millisecond milliseconds": 1e-3,
        "us μs usec usecs micros microsecond microseconds": 1e-6,
        "ns nsec nsecs nanos nanosecond nanoseconds": 1e-9,
        "min mins minute minutes": 60.0,
    }
)
METRES = _spellings(
    {
        "m metre metres meter meters": 1.0,
        "dm": 0.1,
        "cm centimetre centimetres centimeter centimeters": 0.01,
        "mm millimetre millimetres millimeter millimeters": 1e-3,
        "km": 1e3,
        "in inch inches": 0.0254,
        "ft foot feet": 0.3048,
        "yd yard yards": 0.9144,
        "px pixel pixels unit units": 1.0,  # no real size
    }
)
_RADIANS = {"rad": 1.0, "deg": math.pi / 180}
PIXELS = ("px", "pixel", "pixels")
_FRAME = (["frame"], ["frames"], ["frame", "number"], ["frame", "no"], ["frame", "index"])
_TIME = {"t", "time", "times", "timestamp", "timestamps", "stamp", "ts", "datetime", "elapsed"}
_TIME |= {"epoch", "zeit", "temps", "tiempo", "tempo", "tijd"}
_CALENDAR = {"date", "unix", "utc", "iso", "8601", "hh", "mm", "ss"}
_POSITION = {"p", "t", "pos", "position", "loc", "location", "translation", "coord", "coordinate"}
_ROTATION = {"q", "quat", "quaternion", "orientation", "rot", "rotation"}
_OTHER = {"v", "vel", "velocity", "speed", "a", "acc", "accel", "acceleration", "b", "w", "gyro"}
_OTHER |= {"mag", "euler", "angle", "angular", "err", "error", "std", "sigma", "delta", "d"}


@dataclass(frozen=True)
class Column:
    index: int
    name: str  # as the file spells it
    role: str  # "t", "frame", "x", "y", "z", or one of QUATERNION or HELICAL
    doubt: int = 0  # of two columns for one role, the one with less doubt is used
    unit: str | None = None  # a key of SECONDS or METRES, unless the file gives an unknown one
    suffix: str = ""  # the unit as each cell spells it, if cells do

    @property
    def units(self) -> dict[str, float]:
        return SECONDS if self.role == "t" else _RADIANS if self.role in HELICAL else METRES


def recognise(index: int, name: str) -> Column | None:
    """Read a name such as `time_ms`, `X [cm]`, `posX` or `p_RS_R_x [m]`."""
    bracket = re.search(r"[\[({]([^\])}]*)[\])}]", name)
    words = split_words(name.replace(bracket[0], " ") if bracket else name)
    inside = split_words(bracket[1]) if bracket else []
    if _TIME.intersection(words):  # "mm:ss" or "UTC" describes a clock, and is not a unit
        inside = [word for word in inside if word not in _CALENDAR]
    unit = next((w for w in inside if w in SECONDS or w in METRES), " ".join(inside) or None)
    if bracket and "/" in bracket[1] and inside:
        unit = bracket[1]  # a rate such as m/s, which is no unit of ours
    if len(words) > 1 and (words[-1] in SECONDS or words[-1] in METRES):
        unit = words.pop()
    words = [word for word in words if word != "in"]  # as in "time in ms"
    if len(words) == 1 and re.fullmatch(r"[ptq][xyzw]", words[0]):
        words = list(words[0])

    if words in _FRAME:
        return Column(index, name, "frame")
    if name.endswith("'"):  # a derivative
        return None
    axes = [word for word in words if word in ("x", "y", "z")]
    rest = {word for word in words if word not in axes}
    if rest & _ROTATION:
        axes = axes or ["w"] * (words[-1] == "w" or words[0] == "w")
        return Column(index, name, f"q{axes[0]}", len(words)) if len(axes) == 1 else None
    if len(axes) == 1 and not rest & _OTHER:
        doubt = 0 if not rest else 1 if rest & _POSITION else 2
        return Column(index, name, axes[0], doubt, unit)
    if not axes and rest & _TIME and not rest & {"delta", "zone", "step"}:
        return Column(index, name, "t", 2 * bool(rest - _TIME - _CALENDAR), unit)
    if len(words) == 1 and words[0] in SECONDS:
        return Column(index, name, "t", 1, words[0])
    return Column(index, name, "t", 3, unit) if words == ["date"] else None


def split_words(text: str) -> list[str]:
    """Lower-case words, split at punctuation and at the humps of camelCase."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", unicodedata.normalize("NFKC", text))
    return re.findall(r"[^\W_]+", spaced.casefold())
