"""Purrform: draw or walk a path, and a four-legged animal follows it.

The names in `__all__` are the whole public API. They load on first use, so that the command line
starts without NumPy or Numba.
"""

from importlib import import_module
from types import FunctionType
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from purrform.batch.running import BatchResult, run_batch
    from purrform.cycles.algebra import CYCLES, Cycle, Player
    from purrform.cycles.clock.making import clock
    from purrform.cycles.race.racing import RaceResult, race
    from purrform.cycles.sources import make_sprites
    from purrform.cycles.sprites import Loop, Sprites
    from purrform.cycles.template import write_template
    from purrform.cycles.writing.folder import write_sprites
    from purrform.errors import PurrformError
    from purrform.export.animating import animate
    from purrform.export.clips.spans import TakeLoop
    from purrform.export.clips.writing import write_clips, write_loop
    from purrform.export.describing import describe_rig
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
    from purrform.study.scoring import StudyResult, score_study
    from purrform.take.document import Take
    from purrform.take.paths import Action, Jump
    from purrform.take.plan import Plan, plan
    from purrform.take.purr.layering import AddedLayer, add_layer
    from purrform.take.purr.saving import load, save
    from purrform.wand.reading import curve_from_points, read_curve, read_wand
    from purrform.wand.recording import Recording
    from purrform.wand.trackers.recorder import Recorded, record

_HOMES = {
    "Action": "take.paths.Action",
    "AddedLayer": "take.purr.layering.AddedLayer",
    "BatchResult": "batch.running.BatchResult",
    "Block": "stage.ground.Block",
    "CYCLES": "cycles.algebra.CYCLES",
    "Clip": "layers.clips.Clip",
    "Cycle": "cycles.algebra.Cycle",
    "ForcedGait": "locomotion.style.ForcedGait",
    "Hit": "stage.bird.Hit",
    "Jump": "take.paths.Jump",
    "Layer": "layers.clips.Layer",
    "Loop": "cycles.sprites.Loop",
    "Motion": "rig.skeleton.Motion",
    "Place": "layers.clips.Place",
    "Plan": "take.plan.Plan",
    "Player": "cycles.algebra.Player",
    "Post": "stage.post.Post",
    "PurrformError": "errors.PurrformError",
    "RaceResult": "cycles.race.racing.RaceResult",
    "Recorded": "wand.trackers.recorder.Recorded",
    "Recording": "wand.recording.Recording",
    "Rig": "rig.model.Rig",
    "Sprites": "cycles.sprites.Sprites",
    "Stage": "stage.ground.Stage",
    "StudyResult": "study.scoring.StudyResult",
    "Style": "locomotion.style.Style",
    "Take": "take.document.Take",
    "TakeLoop": "export.clips.spans.TakeLoop",
    "add_layer": "take.purr.layering.add_layer",
    "animate": "export.animating.animate",
    "clock": "cycles.clock.making.clock",
    "curve_from_points": "wand.reading.curve_from_points",
    "load": "take.purr.saving.load",
    "describe_rig": "export.describing.describe_rig",
    "load_rig": "rig.loading.load_rig",
    "make_sprites": "cycles.sources.make_sprites",
    "plan": "take.plan.plan",
    "race": "cycles.race.racing.race",
    "read_curve": "wand.reading.read_curve",
    "read_wand": "wand.reading.read_wand",
    "record": "wand.trackers.recorder.record",
    "run_batch": "batch.running.run_batch",
    "run_studio": "studio.launch.run_studio",
    "save": "take.purr.saving.save",
    "score_study": "study.scoring.score_study",
    "write": "export.writing.export",
    "write_clips": "export.clips.writing.write_clips",
    "write_loop": "export.clips.writing.write_loop",
    "write_sprites": "cycles.writing.folder.write_sprites",
    "write_template": "cycles.template.write_template",
}

__all__ = [
    "CYCLES",
    "Action",
    "AddedLayer",
    "BatchResult",
    "Block",
    "Clip",
    "Cycle",
    "ForcedGait",
    "Hit",
    "Jump",
    "Layer",
    "Loop",
    "Motion",
    "Place",
    "Plan",
    "Player",
    "Post",
    "PurrformError",
    "RaceResult",
    "Recorded",
    "Recording",
    "Rig",
    "Sprites",
    "Stage",
    "StudyResult",
    "Style",
    "Take",
    "TakeLoop",
    "add_layer",
    "animate",
    "clock",
    "curve_from_points",
    "describe_rig",
    "load",
    "load_rig",
    "make_sprites",
    "plan",
    "race",
    "read_curve",
    "read_wand",
    "record",
    "run_batch",
    "run_studio",
    "save",
    "score_study",
    "write",
    "write_clips",
    "write_loop",
    "write_sprites",
    "write_template",
]


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'purrform' has no attribute {name!r}")
    module, _, attribute = _HOMES[name].rpartition(".")
    found = getattr(import_module(f"purrform.{module}"), attribute)
    if isinstance(found, FunctionType):  # classes check their own arguments
        from purrform.arguments import checked_as

        found = checked_as(f"{name}:", found)
        found.__module__, found.__name__, found.__qualname__ = __name__, name, name  # for pickle
    globals()[name] = found
    return found


def __dir__() -> list[str]:
    return __all__
