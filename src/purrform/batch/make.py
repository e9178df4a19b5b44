"""Make one job's output, in a process that has its inputs. The .npz format is written here."""

from functools import lru_cache
from pathlib import Path

import numpy as np

from purrform.batch.jobs import AnimalSpec, Job, Wander
from purrform.batch.wander import wander
from purrform.body.loader import keeping_clips, load_rig
from purrform.export.animate import directed, ground_up, prepare_take
from purrform.export.contacts import planted
from purrform.export.keys import DEFAULT_FPS, frame_count, refuse_too_many
from purrform.export.writer import write
from purrform.locomotion.style import STYLES
from purrform.playback.plan import Plan, plan
from purrform.rig.model import Rig
from purrform.rig.skeleton import LEG_NAMES
from purrform.stage.choice import StageLike, as_stage
from purrform.stage.stage import Stage
from purrform.take.document import Take
from purrform.take.purr import file as purr
from purrform.wand.curve_file import as_recording, read_curve

_BLOCK = 2000  # frames posed at once


def make(job: Job, inputs: Path, output: Path) -> tuple[str, ...]:
    """Write `output` from the files in the folder `inputs`. Returns notes."""
    settings = job.settings
    rig = _rig(job.animal, inputs) if job.animal else None
    take = _take(job, rig, inputs)
    if rig and job.animal and not job.animal.clips_from:
        rig = keeping_clips(rig, take.rig)
    if chosen := inputs / settings.ground if settings.ground else settings.stage:
        source = None if isinstance(job.source, Wander) else inputs / job.source
        stage = _stage(chosen, settings.stage_scale, ground_up(chosen, source, settings.up))
    else:
        stage = as_stage(take.stage, settings.stage_scale)
    take, notes = prepare_take(
        take,
        rig,
        None,
        speed=settings.speed,
        style=STYLES[job.style] if job.style else None,
        stage=stage,
    )
    take = directed(take, settings.gait, settings.moving)
    planned = plan(take)
    seconds = planned.duration
    if isinstance(job.source, Wander):
        seconds = min(seconds, job.source.seconds)
    if output.suffix == purr.SUFFIX:
        purr.save(take, output)
    elif output.suffix == ".npz":
        write_npz(planned, output, settings.fps, seconds)
    else:
        notes += write(planned, output, fps=settings.fps, size=settings.size, span=(0, seconds))
    return tuple(dict.fromkeys((*planned.notes, *notes)))


def write_npz(plan: Plan, path: Path, fps: float | None, seconds: float) -> None:
    """Write the first `seconds` of a plan."""
    skeleton, fps = plan.rig.skeleton, fps or DEFAULT_FPS
    frames, joints = frame_count(seconds, fps), len(skeleton.names)
    refuse_too_many(frames, joints)
    times = np.arange(frames) / fps
    positions, rotations = np.empty((frames, joints, 3), "f4"), np.empty((frames, joints, 4), "f4")
    contacts = np.empty((frames, 4), bool)
    for first in range(0, frames, _BLOCK):
        block = slice(first, first + _BLOCK)
        motion = plan.pose(times[block])
        places, turns = motion.world()
        positions[block], rotations[block] = places, motion.rotations
        contacts[block] = planted(plan, times[block], places, turns)
    spans = np.searchsorted([span.start for span in plan.gaits], times, "right") - 1
    np.savez_compressed(
        path,
        times=times,
        joint_names=np.array(skeleton.names, str),
        parents=skeleton.parents.astype("i4"),
        rest=skeleton.rest.astype("f4"),
        positions=positions,
        rotations=rotations,
        contacts=contacts,
        paw_names=np.array(LEG_NAMES),
        paw_joints=np.array([leg.toes for leg in plan.rig.anatomy.legs], "i4"),
        gaits=np.array([span.name for span in plan.gaits])[spans.clip(0)],
        hip_height=np.float32(plan.rig.hip_height),
    )


@lru_cache(maxsize=2)  # jobs come animal by animal
def _rig(animal: AnimalSpec, inputs: Path) -> Rig:
    return load_rig(
        inputs / animal.model if animal.model else None,
        height=animal.height,
        anatomy=inputs / animal.map if animal.map else None,
        preset=inputs / animal.species if animal.species else animal.preset,
        clips_from=inputs / animal.donor if animal.donor else animal.clips_from,
    )


@lru_cache(maxsize=1)  # a table of jobs has one stage
def _stage(chosen: StageLike, scale: float | None, up: str) -> Stage:
    return as_stage(chosen, scale, up)


def _take(job: Job, rig: Rig | None, inputs: Path) -> Take:
    if isinstance(job.source, Wander):
        return wander(rig or load_rig(), job.source.seed, job.source.seconds)
    file = inputs / job.source
    if purr.is_take(file):
        return purr.load(file)
    curve = as_recording(file, read_curve, job.settings.scale, job.settings.up)
    return Take(rig or load_rig()).with_path(curve)
