"""Follow one tracker: only sound samples come out, in our axes and on one timeline."""

import math
import time
from typing import Self

from purrform.wand.trackers.address import Address
from purrform.wand.trackers.axes import Extent
from purrform.wand.trackers.clock import Clock
from purrform.wand.trackers.links import OscLink, VrpnLink
from purrform.wand.trackers.poses import Decoder, Point, Pose, Sample, listed

_LOST_AFTER = 0.5  # seconds
_FARTHEST = 10_000.0  # metres; a room in millimetres is within it, so that we can say so
_LEAP = 0.2  # metres
_SLACK = 0.05  # in a quaternion's length


class Sieve:
    """Turns poses into samples, leaving out those that cannot be true."""

    def __init__(self, address: Address) -> None:
        self.clock = Clock()
        self.refused = 0
        self._axes = address.axes
        self._at: Point = (0.0, 0.0, 0.0)

    def sift(self, pose: Pose) -> list[Sample]:
        position, turn = self._axes.convert(pose.position, pose.turn, pose.left_handed)
        length = math.hypot(*turn)
        # Written so that a NaN fails. Some systems report exactly 0, 0, 0 for a hidden body.
        sound = math.hypot(*position) < _FARTHEST and abs(length - 1) < _SLACK
        hidden = not any(position) and math.hypot(*self._at) > _LEAP
        if hidden or not (sound and math.isfinite(pose.stamp or 0)):
            self.refused += 1
            return []
        self._at = position
        qx, qy, qz, qw = (part / length for part in turn)
        placed = self.clock.place(pose._replace(position=position, turn=(qx, qy, qz, qw)))
        return [Sample(at, each.position, each.turn, each.held) for at, each in placed]


class Follower:
    """Opens the address at once, or raises. After that nothing raises, and dropouts heal."""

    def __init__(self, address: Address) -> None:
        self.address = address
        self.latest: Sample | None = None
        self.count = 0
        self.dropouts = 0
        self.extent = Extent(address.axes)
        self._sieve = Sieve(address)
        self._link = VrpnLink(address) if address.protocol == "vrpn" else OscLink(address)
        self.decoder: Decoder = self._link.decoder
        self._heard = time.monotonic()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._link.close()

    def poll(self) -> list[Sample]:
        """Whatever has come, after a short wait if nothing has."""
        samples = [each for pose in self._link.receive() for each in self._sieve.sift(pose)]
        for sample in samples:
            if self.latest and sample.time - self.latest.time > _LOST_AFTER:
                self.dropouts += 1
            self.extent.add(sample.position)
            self.latest, self.count, self._heard = sample, self.count + 1, time.monotonic()
        return samples

    @property
    def silence(self) -> float:
        """Seconds since the last sample, or since it was opened."""
        return time.monotonic() - self._heard

    @property
    def state(self) -> str:
        if self.latest is None:
            return "waiting"
        return "lost" if self.silence > _LOST_AFTER else "live"

    @property
    def is_misnamed(self) -> bool:
        return bool(self.decoder.names) and self.decoder.name not in self.decoder.names

    def why_silent(self) -> str:
        if self._sieve.refused:
            return (
                f"No samples from {self.decoder.name!r} could be used: each had a NaN, a position "
                "over 10 km away, or a quaternion whose length is not 1. Check that it is tracked."
            )
        return self.decoder.why_silent()

    def notes(self) -> list[str]:
        """What was left out or mended so far, in words for the user."""
        clock, name = self._sieve.clock, self.decoder.name
        counts = {
            "Dropouts, each crossed in a straight line": self.dropouts,
            "Late or repeated samples left out": clock.dropped,
            "Damaged or untracked samples left out": self._sieve.refused + self.decoder.damaged,
            "Jumps or stops of the sender's clock, bridged by ours": clock.resets,
        }
        notes = [f"{what}: {count:,}." for what, count in counts.items() if count]
        others = [each for each in self.decoder.names if each != name]
        if others and not self.address.name:
            notes.append(
                f"Followed {name!r}. For another of {listed(others)}, "
                f"give osc://NAME@{self.address.place}."
            )
        return notes
