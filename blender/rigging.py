"""Give bare meshes an armature and weights where they stand. Their vertices stay as they are."""

from pathlib import Path
from typing import Any

import bpy
import numpy as np
from mathutils import Matrix, Vector
from mathutils.kdtree import KDTree

from .animal import file_name, metres_in_unit
from .animating import species_option
from .command import notes_in, run
from .glb import Array, Reader, Writer, moved, to_gltf
from .meshes import joined, shown_by, values_of
from .steps import Progress, Refusal, Steps, named, until_mode

_BATCH = 5000  # vertices that are matched in a step
_LEVELS = 1024  # of weight; Blender takes all the vertices of one weight in a call
_TIP = 0.6  # a last bone's length, as a share of its parent's
_UNTRUE_HERE = ("high at the hip", "Adjust joints")  # it keeps its size, and has Edit Mode


def rig(folder: Path) -> Steps[list[str]]:
    meshes = [each for each in bpy.context.selected_objects if each.type == "MESH"]
    _check(meshes)
    meshes.sort(key=lambda each: -len(each.data.vertices))
    if not (surfaces := shown_by(meshes)):
        raise Refusal("The selected meshes have no faces.")
    own = {each.name: _points(each) for each in meshes}
    name, shown, writer = meshes[0].name, joined(surfaces), Writer()
    # The command turns, sizes and reorders the vertices, so each takes its number along as a UV.
    numbers = np.c_[np.arange(len(shown.points)), np.zeros(len(shown.points))]
    points = moved(to_gltf(metres_in_unit()), shown.points - shown.points.mean(0))
    writer.add_mesh(name, [writer.primitive(shown.triangles, POSITION=points, TEXCOORD_0=numbers)])
    (folder / "mesh").mkdir()
    writer.save(folder / (model := f"mesh/{file_name(name)}.glb"))
    words = ["rig", model, "--output=rigged.glb", *species_option(bpy.context.scene)]
    said = yield from run(words, folder, "Rigging")

    result = Reader(folder / "rigged.glb")
    if "skins" not in result.json:
        raise Refusal(f'"{name}" is made of rigid parts. Parent each part to a bone instead.')
    parts = [each["attributes"] for mesh in result.json["meshes"] for each in mesh["primitives"]]
    stood, numbers, joints, weights = (
        np.vstack([result.accessor(part[key]) for part in parts])
        for key in ("POSITION", "TEXCOORD_0", "JOINTS_0", "WEIGHTS_0")
    )
    sources, to_world = shown.points[numbers[:, 0].astype(int)], np.eye(4)
    to_world[:3] = np.linalg.lstsq(np.c_[stood, np.ones(len(stood))], sources, rcond=None)[0].T
    nearest = yield from _nearest(sources, own)

    yield from until_mode("OBJECT")
    meshes = [named(each) for each in own]
    _check(meshes)
    if not all(np.array_equal(_points(each), own[each.name]) for each in meshes):
        raise Refusal(f'"{name}" was moved or edited meanwhile. Try again.')
    armature, bones = _armature(meshes, result, to_world)
    for mesh in meshes:
        rows = nearest[mesh.name]
        _bind(mesh, armature, bones, joints[rows], weights[rows])
    bpy.context.scene.purrform.armature = armature
    notes = [note for note in notes_in(said) if not any(words in note for words in _UNTRUE_HERE)]
    return [f'Rigged "{name}" with {len(bones)} bones.', *notes]


def _check(meshes: list[Any]) -> None:
    if not meshes:
        raise Refusal("Select the animal's mesh, or all of its meshes.")
    for mesh in meshes:
        if armature := mesh.find_armature():
            raise Refusal(f'"{mesh.name}" already has the armature "{armature.name}". Use that.')
        if mesh.library or mesh.data.library or mesh.data.users - mesh.data.use_fake_user > 1:
            raise Refusal(
                f'"{mesh.name}" shares its mesh, so others would get its weights too. Use Object > '
                "Relations > Make Single User, or Make Local."
            )


def _points(mesh: Any) -> Array:
    return moved(np.array(mesh.matrix_world), values_of(mesh.data.vertices, "co", 3))


