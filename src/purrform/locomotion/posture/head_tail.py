"""How the head and the tail are carried."""

import numpy as np

from purrform.body.model import BodyModel
from purrform.body.spine import ARCHES
from purrform.geometry.arrays import Floats
from purrform.geometry.curves import rates, sines_and_cosines
from purrform.geometry.filters import Spring, envelope, saturate, smooth
from purrform.locomotion.chunks import TICK, TICKS_PER_UNIT
from purrform.locomotion.footsteps.gait_selection import Blend
from purrform.locomotion.posture.idle import IdleMotion
from purrform.locomotion.posture.trunk import Trunk
from purrform.locomotion.trajectory.root import Route
from purrform.solver.channels import TAIL_POINTS, Goals
from purrform.solver.legs import FRONT, HIND

_CHIN = 0.12  # the least that it clears the ground by
_TAIL_CLEAR = 0.06
_TAIL_MEMORY = 7.0  # beats
_TAIL_SPRINGS = [Spring(rate, 0.55) for rate in (7.0, 4.2, 3.1, 2.5, 2.1, 1.8)]
_TAIL_DELAY = 0.16  # beats for a movement to pass from one point to the next


def _moods(trunk: Trunk, blend: Blend) -> Floats:
    """Weights of the moods. Carriage changes more slowly than the legs do."""
    gaits = np.array([1 - trunk.moving, *(trunk.moving * blend.of("mood").T)])
    return smooth(np.array([*(gaits * (1 - trunk.jumping)), trunk.jumping]).T, 0.8 * TICKS_PER_UNIT)


def carry(
    goals: Goals,
    body: BodyModel,
    route: Route,
    window: slice,
    blend: Blend,
    trunk: Trunk,
    idle_motion: IdleMotion,
) -> None:
    moods = _moods(trunk, blend)
    crouch, energy = route.style[window].crouch, route.style[window].energy
    dip = np.interp(trunk.arch, ARCHES, body.chest_pitches) - trunk.tilt
    dipped = sines_and_cosines(dip)
    _head(goals, body, route.gaze[window], trunk, dipped[0], moods, idle_motion)
    _tail(goals, body, route, window, trunk, moods, idle_motion)
    goals.breath = 0.012 * idle_motion.breath
    weary = np.maximum(-energy, 0)
    goals.blink = idle_motion.blink + 0.3 * weary * (1 - idle_motion.blink)
    # A stalking head is low but looks ahead; a weary one hangs; a happy one is up and nods along.
    time_scale = trunk.heights[:, FRONT] - trunk.steady[:, FRONT]
    nod = 1.5 * time_scale * np.maximum(route.style[window].bounce, 0) * (1 - moods[:, 3])
    goals.neck.pitch += 0.42 * crouch - (0.3 * energy - 0.2 * weary) * (1 - moods[:, 3]) - nod
    goals.head.pitch += 0.22 * weary - 0.14 * energy - 0.06 * crouch
    goals.head.roll += 0.9 * np.maximum(energy, 0) * goals.sways[FRONT].roll
    _keep_chin_up(goals, body, trunk, dipped)
    ears = (
        moods @ [mood.ears for mood in body.species.carriage.all]
        + 0.4 * weary
        - 0.12 * np.maximum(energy, crouch).clip(0)
    )
    goals.jaw = 0.07 * moods[:, 3]
    goals.ears.outwards = 0.5 * idle_motion.ears + 0.6 * ears[:, None]
    goals.ears.back = 0.15 * idle_motion.ears + ears[:, None]


def _head(
    goals: Goals,
    body: BodyModel,
    gaze: Floats,
    trunk: Trunk,
    dip: Floats,
    moods: Floats,
    idle_motion: IdleMotion,
) -> None:
    """`dip` is the sine of the chest's pitch."""
    chest = trunk.heading + trunk.bend / 2
    idle = moods @ [1.0, 0.25, 0.08, 0.0, 0.0]
    # Standing, it looks about; under way, it looks where it is going.
    wanted = (
        saturate((gaze - chest) * (1 - 0.7 * moods[:, 0]), 0.95)
        + 0.5 * idle * idle_motion.glance[:, 0]
    )
    look = smooth(wanted, 0.45 * TICKS_PER_UNIT)
    goals.eyes = saturate(0.5 * rates(look, TICK) + 0.2 * look, 0.25)

    slope = np.arctan((trunk.steady[:, FRONT] - trunk.steady[:, HIND]) / body.span)
    slope = smooth(slope, 0.35 * TICKS_PER_UNIT)
    base = trunk.heights[:, FRONT] - (body.neck_ahead + 0.2 * body.neck) * dip
    bounce = base - smooth(base, 0.9 * TICKS_PER_UNIT)
    # The neck gives back most of the chest's bounce, so that the head glides.
    bounce *= body.species.trunk.head_steadiness
    give = saturate(1.1 * bounce * (1 - 0.8 * trunk.jumping) / max(body.neck, 0.1), 1.0)
    nod = idle * (0.13 * idle_motion.glance[:, 1] - 0.02 * idle_motion.breath)
    goals.neck.yaw = chest + 0.55 * look
    goals.neck.pitch = moods @ body.neck_carriage - 0.7 * slope + give + 0.5 * nod + trunk.nod
    goals.head.yaw = chest + look
    goals.head.pitch = 0.06 * (1 - moods[:, 0]) - 0.5 * slope + nod + 0.1 * give + 0.6 * trunk.nod
    goals.head.roll = 0.3 * trunk.lean - 0.12 * idle * idle_motion.glance[:, 0]


