"""Write a game's clips, or one loop of a take, as a GLB or an FBX with a JSON file beside it."""

import io
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import count
from os import PathLike
from pathlib import Path
from typing import NamedTuple

import numpy as np

from purrform.body.loader import load_rig
from purrform.body.model import measure
from purrform.errors import PurrformError, require_known
from purrform.export.game_clips import page
from purrform.export.game_clips.bake import bake, frames_in
from purrform.export.game_clips.blends import blends
from purrform.export.game_clips.catalogue import clip_names, left_out, standard_clips
from purrform.export.game_clips.entry import LOOP, ClipEntry
from purrform.export.game_clips.manifest import (
    listing_of,
    manifest,
    refuse_changed,
    with_digests,
)
from purrform.export.game_clips.take_loop import TakeLoop, take_loop
from purrform.export.keys import DEFAULT_FPS, Keys, Progress, refuse_too_many
from purrform.export.model_formats import MODEL_FORMATS, ModelFormat, Placement
from purrform.export.outputs import check_output, no_picture_size
from purrform.files.atomic import check_writable, replacing
from purrform.files.guard import guarded, note_inputs
from purrform.files.output_set import recover, replace_set
from purrform.formats.gltf.document import Document, NodeTrack
from purrform.formats.gltf.nodes import TRS_PATHS, local_trs
from purrform.geometry.arrays import Floats
from purrform.rig.model import Rig
from purrform.rig.retarget.node_tracks import node_document, node_tracks
from purrform.rig.skeleton import Motion
from purrform.take.edits import recast

_ROUNDING, _STILL = 1e-5, 1e-6  # shares of a value: between the ends of a loop, and over a track


@guarded()
def write_loop(
    loop: TakeLoop,
    path: str | PathLike[str],
    *,
    in_place: bool = False,
    fps: float | None = None,
    size: tuple[int, int] | None = None,
    progress: Progress | None = None,
) -> tuple[str, ...]:
    """Write part of a take as a seamless loop: a .gif, or a .glb or .fbx as `write_clips` does.

    Returns notes, which say where the span was snapped to. In a GIF, `in_place` stills the floor.
    """
    path = Path(path)
    check_output(path, fps=fps, size=size, suffixes=(*MODEL_FORMATS, ".gif"))
    rig = loop.take.rig
    note_inputs(rig.inputs)
    if path.suffix.lower() in MODEL_FORMATS:
        notes = write_clips(
            rig, path, in_place=in_place, fps=fps, loops=[loop], standard=False, progress=progress
        )
        return (*notes, *no_picture_size(size, path))

    from purrform.export.game_clips.gif import film_loop

    if progress:
        progress(0, 1)
    entry, notes = take_loop(loop)
    with replacing(path) as draft:
        filmed = film_loop(
            rig, entry.goal_clip, draft, in_place=in_place, fps=fps, size=size, progress=progress
        )
    return tuple(dict.fromkeys((*rig.notes, *notes, *filmed)))


@guarded()
def write_clips(
    rig: Rig | None,
    path: str | PathLike[str],
    *,
    in_place: bool = False,
    fps: float | None = None,
    loops: Iterable[TakeLoop] = (),
    standard: bool = True,
    only: Iterable[str] | None = None,
    progress: Progress | None = None,
) -> tuple[str, ...]:
    """Write a .glb or .fbx of clips for a game, with a .json of their speeds. Returns notes.

    `rig` is the built-in cat if it is None. `in_place` holds the root still, for a game that moves
    the animal itself. `loops` come after the standard clips, or alone without `standard`.
    `only` names the standard clips to write, and no time is spent on the rest.
    An .html is one page that holds in-place clips, and drives them by keyboard.
    """
    path, loops = Path(path), tuple(loops)
    check_output(path, fps=fps, size=None, suffixes=(*MODEL_FORMATS, page.SUFFIX))
    rig = load_rig() if rig is None else rig
    note_inputs(rig.inputs)
    fps, is_page = fps or DEFAULT_FPS, path.suffix.lower() == page.SUFFIX
    if not is_page:
        check_writable(listing := listing_of(path))
        recover(path.parent)
        refuse_changed(path, listing)
    if progress:
        progress(0, 1)
    entries, notes = _entries(rig, loops, standard, only)
    if is_page:
        page.check_clips([entry.name for entry in entries])
        made = _made(rig, entries, MODEL_FORMATS[".glb"], fps, True, progress)
        page.write_page(path, made.model, made.facts)
    else:
        made = _made(rig, entries, MODEL_FORMATS[path.suffix.lower()], fps, in_place, progress)
        if in_place and made.uneven:
            notes.append(
                "These change speed or direction too much to be moved at one speed without "
                f"sliding, so each one's course is in {listing.name}: {', '.join(made.uneven)}."
            )
        notes += made.notes
        text = with_digests(made.facts, path, made.model)
        refuse_changed(path, listing)  # again, since baking takes a while
        replace_set(path.parent, {path.name: made.model, listing.name: text})
    return tuple(dict.fromkeys((*rig.notes, *notes)))


