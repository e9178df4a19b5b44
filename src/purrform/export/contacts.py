"""When a take's paws are on the ground, and the JSON file that tells a game of that."""

import json
from functools import partial
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from purrform.body.model import measure
from purrform.export.keys import Progress, frame_count
from purrform.geometry import quaternions
from purrform.geometry.arrays import Bools, Floats
from purrform.geometry.filters import runs
from purrform.playback.plan import Plan, pose_once
from purrform.rig.skeleton import LEG_NAMES

_BLOCK = 2000  # frames posed at once
_TOUCHING = 0.03  # hip heights between a sole and the ground


def planted(plan: Plan, times: Floats, places: Floats, turns: Floats) -> Bools:
    """(frames, legs), given `Motion.world` at some times. Acting may lift a paw in its stance."""
    return _in_stance(plan, times.clip(0, plan.duration)) & _on_ground(plan, places, turns)


def write_footfalls(
    plan: Plan, path: Path, fps: float, span: tuple[float, float], progress: Progress | None
) -> None:
    """Times are those of the keys of a GLB of the same span and frame rate."""
    (start, end), toes = span, [leg.toes for leg in plan.rig.anatomy.legs]
    times = np.arange(frame_count(end - start, fps)) / fps
    contacts, paws = np.empty((len(times), 4), bool), np.empty((len(times), 4, 3))
    for first in range(0, len(times), _BLOCK):
        block = slice(first, first + _BLOCK)
        places, turns = pose_once(plan, start + times[block]).world()
        contacts[block] = planted(plan, start + times[block], places, turns)
        paws[block] = places[:, toes]
        if progress:
            progress(min(block.stop, len(times)), len(times))
    stances = dict(zip(LEG_NAMES, map(runs, contacts.T), strict=True))
    landings = {leg: own[own[:, 0] > 0, 0] for leg, own in stances.items()}
    short = partial(rounded, decimals=4)
    facts = {
        "purrform_footfalls": 1,
        "fps": fps,
        "duration": short(times[-1]),
        "footfalls": {leg: short(times[own]) for leg, own in landings.items()},
        "prints": {leg: short(paws[own, n]) for n, (leg, own) in enumerate(landings.items())},
        "contacts": {leg: short(times[own - (0, 1)]) for leg, own in stances.items()},
        "gaits": [
            {"name": each.name, "span": short(np.clip([each.start, each.end], *span) - start)}
            for each in plan.gaits
            if each.end > start and each.start < end
        ],
        "events": [
            {"name": name, "time": short(time - start)}
            for time, name in plan.events
            if start <= time <= end
        ],
    }
    members = ",\n".join(f" {json.dumps(key)}: {json.dumps(value)}" for key, value in facts.items())
    path.write_text(f"{{\n{members}\n}}\n", "ascii")


def rounded(values: ArrayLike, decimals: int = 6) -> object:
    """Numbers for a JSON file, with no negative zero."""
    return (np.round(np.asarray(values, float), decimals) + 0.0).tolist()


def _in_stance(plan: Plan, times: Floats) -> Bools:
    """(frames, legs): whether more stances have begun than have ended."""
    return np.column_stack(
        [
            np.searchsorted(each[:, 0], times, "right") > np.searchsorted(each[:, 1], times)
            for each in plan.stances
        ]
    )


def _on_ground(plan: Plan, places: Floats, turns: Floats) -> Bools:
    gaps, unit = [], plan.rig.hip_height
    terrain = plan.stage.terrain.in_units_of(unit)
    for leg, joint in zip(plan.rig.anatomy.legs, measure(plan.rig).solver_rig.hooves, strict=True):
        arms = leg.sole - plan.rig.skeleton.rest[joint]
        axes = quaternions.to_matrix(turns[:, joint]).swapaxes(1, 2)
        sole = (places[:, joint, None] + arms @ axes) / unit
        gaps.append((sole[..., 1] - terrain.height(sole[..., ::2], sole[..., 1])).min(axis=1))
    return np.column_stack(gaps) < _TOUCHING
