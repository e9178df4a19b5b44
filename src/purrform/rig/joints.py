"""The nodes that a model's skins use."""

from purrform.errors import PurrformError
from purrform.gltf.document import Document

MAX_JOINTS = 1000


def joint_nodes(model: Document) -> set[int]:
    nodes = {node for skin in model.json.get("skins", []) for node in skin["joints"]}
    if len(nodes) > MAX_JOINTS:
        raise PurrformError(
            f"{model.name} has {len(nodes):,} joints, over the limit of {MAX_JOINTS:,}. "
            "Export only the bones that deform it."
        )
    return nodes
