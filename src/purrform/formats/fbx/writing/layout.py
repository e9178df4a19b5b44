"""Arrange a document's nodes as the models of an FBX file, in that file's unit and axes.

A model that came as FBX gets its own tree back. Any other is arranged as game engines want it: in
centimetres, with one bone at the top of its skeleton, and with no overall scale on any node.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from purrform.errors import unused_name
from purrform.formats.fbx.hierarchy import matrices
from purrform.formats.fbx.writing.encoding import storable
from purrform.formats.gltf.document import Document
from purrform.formats.gltf.extras import own_extra
from purrform.formats.gltf.nodes import decompose, local_trs, read_tree, unevenness
from purrform.geometry import quaternions
from purrform.geometry.arrays import Floats

Transform = tuple[Floats, Floats, Floats]  # translations, rotations and scales

_EVEN = 1.0001  # the ratio of a scale's axes up to which it can be handed down to children
_ASIDE, _ASIDE_SHARES = 2e-3, (2e-5, 5e-4)  # in a parent's unit, and shares of its length
_ALONG = 0.95  # the cosine from its parent's Y within which a bone may be bound at its tip
_FILE_ROOT = 0  # the node that the FBX reader puts above a file's own


class Space(NamedTuple):
    """A file's unit, and the axes that are glTF's +X, +Y and +Z."""

    metres_per_unit: float = 0.01
    axes: tuple[str, ...] = ("+X", "+Y", "+Z")

    @property
    def from_gltf(self) -> Floats:
        matrix = np.diag([0.0, 0, 0, 1])
        for column, (sign, letter) in enumerate(map(tuple, self.axes)):
            matrix["XYZ".index(letter), column] = float(f"{sign}1") / self.metres_per_unit
        return matrix


@dataclass(eq=False)
class Model:
    """A node of the file. Its world matrix is its source's, in the file's space, times `factor`."""

    name: str
    parent: "Model | None"
    source: int | None = None  # the document's node, unless it is new and lies on its parent
    merged: tuple[int, ...] = ()  # nodes above the source whose transforms it takes, top first
    factor: float = 1.0
    is_bone: bool = False
    mesh: int | None = None  # the node whose mesh it shows


class Layout:
    """`models` has each parent before its children."""

    def __init__(self, document: Document) -> None:
        self.document, self.tree = document, read_tree(document)
        space, tree = _source_space(document), self.tree
        self.space = space or Space()
        self._top = decompose(self.space.from_gltf)
        self.is_original = bool(
            space and _FILE_ROOT in tree.parents and self._name(_FILE_ROOT) == "RootNode"
        )
        self.models: list[Model] = []
        self.by_node: dict[int, Model] = {}
        joints = self._joints()
        self._arrange(joints)
        self._mark_bones([self.by_node[joint] for joint in joints if joint in self.by_node])
        self._place_meshes()
        self._name_apart()

    def transform(self, model: Model, pose: Callable[[int], Transform] | None = None) -> Transform:
        """A model's local transform, when the document's nodes have those of a `pose`."""
        if model.source is None:
            return np.zeros(3), quaternions.IDENTITY, np.ones(3)
        move, turn, scale = (pose or self.rest)(model.source)
        resting = self.rest(model.source)[2]
        if model.parent and model.parent.source is not None:
            move, size = move / model.parent.factor, 1 / model.parent.factor
        else:
            size = 1.0
            for node in (*reversed(model.merged), None):
                shift, spin, stretch = self._top if node is None else (pose or self.rest)(node)
                own = self._top[2] if node is None else self.rest(node)[2]
                spin = quaternions.multiply(spin, _half_turn(own)[0])
                even = np.cbrt(stretch.prod(axis=-1, keepdims=True))
                move = shift + quaternions.rotate(spin, even * move)
                turn, size = quaternions.multiply(spin, turn), size * even
        scale = scale * size * model.factor
        if (resting < 0).any() and not self._is_kept(model.source):
            flip, signs = _half_turn(resting)
            turn, scale = quaternions.multiply(turn, flip), scale * signs
        return move, turn, scale

    def rest(self, node: int) -> Transform:
        return self._rests[node]

    @cached_property
    def world(self) -> dict[Model, Floats]:
        """Each model's matrix at rest."""
        world: dict[Model, Floats] = {}
        for model in self.models:
            local = matrices(*self.transform(model))
            world[model] = world[model.parent] @ local if model.parent else local
        return world

    @property
    def placing(self) -> Floats:
        """How the world of a model that came as FBX has been moved, in the file's space."""
        return self.space.from_gltf @ self.tree.world[_FILE_ROOT] if self.is_original else np.eye(4)

    def aside(self, model: Model) -> float:
        """How far along its parent's X a bone's rest is moved, which is too little to see.

        Blender ignores the translation keys of a bone that rests exactly at its parent's tip.
        """
        is_shifted = model.is_bone and (model.source, "translation") in self._keyed
        if not (is_shifted and model.parent and model.parent.is_bone):
            return 0.0
        offset = self.transform(model)[0]
        if offset[1] < _ALONG * (length := np.linalg.norm(offset)):
            return 0.0
        limits = np.multiply(_ASIDE_SHARES, length)
        share = 0.6 if len(lineage(model)) % 2 else 1.0  # or its parent's move could equal its own
        return share * float(np.clip(_ASIDE, *limits))

    def carrier(self, node: int) -> Model | None:
        """The model that has a node's keys. Of a node that was merged, the first bone below it."""
        heirs = [model for model in self.models if node in model.merged]
        boned = {top for model in self.models if model.is_bone for top in lineage(model)[-1:]}
        return self.by_node.get(node) or next((m for m in heirs if m in boned), None)

    @cached_property
    def _rests(self) -> dict[int, Transform]:
        return {node: local_trs(self.document.item("nodes", node)) for node in self.tree.parents}

    @cached_property
    def _keyed(self) -> set[tuple[int | None, str]]:
        animations = self.document.json.get("animations", [])
        targets = (channel["target"] for each in animations for channel in each["channels"])
        return {(target.get("node"), target["path"]) for target in targets}

    def _name(self, node: int) -> str:
        return storable(self.document.item("nodes", node).get("name"))

    def _is_kept(self, node: int) -> bool:
        """Whether a node is one of an FBX file's own."""
        return self.is_original and _FILE_ROOT in self.tree.lineage(node)

    def _joints(self) -> list[int]:
        """The joints of the skins, and the pivots of rigid parts."""
        listed = [node for skin in self.document.json.get("skins", []) for node in skin["joints"]]
        pivots = own_extra(self.document, "joints")
        if isinstance(pivots, list) and not self.is_original:
            listed += [node for node in pivots if type(node) is int]
        joints = set(listed)
        return [node for node in self.tree.parents if node in joints]

    def _merged(self, joints: list[int]) -> set[int]:
        """The nodes above the skeleton that are left out.

        Unreal would make the highest of them the root bone, and look there for root motion.
        """
        if self.is_original:
            return set(self.tree.lineage(_FILE_ROOT))
        needed = {*joints, *self.tree.meshes, *(node for node, _ in self._keyed)}
        lines = (self.tree.lineage(joint)[::-1] for joint in joints)
        shared = [nodes[0] for nodes in zip(*lines, strict=False) if len(set(nodes)) == 1]
        merged = set()
        for node in shared[:-1]:
            if node in needed or unevenness(np.diag(self.rest(node)[2])) > _EVEN:
                break
            merged.add(node)
        return merged

    def _arrange(self, joints: list[int]) -> None:
        tree, merged = self.tree, self._merged(joints)
        tops = {tree.lineage(joint)[-1] for joint in joints}
        root = Model("root", None) if len(tops) > 1 and not self.is_original else None
        self.models += [root] if root else []
        for node, above in tree.parents.items():
            spec = self.document.item("nodes", node)
            # A skinned mesh ignores its node, which is needed only if it has other uses.
            is_idle = "skin" in spec and not spec.get("children") and node not in joints
            if node in merged or is_idle:
                continue
            model = Model(self._name(node), root if node in tops else None, node)
            if above in merged:
                model.merged = tuple(tree.lineage(node)[:0:-1])
            elif above is not None:
                model.parent = self.by_node[above]
            if not self._is_kept(node):
                size = np.cbrt(np.linalg.det(self.space.from_gltf @ tree.world[node]))
                model.factor = float(1 / size) if size else (model.parent or model).factor
            self.models.append(model)
            self.by_node[node] = model

    def _mark_bones(self, joints: list[Model]) -> None:
        """Readers lose what is between two bones unless it is a bone. Bare tips are bones too."""
        lines = [lineage(joint) for joint in joints]
        tops = {*joints, *(line[-1] for line in lines if not self.is_original)}
        above = {model for line in lines for model in line}
        shown = [self.by_node[node] for node in self.tree.meshes if node in self.by_node]
        holders = {holder for model in shown for holder in lineage(model)}
        for model in self.models:
            is_below = bool(model.parent and model.parent.is_bone)
            model.is_bone = model in tops or (is_below and (model in above or model not in holders))

    def _place_meshes(self) -> None:
        """A skinned mesh lies at the top. A bone cannot be a mesh, so it gets a child."""
        for node, spec in self.tree.meshes.items():
            model, name = self.by_node.get(node), self._name(node)
            name = name or storable(self.document.item("meshes", spec["mesh"]).get("name"))
            if model and not model.is_bone and "skin" not in spec:
                model.mesh = node
            else:
                own = Model(f"{name}_mesh" if model else name, None, mesh=node)
                if model and "skin" not in spec:
                    own.parent, own.factor = model, model.factor
                self.models.append(own)

    def _name_apart(self) -> None:
        """Engines find nodes by name. The model's own bones choose first."""
        used: set[str] = set()
        for model in sorted(self.models, key=lambda each: (each.source is None, not each.is_bone)):
            if not (model.name and model.source is not None and self._is_kept(model.source)):
                kind = "bone" if model.is_bone else "node" if model.mesh is None else "mesh"
                model.name = unused_name(model.name or kind, used)
            used.add(model.name)


def lineage(model: Model) -> list[Model]:
    """The model, its parent, and so on up."""
    line = [model]
    while parent := line[-1].parent:
        line.append(parent)
    return line


def _half_turn(scale: Floats) -> tuple[Floats, Floats]:
    """The rotation that a scale's signs amount to, but for a mirror, and its diagonal."""
    signs = np.where(scale < 0, -1.0, 1.0)
    signs *= signs.prod()
    return quaternions.IDENTITY if signs.min() > 0 else np.append(signs > 0, 0.0), signs


def _source_space(document: Document) -> Space | None:
    """The space of the FBX file that a document was read from, if it was."""
    source = own_extra(document, "source")
    if not isinstance(source, dict) or source.get("format") != "fbx":
        return None
    unit = source.get("metres_per_unit")
    axes = tuple(str(source.get(name)) for name in ("right", "up", "front"))
    has_axes = sorted(axis.replace("-", "+") for axis in axes) == list(Space().axes)
    is_sound = has_axes and isinstance(unit, int | float) and 1e-12 < unit < 1e12
    return Space(float(unit or 0), axes) if is_sound else None