class _Made(NamedTuple):
    model: bytes
    facts: str  # the JSON's text
    uneven: list[str]  # the clips that no one velocity fits
    notes: list[str]  # on using the model in an engine


def _made(
    rig: Rig,
    entries: Sequence[ClipEntry],
    kind: ModelFormat,
    fps: float,
    in_place: bool,
    progress: Progress | None,
) -> _Made:
    names, clashes = _free_names(rig, [entry.name for entry in entries])
    frames = sum(frames_in(entry.goal_clip.length * rig.time_scale, fps) for entry in entries)
    refuse_too_many(frames, len(rig.skeleton.names))

    clips = []
    for entry in entries:
        clips.append((entry, bake(rig, entry.goal_clip, fps, in_place=in_place)))
        if progress:
            progress(len(clips), len(entries))
    uneven = [names[entry.name] for entry, baked in clips if not baked.steady]
    document = _packed(rig, {names[entry.name]: baked.motion for entry, baked in clips})
    placement = kind.placement(document, rig.binding.nodes[rig.anatomy.root])
    notes = [] if in_place else [*_root_notes(rig, placement)]
    notes += kind.write(document, file := io.BytesIO(), fps)
    facts = manifest(rig, placement, clips, names, blends(rig, clips), fps, in_place)
    return _Made(file.getvalue(), facts, uneven, [*notes, *clashes])


def _entries(
    rig: Rig, loops: Iterable[TakeLoop], standard: bool, only: Iterable[str] | None
) -> tuple[list[ClipEntry], list[str]]:
    if only is not None and not standard:
        raise PurrformError("Name some standard clips, or leave them all out, but not both.")
    entries, notes = [], list[str]()
    for loop in loops:
        take, recasting = (loop.take, ()) if loop.take.rig is rig else recast(loop.take, rig)
        entry, snapping = take_loop(replace(loop, take=take))
        entries.append(entry)
        notes += [*recasting, *snapping]
    if only is not None:
        own = [entry.name for entry in entries]
        wanted, known = list(only), (*clip_names(rig), *own)
        for name in wanted:
            require_known("clip", name, known)
        entries = [*standard_clips(rig, (name for name in wanted if name not in own)), *entries]
    elif standard:
        entries = [*standard_clips(rig), *entries]
        notes += left_out(measure(rig).species)
    if not entries:
        raise PurrformError("There are no clips to write. Give a loop, or keep the standard clips.")
    names = [entry.name for entry in entries]
    if twice := [name for name in names if names.count(name) > 1]:
        raise PurrformError(f"Two clips would be called {twice[0]}. Give the loop another name.")
    return entries, notes


def _free_names(rig: Rig, wanted: Sequence[str]) -> tuple[dict[str, str], tuple[str, ...]]:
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


def _root_notes(rig: Rig, placement: Placement) -> tuple[str, ...]:
    """A note if the model has no root bone, which is where engines look for root motion."""
    if (carrier := placement.carrier) is None:
        return ()
    return (
        f"{rig.source.name} has no root bone under the whole animal, so travel is keyed on "
        f"{carrier}. If your engine takes root motion only from a root bone, use --in-place.",
    )


def _packed(rig: Rig, clips: dict[str, Motion]) -> Document:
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


def _at_rest(document: Document, tracks: Sequence[NodeTrack], frames: int) -> list[NodeTrack]:
    """Still tracks for what only the model's own animations move."""
    keyed, still = {(track.node, track.path) for track in tracks}, []
    with document.distrusted():
        for animation in document.json.get("animations", []):
            for channel in animation["channels"]:
                node, path = channel["target"].get("node"), channel["target"]["path"]
                if node is not None and path in TRS_PATHS and (node, path) not in keyed:
                    rest = local_trs(document.item("nodes", node))[TRS_PATHS.index(path)]
                    still.append(NodeTrack(node, path, np.broadcast_to(rest, (frames, len(rest)))))
                    keyed.add((node, path))
    return still


def _stills(document: Document, tracks: Sequence[NodeTrack], frames: int) -> dict[int, int]:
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


def _part(track: NodeTrack, frames: slice) -> Floats:
    values = track.values[frames].copy()
    # One sign for all clips suits engines that blend quaternions by adding them.
    if track.path == "rotation" and values[0] @ track.values[0] < 0:
        values *= -1
    if np.abs(values[-1] - values[0]).max() < _ROUNDING * np.abs(values).max():
        values[-1] = values[0]
    return values
