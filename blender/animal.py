"""Describe an armature and its meshes to the command, as a skinned GLB in the rest pose."""

import itertools
import math
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import bmesh
import bpy
import numpy as np

from .glb import Array, Reader, Writer, moved, to_gltf
from .meshes import Surface, add_material, mesh_of, surface_of, values_of
from .steps import Progress, Refusal, Steps

_TALL = (0.03, 10.0)  # metres, outside which the scene's unit cannot be the animal's
_UNEVEN = 1e-3  # the most by which an armature's scales may differ
_BATCH = 5000  # vertices whose weights are read in a step


@dataclass
class Animal:
    """Node n of the model is bone n. It has the bone's place, and the axes of the model's world."""

    armature: str
    bones: list[str]  # parents first
    rests: Array  # (bones, 4, 4), in the armature's space
    to_model: Array  # (4, 4), from the armature's space
    metres: float  # in a unit of Blender's world
    height: float  # in metres
    skinned: set[str]  # the bones that move some skin
    writer: Writer
    notes: list[str]

    @property
    def heads(self) -> Array:
        return moved(self.to_model, self.rests[:, :3, 3])

    def save(self, folder: Path, floor: float = 0.0) -> str:
        """Write the model, and give its option. `floor` comes back in whatever is made of it."""
        name = file_name(self.armature) + ".glb"
        (folder / "animal").mkdir(exist_ok=True)
        self.writer.json["extras"] = {"purrform": {"true_size": True}, "blender_floor": floor}
        self.writer.save(folder / "animal" / name)
        return f"--rig=animal/{name}"

    def is_in(self, result: Reader) -> bool:
        """Whether a file was made of this model, at this size."""
        pairs = list(zip(self.writer.json["nodes"], result.nodes, strict=False))[: len(self.bones)]
        sizes = [node.get("scale", [1])[0] for node in result.nodes]
        return (
            len(pairs) == len(self.bones)
            and all(
                ours["name"] == theirs.get("name")
                and np.allclose(ours["translation"], theirs.get("translation", 0), atol=1e-5)
                for ours, theirs in pairs
            )
            and bool(np.allclose(sizes, 1, atol=1e-4))
        )


@dataclass
class _Skin:
    name: str
    surface: Surface
    weights: Any  # a BMesh, which is ours alone and so outlives an Undo
    groups: list[str]  # the names of its vertex groups
    parent_bone: str  # if it has no weights, and hangs from one bone
    slots: Array  # each triangle's material slot
    materials: list[int | None]  # the model's material for each slot
    uvs: Array | None  # (triangles, 3, 2)
    normals: Array | None  # for each vertex, in Blender's world


def file_name(name: str) -> str:
    """A name that any system allows. Its words are kept, since they hint at the species."""
    plain = re.sub(r"\W+", " ", name).strip() or "animal"
    return f"{plain}_" if re.fullmatch(r"(?i)con|prn|aux|nul|(com|lpt)\d", plain) else plain


def metres_in_unit() -> float:
    units = bpy.context.scene.unit_settings
    return 1.0 if units.system == "NONE" else float(units.scale_length)


def keyed_bones(armature: Any) -> list[Any]:
    """The bones that deform or carry a mesh, with their parents and handles. Parents come first."""
    bones = armature.data.bones
    carriers = {each.parent_bone for each in armature.children if each.parent_type == "BONE"}
    wanted = [bone for bone in bones if bone.use_deform or bone.name in carriers]
    wanted += [handle for bone in wanted for handle in handles_of(bone) if handle]
    names = {each.name for bone in wanted for each in (bone, *bone.parent_recursive)}
    return sorted((b for b in bones if b.name in names), key=lambda b: len(b.parent_recursive))


def handles_of(bone: Any) -> tuple[Any, Any]:
    """The bones that shape a bendy bone's start and its end, or None."""
    if bone.bbone_segments == 1 or not bone.use_deform:
        return None, None
    return bone.bbone_custom_handle_start, bone.bbone_custom_handle_end


