"""Add a stage to a glTF document: floor, ground, blocks, post and bird. None has a skin."""

from dataclasses import replace

import numpy as np

from purrform.formats.gltf.bare_mesh import Primitive
from purrform.formats.gltf.document import INDEX_DATA, VERTEX_DATA, Document, Json, NodeTrack
from purrform.formats.gltf.material_copier import MaterialCopier
from purrform.geometry import quaternions
from purrform.geometry.arrays import Floats
from purrform.playback.plan import Plan
from purrform.rig.model import Material, Part, Sampler
from purrform.stage.ground import PLAIN, Ground, is_plain
from purrform.stage.props import (
    TARGETS,
    Mesh,
    Model,
    bird_model,
    cord_model,
    cord_pose,
    join,
    noise,
    paint,
    post_model,
)
from purrform.stage.stage import Block, Post, Stage

_UNLIT = "KHR_materials_unlit"
_NEAREST, _LINEAR, _MIPMAPPED = 9728, 9729, 9987  # filters

_MARGIN = 8.0  # hip heights of floor beyond everything on it
_SUNK = 0.004  # hip heights by which the floor lies under a ground's own, so they do not flicker
_NEAR = 1000.0  # metres; a ground that is further out is placed by its node, to keep its precision
_DRAWN = ("NORMAL", "TANGENT", "TEXCOORD_", "COLOR_")  # attributes of a ground that are kept
_BOARDS = np.array([4.96, 10.0])  # hip heights covered by the floor's texture


def add_stage(document: Document, plan: Plan, times: Floats) -> list[NodeTrack]:
    """Add the plan's stage under one node of the scene. Returns tracks with a key at each time."""
    stage, builder = plan.stage, SceneBuilder(document)
    nodes = [builder.node("floor", floor)] if (floor := _floor(plan, times)) else []
    if stage.ground:
        nodes.append(builder.ground(stage.ground))
    mat, side = paint("mat", 0x88A8A5), paint("paint", 0xDCD2C3, 0.7)
    for number, block in enumerate(stage.blocks, 1):
        if max(block.heights) > stage.floor:
            kind = "platform" if len(set(block.heights)) == 1 else "ramp"
            top, walls = _block(block, stage.floor)
            nodes.append(builder.node(f"{kind}_{number}", ((top, mat), (walls, side))))
    tracks: list[NodeTrack] = []
    if stage.post:
        props, tracks = add_props(builder, stage, stage.post, *plan.bird(times))
        nodes += props
    root = document.add("nodes", {"name": builder.unused("stage"), "children": nodes})
    if not document.json.get("scenes"):
        below = {child for node in document.json["nodes"] for child in node.get("children", [])}
        document.add("scenes", {"nodes": [node for node in range(root) if node not in below]})
    document.item("scenes", document.json.get("scene", 0)).setdefault("nodes", []).append(root)
    return tracks


class SceneBuilder:
    """Adds nodes, meshes and materials to a document. Equal materials and images are added once."""

    def __init__(self, document: Document) -> None:
        self.document = document
        self._names = {node.get("name") for node in document.json.get("nodes", [])}
        self._materials: dict[Material, int] = {}
        self._images: dict[bytes, int] = {}

    def unused(self, name: str) -> str:
        """A name that no node of the model has, since players find animated nodes by name."""
        while name in self._names:
            name += "_"
        return name

    def node(self, name: str, model: Model, **settings: Floats) -> int:
        primitives = [self.primitive(mesh, material) for mesh, material in model]
        mesh = self.document.add("meshes", {"name": name, "primitives": primitives})
        lists = {key: values.tolist() for key, values in settings.items()}
        return self.document.add("nodes", {"name": self.unused(name), "mesh": mesh, **lists})

    def ground(self, ground: Ground) -> int:
        """A node for a ground, in stage space. Its faces show from both sides."""
        mesh, copier = ground.mesh(), MaterialCopier(ground.model, self.document)
        origin = np.trunc(ground.bounds.mean(axis=0) / _NEAR) * _NEAR
        unpainted = PLAIN if is_plain(mesh) else Material(double_sided=True)
        primitives = []
        with ground.model.distrusted():
            for each in mesh.primitives:
                own = None if unpainted is PLAIN else each.spec.get("material")
                material = self._material(unpainted) if own is None else copier.index(own)
                self.document.item("materials", material)["doubleSided"] = True
                primitives.append(self._baked(each, origin) | {"material": material})
        index = self.document.add("meshes", {"name": "ground", "primitives": primitives})
        place = {"translation": origin.tolist()} if origin.any() else {}
        return self.document.add("nodes", {"name": self.unused("ground"), "mesh": index, **place})

    def _baked(self, primitive: Primitive, origin: Floats) -> Json:
        add = self.document.add_accessor
        kept = {
            name: np.nan_to_num(values, posinf=0, neginf=0)
            for name, values in primitive.attributes.items()
            if name.startswith(_DRAWN)
        }
        for name in kept.keys() & {"NORMAL", "TANGENT"}:
            sizes = np.linalg.norm(kept[name][:, :3], axis=1, keepdims=True)
            kept[name][:, :3] = np.where(
                sizes > 0, kept[name][:, :3] / sizes.clip(1e-30), (0, 1, 0)
            )
        attributes = {
            name: add(values, target=VERTEX_DATA, bounds=name == "POSITION")
            for name, values in ({"POSITION": primitive.points - origin} | kept).items()
        }
        indices = add(primitive.triangles.astype("u4").ravel(), target=INDEX_DATA)
        return {"attributes": attributes, "indices": indices}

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


