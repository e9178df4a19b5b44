"""Add meshes and their materials to a glTF document."""

from purrform.geometry.arrays import Floats
from purrform.gltf.document import INDEX_DATA, VERTEX_DATA, Document, Json
from purrform.rig.model import Material, Part
from purrform.stage.shapes import Mesh, Model


class Adder:
    def __init__(self, document: Document) -> None:
        self.document = document
        self._names = {node.get("name") for node in document.json.get("nodes", [])}
        self._materials: dict[Material, int] = {}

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
        if material.texture and mesh.uvs is not None:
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
                kind = "jpeg" if material.texture.startswith(b"\xff\xd8") else "png"
                image = self.document.add_image(material.texture, f"image/{kind}")
                texture = self.document.add("textures", {"source": image})
                surface["baseColorTexture"] = {"index": texture}
            spec: Json = {"name": material.name, "pbrMetallicRoughness": surface}
            if material.double_sided:
                spec["doubleSided"] = True
            self._materials[material] = self.document.add("materials", spec)
        return self._materials[material]
