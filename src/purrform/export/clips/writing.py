"""Write a game's clips, or one loop of a take."""

from collections.abc import Iterable
from dataclasses import replace
from os import PathLike
from pathlib import Path

from purrform.errors import PurrformError, require_type
from purrform.export.clips.baking import bake, frame_count
from purrform.export.clips.catalogue import Entry, standard_clips
from purrform.export.clips.manifest import manifest, refuse_changed, with_digests
from purrform.export.clips.packing import free_names, packed, root_notes
from purrform.export.clips.spans import TakeLoop, take_loop
from purrform.export.keys import DEFAULT_FPS, Progress, refuse_too_many
from purrform.export.outputs import check_output, unused
from purrform.files.atomic import check_writable, replacing
from purrform.files.guard import guarded, note_inputs
from purrform.files.output_set import recover, replace_set
from purrform.gltf.writing import glb_pieces
from purrform.locomotion.sizing.build import measure
from purrform.rig.loading import load_rig
from purrform.rig.model import Rig
from purrform.take.recasting import recast

_TALL = 0.8  # metres at the hip: more than a dog stands, though many are modelled so


@guarded()
def write_clips(
    rig: Rig | None,
    path: str | PathLike[str],
    *,
    in_place: bool = False,
    fps: float | None = None,
    loops: Iterable[TakeLoop] = (),
    standard: bool = True,
    progress: Progress | None = None,
) -> tuple[str, ...]:
    """Write a .glb of clips for a game, and a .json of their speeds beside it. Returns notes.

    `rig` is the built-in cat if it is None. `in_place` holds the root still, for a game that moves
    the animal itself. `loops` come after the standard clips, or alone without `standard`.
    """
    path, loops = Path(path), tuple(loops)
    check_output(path, fps=fps, size=None, suffixes=(".glb",))
    listing, fps = path.with_suffix(".json"), fps or DEFAULT_FPS
    check_writable(listing)
    rig = load_rig() if rig is None else rig
    require_type("The animal", rig, Rig, "Load one with load_rig.")
    note_inputs(rig.inputs)
    recover(path.parent)
    refuse_changed(path)
    if progress:
        progress(0, 1)
    entries, notes = _entries(rig, loops, standard)
    names, clashes = free_names(rig, [entry.name for entry in entries])
    if not in_place:
        notes += root_notes(rig)
    frames = sum(frame_count(entry.reel.length * measure(rig).beat, fps) for entry in entries)
    refuse_too_many(frames, len(rig.skeleton.names))

    clips = []
    for entry in entries:
        clips.append((entry, baked := bake(rig, entry.reel, fps, in_place=in_place)))
        if in_place and not baked.steady:
            notes.append(
                f"{names[entry.name]} changes speed or direction too much to be moved at one "
                f"speed without sliding. Its course is in {listing.name}."
            )
        if progress:
            progress(len(clips), len(entries))
    document = packed(rig, {names[entry.name]: baked.motion for entry, baked in clips})
    model = b"".join(glb_pieces(document))
    text = with_digests(manifest(rig, clips, names, fps, in_place), model)
    refuse_changed(path)  # again, since baking takes a while
    replace_set(path.parent, {path.name: model, listing.name: text})
    return tuple(dict.fromkeys((*rig.notes, *notes, *clashes, *_doubt_size(rig))))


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
    """Write part of a take as a seamless loop: a .gif, or a .glb as `write_clips` does.

    Returns notes, which say where the span was snapped to. In a GIF, `in_place` stills the floor.
    """
    path = Path(path)
    require_type("What is written", loop, TakeLoop, "Try TakeLoop(take, start, end).")
    check_output(path, fps=fps, size=size, suffixes=(".glb", ".gif"))
    rig = loop.take.rig
    note_inputs(rig.inputs)
    if path.suffix.lower() == ".glb":
        notes = write_clips(
            rig, path, in_place=in_place, fps=fps, loops=[loop], standard=False, progress=progress
        )
        return (*notes, *unused(size, "A GLB has no picture size"))

    from purrform.export.clips.filming import film_loop  # only pictures need OpenGL

    if progress:
        progress(0, 1)
    entry, notes = take_loop(loop)
    with replacing(path) as draft:
        filmed = film_loop(
            rig, entry.reel, draft, in_place=in_place, fps=fps, size=size, progress=progress
        )
    return tuple(dict.fromkeys((*rig.notes, *notes, *filmed, *_doubt_size(rig))))


def _doubt_size(rig: Rig) -> tuple[str, ...]:
    if rig.source.height is not None or rig.hip_height <= _TALL:
        return ()
    return (
        f"The clips are timed for an animal {rig.hip_height:.1f} m tall at the hip, and the model "
        "keeps its size. If they look slow, give its true hip height with --height.",
    )


def _entries(rig: Rig, loops: Iterable[TakeLoop], standard: bool) -> tuple[list[Entry], list[str]]:
    entries, notes = [], list[str]()
    for loop in loops:
        require_type("Each of the loops", loop, TakeLoop, "Try TakeLoop(take, start, end).")
        take, recasting = (loop.take, ()) if loop.take.rig is rig else recast(loop.take, rig)
        entry, snapping = take_loop(replace(loop, take=take))
        entries.append(entry)
        notes += [*recasting, *snapping]
    if standard:
        entries = [*standard_clips(rig), *entries]
    if not entries:
        raise PurrformError("There are no clips to write. Give a loop, or keep the standard clips.")
    names = [entry.name for entry in entries]
    if twice := [name for name in names if names.count(name) > 1]:
        raise PurrformError(f"Two clips would be called {twice[0]}. Give the loop another name.")
    return entries, notes
