"""Write a rig's own model with one more animation, and the stage if that is not empty."""

from itertools import count
from pathlib import Path

import numpy as np

from purrform.export.keys import Keys
from purrform.export.scenery import add_stage
from purrform.gltf.document import Document
from purrform.gltf.writing import write_document
from purrform.rig.tracks import node_document, node_tracks
from purrform.take.plan import Plan


def write_glb(plan: Plan, keys: Keys, path: Path) -> None:
    """Write `keys` as the model's first animation. To save memory, they are overwritten."""
    document = node_document(plan.rig, stood=True)
    tracks = node_tracks(plan.rig, keys, overwrite=True)
    if plan.stage.blocks or plan.stage.post:
        tracks += add_stage(document, plan, keys.start + np.arange(keys.frames) / keys.fps)
    document.add_animation(_unused_name(document), np.arange(keys.frames) / keys.fps, tracks)
    write_document(document, path)


def _unused_name(document: Document) -> str:
    used = [animation.get("name") for animation in document.json.get("animations", [])]
    names = ("take" if number == 1 else f"take_{number}" for number in count(1))
    return next(name for name in names if name not in used)
