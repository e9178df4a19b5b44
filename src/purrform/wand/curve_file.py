"""Read a curve or a wand's movement, from a file or from arrays, into a `Recording`."""

import math
from collections.abc import Callable
from dataclasses import replace
from os import PathLike
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from purrform.errors import PurrformError
from purrform.files.text import read_text
from purrform.geometry.arrays import Floats
from purrform.wand.cleanup import Samples, mend
from purrform.wand.layout import HELICAL, QUATERNION, Layout, find_layout
from purrform.wand.recording import Recording
from purrform.wand.samples import PREFIX, sample_path
from purrform.wand.values import Values, read_values

_WALK = 0.4  # metres a second, at which a cat walks
_TRACED = 0.1  # metres between points, under which they were traced rather than chosen
_TRACED_STEP, _CHOSEN_STEP = 1 / 30, 1.0  # seconds
_LONGEST = 600.0  # seconds of stand-in times, well within a curve's limit

_TALL = 2.5  # metres; more rise and fall than an arm gives
_ROOM, _REACH = 4.0, 0.5  # metres across which pixels are spread, for a path and for a clip


def read_curve(
    path: str | PathLike[str], *, scale: float | None = None, up: str | None = None
) -> Recording:
    """Read a CSV, Vicon, TUM or EuRoC file, or a sample such as "sample:tour".

    `scale` multiplies positions; without it, pixels are fitted to a room. `up`, "y" or "z",
    overrides the format's own up axis; a plan view has none. What had to be mended or assumed is
    told in the recording's notes.
    """
    return _read(path, scale, up, wand=False)


def read_wand(
    path: str | PathLike[str], *, scale: float | None = None, up: str | None = None
) -> Recording:
    """Read a clip's file, as `read_curve` does. It may hold orientations and no positions."""
    return _read(path, scale, up, wand=True)


def up_axis(path: str | PathLike[str]) -> str:
    """The up axis that a curve file's format has, unless it is told another."""
    return _layout(path, "the curve").up.lower()


def as_recording(
    source: str | PathLike[str] | Recording,
    read: Callable[..., Recording],
    scale: float | None,
    up: str | None,
) -> Recording:
    if not isinstance(source, Recording):
        return read(source, scale=scale, up=up)
    if scale not in (None, 1) or up is not None:
        raise PurrformError("A Recording is already in metres with +Y up: omit scale and up.")
    return source


def curve_from_points(times: ArrayLike, points: ArrayLike) -> Recording:
    """A curve from times in seconds and points in metres, mended as a file's would be.

    Points are (n, 3) with +Y up, or (n, 2) for a plan view: x right and y away, which is -Z.
    """
    seconds, positions = np.array(times, float), np.array(points, float)
    if seconds.ndim != 1 or positions.shape not in ((seconds.size, 2), (seconds.size, 3)):
        raise PurrformError(
            f"Times of shape {seconds.shape} and points of shape {positions.shape} do not make a "
            "curve. Give n times, and n points of 2 or 3 coordinates."
        )
    if positions.shape[1] == 2:
        positions = _z_to_y(np.c_[positions, np.zeros(len(positions))])
    return mend(Samples("The curve", "point", np.arange(len(seconds)), seconds, positions))


def _read(
    path: str | PathLike[str], scale: float | None, up: str | None, *, wand: bool
) -> Recording:
    if scale is not None and not (math.isfinite(scale) and scale > 0):
        raise PurrformError(f"A scale of {scale:g} is not possible. Give a number above 0.")
    if up is not None and up.lower() not in ("y", "z"):
        raise PurrformError(f"The up axis cannot be {up!r}. Give y or z.")
    name, layout = str(path), _layout(path, "the wand" if wand else "the curve")
    if not wand and "x" not in layout.columns:
        raise PurrformError(
            f"{name} holds orientations but no positions, so it is no path. Add x and y columns. "
            "Or act with it, by `purrform layer TAKE.purr --wand FILE`."
        )
    if wand and not layout.columns.keys() & {"t", "frame"}:
        raise PurrformError(f"{name} has no time column, and acting needs one. Add it.")
    values = read_values(layout)

    roles = values.by_role
    solid = ("y" in roles and "z" in roles) or "x" not in roles
    # A plan view of x and y is a Z-up curve with no height.
    z_up = (up or layout.up).lower() == "z" if solid else "y" in roles
    positions, turns = _positions(values, is_plan=not solid), _turns(values)
    if z_up:
        positions, turns = _z_to_y(positions), None if turns is None else _z_to_y(turns)
    fit = (_REACH if wand else _ROOM) if values.in_pixels and scale is None else None
    factor = (scale or 1.0) if fit is None else fit / _bulk(positions)
    with np.errstate(over="ignore", invalid="ignore"):
        positions = factor * positions
        times = roles["t"] if "t" in roles else _stand_in_times(positions)
    recording = mend(Samples(name, "line", values.lines, times, positions, turns), values.notes)
    if fit is not None:
        recording = _fitted(recording, fit, factor)
    if "t" not in roles:
        recording = _timed_at_a_walk(recording, name)
    notes = _doubt_turns(recording, layout, values) if wand else ()
    notes += () if up else _doubt_up(recording.positions, z_up)
    return replace(recording, notes=(*recording.notes, *notes))


