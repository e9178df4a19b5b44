"""Read what pictures need of a model's materials."""

from purrform.gltf.document import Document, Json
from purrform.rig.model import Material


def colour_texture(document: Document, material: int | None) -> Json:
    spec = {} if material is None else document.item("materials", material)
    found: Json = spec.get("pbrMetallicRoughness", {}).get("baseColorTexture", {})
    return found


def read_material(document: Document, index: int | None) -> Material:
    if index is None:
        return Material()
    spec = document.item("materials", index)
    surface = spec.get("pbrMetallicRoughness", {})
    red, green, blue, alpha = map(float, surface.get("baseColorFactor", (1, 1, 1, 1)))
    encoded = None
    if reference := colour_texture(document, index):
        texture = document.item("textures", reference["index"])
        if "source" in texture:
            encoded = bytes(document.view(document.item("images", texture["source"])["bufferView"]))
    return Material(
        name=str(spec.get("name", "")),
        colour=(red, green, blue, alpha),
        texture=encoded,
        roughness=float(surface.get("roughnessFactor", 1)),
        double_sided=bool(spec.get("doubleSided")),
    )
