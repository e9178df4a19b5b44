"""Purrform: draw or walk a path, and a four-legged animal follows it.

The names in `__all__` are the whole public API. They load on first use, so that the command line
starts without NumPy or Numba.
"""

from importlib import import_module
from types import FunctionType
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from purrform.batch.run import BatchResult, run_batch
    from purrform.errors import PurrformError
    from purrform.export.add_layer import AddedLayer, add_layer
    from purrform.export.animate import animate
    from purrform.export.game_clips.take_loop import TakeLoop
    from purrform.export.game_clips.writer import write_clips, write_loop
    from purrform.export.rig_report import describe_rig
    from purrform.export.writer import export as write
    from purrform.layers.clips import Clip, Layer, Place
    from purrform.locomotion.style import ForcedGait, Style
    from purrform.playback.plan import Plan, plan
    from purrform.rig.loader import load_rig
    from purrform.rig.model import Rig
    from purrform.rig.skeleton import Motion
    from purrform.sprites.clock.export import clock
    from purrform.sprites.sources import make_sprites
    from purrform.sprites.sprites import CYCLES, Cycle, Loop, Player, Sprites
    from purrform.sprites.template import write_template
    from purrform.sprites.writers.folder import write_sprites
    from purrform.stage.bird import Hit
    from purrform.stage.stage import Block, Post, Stage
    from purrform.step_race.race import RaceResult, race
    from purrform.studio.launch import run_studio
    from purrform.study.scoring import StudyResult, score_study
    from purrform.take.document import Take
    from purrform.take.paths import Action, Jump
    from purrform.take.purr.file import load, save
    from purrform.wand.curve_file import curve_from_points, read_curve, read_wand
    from purrform.wand.recording import Recording
    from purrform.wand.trackers.recorder import Recorded, record

_HOMES = {
    "Action": "take.paths.Action",
    "AddedLayer": "export.add_layer.AddedLayer",
    "BatchResult": "batch.run.BatchResult",
    "Block": "stage.stage.Block",
    "CYCLES": "sprites.sprites.CYCLES",
    "Clip": "layers.clips.Clip",
    "Cycle": "sprites.sprites.Cycle",
    "ForcedGait": "locomotion.style.ForcedGait",
    "Hit": "stage.bird.Hit",
    "Jump": "take.paths.Jump",
    "Layer": "layers.clips.Layer",
    "Loop": "sprites.sprites.Loop",
    "Motion": "rig.skeleton.Motion",
    "Place": "layers.clips.Place",
    "Plan": "playback.plan.Plan",
    "Player": "sprites.sprites.Player",
    "Post": "stage.stage.Post",
    "PurrformError": "errors.PurrformError",
    "RaceResult": "step_race.race.RaceResult",
    "Recorded": "wand.trackers.recorder.Recorded",
    "Recording": "wand.recording.Recording",
    "Rig": "rig.model.Rig",
    "Sprites": "sprites.sprites.Sprites",
    "Stage": "stage.stage.Stage",
    "StudyResult": "study.scoring.StudyResult",
    "Style": "locomotion.style.Style",
    "Take": "take.document.Take",
    "TakeLoop": "export.game_clips.take_loop.TakeLoop",
    "add_layer": "export.add_layer.add_layer",
    "animate": "export.animate.animate",
    "clock": "sprites.clock.export.clock",
    "curve_from_points": "wand.curve_file.curve_from_points",
    "load": "take.purr.file.load",
    "describe_rig": "export.rig_report.describe_rig",
    "load_rig": "rig.loader.load_rig",
    "make_sprites": "sprites.sources.make_sprites",
    "plan": "playback.plan.plan",
    "race": "step_race.race.race",
    "read_curve": "wand.curve_file.read_curve",
    "read_wand": "wand.curve_file.read_wand",
    "record": "wand.trackers.recorder.record",
    "run_batch": "batch.run.run_batch",
    "run_studio": "studio.launch.run_studio",
    "save": "take.purr.file.save",
    "score_study": "study.scoring.score_study",
    "write": "export.writer.export",
    "write_clips": "export.game_clips.writer.write_clips",
    "write_loop": "export.game_clips.writer.write_loop",
    "write_sprites": "sprites.writers.folder.write_sprites",
    "write_template": "sprites.template.write_template",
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
