"""The body in a jump: crouch, rise, drive, stretch, tuck, reach and absorb."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from purrform.geometry.arrays import Floats
from purrform.geometry.filters import ease, smooth
from purrform.locomotion.chunks import TICKS_PER_UNIT
from purrform.locomotion.trajectory.jump_arc import JumpArc

PREPARE, RECOVER = 4.0, 4.5  # beats before and after a flight that the body feels it
_STAGGER = np.array([0.0, 0.0, 0.06, 0.13])  # beats by which the right paws follow the left
# How far above their standing heights the hips leave the ground and the shoulders meet it.
_LEAVING, _MEETING = 0.03, 0.0


@dataclass(frozen=True)
class TimedJump:
    """A leap with its times: from the last hind paw leaving to the first front paw landing."""

    leave: float
    land: float
    arc: JumpArc
    sweep: float  # how far a planted paw can travel, beside a cat's
    wanting: float  # slack that the hind legs lack, so that they must let go a little sooner

    @property
    def sink(self) -> float:
        """Downward speed on landing."""
        return self.land - self.leave - self.arc.climb

    @property
    def contact(self) -> float:
        """Beats that a paw can stay down at the flight's speed."""
        return min(1.3, 0.92 * self.sweep / self.arc.speed)

    @cached_property
    def liftoff_times(self) -> Floats:
        rear = max(0.5 * self.contact, min(0.9, 1.7 * self.arc.tilts[0] / self.arc.climb))
        early = min(1.4 * self.wanting / self.arc.climb, 0.2 * self.contact)
        return np.asarray(
            self.leave - np.array([early, rear, early, rear]) - _STAGGER[[2, 3, 0, 1]]
        )

    @cached_property
    def touchdown_times(self) -> Floats:
        late = max(0.3, min(0.9, 1.6 * self.arc.tilts[1] / max(self.sink, 0.3)))
        return np.asarray(
            self.land + np.array([late, 0.0, late, 0.0]) + _STAGGER * min(1.0, self.contact)
        )

    @cached_property
    def last_stances(self) -> Floats:
        """The middle of each leg's stance before the flight."""
        return self.liftoff_times - self.contact / 2

    @cached_property
    def first_stances(self) -> Floats:
        return self.touchdown_times + self.contact / 2

    def share(self, times: Floats) -> Floats:
        """How far the jump has taken over from the gait."""
        gather = ease(times, self.leave - PREPARE, self.leave - 1.0)
        return gather * ease(times, self.land + RECOVER, self.land + 0.8)

    def tilt(self, times: Floats) -> Floats:
        """Radians nose up, in the air."""
        u = np.clip((times - self.leave) / (self.land - self.leave), -0.1, 1.1)
        up, down = self.arc.tilts
        return np.asarray(up - (up + down) * (0.45 * u + 0.55 * ease(u)))

    def heights(
        self, times: Floats, span: float, before: Floats, after: Floats, sinks: Floats
    ) -> Floats:
        """Hips and shoulders above their standing heights over level 0, (times, 2).

        `before` and `after` are the ground under each girdle's paws at either end. In the air
        the point between the girdles follows a parabola under exactly 1 g.
        `sinks` scales the crouch.
        """
        duration, (up, down) = self.land - self.leave, self.arc.tilts
        start = before[0] + _LEAVING + span / 2 * math.sin(up)
        end = after[1] + _MEETING + span / 2 * math.sin(down)
        climb = (end - start) / duration + duration / 2

        # Each end of the flight is also looked at, and a moment beyond it, to find its speed.
        when = np.concatenate([times, [self.leave, self.leave - 1e-3, self.land, self.land + 1e-3]])
        elapsed, half = when - self.leave, span / 2 * np.sin(self.tilt(when))
        middle = start + elapsed * (climb - elapsed / 2)
        flying = np.array([middle - half, middle + half]).T
        heights = flying[:-4]
        for edge, way, (there, beyond), ground, depth in (
            (self.leave, -1.0, flying[-4:-2], before, (1.15, 0.75)),
            (self.land, 1.0, flying[-2:], after, (0.85, 1.0)),
        ):
            falling = (there - beyond) / 1e-3
            low = ground - (0.11 + 0.11 * min(max(sum(falling) / 2, 0.0), 3.0)) * sinks * depth
            outside = way * (times - edge) > 0
            heights[outside] = _absorb(way * (times[outside] - edge), there, falling, low)
        return heights

    def arch(self, times: Floats) -> Floats:
        """The spine: gathered to push, stretched on the way up, gathered again to land. By tick."""
        air = self.land - self.leave
        keys = [
            (self.leave - PREPARE, 0.0),
            (self.leave - 0.3 - 0.55 * self.contact, 0.75),
            (self.leave + 0.1 * air, -0.75),
            (self.leave + 0.5 * air, -0.1),
            (self.land, 0.12),
            (self.land + 0.85, 0.75),
            (self.land + RECOVER - 2, 0.0),
        ]
        when, arch = np.array(keys).T
        return smooth(np.interp(times, when, arch), 0.16 * TICKS_PER_UNIT)


def _absorb(elapsed: Floats, height: Floats, falling: Floats, low: Floats) -> Floats:
    """Bring falling girdles smoothly to rest at `low`. Run backwards, it is the push."""
    depth = np.maximum(height - low, 0.05)
    duration = np.minimum(2.05 * depth / np.maximum(falling, 1e-3), 1.5)
    u = np.minimum(elapsed[:, None] / duration, 1.0)
    heights: Floats = height - depth * ease(u) - falling * duration * u * (1 - u) ** 2
    return heights
