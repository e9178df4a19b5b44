"""Write keys as BVH, in centimetres and degrees.

Some readers add position channels to a joint's OFFSET and others put them in its place. They
agree when that OFFSET is zero, so a joint that shifts hangs from an extra, motionless joint
that holds its offset.
"""

import re
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Final

import numpy as np
from scipy.spatial.transform import Rotation

from purrform.errors import unused_name
from purrform.export.keys import Keys, Progress
from purrform.geometry.arrays import Floats
from purrform.rig.model import Rig

_CENTIMETRES = 100.0
# Only the middle angle can lock. Bodies yaw and limbs pitch through right angles, but rarely roll.
_ORDER: Final = "YZX"
_TURNS = " ".join(f"{axis}rotation" for axis in _ORDER)
_BLOCK = 500  # frames converted and formatted at once


def write_bvh(rig: Rig, keys: Keys, path: Path, progress: Progress | None = None) -> None:
    with path.open("w", encoding="utf-8", newline="\n") as file:
        file.writelines(f"{line}\n" for line in _hierarchy(rig, keys))
        file.write(f"MOTION\nFrames: {keys.frames}\nFrame Time: {1 / keys.fps:.10f}\n")
        angles: Floats = np.empty((len(keys.rotations), 0, 3))
        for first in range(0, keys.frames, _BLOCK):
            frames = slice(first, min(first + _BLOCK, keys.frames))
            angles = _angles(keys.rotations[:, frames], angles[:, -1:])
            rows = np.hstack(list(_channels(rig, keys, frames, angles))).round(4) + 0.0  # no -0
            line = " ".join(["%.4f"] * rows.shape[1]) + "\n"
            file.writelines(line % tuple(row) for row in rows.tolist())
            if progress:
                progress(frames.stop, keys.frames)


def _angles(rotations: Floats, before: Floats) -> Floats:
    """Euler angles, (joints, frames, 3), that carry on with no jump from the frame `before`."""
    with warnings.catch_warnings(action="ignore", category=UserWarning):
        # In gimbal lock the angles are not unique, but they still give the right rotation.
        angles = Rotation.from_quat(rotations.reshape(-1, 4)).as_euler(_ORDER, degrees=True)
    angles = np.concatenate([before, angles.reshape(len(rotations), -1, 3)], axis=1)
    return np.unwrap(angles, period=360, axis=1)[:, before.shape[1] :]


def _channels(rig: Rig, keys: Keys, frames: slice, angles: Floats) -> Iterator[Floats]:
    """Columns of the motion table, (frames, 3) each, in the order of the hierarchy."""
    for joint, own in enumerate(angles):
        if joint == 0:
            yield _CENTIMETRES * (rig.skeleton.rest[0] + keys.shifts[0][frames])
        elif joint in keys.shifts:
            yield np.zeros_like(own)
            yield _CENTIMETRES * keys.shifts[joint][frames]
        yield own


def _hierarchy(rig: Rig, keys: Keys) -> Iterator[str]:
    skeleton, used = rig.skeleton, set[str]()
    names = [_plain_name(name, used) for name in skeleton.names]
    offsets, opened = skeleton.offsets, list[int]()  # the joint of each brace that is open

    def indented(*lines: str) -> list[str]:
        return ["\t" * len(opened) + line for line in lines]

    def begin(joint: int, title: str, offset: Floats, channels: str = "") -> Iterator[str]:
        yield from indented(title, "{")
        opened.append(joint)
        yield from indented("OFFSET " + " ".join(f"{_CENTIMETRES * v:z.4f}" for v in offset))
        if channels:
            yield from indented(f"CHANNELS {len(channels.split())} {channels}")

    def close_to(joint: int) -> Iterator[str]:
        while opened and opened[-1] != joint:
            opened.pop()
            yield from indented("}")

    yield "HIERARCHY"
    for joint, name in enumerate(names):
        yield from close_to(skeleton.parents[joint])
        title = f"JOINT {name}" if joint else f"ROOT {name}"
        if joint and joint in keys.shifts:
            holder = _plain_name(f"{name}_offset", used)
            yield from begin(joint, f"JOINT {holder}", offsets[joint], _TURNS)
        if joint in keys.shifts:
            yield from begin(joint, title, np.zeros(3), f"Xposition Yposition Zposition {_TURNS}")
        else:
            yield from begin(joint, title, offsets[joint], _TURNS)
        if joint not in skeleton.parents:
            yield from begin(joint, "End Site", _tip(rig, joint))
    yield from close_to(-1)


def _plain_name(name: str, used: set[str]) -> str:
    """A name of one word that is not in `used`, and is then added to it."""
    used.add(chosen := unused_name(re.sub(r"[^\w.-]+", "_", name), used))
    return chosen


def _tip(rig: Rig, joint: int) -> Floats:
    """The end of a leaf bone: through the middle of its skin, and never of zero length."""
    total, moment = 0.0, np.zeros(3)
    for part in rig.parts:
        weights = (part.weights * (part.joints == joint)).sum(1)
        total += weights.sum()
        moment += weights @ (part.positions - rig.skeleton.rest[joint])
    tip, shortest = 2 * moment / max(total, 1e-9), 0.02 * rig.hip_height
    return tip if np.linalg.norm(tip) > shortest else np.array([0.0, 0.0, shortest])
