"""From a curve or a take to a finished file in one call.

The engine is imported only once the inputs have been read, so a bad one is refused at once.
"""

import math
import os
from collections.abc import Callable, Iterable
from contextlib import nullcontext
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from purrform.body.loader import ClipsLike, keeping_clips, load_rig, rig_from, using_clips
from purrform.errors import PurrformError, located, require_within, spelled
from purrform.export.outputs import MOVING, SUFFIXES, Spot, check_output, unused
from purrform.files.guard import guarded, note_inputs, refuse_input
from purrform.layers.clips import LONGEST
from purrform.locomotion.style import STYLES, Style
from purrform.rig.loader import MapLike
from purrform.rig.model import Rig
from purrform.species.catalogue import Preset, PresetLike, as_preset
from purrform.stage.choice import StageLike, as_stage, ground_file
from purrform.stage.ground import AXISLESS
from purrform.stage.stage import Stage
from purrform.take.purr import file as purr
from purrform.wand.curve_file import as_recording, read_curve, up_axis
from purrform.wand.recording import Recording

if TYPE_CHECKING:
    from purrform.take.document import Take

_SHORTEST = 0.1  # seconds that a take may be asked to last


@guarded()
def animate(
    source: "str | os.PathLike[str] | Recording | Take",
    output: str | os.PathLike[str],
    *,
    fps: float | None = None,
    scale: float | None = None,
    up: str | None = None,
    speed: float = 1.0,
    style: str | Style | None = None,
    gait: str | None = None,
    rig: str | os.PathLike[str] | None = None,
    height: float | None = None,
    anatomy: MapLike | None = None,
    preset: PresetLike | None = None,
    clips_from: ClipsLike | None = None,
    stage: StageLike | None = None,
    stage_scale: float | None = None,
    moving: str | None = None,
    marks: Iterable[tuple[Spot, float]] = (),
    seconds: float | None = None,
    looks: Iterable[tuple[tuple[float, float, float] | str | int, float, float | None]] = (),
    size: tuple[int, int] | None = None,
    span: tuple[float, float] | None = None,
    footfalls: bool = False,
    progress: Callable[[int, int], None] | None = None,
    rig_progress: Callable[[int, int], None] | None = None,
) -> tuple[str, ...]:
    """Send an animal along a curve, or play a take, and write the result. Returns notes.

    `source` is a curve file, a sample such as "sample:tour", a Recording, a .purr or a Take.
    `scale` and `up` are as in `read_curve`, and only for a curve file. `speed` multiplies the
    pace of every path. `style`, `rig`, `height`, `preset`, `clips_from` and `stage` replace a
    take's own where given, and `anatomy` is a map for `rig`, as in `load_rig`.
    `stage` is "flat", "playroom", "house", a Stage, a Ground or a ground's file. `stage_scale` is
    the `scale` of `load_ground`, and a ground's file shares `up` with the curve.
    `gait` is forced throughout.
    `moving` is "start", "end", "both" or "none": the ends at which the take is in mid-stride.
    Each of `marks` is a spot and the time to be there. Each of `looks` is a target, and a start
    and an end in the take as it plays with those marks; no end is the take's.
    `seconds` is how long the take is to last; the speeds after its last mark adjust.
    `output` is a .purr, or with `fps`, `size`, `span`, `footfalls` and `progress` is as in `write`.
    `progress` is first called, with no work done, once every input has been accepted.
    `rig_progress` is the `progress` of `load_rig`.
    """
    output = Path(output)
    check_output(output, fps=fps, size=size, suffixes=(*SUFFIXES, purr.SUFFIX))
    if footfalls and output.suffix.lower() == purr.SUFFIX:
        raise PurrformError("Footfalls go beside an export, such as a .glb, and not beside a take.")
    if not (math.isfinite(speed) and speed > 0):
        raise PurrformError(f"A speed of {speed:g} is not possible. Give a factor above 0.")
    if span is not None and output.suffix.lower() == purr.SUFFIX:
        raise PurrformError("A take is saved whole. Give the span when you export it.")
    if seconds is not None:
        require_within("A take's length in seconds", seconds, _SHORTEST, LONGEST)
    is_ground_up = ground_file(stage) is not None and not _is_curve_file(source)
    given = _read(source, scale, None if is_ground_up else up)  # before a mesh is slowly rigged
    if stage is not None:
        stage = as_stage(stage, stage_scale, ground_up(stage, source, up))
    if isinstance(style, str):
        style = STYLES[spelled("style", style, STYLES)]
    moving = None if moving is None else spelled("choice of moving ends", moving, MOVING)
    preset, animal = as_preset(preset), None
    if rig is not None or anatomy is not None:
        model = None if rig is None else Path(rig)
        animal = load_rig(
            model,
            height=height,
            anatomy=anatomy,
            preset=preset,
            clips_from=clips_from,
            progress=rig_progress,
        )
    take = _as_take(given)
    if clips_from is not None:
        animal = animal or using_clips(_refitted(take.rig, height, preset), clips_from)
    elif animal is not None:
        animal = keeping_clips(animal, take.rig)
    note_inputs((animal or take.rig).inputs)
    if stage is None:
        stage = as_stage(take.stage, stage_scale)
    if stage.ground:
        note_inputs(stage.ground.inputs)
    refuse_input(output)

    from purrform.export.directing import lasting, with_marks
    from purrform.export.writer import write
    from purrform.playback.plan import plan

    saving = output.suffix.lower() == purr.SUFFIX
    with located(str(source)) if _is_saved(source) else nullcontext():
        take, notes = _with_overrides(take, speed, style, animal, height, preset, stage)
        take = directed(take, gait, moving)
        if progress and not saving:
            progress(0, 1)
        take, astray = with_marks(take, marks)
        notes += astray
        if seconds is not None:
            take, late = lasting(take, seconds, is_cut=not saving)
            notes += late
        for target, start, end in looks:
            take = take.with_look(target, start, plan(take).duration if end is None else end)
        planned = plan(take)  # even to save it, so that no take is saved that cannot play
    if saving:
        purr.save(take, output)
        written = planned.notes
        written += unused(fps, "A take has no frame rate") + unused(size, "A take has no size")
    else:
        if seconds is not None and span is None:
            span = 0.0, min(seconds, planned.duration)
        written = write(
            planned, output, fps=fps, size=size, span=span, footfalls=footfalls, progress=progress
        )
    return tuple(dict.fromkeys((*notes, *written)))


