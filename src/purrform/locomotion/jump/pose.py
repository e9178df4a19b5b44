"""The body through a jump: the crouch and push, the ballistic flight, and the landing."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from purrform.geometry.arrays import Floats
from purrform.geometry.filters import ease
from purrform.geometry.vec_quat import clipped
from purrform.locomotion.chunks import blur
from purrform.locomotion.trajectory.jump_arc import JumpArc
from purrform.solver.legs import FRONT, HIND, LF, LH, RF, RH

_STANCE = 0.92  # hip heights that a cat's body passes over a paw in the stances beside a flight
_LEAVING = 0.03  # hip heights above their standing height at which the hips leave the ground
_CROUCH, _CROUCH_PER_SPEED, _FASTEST_FALL = 0.11, 0.11, 3.0  # hip heights, by the vertical speed
_PUSHING, _ABSORBING = (1.15, 0.75), (0.85, 1.0)  # each girdle's share of that crouch
_HOOFED_CROUCH = 0.7  # the share of that crouch that long, straight legs make
_LEAST_DEPTH, _SOFTNESS = 0.05, 2.05  # hip heights; a crouch's time over that at a steady speed
_EVEN_TILT, _OVERRUN = 0.45, 0.1  # shares: of the pitching that is steady, and of the flight
# The rest are time units.
PREPARE, RECOVER = 4.0, 4.5  # before and after a flight, in which the jump blends with the gait
_PREPARED, _RECOVERING = 1.0, 0.8  # and in which it has the body to itself
_LONGEST_CONTACT, _LONGEST_CROUCH, _ARCH_BLUR = 1.3, 1.5, 0.16
_NOD_BLUR = 0.25
_STAGGER = np.array([0.0, 0.0, 0.06, 0.13])  # by which the right paws follow the left
_PAIR_GAP = (0.3, 0.9)  # the least and most between the front paws and the hind
# These turn a tilt or a slack, over a vertical speed, into a time: for the front paws to lift
# early, for straight hind legs to let go early, and for the hind paws to land late.
_REARING, _LETTING_GO, _TRAILING = 1.7, 1.4, 1.6
_MOST_EARLY, _SLOWEST_SINK = 0.2, 0.3  # limits on those: a share of the contact, and a speed


@dataclass(frozen=True)
class TimedJump:
    """An arc with its times: from the last hind paw leaving to the first front paw landing."""

    leave: float
    land: float
    arc: JumpArc
    sweep: float  # how far a planted paw can sweep, relative to a cat's
    missing_slack: float  # of the hind legs, which must let go a little sooner for it
    hoofed: bool = False  # it rounds its back and neck over the top, on legs that give little
    after: float = -math.inf  # when the jump before it lands, until which that one has the body

    @property
    def contact(self) -> float:
        """How long a paw can stay down at the flight's speed."""
        return min(_LONGEST_CONTACT, _STANCE * self.sweep / self.arc.speed)

    @cached_property
    def liftoff_times(self) -> Floats:
        climb, contact = self.arc.climb, self.contact
        front = max(contact / 2, min(_PAIR_GAP[1], _REARING * self.arc.tilts[0] / climb))
        hind = min(_LETTING_GO * self.missing_slack / climb, _MOST_EARLY * contact)
        return np.asarray(self.leave - np.tile([hind, front], 2) - _STAGGER[[RH, RF, LH, LF]])

    @cached_property
    def touchdown_times(self) -> Floats:
        sink = max(self.land - self.leave - self.arc.climb, _SLOWEST_SINK)
        hind = clipped(_TRAILING * self.arc.tilts[1] / sink, *_PAIR_GAP)
        return np.asarray(self.land + np.tile([hind, 0.0], 2) + _STAGGER * min(1.0, self.contact))

    @cached_property
    def last_stances(self) -> Floats:
        """The middle of each leg's stance before the flight."""
        return self.liftoff_times - self.contact / 2

    @cached_property
    def first_stances(self) -> Floats:
        return self.touchdown_times + self.contact / 2

    def share(self, times: Floats) -> Floats:
        """How far the jump has taken over from the gait."""
        begins = max(self.leave - PREPARE, min(self.after, self.leave - _PREPARED))
        gather = ease(times, begins, max(self.leave - _PREPARED, (begins + self.leave) / 2))
        return gather * ease(times, self.land + RECOVER, self.land + _RECOVERING)

    def tilt(self, times: Floats) -> Floats:
        """Radians nose up, in the air."""
        u = ((times - self.leave) / (self.land - self.leave)).clip(-_OVERRUN, 1 + _OVERRUN)
        up, down = self.arc.tilts
        return np.asarray(up - (up + down) * (_EVEN_TILT * u + (1 - _EVEN_TILT) * ease(u)))

    def heights(
        self, times: Floats, span: float, before: Floats, after: Floats, crouch_range: Floats
    ) -> Floats:
        """Hips and shoulders above their standing heights over level 0, (times, 2).

        `before` and `after` are each girdle's support height at either end. In the air, the point
        between the girdles follows a parabola under exactly 1 g.
        """
        duration, (up, down) = self.land - self.leave, self.arc.tilts
        start = before[HIND] + _LEAVING + span / 2 * math.sin(up)
        end = after[FRONT] + span / 2 * math.sin(down)
        climb = (end - start) / duration + duration / 2

        # Each end of the flight is also looked at, and a moment beyond it, to find its speed.
        when = np.concatenate([times, [self.leave, self.leave - 1e-3, self.land, self.land + 1e-3]])
        elapsed, half = when - self.leave, span / 2 * np.sin(self.tilt(when))
        middle = start + elapsed * (climb - elapsed / 2)
        flying = np.array([middle - half, middle + half]).T
        heights = flying[:-4]
        for edge, way, (there, beyond), support_height, shares in (
            (self.leave, -1.0, flying[-4:-2], before, _PUSHING),
            (self.land, 1.0, flying[-2:], after, _ABSORBING),
        ):
            falling, outside = (there - beyond) / 1e-3, way * (times - edge) > 0
            crouch = _CROUCH + _CROUCH_PER_SPEED * clipped(sum(falling) / 2, 0.0, _FASTEST_FALL)
            crouch *= _HOOFED_CROUCH if self.hoofed else 1.0
            low = support_height - crouch * crouch_range * shares
            heights[outside] = _absorb(way * (times[outside] - edge), there, falling, low)
        return heights

    def arch(self, times: Floats) -> Floats:
        """The spine's arch at each tick: gathered to push, stretched, and gathered to land."""
        air = self.land - self.leave
        keyframes = [  # time, and arch from -1 to 1
            (self.leave - PREPARE, 0.0),
            (self.leave - 0.3 - 0.55 * self.contact, 0.75),
            (self.leave + 0.1 * air, -0.75),
            (self.leave + 0.5 * air, 1.0 if self.hoofed else -0.1),
            (self.land, 0.12),
            (self.land + 0.85, 0.75),
            (self.land + RECOVER - 2, 0.0),
        ]
        return blur(np.interp(times, *np.array(keyframes).T), _ARCH_BLUR)

    def nod(self, times: Floats) -> Floats:
        """Radians that a hoofed animal's neck dips: it reaches down over the top of its jump."""
        air = self.land - self.leave
        keyframes = [  # time, and radians
            (self.leave - 2.0, 0.0),
            (self.leave - 0.6, -0.15),
            (self.leave + 0.45 * air, 0.55),
            (self.land, -0.3),
            (self.land + 1.0, 0.1),
            (self.land + 2.2, 0.0),
        ]
        return blur(np.interp(times, *np.array(keyframes).T), _NOD_BLUR)


def _absorb(elapsed: Floats, height: Floats, falling: Floats, low: Floats) -> Floats:
    """Bring falling girdles smoothly to rest at `low`. Run backwards, it is the push."""
    depth = np.maximum(height - low, _LEAST_DEPTH)
    duration = np.minimum(_SOFTNESS * depth / np.maximum(falling, 1e-3), _LONGEST_CROUCH)
    u = np.minimum(elapsed[:, None] / duration, 1.0)
    heights: Floats = height - depth * ease(u) - falling * duration * u * (1 - u) ** 2
    return heights
