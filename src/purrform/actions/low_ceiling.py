"""Actions under a ceiling that is too low to sit up under. Lengths are hip heights."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from purrform.actions.site import Site
from purrform.body.bulk import HEADROOM, bulk_of
from purrform.body.model import BodyModel
from purrform.locomotion.trajectory.requests import TimedAction
from purrform.solver.channels import Goals
from purrform.solver.legs import FRONT

_UPRIGHT = ("sit", "stretch")
_SHORTEST_NECK = 0.2


def is_low(body: BodyModel, site: Site) -> bool:
    """Whether an animal that stands on a site has to duck."""
    if not site.terrain.has_mesh:
        return False
    spots = np.outer(np.linspace(0, body.span + body.neck, 6), [0, 1])
    plane = site.plane(spots)
    headroom = site.terrain.ceiling(site.on_stage(spots), plane) - plane
    return bool(headroom.min() < bulk_of(body).tall + HEADROOM)


def lying_instead(actions: Sequence[TimedAction]) -> list[TimedAction]:
    return [replace(each, name="lie") if each.name in _UPRIGHT else each for each in actions]


def stay_ducked(body: BodyModel, goals: Goals, standing: Goals) -> None:
    """Let the head come up only as far as the chest has gone down, and the back not arch."""
    sunk = (standing.masses[FRONT].y - goals.masses[FRONT].y).clip(0)
    freed = sunk / max(body.neck, _SHORTEST_NECK)
    goals.neck.pitch = np.maximum(goals.neck.pitch, standing.neck.pitch - freed)
    goals.ears.back = np.maximum(goals.ears.back, standing.ears.back - freed[:, None])
    goals.arch = np.minimum(goals.arch, standing.arch + freed)
