"""The motion-capture tracker that the studio follows."""

from typing import Annotated, Literal

from pydantic import Field

from purrform.studio.messages.base import Message, Vec3


class TrackerOrder(Message):
    """Follow this URL, as given to `purrform record`, in place of any other. Null disconnects."""

    url: Annotated[str, Field(max_length=1000)] | None


class TrackerStatus(Message):
    """`position` is in the room's axes, and `rate` in samples a second.

    `names` are the trackers that the sender has. `advice` says why nothing is coming, or what
    looks wrong with what is; `remedy` is then a setting that would mend it, such as "up=z".
    """

    type: Literal["tracker"] = "tracker"
    state: Literal["off", "waiting", "live", "lost"]
    url: str
    name: str
    names: list[str]
    position: Vec3 | None
    rate: float
    advice: str
    remedy: str
