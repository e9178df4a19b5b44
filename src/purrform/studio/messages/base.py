"""What all messages share."""

from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field

from purrform.layers.clips import LONGEST

Index = Annotated[int, Field(ge=0)]
Id = Annotated[int, Field(ge=1)]  # of a part of the take, as the State gives it
Seconds = Annotated[float, Field(ge=0, le=LONGEST)]
Metres = Annotated[float, Field(ge=-1e5, le=1e5)]
Vec3 = tuple[float, float, float]
Quat = tuple[float, float, float, float]  # xyzw
Gait = Literal["walk", "trot", "pace", "canter", "gallop"]
Leg = Literal["LH", "LF", "RH", "RF"]
Join = Literal["blend", "extend", "separate"]


class Message(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)


class StyleSpec(Message):
    crouch: float
    bounce: float
    stride: float
    energy: float


class BlockSpec(Message):
    x: float
    z: float
    length: float
    width: float
    height: float
    far_height: float | None
    heading: float


class PostSpec(Message):
    x: float
    z: float
    heading: float
    height: float
    arm: float
    string: float
