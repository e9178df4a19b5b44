"""Describe a ground to the pages. Its model is fetched apart, once for each key."""

import secrets
from pathlib import Path

from purrform.formats.gltf.document import Document
from purrform.runtime.cache import cached_on_owner
from purrform.stage.ground import AXISLESS, Ground
from purrform.studio.messages.state import GroundState


def describe_ground(ground: Ground) -> GroundState:
    least, most = ground.bounds.tolist()
    return GroundState.model_validate({
        "key": key_of(ground),
        "name": ground.name,
        "scale": ground.scale,
        "up": ground.up if Path(ground.name).suffix.lower() in AXISLESS else None,
        "least": least,
        "most": most,
        "notes": ground.notes,
    })  # fmt: skip


def key_of(ground: Ground) -> str:
    """It changes with the ground's shape, and not with its scale."""
    return f"{_token(ground.model)}-{ground.up}"


@cached_on_owner
def _token(_: Document) -> str:
    return secrets.token_hex(8)
