"""From a curve to a finished file in one call."""

import math
import os
from pathlib import Path

from purrform.errors import PurrformError
from purrform.export.keys import Progress
from purrform.export.writing import check_output, export
from purrform.rig.loading import load_rig
from purrform.stage.ground import STAGES, Stage
from purrform.take.document import Take
from purrform.take.plan import plan
from purrform.wand.reading import read_curve
from purrform.wand.recording import Recording


def animate(
    curve: str | os.PathLike[str] | Recording,
    output: str | os.PathLike[str],
    *,
    fps: float | None = None,
    scale: float = 1.0,
    up: str | None = None,
    speed: float = 1.0,
    rig: str | os.PathLike[str] | None = None,
    height: float | None = None,
    stage: str | Stage = "flat",
    size: tuple[int, int] | None = None,
    progress: Progress | None = None,
) -> tuple[str, ...]:
    """Send an animal along a curve and write the result. Returns notes for the user.

    `curve` is a file, a sample such as "sample:tour", or a Recording. `scale` and `up` are as
    in `read_curve`; `rig` and `height` as in `load_rig`; `output`, `fps`, `size` and `progress`
    as in `export`. `speed` multiplies the curve's pace. `progress` is first called, with no
    work done, once every input has been accepted.
    """
    output = Path(output)
    for source in (curve, rig):
        if isinstance(source, str | os.PathLike) and _same_file(source, output):
            raise PurrformError(f"{output} is also an input. Give the output another name.")
    check_output(output, fps=fps, size=size)
    if not (math.isfinite(speed) and speed > 0):
        raise PurrformError(f"A speed of {speed:g} is not possible. Give a factor above 0.")
    ground = _ground(stage)
    animal = load_rig(None if rig is None else Path(rig), height=height)
    recording = _recording(curve, scale, up)
    take = Take(rig=animal, stage=ground).with_path(recording, speed=speed)
    if progress:
        progress(0, 1)
    planned = plan(take)
    written = export(planned, output, fps=fps, size=size, progress=progress)
    return tuple(dict.fromkeys((*recording.notes, *planned.notes, *written)))


def _same_file(source: str | os.PathLike[str], output: Path) -> bool:
    try:
        return output.samefile(source)
    except OSError:
        return False


def _ground(stage: str | Stage) -> Stage:
    if isinstance(stage, Stage):
        return stage
    if stage.lower() not in STAGES:
        raise PurrformError(f"There is no stage {stage!r}. Choose from {', '.join(STAGES)}.")
    return STAGES[stage.lower()]


def _recording(
    curve: str | os.PathLike[str] | Recording, scale: float, up: str | None
) -> Recording:
    if not isinstance(curve, Recording):
        return read_curve(curve, scale=scale, up=up)
    if scale != 1 or up is not None:
        raise PurrformError("A Recording is already in metres with +Y up: omit scale and up.")
    return curve
