"""Read and sample the animation curves of FBX 6 and 7."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from purrform.formats.fbx.objects import TICKS
from purrform.formats.fbx.records import Damaged, Record
from purrform.geometry.arrays import Floats, Ints

# Bits of a key's flags.
_HELD, _LINEAR, _CUBIC = 0x2, 0x4, 0x8
_AUTO = _HOLDS_NEXT = 0x100
_TENSION, _USER, _CLAMPED = 0x200, 0x400, 0x5000
_WEIGHTED = np.array([0x1000000, 0x2000000])  # this key's handle, and the next one's
_WEIGHT_UNIT = 9999
_HALVINGS = 20  # of a span, to find where a weighted curve reaches a time
_EARLY = 1e-6  # seconds by which a sample may precede a key and still count as on it
_OLD_SLOPES = {"s": 2, "b": 2, "p": 2, "q": 2, "t": 3, "d": 1}  # how many numbers follow each
_OLD_WEIGHTS = {"a": (0, 1), "r": (0,), "l": (1,)}  # which handles' weights follow each


@dataclass(frozen=True, eq=False)
class Curve:
    """Keys, each with the shape of the span that follows it."""

    times: Floats  # seconds
    values: Floats
    flags: Ints
    slopes: Floats  # (keys, 2): per second, on leaving this key and on reaching the next
    weights: Floats  # (keys, 2): the share of the span that each of those handles takes

    def at(self, times: Floats) -> Floats:
        if len(self.times) == 1:
            return np.full(len(times), self.values[0])
        key = (np.searchsorted(self.times, times + _EARLY, "right") - 1).clip(
            0, len(self.times) - 2
        )
        span = (self.times[key + 1] - self.times[key]).clip(_EARLY)
        share = ((times - self.times[key]) / span).clip(0, 1)
        if ((share < 1e-4) | (share > 1 - 1e-4)).all():  # most takes have a key on every frame
            return np.asarray(self.values[key + (share > 0.5)])
        flags, start, end = self.flags[key], self.values[key], self.values[key + 1]
        weights = self.weights[key].T
        along = share if np.allclose(weights, 1 / 3) else _reaching(share, weights)
        leaving, arriving = self._slopes()[key].T * weights * span
        curved = _bezier(along, start, start + leaving, end - arriving, end)
        is_next = (share > 1 - 1e-4) | (flags & _HOLDS_NEXT != 0) & (share > 1e-4)
        straight = start + (end - start) * np.where(flags & _HELD, is_next, share)
        return np.where(flags & _CUBIC, curved, straight)

    def _slopes(self) -> Floats:
        """An automatic slope is not stored. It runs from the key before to the key after."""
        keys = np.arange(len(self.times))
        before, after = (keys - 1).clip(0), (keys + 1).clip(0, keys[-1])
        rises = self.values[after] - self.values, self.values - self.values[before]
        automatic = (rises[0] + rises[1]) / (self.times[after] - self.times[before]).clip(_EARLY)
        # A clamped curve does not overshoot its keys.
        gaps = self.times[after] - self.times, self.times - self.times[before]
        steepest = 3 * np.abs(np.divide(rises, np.clip(gaps, _EARLY, None))).min(0)
        steepest *= rises[0] * rises[1] > 0
        automatic = np.where(self.flags & _CLAMPED, automatic.clip(-steepest, steepest), automatic)
        is_stored = self.flags & (_USER | _TENSION) == _USER
        return np.where(
            np.column_stack(
                [is_stored, np.where(self.flags[after] & _CUBIC, is_stored[after], is_stored)]
            ),
            self.slopes,
            np.column_stack([automatic, automatic[after]]),
        )


def read_curve(record: Record) -> Curve | None:
    """An AnimationCurve of version 7, if it has keys. Runs of keys share their attributes."""
    times, values = record.array("KeyTime") / TICKS, record.array("KeyValueFloat").astype(float)
    if not len(times):
        return None
    flags, data = record.array("KeyAttrFlags").astype(int), record.array("KeyAttrDataFloat")
    if data.dtype != np.float32:  # text has each float's bits as an integer, from version 7.2
        is_bits = (data == data.round()).all()
        data = data.astype("i8").astype("u4").view("f4") if is_bits else data.astype("f4")
    runs = np.searchsorted(record.array("KeyAttrRefCount").cumsum(), np.arange(len(times)), "right")
    if not len(flags):
        flags, data = np.array([_LINEAR]), np.zeros(4, "f4")
    runs = runs.clip(0, len(flags) - 1)
    flags, data = flags[runs], data.reshape(-1, 4)[runs]
    weights = data.view("<u2")[:, 4:6] / _WEIGHT_UNIT
    weights = np.where(flags[:, None] & _WEIGHTED, weights, 1 / 3)
    return _checked(Curve(times, values, flags, np.nan_to_num(data[:, :2].astype(float)), weights))


def read_old_curve(channel: Record) -> Curve | None:
    """A Channel of version 6. Letters among its numbers say how many more each key has."""
    words: list[Any] = channel.get("Key").values[::-1]
    keys = []

    def letter() -> str:
        return words.pop() if words and isinstance(words[-1], str) else ""

    while words:
        time, value, shape = words.pop(), words.pop(), letter()
        flags, slopes, weights = _LINEAR, [0.0, 0.0], [1 / 3, 1 / 3]
        if shape == "C":
            flags = _HELD | _HOLDS_NEXT * (letter() == "n")
        elif shape == "U":
            tangent = letter()
            numbers = [words.pop() for _ in range(_OLD_SLOPES.get(tangent, 0))]
            flags = _CUBIC | (_USER if tangent in ("s", "b") else _AUTO)
            slopes = numbers if flags & _USER else slopes
            while handles := letter():
                for handle in _OLD_WEIGHTS.get(handles, ()):
                    weights[handle] = words.pop()
        keys.append((time / TICKS, value, flags, *slopes, *weights))
    if not keys:
        return None
    table = np.array(keys, float)
    return _checked(
        Curve(table[:, 0], table[:, 1], table[:, 2].astype(int), table[:, 3:5], table[:, 5:])
    )


def _checked(curve: Curve) -> Curve:
    if len(curve.times) != len(curve.values):
        raise Damaged("a curve's times do not match its values")
    return curve


def _bezier(along: Floats, a: Any, b: Floats, c: Floats, d: Any) -> Floats:
    rest = 1 - along
    return np.asarray(rest**3 * a + 3 * rest * along * (rest * b + along * c) + along**3 * d)


def _reaching(share: Floats, weights: Floats) -> Floats:
    """The parameter at which a curve with such handles has covered a share of its span."""
    along = np.full(len(share), 0.5)
    for halving in range(2, _HALVINGS + 2):
        along -= np.sign(_bezier(along, 0, weights[0], 1 - weights[1], 1) - share) / 2**halving
    return along
