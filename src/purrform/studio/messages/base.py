"""What all messages share."""

from collections.abc import Iterable
from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field, PlainSerializer

from purrform.layers.clips import LONGEST
from purrform.studio.advice import Option, controls, plain
from purrform.studio.clock_times import with_clock_times

Index = Annotated[int, Field(ge=0)]
Id = Annotated[int, Field(ge=1)]  # of a part of the take, as the State gives it
Seconds = Annotated[float, Field(ge=0, le=LONGEST)]
Metres = Annotated[float, Field(ge=-1e5, le=1e5)]
Vec3 = tuple[float, float, float]
Quat = tuple[float, float, float, float]  # xyzw
# A note or an error, which reaches the page in the page's own terms.
Words = Annotated[str, PlainSerializer(lambda text: with_clock_times(plain(text)), str)]
Gait = str  # the name of one of the animal's gaits
Leg = Literal["LH", "LF", "RH", "RF"]
Join = Literal["blend", "extend", "separate"]


class Message(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)


class Remedy(Message):
    """A control that does what a note advises. With no `value`, the user gives one."""

    note: Words
    option: Option
    label: str
    value: str | None


def remedies_for(notes: Iterable[str]) -> list[Remedy]:
    return [Remedy(note=note, **each._asdict()) for note in notes for each in controls(note)]


class PointTarget(Message):
    kind: Literal["point"]
    position: tuple[Metres, Metres, Metres]


class PropTarget(Message):
    kind: Literal["bird", "post"]


class BlockTarget(Message):
    kind: Literal["block"]
    block: Id


LookTarget = Annotated[PointTarget | PropTarget | BlockTarget, Field(discriminator="kind")]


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
