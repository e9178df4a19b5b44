"""Turn a model of rigid parts into a jointed one, which lists the nodes that its parts turn on.

No node is removed, renamed or moved in the world, and the model's own animations play as before.
A bone that has no node at its pivot gets a new one above its parts.
"""

import numpy as np

from purrform.errors import unused_name
from purrform.formats.gltf.document import Document, Json
from purrform.formats.gltf.extras import with_own_extra
from purrform.formats.gltf.nodes import decompose, is_even, local_matrix, read_tree, set_trs
from purrform.geometry.arrays import Floats
from purrform.rig.rigid.layout import Layout, find_layout
from purrform.rig.rigid.parts import Parts, read_parts
from purrform.rig.rigid.pieces import is_cut_from_one_surface, split_boxes
from purrform.rig.rigid.pivots import Pivot, find_pivots
from purrform.rig.skin import pivot_nodes

_MOST_LOOSE = 100  # joints that are no part of the anatomy


def jointed(document: Document) -> Document | None:
    """A copy of an unskinned model with its joints, or None if it is no toy with four legs."""
    with document.distrusted(), np.errstate(all="ignore"):
        if pivot_nodes(document):
            return document
        layout = _layout_of(document)
        if layout is None and (split := split_boxes(document)) is not None:
            layout = _layout_of(split)
        return None if layout is None else _with_pivots(layout)


def _layout_of(model: Document) -> Layout | None:
    parts = read_parts(model, read_tree(model))
    if parts is None or (layout := find_layout(parts)) is None:
        return None
    legs = {parts.nodes[part] for leg in layout.legs for bone in leg for part in bone}
    return None if is_cut_from_one_surface(model, parts.tree, legs) else layout


def _with_pivots(layout: Layout) -> Document:
    boxes, pivots = layout.stance.boxes, find_pivots(layout)
    editor = _Editor(boxes.parts.model.copy())
    joints = [joint for pivot in pivots for joint in _joints(editor, boxes.parts, pivot)]
    tree = read_tree(editor.model)
    above = set.intersection(*(set(tree.lineage(joint)[1:]) for joint in joints))
    scenery = {boxes.parts.nodes[part] for part in np.flatnonzero(~layout.stance.animal)}
    if not above - {n for node in scenery for n in tree.lineage(node)}:
        held = {n for joint in joints for n in tree.lineage(joint)} - above
        tops = [n for n in tree.parents if n in held and tree.parents[n] not in held]
        ground = boxes.middle[layout.trunk[0]] * (0, 0, 1)
        editor.pivot("root", tops, boxes.in_world(ground))
    # What its own clips turn, such as an ear or a trunk, can swing as a loose part.
    parts = boxes.parts
    mains = {n for pivot in pivots for n in parts.tree.lineage(parts.nodes[pivot.bone[0]])}
    turned = sorted((parts.animated & parts.below.keys()) - mains)
    joints += [node for node in turned if set(joints) & set(tree.lineage(node))][:_MOST_LOOSE]
    return with_own_extra(editor.model, "joints", joints)


def _joints(editor: "_Editor", parts: Parts, pivot: Pivot) -> list[int]:
    """The bone's own node if it can turn without shearing, and otherwise new ones."""
    name = f"{pivot.name}_pivot"
    if pivot.holder is not None:
        if pivot.is_own and is_even(editor.tree.parent_world(pivot.holder)):
            return [pivot.holder]
        return [editor.pivot(name, [pivot.holder], pivot.point)]
    # Parts that the model's own animations carry differently each need a joint at this place.
    own = set(pivot.bone)
    meshes = {parts.nodes[part] for part in own}
    tops: dict[int | None, dict[int, None]] = {}
    for part in pivot.bone:
        line = parts.tree.lineage(parts.nodes[part])
        top = [node for node in line if parts.below[node] <= own or node in meshes][-1]
        carrier = next((n for n in line[line.index(top) + 1 :] if n in editor.keyed), None)
        tops.setdefault(carrier, {})[top] = None
    return [editor.pivot(name, [*each], pivot.point) for each in tops.values()]


