"""Curves from files and from arrays."""

import math
from collections.abc import Callable
from dataclasses import replace
from itertools import chain
from os import PathLike
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from purrform.errors import PurrformError
from purrform.geometry.arrays import Floats
from purrform.wand.columns import QUATERNION
from purrform.wand.layout import find_layout, read_head
from purrform.wand.mending import MAX_METRES, Samples, mend
from purrform.wand.recording import Recording
from purrform.wand.samples import PREFIX, sample_path
from purrform.wand.table import read_table
from purrform.wand.text import open_text

_TALL = 2.5  # metres; more rise and fall than an arm gives


def read_curve(
    path: str | PathLike[str], *, scale: float = 1.0, up: str | None = None
) -> Recording:
    """Read a CSV, TUM or EuRoC file, or a sample such as "sample:tour".

    `scale` multiplies positions. `up`, "y" or "z", overrides the format's own up axis; a plan
    view has none. What had to be mended is told in the recording's notes.
    """
    return _read(path, scale, up, wand=False)


def read_wand(path: str | PathLike[str], *, scale: float = 1.0, up: str | None = None) -> Recording:
    """Read a clip's file, as `read_curve` does. It may hold orientations and no positions."""
    return _read(path, scale, up, wand=True)


def as_recording(
    source: str | PathLike[str] | Recording,
    read: Callable[..., Recording],
    scale: float | None,
    up: str | None,
) -> Recording:
    if not isinstance(source, Recording):
        return read(source, scale=1.0 if scale is None else scale, up=up)
    if scale not in (None, 1) or up is not None:
        raise PurrformError("A Recording is already in metres with +Y up: omit scale and up.")
    return source


def _read(path: str | PathLike[str], scale: float, up: str | None, *, wand: bool) -> Recording:
    if not (math.isfinite(scale) and scale > 0):
        raise PurrformError(f"A scale of {scale:g} is not possible. Give a number above 0.")
    if up is not None and up.lower() not in ("y", "z"):
        raise PurrformError(f"The up axis cannot be {up!r}. Give y or z.")
    name = str(path)
    text = open_text(sample_path(name) if name.lower().startswith(PREFIX) else Path(path))
    head = read_head(text)
    layout = find_layout(head, name)
    if not wand and "x" not in layout.columns:
        raise PurrformError(
            f"{name} holds orientations but no positions, so it is no path. Add x and y columns, "
            "or act with it: purrform layer TAKE.purr --wand FILE."
        )
    table = read_table(chain(head[layout.skip :], text), layout, name)

    values, level = table.values, np.zeros(len(table.lines))
    solid = ("y" in values and "z" in values) or "x" not in values
    # A plan view of x and y is a Z-up curve with no height.
    z_up = (up or layout.up).lower() == "z" if solid else "y" in values
    with np.errstate(over="ignore"):
        positions = scale * np.stack([values.get(axis, level) for axis in "xyz"], axis=1)
    turns = np.stack([values[role] for role in QUATERNION], axis=1) if "qw" in values else None
    if z_up:
        positions, turns = _z_to_y(positions), None if turns is None else _z_to_y(turns)
    notes = table.notes + (() if up else _doubt_up(positions, z_up))
    recording = mend(Samples(name, "line", table.lines, values["t"], positions, turns), notes)
    if recording.orientations is not None or not wand:
        return recording
    if "x" not in values:
        for role in QUATERNION:
            if not np.isfinite(values[role]).any():
                column = layout.columns[role].name
                raise PurrformError(f"{name}: the column {column!r} holds no numbers. Fill it in.")
        raise PurrformError(f"{name}: no row's qx, qy, qz, qw has a length near 1. Normalise them.")
    if turns is None and not layout.unread_turns:
        return recording
    ignored = "The wand's rotation was not used. Give it as qx, qy, qz and qw, with a length of 1."
    return replace(recording, notes=(*recording.notes, ignored))


def curve_from_points(times: ArrayLike, points: ArrayLike) -> Recording:
    """A curve from times in seconds and points in metres, mended as a file's would be.

    Points are (n, 3) with +Y up, or (n, 2) for a plan view: x right and y away, which is -Z.
    """
    try:
        seconds, positions = np.array(times, float), np.array(points, float)
    except (TypeError, ValueError) as error:
        raise PurrformError(f"A curve's times and points must be numbers: {error}") from error
    if seconds.ndim != 1 or positions.shape not in ((seconds.size, 2), (seconds.size, 3)):
        raise PurrformError(
            f"Times of shape {seconds.shape} and points of shape {positions.shape} do not make a "
            "curve. Give n times, and n points of 2 or 3 coordinates."
        )
    if positions.shape[1] == 2:
        positions = _z_to_y(np.c_[positions, np.zeros(len(positions))])
    return mend(Samples("The curve", "point", np.arange(len(seconds)), seconds, positions))


def _z_to_y(vectors: Floats) -> Floats:
    """Change points or xyzw quaternions from Z-up axes to Y-up ones."""
    turned = vectors.copy()
    turned[:, 1], turned[:, 2] = vectors[:, 2], 0.0 - vectors[:, 1]
    return turned


def _doubt_up(positions: Floats, z_up: bool) -> tuple[str, ...]:
    known = positions[(abs(positions) <= MAX_METRES).all(1)]
    _, rise, depth = np.ptp(known, axis=0) if len(known) else np.zeros(3)
    if rise < max(_TALL, 2 * depth):
        return ()
    used, other = "zy" if z_up else "yz"
    return (
        f"Read with {used} up, the curve rises and falls by {rise:.3g} m. "
        f"If {other} is its height, use --up {other}.",
    )
