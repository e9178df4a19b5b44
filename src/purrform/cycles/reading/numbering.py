"""Which file is which pose, from names as people write them."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from pathlib import Path

from purrform.errors import PurrformError

# Numbers that are not a pose's: a version, a pixel density, a size, or the count of a copy.
_ASIDES = re.compile(r"(?<![a-z])v\d+|@\d+x|\d+x\d+|\d+px|copy \(?\d+\)?$")
STRAY = 100  # beyond the last pose by this much, a number is a date or the like


def numbered(
    files: Sequence[Path], count: int, first: int | None = None
) -> tuple[dict[int, Path], tuple[str, ...]]:
    """The files in order, under the user's own numbers, and notes."""
    numbers = _numbers(files, count)
    seen = sorted(set(numbers.values()))
    if first is None and len(seen) == count == seen[-1] - seen[0] + 1 and seen[0] > count:
        first = seen[0]  # as a camera or a timeline numbers them
    numbers = {file: n for file, n in numbers.items() if n < (first or 0) + count + STRAY}
    found: dict[int, list[Path]] = {}
    for file, number in numbers.items():
        found.setdefault(number, []).append(file)
    faults = [
        f"Pose {number} is doubled: {_listed(repr(file.name) for file in same)}. Keep one."
        for number, same in sorted(found.items())
        if len(same) > 1
    ]
    scheme = f"Number the {count} drawings 0 to {count - 1}, or 1 to {count}."
    if not found:
        raise PurrformError(f"no picture has a pose's number in its name. {scheme}")
    unsure = first is None and 0 not in found and count not in found
    if first is None:
        first = int(0 not in found)
    wanted = range(first, first + count)
    missing = [str(n) for n in wanted if n not in found]
    if unsure:
        missing[-1] = f"0 or {count}" if len(missing) == 1 else f"either 0 or {count}"
    if missing:
        faults.append(
            f"Pose {missing[0]} is missing."
            if len(missing) == 1
            else f"Poses {_listed(missing)} are missing."
        )
    extra = [repr(found[n][0].name) for n in sorted(found) if n not in wanted]
    if extra:
        faults.append(f"There is no place for {_listed(extra)}.")
    if faults:
        raise PurrformError(" ".join([*faults, scheme] if missing or extra else faults))
    notes = []
    if first:
        notes.append(f"Your drawings {first} to {wanted[-1]} are poses 0 to {count - 1}.")
    if strays := [repr(file.name) for file in files if file not in numbers]:
        notes.append(f"Left out {_listed(strays)}, for want of a pose's number.")
    return {number: found[number][0] for number in wanted}, tuple(notes)


def _numbers(files: Sequence[Path], count: int) -> dict[Path, int]:
    """Of several numbers in a name, the pose's is in the place that differs most between names."""
    runs = {}
    for file in files:
        stem = unicodedata.normalize("NFKC", file.stem).casefold()
        digits = re.findall(r"\d+", _ASIDES.sub(" ", stem)) or re.findall(r"(?<![\dx])\d+$", stem)
        if digits:
            runs[file] = [int(each) for each in digits]
    readings = [
        {file: run[max(min(place, len(run) - 1), -len(run))] for file, run in runs.items()}
        for place in (0, -1, 1, -2, 2, -3)
    ]

    def merit(reading: dict[Path, int]) -> tuple[int, int]:
        values = set(reading.values())
        return sum(value <= count for value in values), len(values)

    whole = [each for each in readings if len(set(each.values())) == count == len(each)]
    return max(whole or readings, key=merit)


def _listed(items: Iterable[str]) -> str:
    words = list(items)
    if len(words) > 12:
        words[11:] = [f"{len(words) - 11} more"]
    return " and ".join(filter(None, [", ".join(words[:-1]), words[-1]]))
