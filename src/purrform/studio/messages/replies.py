"""What the server says in answer to one page."""

from typing import Literal

from purrform.studio.messages.base import Message, Quat, Vec3, Words


class Done(Message):
    """Sent after the State that the request led to. `time` is where the change can be seen."""

    type: Literal["done"] = "done"
    id: int
    time: float | None = None
    added: int | None = None  # the id of what it added
    note: Words | None = None  # what else the user should know


class Problem(Message):
    type: Literal["problem"] = "problem"
    id: int | None
    text: Words


class BirdPose(Message):
    position: Vec3
    rotation: Quat
    lean: Quat  # of the string, about the arm's tip
    bends: list[float]  # the string's morph weights


class Frame(Message):
    """One pose. Rotations and shifts are flat, joint by joint, as in a Motion."""

    type: Literal["frame"] = "frame"
    time: float
    rotations: list[float]
    shifts: list[float]
    centre: Vec3  # the ground under the trunk, free of any gait: what a camera follows
    heading: float
    bird: BirdPose | None
    grip: Vec3 | None
