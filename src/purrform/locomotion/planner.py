"""The planner's steps for a whole course: root motion, then gait selection, then footsteps."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from purrform.body.model import BodyModel
from purrform.geometry.arrays import Floats, Ints
from purrform.locomotion.chunks import NODE, TICK, TICKS_PER_UNIT, in_chunks
from purrform.locomotion.drift import Drift
from purrform.locomotion.footsteps import gait_selection
from purrform.locomotion.footsteps.foot_locking import Steps, footprints
from purrform.locomotion.footsteps.footholds import Footing
from purrform.locomotion.footsteps.schedule import schedule
from purrform.locomotion.footsteps.stair_stands import surveyed, with_room
from purrform.locomotion.jump.pose import TimedJump
from purrform.locomotion.posture import trunk, whole_body
from purrform.locomotion.trajectory.jump_arc import JumpArc
from purrform.locomotion.trajectory.path_filter import Line
from purrform.locomotion.trajectory.requests import StyleTrack
from purrform.locomotion.trajectory.root import Route, lay_route
from purrform.locomotion.trajectory.timing import SpeedProfile
from purrform.stage.terrain import Terrain

_SUPPORT_MARGIN = 2 * TICKS_PER_UNIT  # ticks over which the support height is smoothed
_SHORTEST_FLIGHT = 0.5  # time units


@dataclass(frozen=True, eq=False)
class StepPlan:
    terrain: Terrain
    speed_profile: SpeedProfile
    flights: Sequence[TimedJump]
    route: Route
    labels: Ints  # as `select_gaits` gives them
    blend: gait_selection.Blend
    steps: tuple[Steps, ...]

    @cached_property
    def root(self) -> Floats:
        """(ticks, 4), as in `channels.Root`."""

        def rows(window: slice) -> Floats:
            support = trunk.support_heights(self.route, self.steps, window)
            return whole_body.root(self.route, support, window)

        return in_chunks(rows, self.route.seams, _SUPPORT_MARGIN)


def plan_steps(
    body: BodyModel,
    terrain: Terrain,
    line: Line,
    arcs: Sequence[JumpArc],
    timing: SpeedProfile,
    style_track: StyleTrack,
    steady: bool = False,
) -> StepPlan:
    """Plan all that is needed for a whole course at once. The body is planned over it lazily.

    A `steady` plan has no drift, so that loops can be cut from it.
    """
    footing, flights = Footing(body, terrain), time_jumps(body, arcs, timing)
    line = with_room(footing, line, arcs, timing)
    route = lay_route(body, line, timing, style_track, arcs)
    route = surveyed(footing, route, line, arcs, timing.places)
    if steady:
        route = replace(route, drift=Drift())
    labels = gait_selection.select_gaits(route, body.species)
    blend = gait_selection.blend(body, route, labels)
    steps = footprints(body, route, blend, terrain, schedule(footing, route, blend, flights))
    return StepPlan(terrain, timing, flights, route, labels, blend, steps)


def time_jumps(body: BodyModel, arcs: Sequence[JumpArc], timing: SpeedProfile) -> list[TimedJump]:
    """Give each arc the times at which the animal reaches its ends."""
    limbs, jumps = body.limbs, list[TimedJump]()
    slack, hoofed = float(limbs.missing_slack[0]), body.species.legs.front.kind == "hoofed"
    # A long back tilts less, so that its ends rise no further than a cat's; so does a low one.
    share = math.sqrt(min(limbs.crouch_range)) / max(limbs.span, 1.0)
    for arc in arcs:
        ticks = timing.places.searchsorted([arc.start / NODE, arc.end / NODE])
        leave, land = (ticks * TICK).tolist()
        up, down = (math.asin(share * math.sin(tilt)) for tilt in arc.tilts)
        land, tilted = max(land, leave + _SHORTEST_FLIGHT), replace(arc, tilts=(up, down))
        after = jumps[-1].land if jumps else -math.inf
        jumps.append(TimedJump(leave, land, tilted, limbs.sweep, slack, hoofed, after))
    return jumps
