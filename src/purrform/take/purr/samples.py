"""A recording's samples as a .npy table of t, x, y, z and perhaps qx, qy, qz, qw."""

import io
import math
import warnings
from tokenize import TokenError

import numpy as np
from numpy.lib import format as npy

from purrform.errors import PurrformError
from purrform.geometry.arrays import Bools, Floats
from purrform.wand.mending import MAX_METRES, MAX_SECONDS
from purrform.wand.recording import Recording

_SHAPES = "two or more rows of 4 numbers (t, x, y, z) or of 8 (with qx, qy, qz, qw)"
_CLOSEST = 1e-12  # seconds; any closer, and speeds overflow


def to_npy(recording: Recording) -> bytes:
    times, positions, turns = recording.times, recording.positions, recording.orientations
    rows = times.size
    if (times.shape, positions.shape) != ((rows,), (rows, 3)) or (
        turns is not None and turns.shape != (rows, 4)
    ):
        raise PurrformError("A recording needs n times, (n, 3) positions and (n, 4) orientations.")
    table = np.column_stack([times, positions] if turns is None else [times, positions, turns])
    _check_shape(table.shape)
    _check_values(table)
    file = io.BytesIO()
    np.save(file, np.ascontiguousarray(table, "<f8"), allow_pickle=False)
    return file.getvalue()


def from_npy(raw: bytes) -> Recording:
    """The header is read apart from the values, so that nothing is allocated on its word."""
    file = io.BytesIO(raw)
    try:
        with warnings.catch_warnings(action="ignore"):
            first = npy.read_magic(file) == (1, 0)
            read = npy.read_array_header_1_0 if first else npy.read_array_header_2_0
            shape, by_column, kind = read(file)
    except (ValueError, TypeError, SyntaxError, TokenError, RecursionError, MemoryError) as error:
        raise PurrformError("This is not a .npy array. Write it with numpy.save.") from error
    if kind.kind not in "fiu" or kind.itemsize > 8:
        raise PurrformError(f"It holds values of type {kind.name}. Save them as float64.")
    _check_shape(shape)
    if len(raw) - file.tell() != math.prod(shape) * kind.itemsize:
        raise PurrformError("Its size does not match its header. Use another copy of the take.")
    values = np.frombuffer(raw, kind, offset=file.tell())
    table = values.reshape(shape, order="F" if by_column else "C").astype(float, copy=False)
    _check_values(table)
    return Recording(table[:, 0], table[:, 1:4], table[:, 4:] if shape[1] == 8 else None)


def _check_shape(shape: tuple[int, ...]) -> None:
    if len(shape) != 2 or shape[0] < 2 or shape[1] not in (4, 8):
        raise PurrformError(f"The samples have the shape {shape}. Give {_SHAPES}.")


def _check_values(table: Floats) -> None:
    def refuse(rows: Bools, cause: str) -> None:
        if rows.any():
            raise PurrformError(f"Row {rows.argmax()} {cause}.")

    times = table[:, 0]
    refuse(~np.isfinite(abs(table).max(1)), "holds NaN or infinity. Remove it")
    refuse(times[:1] != 0, "is not at time 0. Count times from the first sample")
    refuse(times > MAX_SECONDS + 1e-6, "is past the limit of one hour. Split the recording")
    refuse(
        np.r_[False, times[1:] < times[:-1] + _CLOSEST],
        "is no later than the row before. Times must increase",
    )
    refuse(
        abs(table[:, 1:4]).max(1) > MAX_METRES,
        f"is over the limit of {MAX_METRES / 1000:g} km from the origin. Positions are in metres",
    )
    if table.shape[1] == 8:
        lengths = np.linalg.norm(table[:, 4:].clip(-2, 2), axis=1)
        refuse(abs(lengths - 1) > 0.01, "has a quaternion whose length is not 1. Normalise it")
