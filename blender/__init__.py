"""Purrform's Blender extension. It gives the scene to the command, and keys the result.

It runs in Blender's Python, so it imports nothing of the `purrform` package.
"""

import atexit

import bpy

from . import operators, panels, settings, studio

_register, _unregister = bpy.utils.register_classes_factory(
    (*settings.CLASSES, *operators.CLASSES, *panels.CLASSES)
)


def register() -> None:
    _register()
    bpy.types.Scene.purrform = bpy.props.PointerProperty(type=settings.Settings)
    bpy.types.WindowManager.purrform = bpy.props.PointerProperty(type=settings.Status)
    atexit.register(_stop_commands)


def unregister() -> None:
    _stop_commands()
    atexit.unregister(_stop_commands)
    del bpy.types.Scene.purrform, bpy.types.WindowManager.purrform
    _unregister()


def _stop_commands() -> None:
    operators.Job.abandon()
    studio.Studio.stop()
