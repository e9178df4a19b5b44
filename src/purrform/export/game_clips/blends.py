"""Find the loops that can be mixed in step, by mixing each pair as an engine would.

An engine blends the nodes' own rotations and translations at equal phase, and knows nothing of the
ground. So a pair is blended half and half, and the skin of the soles is followed.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from purrform.export.game_clips.bake import Baked, bake, steady_course
from purrform.export.game_clips.entry import ClipEntry
from purrform.export.keys import DEFAULT_FPS, Keys
from purrform.formats.gltf.nodes import TRS_PATHS, local_trs, read_tree
from purrform.geometry import quaternions
from purrform.geometry.arrays import Bools, Floats
from purrform.geometry.curves import lengths, lookup, turned
from purrform.geometry.filters import runs
from purrform.rig.model import Rig
from purrform.rig.retarget.node_tracks import node_tracks
from purrform.runtime.cache import cached_on_owner

# Hip heights. The limits leave a margin below the 0.05 and 0.04 that the manual promises.
_SLIDE, _SINK = 0.045, 0.036
_SOLE, _TOUCHING = 0.05, 0.02  # the skin that counts as a sole at rest, and as on the ground
_TOGETHER = 0.6  # the share of a paw's longer contact for which both loops must have it down
_POINTS = 24  # of each sole
_PHASES = np.linspace(0, 1, 65)

_Pose = dict[tuple[int, str], Floats]  # by node and path, a value at each phase or key


@dataclass(frozen=True, eq=False)
class _Loop:
    name: str
    baked: Baked
    down: Bools  # (phases, legs)
    planted: Bools  # from each phase to the next, with a key on either side that has it down
    keyed: _Pose | None  # with the root's travel, if the file has that
    held: _Pose  # with the root still


def blends(rig: Rig, clips: Sequence[tuple[ClipEntry, Baked]]) -> dict[str, list[str]]:
    """For each clip, the others that it blends with."""
    found: dict[str, list[str]] = {entry.name: [] for entry, _ in clips}
    strides = [(entry, baked) for entry, baked in clips if entry.is_stride]
    if len(strides) < 2:
        return found
    soles, loops = _soles(rig), list(_loops(rig, strides))
    for first, second in combinations(loops, 2):
        if _can_blend(soles, first, second):
            found[first.name].append(second.name)
            found[second.name].append(first.name)
    return found


def all_blend_with(rig: Rig, loop: ClipEntry, others: Iterable[ClipEntry]) -> bool:
    """Whether each of some loops keeps its footing alone and in a blend, at the usual key rate."""
    clips = [(e, bake(rig, e.goal_clip, DEFAULT_FPS, in_place=False)) for e in (loop, *others)]
    first, *rest = _loops(rig, clips)
    soles = _soles(rig)
    return all(_can_blend(soles, each, other) for other in rest for each in (first, other))


class _Soles:
    """Follows the skin under each paw through the model's own node tree."""

    def __init__(self, rig: Rig) -> None:
        self.size, self.binding, tree = rig.hip_height, rig.binding, read_tree(rig.binding.model)
        points, joints, weights = (
            np.concatenate([getattr(part, field) for part in rig.parts])
            for field in ("positions", "joints", "weights")
        )
        chosen, count = [], len(rig.skeleton.names)
        for leg in rig.anatomy.legs:
            shares = (weights * np.isin(joints, rig.skeleton.subtree(leg.upper))).sum(axis=1)
            paw = np.flatnonzero(shares >= shares.max() / 2)
            low = paw[points[paw, 1] < points[paw, 1].min() + _SOLE * self.size]
            low = low[points[low, 2].argsort()]
            chosen.append(low[np.linspace(0, len(low) - 1, _POINTS).astype(int)])
        self.points = np.insert(points[chosen], 3, 1.0, axis=2)
        self.joints, self.weights = joints[chosen], weights[chosen]
        movers = [self.binding.nodes[joint] for joint in np.unique(self.joints)]
        needed = {above for node in movers if node is not None for above in tree.lineage(node)}
        self.parents = {node: parent for node, parent in tree.parents.items() if node in needed}
        self.own = {node: local_trs(self.binding.model.item("nodes", node)) for node in needed}
        rest = _tracks(rig, np.tile(quaternions.IDENTITY, (1, count, 1)), np.zeros((1, count, 3)))
        self.undo = {node: np.linalg.inv(each[0]) for node, each in self._world(rest).items()}

    def at(self, pose: _Pose) -> Floats:
        """In hip heights on the stage, (phases, legs, points, 3)."""
        world = self._world(pose)
        changes = np.tile(np.eye(4)[:3], (len(self.binding.nodes), len(_PHASES), 1, 1))
        for joint, node in enumerate(self.binding.nodes):
            if node in world:
                changes[joint] = world[node][:, :3] @ self.undo[node]
        skinned = np.einsum("lpk,lpkfij,lpj->flpi", self.weights, changes[self.joints], self.points)
        return np.asarray(skinned / self.size)

    def _world(self, pose: _Pose) -> dict[int, Floats]:
        world: dict[int, Floats] = {}
        to_stage = np.linalg.inv(self.binding.stage_to_model)
        for node, parent in self.parents.items():
            shift, turn, scale = (
                pose.get((node, path), own[None])
                for path, own in zip(TRS_PATHS, self.own[node], strict=True)
            )
            local = np.tile(np.eye(4), (len(_PHASES), 1, 1))
            local[:, :3, :3] = quaternions.to_matrix(turn / lengths(turn)[:, None]) * scale[:, None]
            local[:, :3, 3] = shift
            world[node] = (to_stage if parent is None else world[parent]) @ local
        return world


