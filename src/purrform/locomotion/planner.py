"""The planner's steps for a whole course: its route, then its gaits, then its footsteps."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from purrform.body.model import BodyModel
from purrform.geometry.arrays import Floats, Ints
from purrform.locomotion.chunks import NODE, TICK, TICKS_PER_UNIT, in_chunks
from purrform.locomotion.footsteps import gait_selection
from purrform.locomotion.footsteps.foot_locking import Steps, footprints
from purrform.locomotion.footsteps.schedule import schedule
from purrform.locomotion.jump.pose import TimedJump
from purrform.locomotion.posture import trunk, whole_body
from purrform.locomotion.trajectory import root as routing
from purrform.locomotion.trajectory.jump_arc import JumpArc
from purrform.locomotion.trajectory.path_filter import Line
from purrform.locomotion.trajectory.requests import StyleTrack
from purrform.locomotion.trajectory.root import Route
from purrform.locomotion.trajectory.speed_profile import SpeedProfile
from purrform.stage.terrain import Terrain

_LEVELLING = 2 * TICKS_PER_UNIT  # ticks over which the level under the paws is smoothed


@dataclass(frozen=True, eq=False)
class StepPlan:
    terrain: Terrain
    speed_profile: SpeedProfile
    flights: Sequence[TimedJump]
    route: Route
    labels: Ints
    blend: gait_selection.Blend
    steps: tuple[Steps, ...]
    root: Floats  # (ticks, 4), as in `channels.Root`


def route_and_flights(
    body: BodyModel,
    line: Line,
    jumps: Sequence[JumpArc],
    speed_profile: SpeedProfile,
    style_track: StyleTrack,
) -> tuple[Route, list[TimedJump]]:
    give = (0.4 + 0.6 * body.species.trunk.flexibility) * math.sqrt(body.limbs.supple)
    route = routing.lay_route(line, speed_profile, style_track, body.span, give)
    ends = np.searchsorted(
        speed_profile.places, [(arc.start / NODE, arc.end / NODE) for arc in jumps]
    )
    times = (ends * TICK).tolist()
    return route, [_timed(body, arc, *own) for arc, own in zip(jumps, times, strict=True)]


def plan_steps(
    body: BodyModel,
    terrain: Terrain,
    line: Line,
    jumps: Sequence[JumpArc],
    speed_profile: SpeedProfile,
    style_track: StyleTrack,
) -> StepPlan:
    route, flights = route_and_flights(body, line, jumps, speed_profile, style_track)
    labels = gait_selection.select_gaits(route, body.species)
    blend = gait_selection.blend(body, route, labels)
    steps = footprints(body, route, blend, terrain, schedule(route, blend, flights))
    root = in_chunks(
        lambda window: whole_body.root(route, trunk.levels(route, steps, window), window),
        route.seams,
        _LEVELLING,
    )
    return StepPlan(terrain, speed_profile, flights, route, labels, blend, steps, root)


def _timed(body: BodyModel, arc: JumpArc, leave: float, land: float) -> TimedJump:
    # A long back tilts less, so that its ends rise no further than a cat's; so does a low one.
    share = math.sqrt(min(body.limbs.crouch_range)) / max(body.limbs.span, 1.0)
    up, down = (math.asin(share * math.sin(tilt)) for tilt in arc.tilts)
    sweep, wanting = body.limbs.sweep, float(body.limbs.missing_slack[0])
    return TimedJump(leave, max(land, leave + 0.5), replace(arc, tilts=(up, down)), sweep, wanting)
