"""Game clips, or a loop of the take, as one download: a zip of the GLB and its JSON."""

import zipfile
from collections.abc import Callable
from pathlib import Path

from purrform.export.clips.spans import TakeLoop
from purrform.export.clips.writing import write_clips, write_loop
from purrform.studio.messages.files import ExportOrder
from purrform.studio.staging import Staged, playable


def bundle(
    staged: Staged,
    order: ExportOrder,
    output: Path,
    stem: str,
    progress: Callable[[int, int], None],
) -> list[str]:
    """Write the zip, whose files are named after `stem`. Gives notes."""
    folder, in_place, fps = output.parent / "bundle", order.in_place, order.fps
    folder.mkdir()
    model = folder / f"{stem}.glb"
    if order.format == "clips":
        notes = write_clips(staged.take.rig, model, in_place=in_place, fps=fps, progress=progress)
    else:
        loop = TakeLoop(playable(staged.take), *(order.span or (0.0, staged.duration)))
        notes = write_loop(loop, model, in_place=in_place, fps=fps, progress=progress)
    with zipfile.ZipFile(output, "w", zipfile.ZIP_DEFLATED) as archive:
        for path in (model, model.with_suffix(".json")):
            archive.write(path, path.name)
    return [note.replace(str(model), model.name) for note in notes]
