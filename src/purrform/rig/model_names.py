"""The names that say what a model is, as evidence of its species."""

from pathlib import PurePath

from purrform.formats.gltf.document import Document


def model_names(file: str, model: Document) -> list[tuple[float, list[object]]]:
    """Each kind of name, with its weight. Bones' names are left out, since skeletons are reused."""
    json = model.json
    joints = {joint for skin in json.get("skins", ()) for joint in skin["joints"]}
    nodes = [node for index, node in enumerate(json["nodes"]) if index not in joints]
    extras = json["asset"].get("extras")

    def of(*kinds: str) -> list[object]:
        return [each.get("name") for kind in kinds for each in json.get(kind, ())]

    return [
        (3, [PurePath(file).stem]),
        (3, [extras.get("title")] if isinstance(extras, dict) else []),
        (2, [*of("meshes"), *(node.get("name") for node in nodes if "mesh" in node)]),
        (1, of("materials", "images")),
        (
            1,
            [
                *of("skins", "animations"),
                *(node.get("name") for node in nodes if "mesh" not in node),
            ],
        ),
    ]