class _Editor:
    """Puts new nodes into a model's tree."""

    def __init__(self, model: Document) -> None:
        self.model, self.tree = model, read_tree(model)
        channels = [c for each in model.json.get("animations", []) for c in each["channels"]]
        self.keyed = {channel["target"].get("node") for channel in channels}
        self._names = {str(node.get("name")) for node in model.json["nodes"]}

    def pivot(self, name: str, tops: list[int], point: Floats) -> int:
        """Hang some nodes from a new one at a point of the world, beside the first of them.

        Those that are `keyed` keep their own transforms, under nodes that undo the new one's.
        """
        tree, world = self.tree, self.tree.parent_world(tops[0])
        parent = tree.parents[tops[0]]
        if not is_even(world):  # a turn below would shear
            _, sizes, axes = np.linalg.svd(world[:3, :3])
            is_square = np.allclose(np.abs(axes).max(axis=1), 1)
            sizes, axes = (np.abs(axes).T @ sizes, np.eye(3)) if is_square else (sizes, axes)
            evening = _matrix(axes.T * np.cbrt(sizes.prod()) / sizes, np.zeros(3))
            parent, world = self._add(f"{name}_even", parent, evening), world @ evening
        shift = _matrix(np.eye(3), np.linalg.solve(world, (*point, 1))[:3])
        joint, undo = self._add(name, parent, shift), np.linalg.inv(world @ shift)
        holders = dict[int | None, int]()
        for top in tops:
            old, spec = tree.parents[top], self.model.item("nodes", top)
            self._release(old, top)
            offset = undo @ tree.parent_world(top)
            if top not in self.keyed and _is_square(local := offset @ local_matrix(spec)):
                _place(spec, offset, local)
                self._children(joint).append(top)
                continue
            if old not in holders:
                holders[old] = self._holder(f"{name}_offset", joint, offset)
            self._children(holders[old]).append(top)
        self.tree = read_tree(self.model)
        return joint

    def _holder(self, name: str, parent: int, matrix: Floats) -> int:
        """A node with any matrix. One that shears takes two."""
        if np.allclose(matrix, np.eye(4), atol=1e-12):
            return parent
        if _is_square(matrix):
            return self._add(name, parent, matrix)
        turn, sizes, axes = np.linalg.svd(matrix[:3, :3])
        parent = self._add(name, parent, _matrix(turn * sizes, matrix[:3, 3]))
        return self._add(name, parent, _matrix(axes, np.zeros(3)))

    def _add(self, name: str, parent: int | None, matrix: Floats) -> int:
        spec: Json = {"name": unused_name(name, self._names)}
        self._names.add(spec["name"])
        set_trs(spec, *decompose(matrix))
        self._children(parent).append(node := self.model.add("nodes", spec))
        return node

    def _children(self, node: int | None) -> list[int]:
        scene = self.model.item("scenes", self.model.json.get("scene", 0))
        holder, key = (
            (scene, "nodes") if node is None else (self.model.item("nodes", node), "children")
        )
        children: list[int] = holder.setdefault(key, [])
        return children

    def _release(self, parent: int | None, node: int) -> None:
        self._children(parent).remove(node)
        if parent is not None and not self._children(parent):
            del self.model.item("nodes", parent)["children"]
        for scene in self.model.json["scenes"]:  # which may list only top nodes
            if node in scene.get("nodes", []):
                scene["nodes"].remove(node)


def _place(spec: Json, offset: Floats, local: Floats) -> None:
    """Give a node the matrix `local`. If it is only shifted, it keeps its rotation and scale."""
    if "matrix" not in spec and np.allclose(offset[:3, :3], np.eye(3)):
        spec["translation"] = local[:3, 3].tolist()
    else:
        set_trs(spec, *decompose(local))


def _matrix(linear: Floats, offset: Floats) -> Floats:
    return np.block([[linear, offset[:, None]], [np.zeros(3), 1.0]])


def _is_square(matrix: Floats) -> bool:
    """Whether its axes are at right angles, so that a node can hold it."""
    axes = matrix[:3, :3] / np.linalg.norm(matrix[:3, :3], axis=0)
    return bool(np.allclose(axes.T @ axes, np.eye(3), atol=1e-5))