def read_animal(armature: Any, *, textured: bool = False) -> Steps[Animal]:
    bones, writer = keyed_bones(armature), Writer()
    skins = _skins(armature, writer, textured)
    placed, name = np.array(armature.matrix_world), armature.name
    names, deforming = [b.name for b in bones], {b.name for b in bones if b.use_deform}
    parents = [names.index(bone.parent.name) if bone.parent else None for bone in bones]
    rests = np.array([bone.matrix_local for bone in bones])
    tall = float(np.ptp(np.concatenate([skin.surface.points[:, 2] for skin in skins])))
    metres, notes = metres_in_unit(), []
    if tall and not _TALL[0] <= (seems := tall * metres) <= _TALL[1]:
        metres *= 10.0 ** -math.floor(math.log10(seems / 0.3))
        notes.append(
            f'"{name}" is {seems:.3g} m tall in this scene. It keeps that size, but its timing '
            f"and its speed are those of an animal of {tall * metres:.3g} m."
        )
    to_model = to_gltf(metres) @ _squared(name, placed)
    animal = Animal(name, names, rests, to_model, metres, tall * metres, set(), writer, notes)

    heads = animal.heads
    for index, parent in enumerate(parents):
        offset = heads[index] - (0 if parent is None else heads[parent])
        writer.add("nodes", {"name": names[index], "translation": offset.tolist()})
        if parent is not None:
            writer.json["nodes"][parent].setdefault("children", []).append(index)
    tops = [index for index, parent in enumerate(parents) if parent is None]
    writer.add("nodes", {"name": name, "children": tops})
    unbind = np.eye(4)[None].repeat(len(names), 0)
    unbind[:, 3, :3] = -heads  # glTF stores columns
    skeleton = {"joints": [*range(len(names))], "inverseBindMatrices": writer.accessor(unbind)}
    writer.add("skins", skeleton)
    for skin in skins:
        joints, weights = yield from _weights(skin, names, deforming)
        animal.skinned.update(names[joint] for joint in np.unique(joints[weights > 0]))
        _add_skin(writer, skin, to_model @ np.linalg.inv(placed), joints, weights)
    if not animal.skinned:
        raise Refusal(f'The meshes of "{name}" have no weights. Bind them with vertex groups.')
    return animal


def _squared(name: str, placed: Array) -> Array:
    """An object's scale, and its turn to the nearest right angles.

    The animal is then the same model wherever it stands, and however it is turned or tilted.
    """
    scales = np.linalg.svd(placed[:3, :3], compute_uv=False)
    if not scales[2] > scales[0] * (1 - _UNEVEN):
        raise Refusal(
            f'"{name}" is scaled more along one axis than another, which would skew its legs as '
            "they swing. Select it and its meshes, and use Object > Apply > Scale."
        )
    rows = [0, 1, 2]
    columns = [*max(itertools.permutations(rows), key=lambda c: abs(placed[rows, [*c]]).sum())]
    squared = np.diag([0.0, 0, 0, 1])
    squared[rows, columns] = np.sign(placed[rows, columns]) * scales.mean()
    return squared


def _is_deformed(mesh: Any, armature: Any) -> bool:
    is_child = mesh.parent == armature and mesh.parent_type == "ARMATURE"
    return is_child or any(m.type == "ARMATURE" and m.object == armature for m in mesh.modifiers)


def _skins(armature: Any, writer: Writer, textured: bool) -> list[_Skin]:
    meshes = [
        each
        for each in bpy.context.scene.objects
        if each.type == "MESH"
        and (_is_deformed(each, armature) or (each.parent == armature and each.parent_bone))
    ]
    position, armature.data.pose_position = armature.data.pose_position, "REST"
    try:
        depsgraph = bpy.context.evaluated_depsgraph_get()
        shown = [each for each in meshes if each.visible_get()] or meshes
        found = [_skin(each, armature, depsgraph, writer, textured) for each in shown]
    finally:
        armature.data.pose_position = position
    if not (skins := [skin for skin in found if len(skin.surface.triangles)]):
        raise Refusal(
            f'"{armature.name}" moves no mesh, and Purrform needs one to find the legs and the '
            "soles. Give the animal's mesh an Armature modifier that names this armature."
        )
    return skins


