"""Carry out one sealed job, in a process that has its inputs."""

from functools import lru_cache
from pathlib import Path

from purrform.batch.arrays import write_npz
from purrform.batch.jobs import Animal, Job, Wander
from purrform.batch.wandering import wander
from purrform.export.animating import cast_take
from purrform.export.writing import export
from purrform.locomotion.style import STYLES
from purrform.rig.loading import load_rig
from purrform.rig.model import Rig
from purrform.stage.ground import STAGES
from purrform.take.document import Take
from purrform.take.plan import plan
from purrform.take.purr import saving as purr
from purrform.wand.reading import as_recording, read_curve


def make(job: Job, inputs: Path, output: Path) -> tuple[str, ...]:
    """Write `output` from the files in the folder `inputs`. Returns notes."""
    settings = job.settings
    rig = _rig(job.animal, inputs) if job.animal else None
    take, notes = cast_take(
        _take(job, rig, inputs),
        rig,
        None,
        speed=settings.speed,
        style=STYLES[job.style] if job.style else None,
        stage=STAGES[settings.stage] if settings.stage else None,
    )
    planned = plan(take)
    seconds = planned.duration
    if isinstance(job.source, Wander):
        seconds = min(seconds, job.source.seconds)
    if output.suffix == purr.SUFFIX:
        purr.save(take, output)
    elif output.suffix == ".npz":
        write_npz(planned, output, settings.fps, seconds)
    else:
        notes += export(planned, output, fps=settings.fps, size=settings.size, span=(0, seconds))
    return tuple(dict.fromkeys((*planned.notes, *notes)))


def _take(job: Job, rig: Rig | None, inputs: Path) -> Take:
    if isinstance(job.source, Wander):
        return wander(rig or load_rig(), job.source.seed, job.source.seconds)
    file = inputs / job.source
    if purr.is_take(file):
        return purr.load(file)
    curve = as_recording(file, read_curve, job.settings.scale, job.settings.up)
    return Take(rig or load_rig()).with_path(curve)


@lru_cache(maxsize=2)  # jobs come animal by animal
def _rig(animal: Animal, inputs: Path) -> Rig:
    return load_rig(
        inputs / animal.model if animal.model else None,
        height=animal.height,
        anatomy=inputs / animal.map if animal.map else None,
        preset=inputs / animal.species if animal.species else animal.preset,
    )
