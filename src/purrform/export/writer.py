"""Write a plan in the format that a file's suffix names."""

from contextlib import ExitStack
from os import PathLike
from pathlib import Path

import numpy as np

from purrform.errors import PurrformError, unused_name
from purrform.export.contacts import write_footfalls
from purrform.export.keys import DEFAULT_FPS, Keys, Progress, pose_keys
from purrform.export.model_formats import MODEL_FORMATS, write_model
from purrform.export.outputs import (
    check_output,
    checked_span,
    footfalls_beside,
    no_picture_size,
    unused,
)
from purrform.export.scenery import add_stage
from purrform.files.atomic import replacing
from purrform.files.guard import guarded, note_inputs
from purrform.formats.gltf.document import Document
from purrform.playback.plan import Plan
from purrform.rig.retarget.node_tracks import node_document, node_tracks
from purrform.take.purr.file import SUFFIX

_FAR = 4000.0  # hip heights


@guarded()
def write(
    plan: Plan,
    path: str | PathLike[str],
    *,
    fps: float | None = None,
    size: tuple[int, int] | None = None,
    span: tuple[float, float] | None = None,
    footfalls: bool = False,
    progress: Progress | None = None,
) -> tuple[str, ...]:
    """Write a .glb, .fbx, .bvh, .mp4, .webm, .gif, .png or .json, whole or not at all.

    A .json has the footfalls, and `footfalls` writes one beside the output, as .footfalls.json.
    `size` is a picture's width and height in pixels. `span` is the start and end of the part to
    write, in seconds; its start becomes time 0. `progress` is called with the work done and
    the work in all. Returns notes.
    """
    path = Path(path)
    if path.suffix.lower() == SUFFIX:
        raise PurrformError(f"{path} would hold a take, not a plan. Use save(take, path).")
    note_inputs(plan.rig.inputs)
    if plan.stage.ground:
        note_inputs(plan.stage.ground.inputs)
    check_output(path, fps=fps, size=size)
    span = checked_span(span, plan.duration)
    with ExitStack() as drafts:
        if footfalls:
            _write(
                plan, drafts.enter_context(replacing(footfalls_beside(path))), fps, None, span, None
            )
        notes = _write(plan, drafts.enter_context(replacing(path)), fps, size, span, progress)
    return (*plan.notes, *notes)


def _write(
    plan: Plan,
    path: Path,
    fps: float | None,
    size: tuple[int, int] | None,
    span: tuple[float, float],
    progress: Progress | None,
) -> tuple[str, ...]:
    # Writers are imported on demand, so that only pictures need OpenGL.
    if path.suffix == ".png":
        from purrform.export.strip import write_strip

        drawn = write_strip(plan, path, size=size, span=span, progress=progress)
        return (*drawn, *unused(fps, "A PNG has no frame rate"))
    notes: tuple[str, ...] = ()
    if path.suffix in MODEL_FORMATS:
        keys = pose_keys(plan, fps or DEFAULT_FPS, span, progress)
        notes = write_model(_baked(plan, keys), path, keys.fps)
    elif path.suffix == ".json":
        write_footfalls(plan, path, fps or DEFAULT_FPS, span, progress)
    elif path.suffix == ".bvh":
        from purrform.export.bvh import write_bvh

        # Spelling the numbers out takes far longer than posing, so progress follows that.
        write_bvh(plan.rig, pose_keys(plan, fps or DEFAULT_FPS, span), path, progress)
    else:
        from purrform.export.video import write_video

        return tuple(write_video(plan, path, fps=fps, size=size, span=span, progress=progress))
    return (
        *notes,
        *no_picture_size(size, path),
        *_too_far(plan, span),
    )


def _baked(plan: Plan, keys: Keys) -> Document:
    """The scene, with `keys` as its first animation. To save memory, they are overwritten."""
    document = node_document(plan.rig, stood=True)
    tracks = node_tracks(plan.rig, keys, overwrite=True)
    if plan.stage.blocks or plan.stage.post or plan.stage.ground:
        tracks += add_stage(document, plan, keys.start + np.arange(keys.frames) / keys.fps)
    used = [animation.get("name") for animation in document.json.get("animations", [])]
    document.add_animation(unused_name("take", used), np.arange(keys.frames) / keys.fps, tracks)
    return document


def _too_far(plan: Plan, span: tuple[float, float]) -> tuple[str, ...]:
    """A note if the take goes so far from the origin that single-precision keys grow coarse."""
    far = float(abs(plan.track(np.linspace(*span, 50))[0]).max())
    if far < _FAR * plan.rig.hip_height:
        return ()
    moved = "the curve and the ground" if plan.stage.ground else "the curve"
    return (
        f"The take goes {far:,.0f} m from the origin, where keys are rounded to "
        f"{1000 * np.spacing(np.float32(far)):.2g} mm and paws may tremble. Move {moved} nearer.",
    )
