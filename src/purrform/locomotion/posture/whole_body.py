"""Plan the whole body's goals for one window of ticks, from the route and the steps."""

from collections.abc import Sequence

import numpy as np

from purrform.body.model import BodyModel
from purrform.geometry.arrays import Floats
from purrform.geometry.filters import middle_of
from purrform.locomotion.chunks import TICKS_PER_UNIT, blur, tick_times
from purrform.locomotion.footsteps.clip_steps import playing
from purrform.locomotion.footsteps.foot_locking import Steps
from purrform.locomotion.footsteps.gait_selection import Blend
from purrform.locomotion.footsteps.jump_swing import fly
from purrform.locomotion.footsteps.leg_avoidance import make_way
from purrform.locomotion.footsteps.swing import Manner, duck, move_paws
from purrform.locomotion.jump.pose import TimedJump
from purrform.locomotion.posture import clip_body, ducking
from purrform.locomotion.posture.balance import balance_shift
from purrform.locomotion.posture.follow_through import bake_springs
from purrform.locomotion.posture.head_tail import carry
from purrform.locomotion.posture.height_limits import (
    keep_in_reach,
    keep_off_the_ground,
    keep_off_the_stairs,
    settle_on_stairs,
)
from purrform.locomotion.posture.idle import idle_motion
from purrform.locomotion.posture.trunk import blend_in_jump, carry_trunk
from purrform.locomotion.trajectory.root import Route
from purrform.solver.channels import Goals
from purrform.solver.legs import FRONT, FRONT_LEGS, girdle_of
from purrform.stage.terrain import Terrain

MARGIN = 16 * TICKS_PER_UNIT  # ticks: all the filters and springs below, end to end, see no further
AHEAD = 9 * TICKS_PER_UNIT  # ticks: the springs only look back, so less is needed ahead
_SHRUG, _BREATH = 0.045, 0.005  # hip heights: a loaded shoulder blade rises, and the chest heaves
_STALK_SHRUG = 1.5  # the share that stalking adds to that rise
_MEAN_LOAD, _SHRUG_BLUR = 0.45, 0.1  # the load at which a blade is at rest; time units


def root(route: Route, support_height: Floats, window: slice) -> Floats:
    """The columns of `channels.Root`, from the `trunk.support_heights` of the same window."""
    x, z = route.middle[window].T
    return np.array([x, middle_of(support_height), z, route.heading[window]]).T


def plan_body(
    body: BodyModel,
    route: Route,
    gaits: Blend,
    terrain: Terrain,
    steps: Sequence[Steps],
    flights: Sequence[TimedJump],
    window: slice,
) -> Floats:
    """Rows of goals, one a tick."""
    blend, idle = gaits[window], idle_motion(route.seams, window)
    # Columns are padded, since at a round number of bytes apart they evict each other from a cache.
    goals = Goals.zeros(window.stop - window.start + 8)[:-8]
    drift, style = route.drift.over(window), route.style[window]
    if (style.values.T == style.values[:1].T).all():
        style = style[:1]  # one row broadcasts, and is quicker
    manners = Manner.zeros(len(drift.values), 4)
    manners.energy, manners.drift = style.energy[:, None], drift.lift
    if (stalk := style.stalk).any():
        # Only forepaws feel their way. A crouching hind leg has no room to fold any further.
        manners.care[:, FRONT_LEGS] = (stalk * blend.of("mood")[:, 0])[:, None]
    played = playing(body, route, blend, flights, window, goals.clips)
    paws = move_paws(body, route, blend, terrain, steps, window, manners, goals.legs, played)
    trunk = carry_trunk(body, route, blend, terrain, steps, paws, window, style, drift)
    if played:
        clip_body.bounce(played, blend, paws, style.bounce, trunk)
    times = tick_times(window)
    for flight in flights:
        blend_in_jump(body, trunk, steps, flight, times)
    unducked = trunk.heights.copy() if played else trunk.heights
    if ceilings := ducking.ceilings_over(body, terrain, route, trunk.jumping, window):
        ducking.lower_trunk(body, trunk, ceilings)
    if played:
        clip_body.give_way(played, style.crouch, unducked - trunk.heights)
    keep_off_the_ground(body, trunk)
    trunk.heights[:, FRONT] += _BREATH * (idle.breath - 1)
    stepped = route.relief.stepped[window] * (1 - trunk.jumping)
    down = ~paws.swinging
    settle_on_stairs(body, trunk, goals.legs, down, stepped)
    keep_off_the_stairs(body, terrain, trunk, goals.legs, stepped)

    prints, floor = goals.legs.ball.plan, middle_of(trunk.support_height)
    shift = balance_shift(trunk.masses, floor, prints, down)
    shift *= 1 - trunk.jumping[:, None]  # nothing can steer a flight
    if played:
        clip_body.keep_in_reach(body, played, trunk, goals.legs, down, shift)
    else:
        keep_in_reach(body, trunk, goals.legs, down, shift)

    points, tilt = trunk.masses, trunk.tilt
    facing = np.array([trunk.heading, tilt]).T
    for leg, own in enumerate(steps):
        girdle, paw = girdle_of(leg), paws.goals[leg]
        headroom = (points[:, girdle, 1] - paw.floor) / body.heights[girdle]
        if played:  # a clip's swing already suits its own crouch
            headroom += played.made_legs
        duck(paw, headroom, body.limbs.crouch_range[girdle])
        fly(body, terrain, leg, own, times, paw, points[:, girdle], facing)
    with clip_body.undodged(played, goals.legs):
        make_way(paws, trunk.heading, trunk.bend, route.speed[window], body.limbs.paw)
    rise = _SHRUG * body.species.trunk.flexibility * trunk.moving
    # A stalking chest hangs between the blades, which stand out above the back in turn.
    load, care = paws.load[:, FRONT_LEGS], manners.care[:, FRONT_LEGS]
    shrug = body.species.trunk.shoulder_rise * (load - _MEAN_LOAD) + _STALK_SHRUG * care * load
    goals.legs.shrug[:, FRONT_LEGS] = blur(rise[:, None] * shrug, _SHRUG_BLUR)
    goals.root.values[:] = root(route, trunk.support_height, window)
    goals.masses.values[:] = points
    goals.balance.values[:] = shift
    goals.lean, goals.arch, goals.bend = trunk.lean + trunk.bank, trunk.arch, trunk.bend
    goals.mobility = 1.0
    goals.sways.values[:] = trunk.sways.reshape(-1, 2, 2)
    carry(goals, body, route, window, blend, style, trunk, idle, drift, played)
    if ceilings:
        ducking.lower_head_and_tail(goals, body, trunk, ceilings)
    return bake_springs(body, goals.values)
