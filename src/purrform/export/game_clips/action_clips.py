"""The clips of actions that play once, or that repeat a phrase while they are held."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from purrform.actions.catalogue import KINDS, SHORTEST
from purrform.actions.choreography import Choreography
from purrform.actions.pose_timeline import PoseTimeline
from purrform.body.model import measure
from purrform.export.game_clips.entry import IDLE, LOOP, ClipEntry, held_names, loop_entry
from purrform.export.game_clips.goal_clip import GOAL, GoalClip, goal_clip_of, locomotion_of
from purrform.export.game_clips.loops import joined, looped
from purrform.export.game_clips.transitions import performing
from purrform.geometry.arrays import Floats
from purrform.rig.model import Rig
from purrform.species.schema import Species

_HOLDING = 100.0  # time units, in which a held action repeats itself a few times


def clip_actions(species: Species) -> dict[str, tuple[str, ...]]:
    """The names of the clips that each such action gives a species."""
    found: dict[str, tuple[str, ...]] = {}
    for action, kind in KINDS.items():
        name, way = kind.clip or action, kind.way(species.actions)
        if way and way.usual:
            found[action] = held_names(name) if way.hold else (name,)
    return found


def action_clips(rig: Rig, action: str, idle: GoalClip) -> Iterator[ClipEntry]:
    """An action's clips, which start from the `idle` loop and lead back to it."""
    species = measure(rig).species
    names, way = clip_actions(species)[action], KINDS[action].way(species.actions)
    assert way
    whole, timeline = _performed(rig, action, way)
    events = tuple(timeline.events)
    if way.trip:
        whole = _outward(whole.cut(whole.start, whole.start + way.trip.out), timeline)
    if not way.hold:
        neighbour = names[0] if names[0].endswith(LOOP) else IDLE
        yield ClipEntry(names[0], joined(whole, idle, idle), neighbour, neighbour, events)
        return
    held = looped(whole.cut(*timeline.holds[1]))
    down = whole.cut(whole.start, timeline.holds[0][0])
    up = whole.cut(timeline.holds[-1][1], whole.end)
    yield ClipEntry(names[0], joined(down, idle, held), IDLE, names[1], events)
    yield loop_entry(names[1].removesuffix(LOOP), held, events)
    yield ClipEntry(names[2], joined(up, held, idle), names[1], IDLE, events)


def _outward(goal_clip: GoalClip, timeline: PoseTimeline) -> GoalClip:
    """The clip with its root under the hips, but for their sway. In a take, the root stays put."""
    moves = timeline.hip_moves()

    def rows(times: Floats) -> Floats:
        found, (rising, order) = goal_clip.rows(times), np.unique(times, return_inverse=True)
        gone = timeline.postures(rising, moves).hips[order]
        found[:, GOAL.root.position.plan] += timeline.site.on_stage(gone) - timeline.site.origin
        return found

    return replace(goal_clip, rows=rows)


def _performed(rig: Rig, action: str, way: Choreography) -> tuple[GoalClip, PoseTimeline]:
    length = way.trip.whole if way.trip else (way.usual or 0.0) + _HOLDING * bool(way.hold)
    take = performing(rig, action, max(length * rig.time_scale, SHORTEST))
    locomotion = locomotion_of(take)
    (timed,) = locomotion.timeline.courses[0].speed_profile.actions
    (timeline,) = locomotion.parts[0].actions.timelines()
    return goal_clip_of(locomotion).cut(timed.start, timed.end), timeline
