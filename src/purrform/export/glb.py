"""Write a rig's own model with one more animation, and the stage if that is not empty."""

from itertools import count
from pathlib import Path

import numpy as np

from purrform.export.keys import Keys
from purrform.export.scenery import add_stage
from purrform.geometry import quaternions
from purrform.gltf.document import Document, Track
from purrform.gltf.nodes import local_trs, set_trs
from purrform.gltf.writing import write_document
from purrform.take.plan import Plan


def write_glb(plan: Plan, keys: Keys, path: Path) -> None:
    """Write `keys` as the model's first animation. To save memory, they are overwritten."""
    binding, document = plan.rig.binding, plan.rig.binding.document.copy()
    tracks = []
    for joint, node in enumerate(binding.nodes):
        if "matrix" in (spec := document.item("nodes", node)):  # not allowed on an animated node
            set_trs(spec, *local_trs(spec))
        if joint in keys.shifts:
            translations = binding.local_translations(joint, keys.shifts[joint])
            tracks.append(Track(node, "translation", translations))
        rotations = keys.rotations[joint]
        rotations[:] = quaternions.unroll(binding.local_rotations(joint, rotations))
        tracks.append(Track(node, "rotation", rotations))
    if plan.stage.blocks or plan.stage.post:
        tracks += add_stage(document, plan, keys.start + np.arange(keys.frames) / keys.fps)
    document.add_animation(_unused_name(document), np.arange(keys.frames) / keys.fps, tracks)

    # Engines that cull by a root bone's bounds take it from here, so name the one that travels.
    for skin in document.json.get("skins", []):
        if set(skin["joints"]) <= set(binding.nodes):
            skin["skeleton"] = binding.nodes[0]
    write_document(document, path)


def _unused_name(document: Document) -> str:
    used = [animation.get("name") for animation in document.json.get("animations", [])]
    names = ("take" if number == 1 else f"take_{number}" for number in count(1))
    return next(name for name in names if name not in used)
