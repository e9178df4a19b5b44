"""Sitting, lying and sleeping as choreographies. The key poses are the species'."""

from collections.abc import Callable

from purrform.actions.choreography import Choreography, get_up, stay
from purrform.actions.lying import lie_down
from purrform.actions.pose_timeline import Level, PoseTimeline
from purrform.actions.sitting import sit_down
from purrform.actions.sleeping import way_of_sleeping


def _change_level(
    s: PoseTimeline, level: Level, way: Callable[[PoseTimeline, Level], float]
) -> float:
    """An animal that lies with its legs elsewhere than a sit has them stands up between the two."""
    if level == "standing" or s.poses.lies_on_forearms:
        return way(s, level)
    rising = get_up(s, level)
    s.wait(rising)
    length = way(s, "standing")
    s.wait(-rising)
    return rising + length


def _sit_down(s: PoseTimeline, level: Level, time: float) -> float:
    return _change_level(s, level, sit_down)


def _lie_down(s: PoseTimeline, level: Level, time: float) -> float:
    return 0.0 if level == "lying" else _change_level(s, level, lie_down)


def _fall_asleep(s: PoseTimeline, level: Level, time: float) -> float:
    lying = max(0.0, _lie_down(s, level, time) - 1.2)
    s.wait(lying)
    return lying + way_of_sleeping(s).fall_asleep(s)


def _wake(s: PoseTimeline) -> float:
    return way_of_sleeping(s).wake(s)


def _hint_at_sitting(s: PoseTimeline, depth: float) -> None:
    s.accent(0.0, 0.9, hind=-0.45 * depth, hips=(0, -0.16 * depth), arch=0.6 * depth)
    s.accent(0.1, 1.0, front=-0.05 * depth, neck=(0, -0.15 * depth), tail=-0.6 * depth)


def _hint_at_lying(s: PoseTimeline, depth: float) -> None:
    s.accent(0.0, 0.9, hind=-0.36 * depth, arch=0.3 * depth)
    s.accent(0.1, 1.0, front=-0.36 * depth, neck=(0, 0.2 * depth), tail=-0.6 * depth)


def _hint_at_sleeping(s: PoseTimeline, depth: float) -> None:
    _hint_at_lying(s, depth)
    s.accent(0.0, 1.0, lids=1.0, neck=(0, 0.4 * depth), head=(0, 0.35 * depth, 0))


SIT = Choreography(_sit_down, stay, "sitting", _hint_at_sitting)
LIE = Choreography(_lie_down, stay, "lying", _hint_at_lying)
SLEEP = Choreography(_fall_asleep, _wake, "lying", _hint_at_sleeping, slowest=1.7)
