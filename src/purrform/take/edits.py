"""Edits that keep the rest of a take in place: reshaping a path, and changing the animal."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from purrform.actions.catalogue import duration_for, names_for
from purrform.actions.model_actions import model_actions
from purrform.body.model import measure
from purrform.body.species import species_of
from purrform.geometry.arrays import Floats
from purrform.geometry.curves import arc_length, lengths, resample
from purrform.geometry.filters import ease
from purrform.layers.clips import Layer, Place
from purrform.layers.roles import joint_for, role_of
from purrform.layers.tools import TOOLS, dormant_notes, lacking, subject_of
from purrform.locomotion.style import ForcedGait
from purrform.rig.model import Rig
from purrform.runtime.cache import cached_on_owner
from purrform.take import courses
from purrform.take.document import Take
from purrform.take.paths import Action, jumps_of
from purrform.wand.recording import Recording

_APART = (1.6, 6.0)  # hip heights between handles
_STRAY = 0.5  # hip heights by which a path may leave the line between two handles
_MOST = 100  # handles on a long path
_FINE = 0.2  # hip heights between the samples of a path that is bent
_PAST_HANDLE, _PER_PULL = 1.3, 1.8  # a bend's reach: times the way to the next handle, or the pull
_SCALING = (0.05, 20)  # the least and most by which a bend scales the time between two samples
_UNMOVED = 1e-3  # metres


def on_stage(take: Take) -> list[Floats]:
    """Each path's samples as x and z on the stage, where an "extend" join has put them."""
    size = measure(take.rig).size
    return [points * size for points in courses.on_stage(take.paths, size)]


@cached_on_owner
def handles(recording: Recording, hip_height: float) -> tuple[int, ...]:
    """The samples to hold a path by: its ends, the tips of its bends, and enough between."""
    points = np.ascontiguousarray(recording.positions[:, ::2])
    along = arc_length(points)
    unit = max(hip_height, along[-1] / _MOST / _APART[0])
    nearest, furthest = _APART[0] * unit, _APART[1] * unit
    chosen, waiting = {0, len(points) - 1}, [(0, len(points) - 1)]
    while waiting:
        first, last = waiting.pop()
        low, high = np.searchsorted(along, [along[first] + nearest, along[last] - nearest])
        if low >= high:
            continue
        chord, arms = points[last] - points[first], points[low:high] - points[first]
        shares = np.clip(arms @ chord / max(chord @ chord, 1e-12), 0, 1)
        strays = lengths(arms - np.outer(shares, chord))
        if strays.max() > _STRAY * unit:
            middle = int(low + strays.argmax())
        elif along[last] - along[first] > furthest:
            middle = int(low + abs(along[low:high] - along[[first, last]].mean()).argmin())
        else:
            continue
        chosen.add(middle)
        waiting += [(first, middle), (middle, last)]
    return tuple(sorted(chosen))


def shares_along(recording: Recording, samples: Sequence[int]) -> Floats:
    """The share of a curve's length that comes before each of some samples."""
    along = arc_length(recording.positions[:, ::2])
    return np.asarray(along[list(samples)] / max(along[-1], 1e-9))


def bend(take: Take, index: int, handle: int, pull: Floats) -> Take:
    """Pull one of a path's `handles` by x and z. It keeps its speed, so its timing changes."""
    size = take.rig.hip_height
    held = list(handles(take.paths[index].recording, size))
    take = _detached(take, range(index, min(index + 2, len(take.paths))))
    path = take.paths[index]
    times, positions = _refined(path.recording.times, path.recording.positions, _FINE * size)
    along = arc_length(positions[:, ::2])
    marks = np.interp(path.recording.times[held], times, along)

    # A longer pull takes more of the path with it, so that the bend stays gentle.
    weights = np.ones(len(times))
    for side, neighbour in ((-1, handle - 1), (1, handle + 1)):
        if 0 <= neighbour < len(held):
            gap = abs(marks[neighbour] - marks[handle])
            to_end = marks[handle] if side < 0 else along[-1] - marks[handle]
            reach = max(_PAST_HANDLE * gap, _PER_PULL * lengths(pull))
            weights *= ease(side * (along - marks[handle]), max(min(reach, to_end), 1e-9), 0.0)
    before = lengths(np.diff(positions[:, ::2], axis=0))
    positions[:, ::2] += np.outer(weights, pull)
    after = lengths(np.diff(positions[:, ::2], axis=0))
    stretch = np.clip((after + 1e-6 * size) / (before + 1e-6 * size), *_SCALING)
    retimed = times + np.concatenate([[0.0], (np.diff(times) * (stretch - 1)).cumsum()])
    bent = Recording(retimed, positions, notes=path.recording.notes)

    def moved(time: float) -> float:
        return (
            time if time < 0 else float(np.interp(time, times, retimed))
        )  # a link keeps its shares

    take = _rerecorded(take, index, bent, moved)
    anchors = np.interp(courses.chunk_starts(path, measure(take.rig))[1:], times, retimed).tolist()
    return take.edit_path(index, anchors=tuple(anchors))


