"""Write what an export order asks for: one file, or a zip of a model and its JSON."""

import os
import sys
import zipfile
from collections.abc import Callable, Iterable
from pathlib import Path

from purrform.export.game_clips.take_loop import TakeLoop
from purrform.export.game_clips.writer import write_clips, write_loop
from purrform.export.writer import write
from purrform.studio.messages.files import ExportOrder
from purrform.studio.planned_take import PlannedTake, plan_take, playable
from purrform.take.purr.file import load

_NICENESS = 10


def bundle(
    planned: PlannedTake,
    order: ExportOrder,
    output: Path,
    stem: str,
    progress: Callable[[int, int], None],
) -> list[str]:
    """Write the zip, whose files are named after `stem`. Gives notes."""
    folder, in_place, fps = output.parent / "bundle", order.in_place, order.fps
    folder.mkdir()
    model = folder / f"{stem}.{order.model if order.is_for_games else order.format}"
    if order.format == "clips":
        notes = write_clips(
            planned.take.rig, model, in_place=in_place, fps=fps, only=order.only, progress=progress
        )
    elif not order.is_for_games:
        notes = write(
            planned.plan, model, fps=fps, span=order.span, footfalls=True, progress=progress
        )
    else:
        loop = TakeLoop(playable(planned.take), *(order.span or (0.0, planned.duration)))
        notes = write_loop(loop, model, in_place=in_place, fps=fps, progress=progress)
    with zipfile.ZipFile(output, "w", zipfile.ZIP_DEFLATED) as archive:
        for path in (model, *folder.glob("*.json")):
            archive.write(path, path.name)
    return [note.replace(str(model), model.name) for note in _of_the_export(notes, planned)]


def write_export(
    folder: Path, order_json: str, name: str, progress: Callable[[int, int], None]
) -> list[str]:
    """Write the take in `folder` as the order asks. Gives notes."""
    order = ExportOrder.model_validate_json(order_json)
    planned = plan_take(load(folder / "take.purr"))
    planned.plan.pose(0.0)
    # Starting up takes one core for a moment. Drawing and encoding would take them all.
    if sys.platform != "win32":
        os.nice(_NICENESS)
    output = folder / f"take{order.suffix}"
    if order.is_zipped:
        return bundle(planned, order, output, Path(name).stem, progress)
    if order.is_page:
        notes = write_clips(
            planned.take.rig, output, fps=order.fps, only=order.only, progress=progress
        )
    else:
        notes = write(
            planned.plan, output, fps=order.fps, size=order.size, span=order.span, progress=progress
        )
    return _of_the_export(notes, planned)


def _of_the_export(notes: Iterable[str], planned: PlannedTake) -> list[str]:
    """The Animal tool already shows the notes on the rig."""
    return [note for note in notes if note not in planned.take.rig.notes]
