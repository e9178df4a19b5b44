"""A take together with its plan. Unlike the engine, the studio can play a take with no path."""

from dataclasses import dataclass

import numpy as np

from purrform.layers.clips import Place
from purrform.rig.model import Rig
from purrform.stage.ground import Stage
from purrform.studio.identities import Ids
from purrform.take.document import Take
from purrform.take.plan import Plan, plan
from purrform.take.timeline import Timeline
from purrform.take.warming import compile_once, plan_everything
from purrform.wand.recording import Recording

_STAND = Recording(np.array([0.0, 1e-3]), np.zeros((2, 3)))


@dataclass(frozen=True, eq=False)
class Staged:
    take: Take
    plan: Plan
    ids: Ids

    @property
    def duration(self) -> float:
        """Seconds. There are none until the take has a path, an action or a clip."""
        take = self.take
        return self.plan.duration if take.paths or take.actions or take.layers else 0.0

    @property
    def timeline(self) -> Timeline:
        return self.plan._travel.timeline

    def time_of(self, place: Place) -> float:
        return self.timeline.time_of(place)

    def end_of(self, path: int) -> float:
        """When the animal gets to the end of a path."""
        return self.time_of(Place(path, float(self.take.paths[path].recording.times[-1])))

    def action_times(self) -> list[float]:
        """When each action starts, which is only near its place: the animal stops for it first."""
        timeline = self.timeline
        beat, starts = timeline.build.beat, []
        free = [
            (bout.name, shot.start + bout.start * beat, shot.start + bout.end * beat)
            for shot in timeline.shots
            for bout in shot.pace.bouts
        ]
        for action in self.take.actions:
            time = self.time_of(action.at)
            own = [bout for bout in free if bout[0] == action.name]
            if nearest := min(own, key=lambda b: max(b[1] - time, time - b[2]), default=None):
                free.remove(nearest)
            starts.append(nearest[1] if nearest else time)
        return starts

    def place_at(self, seconds: float) -> Place:
        return self.timeline.place_at(seconds)


def new_take() -> Take:
    return Take(stage=Stage.playroom())


def playable(take: Take) -> Take:
    """The take itself, or if it has no path, one in which the animal stands at the origin."""
    return take if take.paths else take.with_path(_STAND)


def stage(take: Take, ids: Ids | None = None, before: Staged | None = None) -> Staged:
    """The take as it was `before` an edit saves some planning."""
    planned = plan(playable(take), reuse=before.plan if before else None)
    return Staged(take, planned, ids or Ids().after(take))


def rehearse(rig: Rig) -> None:
    """Run each kernel once, so that none is compiled or loaded in the middle of a performance."""
    compile_once()
    plan_everything(rig).bird(0.5)
