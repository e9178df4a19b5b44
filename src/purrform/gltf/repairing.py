"""Mend faults that common exporters leave, and that strict readers reject or draw wrongly."""

from purrform.gltf.document import Document
from purrform.gltf.nodes import read_tree
from purrform.gltf.weights import normalise_weights


def repair(document: Document) -> None:
    with document.distrusted():
        _drop_false_skeletons(document)
        _unstride_keys(document)
        normalise_weights(document)


def _drop_false_skeletons(document: Document) -> None:
    """`skeleton` is only a hint, and must be above all of its skin's joints."""
    tree = read_tree(document)
    for skin in document.json.get("skins", []):
        joints = [joint for joint in skin["joints"] if joint in tree.parents]
        if any(skin.get("skeleton") not in tree.lineage(joint) for joint in joints):
            skin.pop("skeleton", None)


def _unstride_keys(document: Document) -> None:
    """Only vertex data may have a stride. Keys that have one move to a view that has none."""
    samplers = [s for each in document.json.get("animations", []) for s in each["samplers"]]
    for index in dict.fromkeys(s[end] for s in samplers for end in ("input", "output")):
        accessor = document.item("accessors", index)
        view = accessor.get("bufferView")
        if view is not None and "byteStride" in document.item("bufferViews", view):
            accessor["bufferView"] = document.add_view(document.stored(index).tobytes())
            accessor.pop("byteOffset", None)
