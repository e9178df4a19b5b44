"""Write skins as FBX clusters, with their bind poses.

glTF leaves a skinned mesh in any space that suits its inverse bind matrices. Programs that read FBX
show the bind pose itself, so here each mesh is moved to where its skeleton stands. A model that
came as FBX keeps the bind pose that it had, however it has since been placed.
"""

from collections.abc import Mapping

import numpy as np

from purrform.formats.fbx.writing.encoding import Output, fields, long, record
from purrform.formats.fbx.writing.layout import Layout, Model, lineage
from purrform.formats.fbx.writing.meshes import Mesh
from purrform.geometry.arrays import Floats, Ints


class Skins:
    """The bind poses of some nodes' meshes."""

    def __init__(self, layout: Layout, meshes: Mapping[int, Mesh]) -> None:
        self._layout = layout
        self._unplaced = np.linalg.inv(layout.placing)
        self._bound: dict[Model, Floats] = {}  # as the first skin that it moves has each bone
        self._links: dict[int, dict[Model, Floats]] = {}  # by skin
        self.matrices: dict[int, Floats] = {}  # by skin, from its vertices to the file's world
        weighted: dict[int, set[int]] = {}
        for node, mesh in meshes.items():
            if (skin := layout.tree.meshes[node].get("skin")) is not None:
                weighted.setdefault(skin, set()).update(np.unique(mesh.joints[mesh.weights > 0]))
        for skin, slots in weighted.items():
            self._bind(skin, slots)

    def add(
        self,
        output: Output,
        ids: Mapping[Model, int],
        model: Model,
        skin: int,
        geometry: int,
        joints: Ints,
        weights: Floats,
    ) -> None:
        """Bind a model's geometry. `joints` and `weights` have a row for each control point."""
        about = fields(Version=101, Link_DeformAcuracy=50.0)
        deformer = output.add("Deformer", model.name, "Skin", *about)
        output.connect(deformer, geometry)
        bones, links = self._bones(skin), self._links[skin]
        pose: dict[Model, Floats] = {model: np.eye(4)}
        for bone in dict.fromkeys(filter(None, bones)):
            slots = [slot for slot, each in enumerate(bones) if each is bone]
            shares = (weights * np.isin(joints, slots)).sum(axis=1)
            held = np.flatnonzero(shares).astype("i4")
            pose |= {each: self._posed(each, links) for each in lineage(bone) if each not in pose}
            cluster = output.add(
                "Deformer",
                bone.name,
                "Cluster",
                *fields(Version=100),
                record("UserData", "", ""),
                *(fields(Indexes=held, Weights=shares[held]) if len(held) else ()),
                *fields(Transform=np.linalg.pinv(pose[bone]).T, TransformLink=pose[bone].T),
                label="SubDeformer",
            )
            output.connect(cluster, deformer)
            output.connect(ids[bone], cluster)
        output.add(
            "Pose",
            model.name,
            "BindPose",
            *fields(Type="BindPose", Version=100, NbPoseNodes=len(pose)),
            *(record("PoseNode", *fields(Node=long(ids[m]), Matrix=pose[m].T)) for m in pose),
        )

    def _bones(self, skin: int) -> list[Model | None]:
        joints = self._layout.document.item("skins", skin)["joints"]
        return [self._layout.by_node.get(joint) for joint in joints]

    def _bind(self, skin: int, weighted: set[int]) -> None:
        """Only joints that have weights are believed, as the others' matrices may be anything."""
        layout, bones = self._layout, self._bones(skin)
        spec = layout.document.item("skins", skin)
        stored = np.tile(np.eye(4), (len(bones), 1, 1))
        if "inverseBindMatrices" in spec:
            flat = layout.document.accessor(spec["inverseBindMatrices"]).astype(float)
            stored[:, :3] = flat.reshape(-1, 4, 4).swapaxes(1, 2)[: len(bones), :3]
        to_bones = {
            bone: np.diag([*3 * [1 / bone.factor], 1]) @ stored[slot]
            for slot in sorted(weighted)
            if (bone := bones[slot])
        }
        if layout.is_original or not to_bones:
            matrix = layout.space.from_gltf
        else:
            anchor = min(to_bones, key=lambda bone: (bone not in self._bound, len(lineage(bone))))
            matrix = self._link(anchor, {}) @ to_bones[anchor]
        self.matrices[skin] = matrix
        self._links[skin] = {bone: matrix @ np.linalg.pinv(to) for bone, to in to_bones.items()}
        self._bound = self._links[skin] | self._bound

    def _posed(self, model: Model, links: Mapping[Model, Floats]) -> Floats:
        link = self._link(model, links).copy()
        if model.parent:
            link[:3, 3] += self._layout.aside(model) * self._link(model.parent, links)[:3, 0]
        return link

    def _link(self, model: Model, links: Mapping[Model, Floats]) -> Floats:
        """A model's matrix in the bind pose. One with no weights rests on the bone above it."""
        world = self._layout.world
        for above in lineage(model):
            if (link := links.get(above, self._bound.get(above))) is not None:
                return (
                    link if above is model else link @ np.linalg.pinv(world[above]) @ world[model]
                )
        return self._unplaced @ world[model]
