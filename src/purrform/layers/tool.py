"""The one interface that every tool has."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from purrform.body.model import BodyModel
from purrform.geometry.arrays import Floats
from purrform.solver.channels import ActingOffsets

MEMORY = 4.5  # time units that a tool may look back
COLUMN = ActingOffsets.columns()
Offsets = dict[int, Floats]  # by `COLUMN`, with a value for each sample


@dataclass(frozen=True, eq=False)
class Stroke:
    """A clip's wand, evenly sampled, as an offset from where it began.

    Axes are left, up and forward. An arm's sweep is about 1, and nothing gets beyond 1.5.
    """

    move: Floats  # (samples, 3)
    turn: Floats  # (samples, 3): about those axes, so nose down, nose left and left side up
    step: float  # time units from one sample to the next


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
    path, so a tool that needs a place on the stage has `captured_goals`. That maps columns of its
    offsets to columns of the goals, whose values at the clip's start multiply them.
    """

    name: str
    act: Callable[[Stroke, Subject], Offsets]
    response: float  # time units over which a jerk of the wand is spread
    needs: Literal["leg", "joint", "head", "tail"] | None = None
    captured_goals: Callable[[Subject], dict[int, int]] | None = None