def _skin(owner: Any, armature: Any, depsgraph: Any, writer: Writer, textured: bool) -> _Skin:
    evaluated, weights, uvs, normals = owner.evaluated_get(depsgraph), bmesh.new(), None, None
    with mesh_of(evaluated) as mesh:
        surface = surface_of(mesh, evaluated.matrix_world)
        weights.from_mesh(mesh)
        slots = values_of(mesh.loop_triangles, "material_index", 1, "i4")[:, 0] * textured
        if textured and mesh.uv_layers.active:
            loops = values_of(mesh.loop_triangles, "loops", 3, "i4")
            loops = loops[:, ::-1] if evaluated.matrix_world.is_negative else loops
            uvs = values_of(mesh.uv_layers.active.data, "uv", 2)[loops] * (1, -1) + (0, 1)
        if textured and values_of(mesh.polygons, "use_smooth", 1, "?").any():
            inverse = np.linalg.pinv(np.array(evaluated.matrix_world)[:3, :3])
            normals = values_of(mesh.vertices, "normal", 3) @ inverse
    materials = [
        add_material(writer, slot.material) if textured and slot.material else None
        for slot in owner.material_slots
    ]
    bone = "" if _is_deformed(owner, armature) else owner.parent_bone
    groups = [group.name for group in owner.vertex_groups]
    return _Skin(owner.name, surface, weights, groups, bone, slots, materials, uvs, normals)


def _weights(skin: _Skin, bones: list[str], deforming: set[str]) -> Steps[tuple[Array, Array]]:
    """Each vertex's four heaviest bones, and their shares."""
    count, layer = len(skin.surface.points), skin.weights.verts.layers.deform.active
    joints, weights = np.zeros((count, 4), int), np.zeros((count, 4))
    if skin.parent_bone in bones:
        joints[:, 0], weights[:, 0] = bones.index(skin.parent_bone), 1
    elif layer is not None:
        joint_of = {n: bones.index(name) for n, name in enumerate(skin.groups) if name in deforming}
        for row, vertex in enumerate(skin.weights.verts):
            if row % _BATCH == 0:
                yield Progress("Reading the animal", row / count)
            own = [(w, joint_of[n]) for n, w in vertex[layer].items() if n in joint_of and w > 0]
            for slot, pair in enumerate(sorted(own, reverse=True)[:4]):
                weights[row, slot], joints[row, slot] = pair
    skin.weights.free()
    return joints, weights / np.maximum(weights.sum(1, keepdims=True), 1e-12)


def _add_skin(writer: Writer, skin: _Skin, matrix: Array, joints: Array, weights: Array) -> None:
    triangles = skin.surface.triangles
    columns = {"POSITION": moved(matrix, skin.surface.points), "JOINTS_0": joints}
    columns["WEIGHTS_0"] = weights
    if skin.normals is not None:
        normals = skin.normals @ matrix[:3, :3].T
        columns["NORMAL"] = normals / np.maximum(np.linalg.norm(normals, axis=1)[:, None], 1e-30)
    if skin.uvs is not None:  # a vertex on a seam is split
        corners = np.c_[triangles.ravel(), skin.uvs.reshape(-1, 2)]
        corners, split = np.unique(corners, axis=0, return_inverse=True)
        columns = {name: values[corners[:, 0].astype(int)] for name, values in columns.items()}
        columns["TEXCOORD_0"], triangles = corners[:, 1:], split.reshape(-1, 3)
    primitives = []
    for slot in np.unique(skin.slots):
        primitives.append(writer.primitive(triangles[skin.slots == slot], **columns))
        if slot < len(skin.materials) and skin.materials[slot] is not None:
            primitives[-1]["material"] = skin.materials[slot]
    writer.add_mesh(skin.name, primitives, skin=0)