@cached_on_owner
def _soles(rig: Rig) -> _Soles:
    return _Soles(rig)


def _loops(rig: Rig, clips: Sequence[tuple[ClipEntry, Baked]]) -> Iterator[_Loop]:
    motions = [baked.motion for _, baked in clips]
    rotations = np.concatenate([motion.rotations for motion in motions])
    shifts = np.concatenate([motion.shifts for motion in motions])
    keyed = held = _tracks(rig, rotations, shifts)
    if travels := shifts[:, rig.anatomy.root].any():
        rotations[:, rig.anatomy.root], shifts[:, rig.anatomy.root] = quaternions.IDENTITY, 0.0
        held = _tracks(rig, rotations, shifts)
    first = 0
    for entry, baked in clips:
        clip, keys = entry.goal_clip, np.linspace(0, 1, len(baked.course))
        down, at_keys = (~clip.aloft(clip.start + 1e-6 + s * clip.length) for s in (_PHASES, keys))
        between = _PHASES * (len(keys) - 1)
        planted = lookup(1.0 * ~at_keys, between) == 0
        own, still = (
            {
                target: lookup(values[first : first + len(keys)], between)
                for target, values in tracks.items()
            }
            for tracks in (keyed, held)
        )
        yield _Loop(
            entry.name, baked, down, planted[1:] & planted[:-1], own if travels else None, still
        )
        first += len(keys)


def _tracks(rig: Rig, rotations: Floats, shifts: Floats) -> _Pose:
    keys = Keys(0.0, 1.0, rotations.swapaxes(0, 1), dict(enumerate(shifts.swapaxes(0, 1))))
    return {(node, path): values for node, path, values in node_tracks(rig, keys)}


def _mixed(first: _Pose, second: _Pose) -> _Pose:
    mixed: _Pose = {}
    for (node, path), values in first.items():
        other = second[node, path]
        if path == "rotation":
            other = other * np.copysign(1.0, (values * other).sum(axis=1, keepdims=True))
        mixed[node, path] = (values + other) / 2
    return mixed


def _can_blend(soles: _Soles, first: _Loop, second: _Loop) -> bool:
    longer = np.maximum(first.down.sum(axis=0), second.down.sum(axis=0))
    if ((first.down & second.down).sum(axis=0) <= _TOGETHER * longer).any():
        return False
    # A game moves the animal at the mean velocity and rate of turn, for the mean duration.
    pair = first.baked, second.baked
    duration = np.mean([each.duration for each in pair])
    travel = duration * np.mean([each.velocity for each in pair], axis=0) / soles.size
    turn = duration * np.mean([each.course[-1, 3] / each.duration for each in pair])
    travel[::2] = turned(travel[::2], np.asarray(turn / 2)) * np.sinc(turn / (2 * np.pi))
    course = steady_course(np.append(travel, turn), _PHASES)[:, None, None]
    points = soles.at(_mixed(first.held, second.held))
    points[..., ::2] = turned(points[..., ::2], course[..., 3]) + course[..., :3:2]
    if not _is_sure_footed(points, first.planted, second.planted):
        return False
    # With root motion, an engine may blend the root's keys instead.
    return not (first.keyed and second.keyed) or _is_sure_footed(
        soles.at(_mixed(first.keyed, second.keyed)), first.planted, second.planted
    )


def _is_sure_footed(points: Floats, first: Bools, second: Bools) -> bool:
    """A paw is in contact while both loops have it down, or one does and it is on the ground."""
    heights = points[1:, ..., 1]
    lowest = heights.min(axis=2)
    touching = heights < lowest[..., None] + _TOUCHING
    moves = np.where(touching, lengths(np.diff(points[..., ::2], axis=0)), np.inf).min(axis=2)
    contacts = (first & second) | ((first | second) & (lowest < _TOUCHING))
    # Two strides, since a contact may run on from one into the next.
    for down, moved in zip(np.tile(contacts.T, 2), np.tile(moves.T, 2), strict=True):
        if any(moved[start:stop].sum() > _SLIDE for start, stop in runs(down)):
            return False
    return bool(lowest.min() > -_SINK)
