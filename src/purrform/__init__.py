"""Purrform: draw or walk a path, and a four-legged animal follows it.

The names in `__all__` are the whole public API. They load on first use, so that the command line
starts without NumPy or Numba.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from purrform.errors import PurrformError
    from purrform.export.animating import animate
    from purrform.export.writing import export as write
    from purrform.layers.clips import Clip, Layer, Place
    from purrform.locomotion.style import ForcedGait, Style
    from purrform.rig.loading import load_rig
    from purrform.rig.model import Rig
    from purrform.rig.skeleton import Motion
    from purrform.stage.bird import Hit
    from purrform.stage.ground import Block, Stage
    from purrform.stage.post import Post
    from purrform.studio.launch import run_studio
    from purrform.take.document import Take
    from purrform.take.paths import Action, Jump
    from purrform.take.plan import Plan, plan
    from purrform.take.purr.layering import AddedLayer, add_layer
    from purrform.take.purr.saving import load, save
    from purrform.wand.reading import curve_from_points, read_curve, read_wand
    from purrform.wand.recording import Recording

_HOMES = {
    "AddedLayer": "take.purr.layering.AddedLayer",
    "Action": "take.paths.Action",
    "Block": "stage.ground.Block",
    "Clip": "layers.clips.Clip",
    "ForcedGait": "locomotion.style.ForcedGait",
    "Layer": "layers.clips.Layer",
    "Place": "layers.clips.Place",
    "Style": "locomotion.style.Style",
    "Hit": "stage.bird.Hit",
    "Jump": "take.paths.Jump",
    "Motion": "rig.skeleton.Motion",
    "Plan": "take.plan.Plan",
    "Post": "stage.post.Post",
    "PurrformError": "errors.PurrformError",
    "Recording": "wand.recording.Recording",
    "Rig": "rig.model.Rig",
    "Stage": "stage.ground.Stage",
    "Take": "take.document.Take",
    "add_layer": "take.purr.layering.add_layer",
    "animate": "export.animating.animate",
    "curve_from_points": "wand.reading.curve_from_points",
    "load": "take.purr.saving.load",
    "load_rig": "rig.loading.load_rig",
    "plan": "take.plan.plan",
    "read_curve": "wand.reading.read_curve",
    "read_wand": "wand.reading.read_wand",
    "run_studio": "studio.launch.run_studio",
    "save": "take.purr.saving.save",
    "write": "export.writing.export",
}

__all__ = [
    "Action",
    "AddedLayer",
    "Block",
    "Clip",
    "ForcedGait",
    "Hit",
    "Jump",
    "Layer",
    "Motion",
    "Place",
    "Plan",
    "Post",
    "PurrformError",
    "Recording",
    "Rig",
    "Stage",
    "Style",
    "Take",
    "add_layer",
    "animate",
    "curve_from_points",
    "load",
    "load_rig",
    "plan",
    "read_curve",
    "read_wand",
    "run_studio",
    "save",
    "write",
]


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'purrform' has no attribute {name!r}")
    module, _, attribute = _HOMES[name].rpartition(".")
    return getattr(import_module(f"purrform.{module}"), attribute)


def __dir__() -> list[str]:
    return __all__
