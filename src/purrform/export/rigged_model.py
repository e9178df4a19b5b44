"""Write an animal's model with its skeleton and skin, for use in other programs."""

import os
from pathlib import Path

from purrform.errors import PurrformError
from purrform.export.model_formats import MODEL_FORMATS, write_model
from purrform.files.atomic import replacing
from purrform.files.guard import guarded, note_inputs
from purrform.rig.model import Rig

_FPS = 60.0  # that an FBX states, for the model's own animations


@guarded()
def write_rig(rig: Rig, path: str | os.PathLike[str]) -> tuple[str, ...]:
    """Write a rig's model as a .glb or an .fbx: upright, facing +Z, and at the rig's size.

    It keeps the pose that it was made in, and any animations of its own. Returns notes.
    """
    if Path(path).suffix.lower() not in MODEL_FORMATS:
        raise PurrformError(
            f"A rigged model is written as GLB or FBX, so {path} must end in .glb or .fbx."
        )
    note_inputs(rig.inputs)

    from purrform.rig.autorig.rigging import resized  # these are slow to import
    from purrform.rig.retarget.node_tracks import node_document

    document = resized(rig.binding.model, rig.scale) or node_document(rig, stood=True)
    with replacing(Path(path)) as draft:
        return write_model(document, draft, _FPS)