def add_props(
    builder: SceneBuilder, stage: Stage, post: Post, positions: Floats, rotations: Floats
) -> tuple[list[int], list[NodeTrack]]:
    """Add nodes for the post, string and bird. Returns them, and tracks for the bird's poses."""
    leans, weights = cord_pose(post, stage, positions, rotations)
    cord, twine, moves = cord_model(post)
    trunk = builder.node("post", post_model(post), translation=post.foot(stage), rotation=post.turn)
    bird = builder.node("bird", bird_model(post), translation=positions[0], rotation=rotations[0])
    string = builder.node(
        "string",
        ((cord, twine),),
        translation=post.tip(stage),
        rotation=leans[0],
        weights=weights[0],
    )
    document = builder.document
    mesh = document.item("meshes", document.item("nodes", string)["mesh"])
    mesh["extras"] = {"targetNames": list(TARGETS)}
    mesh["primitives"][0]["targets"] = [
        {"POSITION": document.add_accessor(move, target=VERTEX_DATA, bounds=True)} for move in moves
    ]
    return [trunk, string, bird], [
        NodeTrack(bird, "translation", positions),
        NodeTrack(bird, "rotation", quaternions.unroll(rotations)),
        NodeTrack(string, "rotation", quaternions.unroll(leans)),
        NodeTrack(string, "weights", weights.ravel()),
    ]


def _floor(plan: Plan, times: Floats) -> Model:
    """Boards under all that is on the stage, or nothing if that is all over its ground."""
    stage, unit = plan.stage, plan.rig.hip_height
    held = [plan.track(times[::8])[0], *(block.corners() for block in stage.blocks)]
    if stage.post:
        held.append(np.array([stage.post.foot(stage), stage.post.tip(stage)]))
    points = np.concatenate(held)
    y = stage.floor
    if stage.ground:
        low, high = stage.ground.bounds
        if ((low <= points) & (points <= high))[:, ::2].all():
            return ()
        y -= _SUNK * unit
    (x0, _, z0), (x1, _, z1) = points.min(0) - _MARGIN * unit, points.max(0) + _MARGIN * unit
    face = _face(np.array([(x0, y, z0), (x0, y, z1), (x1, y, z1), (x1, y, z0)]))

    grain = noise(7, 14, 0.6)
    down, across = np.indices(grain.shape)
    board, random = across // 16, np.random.default_rng(8)
    along = (down + random.integers(0, len(grain), 8)[board]) % len(grain)
    tones = random.uniform(0.9, 0.97, (8, 2))[board, along // 64]
    shade = tones + 0.01 * grain - 0.09 * ((across % 16 == 0) | (along % 64 == 0))
    boards = replace(face, uvs=(face.uvs - (x0, z0)) / (_BOARDS * unit))
    return ((boards, paint("boards", 0xCDB496, 0.8, shade)),)


def _face(corners: Floats) -> Mesh:
    """A flat, convex face whose corners run anticlockwise."""
    arms = corners - corners[0]
    normal = np.cross(arms[:-1], arms[1:]).sum(axis=0)
    normals = np.tile(normal / np.linalg.norm(normal), (len(corners), 1))
    fan = np.array([(0, n, n + 1) for n in range(1, len(corners) - 1)])
    return Mesh(corners, normals, corners[:, ::2], fan)


def _block(block: Block, floor: float) -> tuple[Mesh, Mesh]:
    """A block's top and walls. A ramp's walls may narrow to a triangle or to nothing."""
    top, walls = block.corners(), []
    for a, b in zip(top, np.roll(top, -1, axis=0), strict=True):
        corners = [*((x, floor, z) for x, _, z in (a, b)), *(c for c in (b, a) if c[1] > floor)]
        if len(corners) > 2:
            walls.append(_face(np.array(corners)))
    return _face(top), join(walls)
