"""Retargeting on import: a model's own animations, as motion of the engine's skeleton."""

import numpy as np
from scipy.spatial.transform import Rotation

from purrform.errors import PurrformError
from purrform.formats.gltf.animation import frame_times, sample_world
from purrform.formats.gltf.nodes import Tree, local_trs, read_tree, set_trs
from purrform.geometry import quaternions
from purrform.geometry.arrays import Floats
from purrform.rig.model import Rig
from purrform.rig.skeleton import Motion
from purrform.runtime.cache import cached_on_owner


def animation_names(rig: Rig) -> tuple[str, ...]:
    """The names of the model's animations, in order, without any armature's name before them."""
    with rig.binding.model.distrusted():
        names = [each.get("name") for each in rig.binding.model.json.get("animations", [])]
    return tuple(
        str(name or "").rpartition("|")[2] or f"clip {number}"
        for number, name in enumerate(names, 1)
    )


def model_clip(rig: Rig, index: int) -> Motion:
    """One of them, with frames on its first key and its last. The pelvis carries any travel."""
    model, nodes, skeleton = rig.binding.model, rig.binding.nodes, rig.skeleton
    with model.distrusted(), np.errstate(all="ignore"):
        animation = model.item("animations", index)
        start, times = frame_times(model, animation)
        bound = [node for node in nodes if node is not None]
        played = sample_world(model, _tree(rig), animation, bound, start + times)
    to_stage, rest = np.linalg.inv(rig.binding.stage_to_model), _rest_matrices(rig)
    # What carries each joint from its place at rest, on the stage.
    changes = np.tile(np.eye(4), (len(nodes), len(times), 1, 1))
    for joint, node in enumerate(nodes):
        if node is not None and joint != rig.anatomy.root:
            changes[joint] = to_stage @ played[node] @ np.linalg.inv(to_stage @ rest[node])
    if not np.isfinite(changes).all():
        raise PurrformError(
            f"The animation {animation_names(rig)[index]} has keys that are no numbers."
        )
    for joint, parent in enumerate(skeleton.parents.tolist()):
        if nodes[joint] is None and parent >= 0:
            changes[joint] = changes[
                _stand_in(rig, joint) if parent == rig.anatomy.root else parent
            ]

    turns = _nearest_rotations(changes[..., :3, :3])
    places = np.einsum("jfmn,jn->jfm", changes[..., :3, :3], skeleton.rest) + changes[..., :3, 3]
    parents = skeleton.parents.clip(0)  # the root, which keeps still, stands for its own
    undo = quaternions.inverse(turns[parents])
    shifts = quaternions.rotate(undo, places - places[parents]) - skeleton.offsets[:, None]
    rotations = quaternions.unroll(quaternions.multiply(undo, turns).swapaxes(0, 1))
    return Motion(skeleton, times, rotations, shifts.swapaxes(0, 1))


@cached_on_owner
def _tree(rig: Rig) -> Tree:
    return read_tree(rig.binding.model)


@cached_on_owner
def _rest_matrices(rig: Rig) -> dict[int, Floats]:
    """The world matrices of the model's nodes while the skeleton rests."""
    document = rig.binding.model.copy()
    scales = {track.node: track.values[0] for track in rig.binding.scales}
    places = {link.node: (link.translation, link.rotation) for link in rig.binding.links}
    for node in {*scales, *places}:
        own = local_trs(spec := document.item("nodes", node))
        set_trs(spec, *places.get(node, own[:2]), scales.get(node, own[2]))
    return dict(read_tree(document).world)


def _stand_in(rig: Rig, pelvis: int) -> int:
    """The first real joint of the spine, for a pelvis that has no node of its own."""
    return next((j for j in rig.anatomy.spine if rig.binding.nodes[j] is not None), pelvis)


def _nearest_rotations(matrices: Floats) -> Floats:
    """As quaternions. A clip may stretch a bone, or shrink it to nothing."""
    left, _, right = np.linalg.svd(matrices.reshape(-1, 3, 3))
    left[..., 2] *= np.linalg.det(left @ right)[:, None]
    return np.asarray(Rotation.from_matrix(left @ right).as_quat().reshape(*matrices.shape[:-2], 4))
