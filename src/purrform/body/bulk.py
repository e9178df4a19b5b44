"""How much room an animal takes up, and what it can get over or under."""

import math
from dataclasses import dataclass

import numpy as np

from purrform.body.model import BodyModel
from purrform.body.proportions import HAUNCH, HEAD, RIBS
from purrform.runtime.cache import cached_on_owner
from purrform.solver.legs import FRONT
from purrform.species.schema import Jumping

HEADROOM = 0.07  # hip heights that are kept between the body and a ceiling
NECK_DROP = 0.75  # the sine of the steepest that a ducking neck points down
_SINK = 0.32  # hip heights by which a supple animal with room under its belly can sink
_STIFF_SINK = 0.35  # the share of that which an animal with no flexibility manages
_HALF_BEND = 0.75  # the most radians between the headings of a cat's girdle and its middle
_STIFF_BEND = 0.4  # the share of that which a trunk with no flexibility keeps
_BELLY_CLEAR, _NARROWEST = 0.08, 0.16  # hip heights


@dataclass(frozen=True, eq=False)
class Bulk:
    """Lengths are hip heights, from the ground under the middle of the standing trunk."""

    flank: float  # half the width of the trunk, or of the stance if that is wider
    cheek: float  # half the width of the head
    span: float  # from the hips to the shoulders
    bend: float  # the most radians between the headings of either and of the middle
    poll: float  # ahead, to the head's joint
    nose: float  # ahead
    rump: float  # behind
    tail: float  # behind, if it were held straight out
    back: float  # height
    crown: float  # height of the ears or horns over the head's joint
    tall: float  # height of the head, ears and all
    sink: float  # by which the trunk can be lowered
    least: float  # the lowest ceiling that it can pass under
    jump: Jumping

    @property
    def side(self) -> float:
        """Half the width of a gap that it passes through."""
        return max(self.flank, self.cheek)


@cached_on_owner
def bulk_of(body: BodyModel) -> Bulk:
    rig, shape = body.solver_rig, body.proportions
    at_rest = np.tile(np.eye(4, 3), (body.volume.skins[HEAD].shape[1] // 4, 1))
    haunch, ribs, head = (body.volume.skins[region] @ at_rest for region in (HAUNCH, RIBS, HEAD))
    trunk, joint = np.vstack([haunch, ribs]), rig.rest[rig.head]
    head = np.vstack([head, joint])
    back = float(trunk[trunk[:, 2] < rig.girdles[FRONT, 2], 1].max(initial=shape.back))
    give = min(1.0, _STIFF_SINK + body.species.trunk.flexibility)
    sink = min(_SINK * give * body.limbs.crouch_range.min(), max(shape.belly - _BELLY_CLEAR, 0.0))
    crown, rump = head[:, 1].max() - joint[1], body.span / 2 + body.volume.rump
    ducked = joint[1] - shape.neck * (np.sin(shape.neck_rise) + NECK_DROP) + crown
    stance = np.abs(body.stance[:, 0]).max() + shape.foot_width / 2
    bending = _STIFF_BEND + (1 - _STIFF_BEND) * body.species.trunk.flexibility
    return Bulk(
        flank=float(max(body.volume.flank, stance, _NARROWEST)),
        cheek=float(max(np.abs(head[:, 0]).max(), _NARROWEST)),
        span=body.span,
        bend=bending * math.sqrt(body.limbs.supple) * _HALF_BEND,
        poll=float(joint[2] - rig.girdles[:, 2].mean()),
        nose=float(max(head[:, 2].max() - rig.girdles[:, 2].mean(), body.span / 2 + _NARROWEST)),
        rump=rump,
        tail=rump + shape.tail,
        back=back,
        crown=float(crown),
        tall=float(max(head[:, 1].max(), back)),
        sink=float(sink),
        least=float(max(max(back, ducked) - sink, np.ptp(head[:, 1])) + HEADROOM),
        jump=body.species.jump,
    )
