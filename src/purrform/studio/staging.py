"""A take together with its plan. Unlike the engine, the studio can play a take with no path."""

from dataclasses import dataclass

import numpy as np

from purrform.layers.clips import Place
from purrform.rig.model import Rig
from purrform.stage.ground import Stage
from purrform.take.document import Take
from purrform.take.plan import Plan, plan
from purrform.wand.recording import Recording

_STAND = Recording(np.array([0.0, 1e-3]), np.zeros((2, 3)))


@dataclass(frozen=True, eq=False)
class Staged:
    take: Take
    plan: Plan

    @property
    def duration(self) -> float:
        """Seconds. There are none until the take has a path, an action or a clip."""
        take = self.take
        return self.plan.duration if take.paths or take.actions or take.layers else 0.0

    def time_of(self, place: Place) -> float:
        return self.plan._travel.timeline.time_of(place)

    def end_of(self, path: int) -> float:
        """When the animal gets to the end of a path."""
        return self.time_of(Place(path, float(self.take.paths[path].recording.times[-1])))

    def place_at(self, seconds: float) -> Place:
        return self.plan._travel.timeline.place_at(seconds)


def new_take() -> Take:
    return Take(stage=Stage.playroom())


def playable(take: Take) -> Take:
    """The take itself, or if it has no path, one in which the animal stands at the origin."""
    return take if take.paths else take.with_path(_STAND)


def stage(take: Take) -> Staged:
    return Staged(take, plan(playable(take)))


def rehearse(rig: Rig) -> None:
    """Run each kernel once, so that none is compiled or loaded in the middle of a performance."""
    walk = Recording(np.array([0.0, 1.0]), np.array([[0.0, 0, 0], [0, 0, 3 * rig.hip_height]]))
    planned = plan(Take(rig, Stage.playroom()).with_path(walk).with_layer("head-aim", walk))
    planned.bird(0.5)
