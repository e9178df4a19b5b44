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
    from purrform.rig.loading import load_rig
    from purrform.rig.model import Rig
    from purrform.rig.skeleton import Motion
    from purrform.stage.ground import Block, Stage
    from purrform.stage.post import Post
    from purrform.take.document import Take
    from purrform.take.paths import Jump
    from purrform.take.plan import Plan, plan
    from purrform.take.purr import load, save
    from purrform.wand.reading import curve_from_points, read_curve
    from purrform.wand.recording import Recording

_HOMES = {
    "Block": "stage.ground.Block",
    "Jump": "take.paths.Jump",
    "Motion": "rig.skeleton.Motion",
    "Plan": "take.plan.Plan",
    "Post": "stage.post.Post",
    "PurrformError": "errors.PurrformError",
    "Recording": "wand.recording.Recording",
    "Rig": "rig.model.Rig",
    "Stage": "stage.ground.Stage",
    "Take": "take.document.Take",
    "animate": "export.animating.animate",
    "curve_from_points": "wand.reading.curve_from_points",
    "load": "take.purr.load",
    "load_rig": "rig.loading.load_rig",
    "plan": "take.plan.plan",
    "read_curve": "wand.reading.read_curve",
    "save": "take.purr.save",
    "write": "export.writing.export",
}

__all__ = [
    "Block",
    "Jump",
    "Motion",
    "Plan",
    "Post",
    "PurrformError",
    "Recording",
    "Rig",
    "Stage",
    "Take",
    "animate",
    "curve_from_points",
    "load",
    "load_rig",
    "plan",
    "read_curve",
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