def _detached(take: Take, indices: Sequence[int]) -> Take:
    paths, size = list(take.paths), measure(take.rig).size
    for index in indices:
        paths[index] = courses.detached(take.paths, index, size)
    return replace(take, paths=tuple(paths))


def _refined(times: Floats, positions: Floats, longest: float) -> tuple[Floats, Floats]:
    pieces = np.ceil(np.diff(arc_length(positions[:, ::2])) / longest).clip(1, 1000)
    knots = np.concatenate([[0.0], pieces.cumsum()])
    finer = np.interp(np.arange(knots[-1] + 1), knots, times)
    return finer, resample(finer, times, positions)


def _rerecorded(
    take: Take, index: int, recording: Recording, moved: Callable[[float], float]
) -> Take:
    """Give a path another recording, in which each of the old one's times has `moved`."""

    def follow(place: Place) -> Place:
        return replace(place, time=moved(place.time)) if place.path == index else place

    old = take.paths[index]
    spans = [(each.gait, moved(each.start), moved(each.end)) for each in old.gaits]
    path = replace(
        old,
        recording=recording,
        jumps=tuple(replace(jump, at=moved(jump.at)) for jump in jumps_of(old, take.stage)),
        find_jumps=False,
        gaits=tuple(ForcedGait(*span) for span in spans if span[1] < span[2]),
    )
    paths = (*take.paths[:index], path, *take.paths[index + 1 :])
    return replace(take, paths=paths)._with_places(follow)


def recast(take: Take, rig: Rig) -> tuple[Take, tuple[str, ...]]:
    """The take with another rig, and notes.

    A layer on one joint follows that joint's role. One whose part the new animal lacks is kept,
    and is silent until the take goes to an animal that has it. A forced gait that it lacks is
    dropped. An action that it lacks is kept, and the animal stands for it.
    """
    # Which way an "extend" join turns a path is judged over a distance that goes with the animal.
    size = measure(rig).size
    pairs = zip(on_stage(take), courses.on_stage(take.paths, size), strict=True)
    if any(abs(new * size - old).max() > _UNMOVED for old, new in pairs):
        take = _detached(take, range(len(take.paths)))
    layers = tuple(_recast(layer, take.rig, rig) for layer in take.layers)
    notes = [
        f"The layer {new.name!r} now turns {new.joint!r}, not {old.joint!r}."
        for old, new in zip(take.layers, layers, strict=True)
        if new.joint != old.joint
    ]
    species = species_of(rig)
    paths = tuple(
        replace(path, gaits=tuple(span for span in path.gaits if span.gait in species.gaits))
        if any(span.gait not in species.gaits for span in path.gaits)
        else path
        for path in take.paths
    )
    lost = {span.gait for path in take.paths for span in path.gaits} - set(species.gaits)
    notes += [
        f"A {species.name} has no {gait}, so it goes by its speed there." for gait in sorted(lost)
    ]
    actions = tuple(_retimed(action, take.rig, rig) for action in take.actions)
    take = replace(take, rig=rig, paths=paths, actions=actions, layers=layers)
    return take, (*notes, *dormant_notes(layers, rig))


def _retimed(action: Action, old: Rig, new: Rig) -> Action:
    """An action of its usual length, when a clip takes it over or gives it up, has the new one."""
    name = action.name
    is_clip = name in model_actions(old) or name in model_actions(new)
    is_shared = is_clip and name in names_for(old) and name in names_for(new)
    if is_shared and math.isclose(action.duration, duration_for(old, name)):
        return replace(action, duration=duration_for(new, name))
    return action


def _recast(layer: Layer, old: Rig, new: Rig) -> Layer:
    if layer.joint is None:
        needs = TOOLS[layer.tool].needs
        return replace(layer, role=needs if lacking(needs, new) else None)
    # The first role is kept, so that a spell on a shorter chain does not round it off.
    role = layer.role or role_of(subject_of(layer, old).joint, old)
    joint = joint_for(role, layer.joint, new)
    name = layer.joint if joint is None else new.skeleton.names[joint]
    return replace(layer, joint=name, role=role)
