"""Write an animal's model with its skeleton and skin, for use in other programs."""

import os
from pathlib import Path

from purrform.errors import PurrformError
from purrform.files.atomic import replacing
from purrform.files.guard import guarded, note_inputs
from purrform.formats.gltf.writer import write_document
from purrform.rig.model import Rig

SUFFIX = ".glb"


@guarded()
def write_rig(rig: Rig, path: str | os.PathLike[str]) -> None:
    """Write a rig's model as a .glb: upright, facing +Z, and in metres at the rig's size.

    It keeps the pose that it was made in, and any animations of its own.
    """
    if Path(path).suffix.lower() != SUFFIX:
        raise PurrformError(f"A rigged model is written as GLB, so {path} must end in {SUFFIX}.")
    note_inputs(rig.inputs)

    from purrform.rig.autorig.rigging import resized  # these are slow to import
    from purrform.rig.retarget.node_tracks import node_document

    document = resized(rig.binding.model, rig.scale) or node_document(rig, stood=True)
    with replacing(Path(path)) as draft:
        write_document(document, draft)