def _nearest(sources: Array, meshes: dict[str, Array]) -> Steps[dict[str, Array]]:
    """For each vertex, the nearest of those that were rigged, which modifiers may have moved."""
    tree = KDTree(len(sources))
    for first in range(0, len(sources), _BATCH):
        yield Progress("Reading the weights", first / len(sources))
        for index, point in enumerate(sources[first : first + _BATCH].tolist(), first):
            tree.insert(point, index)
    tree.balance()
    found = {}
    for name, points in meshes.items():
        rows = []
        for first in range(0, len(points), _BATCH):
            yield Progress("Matching the weights", first / len(points))
            rows += [tree.find(point)[1] for point in points[first : first + _BATCH].tolist()]
        found[name] = np.array(rows, int)
    return found


def _armature(meshes: list[Any], result: Reader, to_world: Array) -> tuple[Any, list[str]]:
    """A new armature under the animal's feet, and its bones' names in the order of the skin."""
    name, layer = f"{meshes[0].name} rig", bpy.context.view_layer
    armature = bpy.data.objects.new(name, bpy.data.armatures.new(name))
    meshes[0].users_collection[0].objects.link(armature)
    armature.show_in_front, armature.data.display_type = True, "STICK"
    size = np.linalg.norm(to_world[:3, 0])
    placed = to_world @ to_gltf(1 / size)
    top = meshes[0]
    while top.parent in meshes:
        top = top.parent
    _parent(armature, top.parent, Matrix(placed.tolist()))

    worlds = {n: np.linalg.inv(placed) @ to_world @ each[0] for n, each in result.worlds({})}
    joints = result.json["skins"][0]["joints"]
    parents = {child: n for n in joints for child in result.nodes[n].get("children", ())}
    taken = {group.name for mesh in meshes for group in mesh.vertex_groups}
    # Bones can be made only in Edit Mode, which would take in any other selected armature.
    active, selected = layer.objects.active, list(bpy.context.selected_objects)
    for each in selected:
        each.select_set(False)
    layer.objects.active = armature
    bpy.ops.object.mode_set(mode="EDIT")
    try:
        bones: dict[int | None, Any] = {}
        lengths: dict[int | None, float] = {}
        for node in (n for n in worlds if n in joints):
            label = result.nodes[node]["name"]
            while label in taken:
                label = f"_{label}"
            bones[node] = bone = armature.data.edit_bones.new(label)
            head, along = worlds[node][:3, 3], worlds[node][:3, 1] / size
            ahead = [(worlds[n][:3, 3] - head) @ along for n in joints if parents.get(n) == node]
            fallback = _TIP * lengths.get(parents.get(node), 0.1 * float(size))
            lengths[node] = max(ahead) if ahead and max(ahead) > 0.1 * fallback else fallback
            bone.head, bone.tail = head, head + along * lengths[node]
            bone.align_roll(Vector(worlds[node][:3, 2]))
            bone.parent = bones.get(parents.get(node))
        names = [bones[node].name for node in joints]
    finally:
        bpy.ops.object.mode_set(mode="OBJECT")
        armature.select_set(False)
        for each in selected:
            each.select_set(True)
        layer.objects.active = active
    for mesh in meshes:
        if mesh.parent not in meshes and mesh.parent == top.parent and mesh.parent_type == "OBJECT":
            held = mesh.matrix_parent_inverse.copy()
            held = mesh.parent.matrix_world @ held if mesh.parent else Matrix()
            mesh.parent = armature
            mesh.matrix_parent_inverse = armature.matrix_world.inverted() @ held
    return armature, names


def _parent(child: Any, parent: Any, world: Any) -> None:
    child.parent, child.matrix_basis = parent, world
    if parent:
        child.matrix_parent_inverse = parent.matrix_world.inverted()


def _bind(mesh: Any, armature: Any, bones: list[str], joints: Array, weights: Array) -> None:
    # Every bone gets a group, so that a Mirror modifier has those of the other side.
    groups = [mesh.vertex_groups.new(name=name) for name in bones]
    levels = np.rint(weights * _LEVELS).astype(int)
    rows, slots = np.nonzero(levels)
    kinds = joints[rows, slots].astype(int) * (_LEVELS + 1) + levels[rows, slots]
    order = kinds.argsort()
    kinds, starts = np.unique(kinds[order], return_index=True)
    for kind, vertices in zip(kinds.tolist(), np.split(rows[order], starts[1:]), strict=False):
        joint, level = divmod(kind, _LEVELS + 1)
        groups[joint].add(vertices.tolist(), level / _LEVELS, "ADD")
    mesh.modifiers.new("Armature", "ARMATURE").object = armature
