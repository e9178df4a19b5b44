"""Add meshes and their materials to a glTF document."""

from purrform.geometry.arrays import Floats
from purrform.gltf.document import INDEX_DATA, VERTEX_DATA, Document, Json
from purrform.rig.model import Material, Part, Sampler
from purrform.stage.shapes import Mesh, Model

_UNLIT = "KHR_materials_unlit"
_NEAREST, _LINEAR, _MIPMAPPED = 9728, 9729, 9987  # filters


class Adder:
    def __init__(self, document: Document) -> None:
        self.document = document
        self._names = {node.get("name") for node in document.json.get("nodes", [])}
        self._materials: dict[Material, int] = {}
        self._images: dict[bytes, int] = {}

    def unused(self, name: str) -> str:
        """Players find animated nodes by name, so none may share one with the model."""
        while name in self._names:
            name += "_"
        return name

    def node(self, name: str, model: Model, **settings: Floats) -> int:
        primitives = [self.primitive(mesh, material) for mesh, material in model]
        mesh = self.document.add("meshes", {"name": name, "primitives": primitives})
        lists = {key: values.tolist() for key, values in settings.items()}
        return self.document.add("nodes", {"name": self.unused(name), "mesh": mesh, **lists})

    def primitive(self, mesh: Mesh | Part, material: Material) -> Json:
        add = self.document.add_accessor
        attributes = {
            "POSITION": add(mesh.positions, target=VERTEX_DATA, bounds=True),
            "NORMAL": add(mesh.normals, target=VERTEX_DATA),
        }
        if isinstance(mesh, Part) and mesh.colours is not None:
            attributes["COLOR_0"] = add(mesh.colours, target=VERTEX_DATA)
        if (material.texture or material.glow_texture) and mesh.uvs is not None:
            attributes["TEXCOORD_0"] = add(mesh.uvs, target=VERTEX_DATA)
        kind = "u2" if len(mesh.positions) < 2**16 else "u4"
        indices = add(mesh.triangles.astype(kind).ravel(), target=INDEX_DATA)
        return {"attributes": attributes, "indices": indices, "material": self._material(material)}

    def _material(self, material: Material) -> int:
        if material not in self._materials:
            surface: Json = {
                "baseColorFactor": list(material.colour),
                "metallicFactor": 0.0,
                "roughnessFactor": material.roughness,
            }
            if material.texture:
                surface["baseColorTexture"] = self._texture(material.texture, material.sampler)
            spec: Json = {"name": material.name, "pbrMetallicRoughness": surface}
            if material.double_sided:
                spec["doubleSided"] = True
            if material.alpha != "OPAQUE":
                spec["alphaMode"] = material.alpha
            if material.alpha == "MASK":
                spec["alphaCutoff"] = material.cutoff
            if any(material.glow):
                spec["emissiveFactor"] = list(material.glow)
            if material.glow_texture:
                spec["emissiveTexture"] = self._texture(material.glow_texture, material.sampler)
            if material.unlit:
                spec["extensions"] = {_UNLIT: {}}
                if _UNLIT not in (used := self.document.json.setdefault("extensionsUsed", [])):
                    used.append(_UNLIT)
            self._materials[material] = self.document.add("materials", spec)
        return self._materials[material]

    def _texture(self, encoded: bytes, sampler: Sampler) -> Json:
        if encoded not in self._images:
            kind = "jpeg" if encoded.startswith(b"\xff\xd8") else "png"
            self._images[encoded] = self.document.add_image(encoded, f"image/{kind}")
        texture = {"source": self._images[encoded]}
        if sampler != Sampler():
            near = _NEAREST if sampler.nearest else _LINEAR
            spec = {"magFilter": near, "minFilter": _MIPMAPPED if sampler.mipmaps else near}
            spec["wrapS"], spec["wrapT"] = sampler.wrap
            texture["sampler"] = self.document.add("samplers", spec)
        return {"index": self.document.add("textures", texture)}
