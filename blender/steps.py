"""Long work is a generator of short steps, between which Blender draws and the user may edit.

An Undo frees Blender's data, so a step never keeps an object for the next. It keeps the name.
"""

from collections.abc import Generator
from typing import Any, NamedTuple, TypeAlias, TypeVar

import bpy

T = TypeVar("T")


class Progress(NamedTuple):
    text: str
    done: float = 0.0  # from 0 to 1
    is_waiting: bool = False  # for the command or the user, so there is no hurry to go on


Steps: TypeAlias = Generator[Progress, None, T]


class Refusal(Exception):
    """Why the work cannot be done, and what to do about it, in words for the user."""


def named(name: str) -> Any:
    """An object of the scene."""
    if (found := bpy.context.scene.objects.get(name)) is None:
        raise Refusal(f'"{name}" is not in this scene. It may have been renamed or deleted.')
    return found


def until_mode(*modes: str) -> Steps[None]:
    """Wait for a mode in which Undo records changes to objects and Actions."""
    while bpy.context.mode not in modes:
        yield Progress("Go to Object Mode to finish", 1.0, is_waiting=True)
