"""The one interface that every tool has."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from purrform.body.model import BodyModel
from purrform.geometry.arrays import Floats
from purrform.geometry.curves import lengths
from purrform.geometry.filters import ease
from purrform.geometry.vec_quat import Point
from purrform.solver.channels import ActingOffsets, LegOffsets

COLUMN = ActingOffsets.columns()
Offsets = dict[int, Floats]  # by `COLUMN`, with a value for each sample


@dataclass(frozen=True, eq=False)
class Stroke:
    """A clip's wand, evenly sampled, as an offset from where it began.

    Axes are left, up and forward. An arm's sweep is about 1, and nothing gets beyond 1.5.
    """

    move: Floats  # (samples, 3)
    turn: Floats  # (samples, 3): about those axes, so nose down, nose left and left side up
    step: float  # beats from one sample to the next


@dataclass(frozen=True, eq=False)
class Subject:
    """What a layer acts on."""

    body: BodyModel
    leg: int  # -1 unless the tool needs one
    joint: int  # likewise


@dataclass(frozen=True)
class Tool:
    """Turns a stroke into offsets for one stage of the pose. A still wand must give none.

    `act` may look back, but not ahead, and by no more than `MEMORY`. It knows nothing of the
    path: `captured_goals` names columns of its offsets, each with a column of the goals at the clip's
    start by which it is then multiplied.
    """

    name: str
    act: Callable[[Stroke, Subject], Offsets]
    response: float  # beats over which a jerk of the wand is spread
    needs: Literal["leg", "joint", "head", "tail"] | None = None
    captured_goals: Callable[[Subject], dict[int, int]] | None = None


MEMORY = 4.5  # beats


RANGE = 1.5  # hip heights: from the ground to over the head
RESPONSE = 0.8


def reach_out(stroke: Stroke, leg: LegOffsets, target: Point) -> tuple[Floats, Offsets]:
    """How far the tool has taken a paw over, and its offsets. `leg` and `target` hold columns.

    A wand that has barely moved leaves the paw to the gait, so a planted one stays planted.
    """
    grip = ease(lengths(stroke.move), 0.01, 0.22)
    offsets = dict(zip(target.values, RANGE * grip * stroke.move.T, strict=True))
    offsets[leg.swivel] = grip * (stroke.turn[:, 1] + stroke.turn[:, 2])
    offsets[leg.fold] = grip * stroke.turn[:, 0]
    return grip, offsets
