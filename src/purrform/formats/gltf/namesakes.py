"""Move the animations of a file that has only bones on to a model with bones of the same names."""

import re
from pathlib import PurePath

import numpy as np
from scipy.spatial.transform import Rotation

from purrform.errors import PurrformError
from purrform.formats.gltf.animation import frame_times, sample_world
from purrform.formats.gltf.document import Document, NodeTrack
from purrform.formats.gltf.nodes import Tree, local_matrix, read_tree
from purrform.geometry import quaternions
from purrform.geometry.arrays import Floats
from purrform.geometry.curves import lengths

_ALIGNED = 0.9  # the cosine between a bone and its namesake, each in its parent's axes
# What programs call an animation that nobody has named.
_UNNAMED = re.compile(r"(?i)(take|unreal take|mixamo\.com|scene|anim\w*|\w*action)?[ ._\d]*")


def with_animations_of(model: Document, file: Document, bones: list[int], title: str) -> Document:
    """A copy of a model with a file's animations for its own. Most of `bones` must be in it.

    `title` is what the file was called, which names a lone animation that has no name.
    """
    with file.distrusted(), np.errstate(all="ignore"):
        tree, theirs = read_tree(model), read_tree(file)
        pairs = _namesakes(model, tree, file, theirs, bones)
        size = _size_ratio(tree, theirs, pairs, file.name)
        # Formats differ in which node carries the unit, so each bone keeps its scale at rest.
        scales = {
            node: np.append(_scale(tree.world[node]) / _scale(theirs.world[other]) / size, 1)
            for node, other in pairs.items()
        }
        twin, animations = model.copy(), file.json.get("animations", [])
        twin.json["animations"] = []
        for animation in reversed(animations):
            start, times = frame_times(file, animation)
            played = sample_world(file, theirs, animation, pairs.values(), start + times)
            to_model = np.diag([size, size, size, 1])
            world = {node: to_model @ played[other] * scales[node] for node, other in pairs.items()}
            name = str(animation.get("name") or "").rpartition("|")[2]
            if len(animations) == 1 and _UNNAMED.fullmatch(name):
                name = PurePath(title).stem.rpartition("@")[2]  # as in wolf@attack.fbx
            twin.add_animation(name, times, _tracks(model, tree, world))
    return twin


def _namesakes(
    model: Document, tree: Tree, file: Document, theirs: Tree, bones: list[int]
) -> dict[int, int]:
    """The file's node for each bone that it has, and for the nodes between those."""

    def name(document: Document, node: int) -> str:
        return re.split("[:|]", str(document.item("nodes", node).get("name") or ""))[-1].casefold()

    by_name = {name(file, node): node for node in reversed(theirs.parents) if name(file, node)}
    missing = [bone for bone in bones if name(model, bone) not in by_name]
    if 2 * len(missing) >= len(bones):
        raise PurrformError(
            f"{file.name} has no mesh, so its bones must have the names of the animal's, but it "
            f"has no {model.item('nodes', missing[0]).get('name', 'bone of theirs')!r}. "
            "Name a file that was made for this animal, or one with its own animal in it."
        )
    lines = (node for bone in bones for node in tree.lineage(bone))
    return {node: by_name[name(model, node)] for node in lines if name(model, node) in by_name}


def _size_ratio(tree: Tree, theirs: Tree, pairs: dict[int, int], name: str) -> float:
    """How much larger the model is than the file's skeleton."""
    bones = [
        (_offset(tree, node, above), _offset(theirs, other, pairs[above]))
        for node, other in pairs.items()
        if (above := tree.parents[node]) is not None and above in pairs
    ]
    own, other = np.reshape(bones, (-1, 2, 3)).swapaxes(0, 1)
    products = lengths(own) * lengths(other)
    real = products > 1e-6 * products.max(initial=0.0)
    if not real.any() or np.median((own * other).sum(1)[real] / products[real]) < _ALIGNED:
        raise PurrformError(
            f"The bones of {name} have the animal's names, but other axes. Export it as the model "
            "was exported, or with its mesh."
        )
    return float(np.median(lengths(own[real]) / lengths(other[real])))


def _offset(tree: Tree, node: int, above: int) -> Floats:
    """In the axes of the node above, and the world's units."""
    axes = tree.world[above][:3, :3] / _scale(tree.world[above])
    return np.asarray((tree.world[node] - tree.world[above])[:3, 3] @ axes)


def _scale(matrices: Floats) -> Floats:
    return np.asarray(np.linalg.norm(matrices[..., :3, :3], axis=-2))


def _tracks(model: Document, tree: Tree, world: dict[int, Floats]) -> list[NodeTrack]:
    """The keys that give some nodes their world matrices. The rest keep their local ones."""
    placed: dict[int | None, Floats] = {None: np.eye(4)}
    tracks = []
    for node, parent in tree.parents.items():
        if node not in world:
            placed[node] = placed[parent] @ local_matrix(model.item("nodes", node))
            continue
        placed[node] = world[node]
        local = np.linalg.pinv(placed[parent]) @ world[node]
        left, _, right = np.linalg.svd(local[:, :3, :3])
        mirror = np.linalg.det(left @ right)[:, None]
        turns = Rotation.from_matrix(left @ right * mirror[:, None]).as_quat()
        tracks += [
            NodeTrack(node, "translation", local[:, :3, 3]),
            NodeTrack(node, "rotation", quaternions.unroll(turns)),
            NodeTrack(node, "scale", _scale(local) * mirror),
        ]
    return tracks