def prepare_take(
    source: "str | os.PathLike[str] | Take",
    animal: Rig | None,
    height: float | None,
    preset: Preset | None = None,
    *,
    speed: float = 1.0,
    style: Style | None = None,
    stage: Stage | None = None,
) -> tuple["Take", tuple[str, ...]]:
    """Read a take or a curve file, and apply whichever settings are given. Returns notes too."""
    take = _as_take(_read(source, None, None))
    return _with_overrides(take, speed, style, animal, height, preset, stage)


def directed(take: "Take", gait: str | None, moving: str | None) -> "Take":
    """The take with a gait forced throughout, and with one of `MOVING`, where those are given."""
    from purrform.body.species import species_of
    from purrform.take.paths import throughout

    if gait is not None:
        species = species_of(take.rig)
        with located(f"For the species {species.name}"):
            name = spelled("gait", gait, species.gaits)
        paths = (
            replace(p, gaits=throughout(p, name, is_first=not n)) for n, p in enumerate(take.paths)
        )
        take = replace(take, paths=tuple(paths))
    if moving is not None:
        starts, ends = MOVING[moving]
        take = take.with_ends(starts_moving=starts, ends_moving=ends)
    return take


def ground_up(stage: StageLike, source: object, up: str | None) -> str:
    """The up axis of a ground whose format does not say: `up`, or else that of the curve's file."""
    file = ground_file(stage)
    if up is None and file and file.suffix.lower() in AXISLESS and _is_curve_file(source):
        return up_axis(str(source))
    return up or "y"


def _is_curve_file(source: object) -> bool:
    return isinstance(source, str | os.PathLike) and not _is_saved(source)


def _is_saved(source: object) -> bool:
    return isinstance(source, str | os.PathLike) and purr.is_take(Path(source))


def _as_take(given: "Recording | Take") -> "Take":
    from purrform.take.document import Take

    return Take().with_path(given) if isinstance(given, Recording) else given


def _read(
    source: "str | os.PathLike[str] | Recording | Take", scale: float | None, up: str | None
) -> "Recording | Take":
    if isinstance(source, str | os.PathLike | Recording) and not _is_saved(source):
        return as_recording(source, read_curve, scale, up)
    if scale is not None or up is not None:
        raise PurrformError(
            f"{source} is a take, which is already in metres with +Y up. Leave out --scale and "
            "--up: they are for reading a curve file."
        )
    assert not isinstance(source, Recording)
    return purr.load(source) if isinstance(source, str | os.PathLike) else source


def _with_overrides(
    take: "Take",
    speed: float,
    style: Style | None,
    animal: Rig | None,
    height: float | None,
    preset: Preset | None,
    stage: Stage | None,
) -> tuple["Take", tuple[str, ...]]:
    from purrform.take.edits import recast

    paths = (replace(p, speed=p.speed * speed, style=style or p.style) for p in take.paths)
    take = replace(take, paths=tuple(paths), stage=stage or take.stage)
    if animal is None and (height is not None or preset is not None):
        animal = _refitted(take.rig, height, preset)
    return (take, ()) if animal is None else recast(take, animal)


def _refitted(rig: Rig, height: float | None, preset: Preset | None) -> Rig:
    """The same animal, at another size or as another species where those are given."""
    if height is None and preset is None:
        return rig
    own = rig.source
    height = own.height if height is None else height
    fitted = rig_from(replace(own, height=height, preset=preset or own.preset))
    return replace(fitted, inputs=rig.inputs)
