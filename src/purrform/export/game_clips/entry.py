"""A named clip, and how it joins the others."""

from dataclasses import dataclass

from purrform.actions.pose_timeline import Event
from purrform.export.game_clips.goal_clip import GoalClip

LOOP = "-loop"  # Godot loops an animation whose name ends so
IDLE = "idle" + LOOP


@dataclass(frozen=True, eq=False)
class ClipEntry:
    """A clip before it is solved."""

    name: str
    goal_clip: GoalClip
    before: str | None = None  # a clip on whose last pose it begins
    after: str | None = None  # and one on whose first pose it ends
    events: tuple[Event, ...] = ()  # in the goal clip's time. Those outside its span do not count.
    is_stride: bool = False  # it is one stride of a gait, so it may blend with another

    @property
    def repeats(self) -> bool:
        return self.after == self.name


def held_names(name: str) -> tuple[str, str, str]:
    """The clips of an action that is held: the way in, the hold and the way out."""
    return name, f"{name}-hold{LOOP}", f"{name}-get-up"


def loop_entry(name: str, goal_clip: GoalClip, events: tuple[Event, ...] = ()) -> ClipEntry:
    return ClipEntry(name + LOOP, goal_clip, name + LOOP, name + LOOP, events)
