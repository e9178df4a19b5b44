"""Whole-body actions, such as sitting down."""

from dataclasses import dataclass

ACTION_NAMES = ("sit", "lie", "sleep", "stretch", "pant")


@dataclass(frozen=True)
class Cue:
    """An action that the user asked for, starting as the wand passes `time`, then `wait` later."""

    name: str
    time: float
    wait: float
    duration: float