def _keep_chin_up(goals: Goals, body: BodyModel, trunk: Trunk, dipped: Floats) -> None:
    """Raise the neck and the nose wherever a large or low head would meet the ground.

    `dipped` is the sine and cosine of the chest's pitch.
    """
    proportions, rest = body.proportions, body.solver_rig.rest
    base = (
        rest[body.solver_rig.head, 1]
        - proportions.neck * np.sin(proportions.neck_rise)
        - body.heights[FRONT]
    )
    base = trunk.heights[:, FRONT] + base * dipped[1] - body.neck_ahead * dipped[0]
    standing = rest[body.solver_rig.head, 1] + proportions.face[:, 0].min()
    floor = trunk.support_height[:, FRONT] + min(_CHIN, 0.5 * standing)
    for _ in range(2):
        chin = (proportions.face @ sines_and_cosines(-goals.head.pitch)[::-1].copy()).min(axis=0)
        neck = proportions.neck * sines_and_cosines(proportions.neck_rise - goals.neck.pitch)[0]
        sunk = floor - base - neck - chin
        if sunk.max() <= 0:
            return
        lever = proportions.neck + max(proportions.face[:, 1].max(), 0.1)
        raised = np.minimum(
            envelope(np.maximum(sunk, 0.0), 0.6 * TICKS_PER_UNIT) / (0.7 * lever), 0.5
        )
        goals.neck.pitch -= raised
        goals.head.pitch -= raised


def _tail(
    goals: Goals,
    body: BodyModel,
    route: Route,
    window: slice,
    trunk: Trunk,
    moods: Floats,
    idle_motion: IdleMotion,
) -> None:
    """Each point follows the base through a slower spring, so movements travel out as waves."""
    tail = body.species.tail
    heading = goals.tail_heading = trunk.heading - trunk.bend / 2
    pelvis = -trunk.tilt - 0.55 * trunk.arch
    climb = rates(trunk.heights[:, HIND], TICK)
    # The tail streams out behind the hips' own path, and is thrown wide against a turn.
    stream = np.arctan2(-climb, 0.8 + route.speed[window])
    brake = saturate(-1.2 * route.acceleration[window, 1], 0.35)
    light = min(1.0, 2 / max(body.proportions.tail, 1.0))  # a very long tail is not tossed about
    lift = light * (0.45 * pelvis + 0.75 * stream + brake)
    calm = moods @ [1.0, 0.75, 0.45, 0.15, 0.1]
    swish = 1.4 * tail.wag * goals.sways[HIND].yaw + 0.42 * calm * idle_motion.tail[:, 0]
    swish += saturate(0.9 * route.acceleration[window, 0], 0.5)
    crouch, energy = route.style[window].crouch, route.style[window].energy
    swish *= light * (1 + 0.4 * energy)
    carriage, unhurried = body.tail_carriage.T @ moods.T, moods @ [1.0, 1.0, 0.9, 0.3, 0.2]
    unhurried *= 1 - 0.5 * body.own_tail
    for amount, shape in ((energy, tail.proud), (-energy, tail.limp), (crouch, tail.low)):
        if amount.max() > 0:
            carriage += unhurried * np.maximum(amount, 0) * (np.radians(shape)[:, None] - carriage)

    for point, spring in enumerate(_TAIL_SPRINGS):
        late = round(point * _TAIL_DELAY * TICKS_PER_UNIT)
        out = point / (TAIL_POINTS - 1)
        curl = 0.55 * tail.curl * out**3 * calm * idle_motion.tail[:, 1]
        up = carriage[point] + (0.7 + 0.7 * out) * lift + curl
        goals.tail_lift[:, point] = spring.follow(up, TICK, _TAIL_MEMORY, late)
        side = spring.follow(heading + (0.45 + 1.1 * out) * swish, TICK, _TAIL_MEMORY, late)
        goals.tail_side[:, point] = saturate(side - heading, 1.1)
    if body.tail_carriage.min() < 0:
        _trail(goals, body, trunk)


def _trail(goals: Goals, body: BodyModel, trunk: Trunk) -> None:
    """Curve a hanging tail back before it meets the ground, where it would buckle."""
    solver_rig = body.solver_rig
    if not len(solver_rig.tail):
        return
    piece = max(body.proportions.tail, 0.01) / TAIL_POINTS
    up, forward = (solver_rig.rest[solver_rig.tail[0]] - solver_rig.girdles[HIND])[1:]
    room = (
        trunk.heights[:, HIND] - trunk.support_height[:, HIND] + up + forward * np.sin(trunk.tilt)
    )
    room -= solver_rig.tail_girth + _TAIL_CLEAR
    for lift in goals.tail_lift.T:
        steepest = np.maximum(0.8 * room / piece, 1e-3)
        lift[:] = np.where(
            lift < 0, lift / np.sqrt(np.sqrt(1 + np.square(np.square(lift / steepest)))), lift
        )
        room += piece * sines_and_cosines(lift)[0]
