"""What the gaits that come from clips do to the trunk's goals. The solver adds the rest."""

from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

from purrform.body.model import BodyModel
from purrform.geometry.arrays import Bools, Floats
from purrform.geometry.filters import ease
from purrform.locomotion.footsteps.clip_steps import Playing
from purrform.locomotion.footsteps.gait_selection import Blend
from purrform.locomotion.footsteps.swing import Paws
from purrform.locomotion.posture import height_limits
from purrform.locomotion.posture.trunk import Trunk
from purrform.solver.channels import LegGoals
from purrform.solver.clip_poses import DISPLACED

_BOUNCE = 0.7  # the share that a full `Style.bounce` adds to a clip's own
_CROUCH = 0.27  # hip heights by which a full crouch lowers a girdle
_SLANT = 1.3  # height that a girdle needs, for each length by which a slanting leg falls short


def bounce(played: Playing, blend: Blend, paws: Paws, springy: Floats, trunk: Trunk) -> None:
    """Move the girdles as the clips do, and tell the solver the stride's phase.

    The phase is the legs' mean. Where they are out of step with each other, it counts for less.
    """
    clocks = paws.cycle + blend.of("phases")
    phase = played.body * np.exp(2j * np.pi * clocks).mean(axis=1)
    rises = played.at(lambda gait: gait.stride.rises, np.angle(phase) / (2 * np.pi))
    trunk.lower(-(np.abs(phase) * (1 + _BOUNCE * springy))[:, None] * rises)
    played.goals.body.cos, played.goals.body.sin = phase.real, phase.imag


def keep_in_reach(
    body: BodyModel, played: Playing, trunk: Trunk, legs: LegGoals, down: Bools, shift: Floats
) -> None:
    """As the usual limit, but a clip may stretch its own legs further than the leg IK does.

    It also has a balance of its own, so it takes the place of some of the `shift`.
    """
    shift *= 1 - played.body[:, None]
    spare = played.of(lambda gait: (gait.stride.longest - body.limbs.max_extension).clip(0))
    spare *= _SLANT * played.made_legs[:, None]
    trunk.lower(spare)
    height_limits.keep_in_reach(body, trunk, legs, down, shift)
    trunk.lower(-spare)


def give_way(played: Playing, crouch: Floats, ducked: Floats) -> None:
    """Leave to the leg IK the legs of a girdle that a style or a ceiling holds low."""
    lowered = _CROUCH * np.abs(crouch)[:, None] + ducked
    played.goals.legs.values[:] *= np.tile(ease(lowered, *DISPLACED), 2)[..., None]


@contextmanager
def undodged(played: Playing | None, legs: LegGoals) -> Iterator[None]:
    """Undo what is done meanwhile to paws in their own clip, whose maker has spaced them."""
    made = legs.ball.plan.copy() if played else None
    yield
    if played and made is not None:
        legs.ball.plan[:] += played.made_legs[:, None, None] * (made - legs.ball.plan)