def _layout(path: str | PathLike[str], role: str) -> Layout:
    name = str(path)
    file = sample_path(name) if name.lower().startswith(PREFIX) else Path(path)
    return find_layout(read_text(file, role).content, name)


def _positions(values: Values, *, is_plan: bool) -> Floats:
    level = np.zeros(len(values.lines))
    x, y, z = (values.by_role.get(axis, level) for axis in "xyz")
    # Screens count y downwards from 0, so a y that is mostly negative has been turned up already.
    is_down = values.in_pixels and is_plan and np.nanmedian(y) > 0
    return np.stack([x, -y if is_down else y, z], axis=1)


def _turns(values: Values) -> Floats | None:
    roles = values.by_role
    if "qw" in roles:
        return np.stack([roles[role] for role in QUATERNION], axis=1)
    if "rx" not in roles:
        return None
    helical = np.stack([roles[role] for role in HELICAL], axis=1)
    half = np.linalg.norm(helical, axis=1, keepdims=True) / 2
    return np.hstack([helical * np.sinc(half / np.pi) / 2, np.cos(half)])


def _z_to_y(vectors: Floats) -> Floats:
    """Change points or xyzw quaternions from Z-up axes to Y-up ones."""
    turned = vectors.copy()
    turned[:, 1], turned[:, 2] = vectors[:, 2], 0.0 - vectors[:, 1]
    return turned


def _bulk(positions: Floats) -> float:
    """The extent of the middle 90 % of a curve, which a wild sample does not stretch."""
    known = positions[np.isfinite(positions).all(1)]
    if not len(known):
        return 1.0
    return float(np.ptp(np.percentile(known, [5, 95], axis=0), axis=0).max()) or 1.0


def _stand_in_times(positions: Floats) -> Floats:
    """Even times for a curve that has none, so that traced points can be checked for spikes."""
    moves = np.linalg.norm(np.diff(positions, axis=0), axis=1)
    is_traced = 2 * (moves < _TRACED).sum() > len(moves)
    step = _TRACED_STEP if is_traced else _CHOSEN_STEP
    return np.arange(len(positions)) * min(step, _LONGEST / len(positions))


def _fitted(recording: Recording, extent: float, factor: float) -> Recording:
    """Centred on the origin, and `extent` metres across. `factor` has scaled it so far."""
    low, high = recording.positions.min(0), recording.positions.max(0)
    more = extent / (float((high - low).max()) or extent)
    note = (
        f"The positions are pixels, so they were fitted into {extent:g} m, as seen on a screen: "
        f"{1000 * factor * more:.3g} mm to a pixel. For another size, set --scale."
    )
    positions = more * (recording.positions - (low + high) / 2)
    return replace(recording, positions=positions, notes=(*recording.notes, note))


def _timed_at_a_walk(recording: Recording, name: str) -> Recording:
    moves = np.linalg.norm(np.diff(recording.positions[:, ::2], axis=0), axis=1)
    kept = np.r_[True, moves > 1e-6]
    if kept.sum() < 2:
        raise PurrformError(f"{name} has no times, and its points are all in one place. Add more.")
    note = (
        f"There is no time column, so the points are waypoints, walked at {_WALK:g} m/s. "
        "For another pace, set --speed, or let --mark and --seconds set it."
    )
    times = np.r_[0, moves.cumsum()][kept] / _WALK
    return Recording(times, recording.positions[kept], notes=(*recording.notes, note))


def _doubt_turns(recording: Recording, layout: Layout, values: Values) -> tuple[str, ...]:
    name, roles = layout.table.name, values.by_role
    if recording.orientations is not None:
        helical = "RX, RY and RZ were read as a helical axis. If they are Euler angles, export "
        return (f"{helical}the rotation again as a quaternion.",) * ("rx" in roles)
    if "x" not in roles:
        for role in QUATERNION:
            if not np.isfinite(roles[role]).any():
                column = layout.columns[role].name
                raise PurrformError(f"{name}: the column {column!r} holds no numbers. Fill it in.")
        raise PurrformError(f"{name}: no row's qx, qy, qz, qw has a length near 1. Normalise them.")
    ignored = "The wand's rotation was not used. Give it as qx, qy, qz and qw, with a length of 1."
    return (ignored,) * ("qw" in roles or layout.unread_turns)


def _doubt_up(positions: Floats, z_up: bool) -> tuple[str, ...]:
    _, rise, depth = np.ptp(positions, axis=0)
    if rise < max(_TALL, 2 * depth):
        return ()
    used, other = "zy" if z_up else "yz"
    return (
        f"Read with {used} up, the curve rises and falls by {rise:.3g} m. "
        f"If {other} is its height, use --up {other}.",
    )
