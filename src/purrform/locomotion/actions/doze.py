"""Sleep on the breastbone with the chin down, for an animal too stout or too stiff to curl up."""

from purrform.locomotion.actions import lie
from purrform.locomotion.actions.action import Level
from purrform.locomotion.actions.score import Score
from purrform.locomotion.sizing.bulk import HEAD, RIBS


def doze_off(s: Score, level: Level, beats: float) -> float:
    lying = max(0.0, lie.lie_down(s, level, beats) - 1.2)
    s.wait(lying)
    pose = s.poses.doze
    # The head nods and is caught once, before it sinks for good beside the forelegs.
    s.accent(1.0, 4.6, lids=0.7, neck=(0, 0.25), head=(0, 0.25, 0))
    s.move(1.2, 7.0, bend=pose.bend * s.habits.arch, arch=pose.arch, busy=1.0)
    s.move(3.6, 9.4, neck=pose.neck, head=pose.head)
    s.move(5.0, 9.0, lids=1.0, ears=(0.3, 0.15), asleep=1.0)
    s.rest(10.0, RIBS, HEAD)
    return lying + 10.0


def wake_from_doze(s: Score) -> float:
    s.accent(0.0, 1.4, ears=(0.3, 0.2))
    s.move(0.3, 2.2, lids=0.2, asleep=0.0, ears=0.0)
    s.move(
        0.8,
        4.4,
        neck=s.neck(s.poses.lie),
        head=s.poses.lie.head,
        busy=0.0,
        bend=0.0,
        arch=s.poses.lie.arch,
    )
    return 4.4
