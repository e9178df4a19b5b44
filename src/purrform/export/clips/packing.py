"""Put clips into the rig's own model."""

from collections.abc import Sequence
from itertools import count

import numpy as np

from purrform.export.clips.catalogue import LOOP
from purrform.export.keys import Keys
from purrform.geometry.arrays import Floats
from purrform.gltf.document import Document, Track
from purrform.gltf.nodes import label, local_trs
from purrform.rig.model import Rig
from purrform.rig.skeleton import Motion
from purrform.rig.tracks import node_document, node_tracks

_PATHS = ("translation", "rotation", "scale")
_ROUNDING, _STILL = 1e-5, 1e-6  # shares of a value: between the ends of a loop, and over a track


def free_names(rig: Rig, wanted: Sequence[str]) -> tuple[dict[str, str], tuple[str, ...]]:
    """A name for each clip that none of the model's own animations has, and notes."""
    own = {str(each.get("name")) for each in rig.binding.model.json.get("animations", [])}
    names: dict[str, str] = {}
    for name in wanted:
        stem, taken = name.removesuffix(LOOP), {*own, *wanted, *names.values()}
        others = (f"{stem}-{number}{name.removeprefix(stem)}" for number in count(2))
        names[name] = next(other for other in others if other not in taken) if name in own else name
    notes = []
    if changed := [f"{old} is {new}" for old, new in names.items() if old != new]:
        more = f", and so on for {len(changed) - 3} more" if len(changed) > 3 else ""
        notes.append(
            "The model's own animations keep their names, so among the new clips "
            f"{', '.join(changed[:3])}{more}."
        )
    if twins := sorted(own & {name.removesuffix(LOOP) for name in names.values()}):
        notes.append(
            f"Godot drops {LOOP} from names, which makes two animations called {twins[0]}. "
            "Rename the model's own before importing it there."
        )
    return names, tuple(notes)


def root_notes(rig: Rig) -> tuple[str, ...]:
    """Engines take root motion from one bone, and the model's node tree is not ours to change."""
    model, root = rig.binding.model, rig.binding.nodes[rig.anatomy.root]
    if any(root in skin["joints"] for skin in model.json.get("skins", [])):
        return ()
    carrier = "its trunk" if root is None else f"{label(model, root)}, which is not a bone"
    return (
        f"{rig.source.name} has no root bone under the whole animal, so travel is keyed on "
        f"{carrier}. If your engine takes root motion only from a root bone, use --in-place.",
    )


def packed(rig: Rig, clips: dict[str, Motion]) -> Document:
    """The model with the clips, in order, ahead of its own animations.

    Every clip keys all that any animation moves, so that no pose lingers from the one before.
    """
    document = node_document(rig, stood=False)
    rotations = np.concatenate([motion.rotations for motion in clips.values()])
    shifts = np.concatenate([motion.shifts for motion in clips.values()])
    shifting = {rig.anatomy.root, *np.flatnonzero(shifts.any(axis=(0, 2))).tolist()}
    keys = Keys(0.0, 1.0, rotations.swapaxes(0, 1), {j: shifts[:, j] for j in sorted(shifting)})
    tracks = node_tracks(rig, keys)
    tracks += _at_rest(document, tracks, keys.frames)
    stills = _stills(document, tracks, max(len(motion.times) for motion in clips.values()))
    animations, first = [], 0
    for name, motion in clips.items():
        frames = slice(first, first + len(motion.times))
        first = frames.stop
        times = document.add_accessor(motion.times, bounds=True)
        length = {"count": len(motion.times)}
        shared = {
            still: document.add("accessors", document.item("accessors", still) | length)
            for still in dict.fromkeys(stills.values())
        }
        samplers, channels = [], []
        for index, track in enumerate(tracks):
            if index in stills:
                own = shared[stills[index]]
            else:
                own = document.add_accessor(_part(track, frames))
            samplers.append({"input": times, "output": own, "interpolation": "LINEAR"})
            channels.append({"sampler": index, "target": {"node": track.node, "path": track.path}})
        animations.append({"name": name, "samplers": samplers, "channels": channels})
    document.json["animations"] = animations + document.json.get("animations", [])
    return document


def _stills(document: Document, tracks: Sequence[Track], frames: int) -> dict[int, int]:
    """An accessor for each track that never moves. All clips share its bytes."""
    accessors: dict[bytes, int] = {}
    stills = {}
    for index, (_, _, values) in enumerate(tracks):
        if np.ptp(values, axis=0).max() <= _STILL * np.abs(values[0]).max():
            key = values[0].astype("f4").tobytes()
            if key not in accessors:
                accessors[key] = document.add_accessor(values[:1].repeat(frames, axis=0))
            stills[index] = accessors[key]
    return stills


def _part(track: Track, frames: slice) -> Floats:
    values = track.values[frames].copy()
    # One sign for all clips suits engines that blend quaternions by adding them.
    if track.path == "rotation" and values[0] @ track.values[0] < 0:
        values *= -1
    if np.abs(values[-1] - values[0]).max() < _ROUNDING * np.abs(values).max():
        values[-1] = values[0]
    return values


def _at_rest(document: Document, tracks: Sequence[Track], frames: int) -> list[Track]:
    """Still tracks for what only the model's own animations move."""
    keyed, still = {(track.node, track.path) for track in tracks}, []
    with document.distrusted():
        for animation in document.json.get("animations", []):
            for channel in animation["channels"]:
                node, path = channel["target"].get("node"), channel["target"]["path"]
                if node is not None and path in _PATHS and (node, path) not in keyed:
                    rest = local_trs(document.item("nodes", node))[_PATHS.index(path)]
                    still.append(Track(node, path, np.broadcast_to(rest, (frames, len(rest)))))
                    keyed.add((node, path))
    return still
