"""Secondary motion: how the head, ears and tail are carried, and how they follow the trunk."""

import numpy as np

from purrform.body.model import BodyModel
from purrform.body.spine import ARCHES
from purrform.geometry.arrays import Floats
from purrform.geometry.curves import lengths, rates, sines_and_cosines
from purrform.geometry.filters import Spring, ease, envelope, saturate
from purrform.locomotion.chunks import TICK, TICKS_PER_UNIT, blur
from purrform.locomotion.drift import Drifts
from purrform.locomotion.footsteps.clip_steps import Playing
from purrform.locomotion.footsteps.gait_selection import Blend
from purrform.locomotion.posture.idle import IdleMotion
from purrform.locomotion.posture.trunk import Trunk
from purrform.locomotion.trajectory.requests import Sliders
from purrform.locomotion.trajectory.root import Route
from purrform.solver.channels import TAIL_POINTS, Goals
from purrform.solver.legs import FRONT, HIND

# Radians that the neck, and then the head, pitch down for each unit of a cause. A stalking head is
# low but looks ahead; a weary one hangs; a happy one is up and nods along.
_CROUCH, _ENERGY, _WEARY = (0.42, -0.06), (-0.3, -0.14), (0.2, 0.22)
SLOPE_PITCH, _GIVE, _GAIT_NOD = (-0.7, -0.5), (1.0, 0.1), (1.0, 0.6)
_GENTLE, _LEVELLING = 0.2, 1.0  # beyond this grade the head stays level, by this share
_MOVING_PITCH, _WEARY_EARS, _EAGER_EARS, _GALLOP_JAW = 0.06, 0.4, -0.12, 0.07  # radians
_GLANCE, _GLANCE_ROLL, _FLICK_OUT, _FLICK_BACK = 0.5, 0.12, 0.5, 0.15  # radians of idle motion
_BOUNCE_NOD, _BOUNCE_GIVE = 1.5, 1.1  # radians for a hip height of bounce, and for a neck's length
_STAND, _WALK, _TROT, _GALLOP, _JUMP = range(5)  # columns of the moods
_IDLING = (1.0, 0.25, 0.08, 0.0, 0.0)  # by mood: the share of the head's idle motion
_CALM, _UNHURRIED = (1.0, 0.75, 0.45, 0.15, 0.1), (1.0, 1.0, 0.9, 0.3, 0.2)  # the tail's; its style
_MOOD_BLUR, _LOOK_BLUR, _SLOPE_BLUR, _BOUNCE_BLUR = 0.8, 0.45, 0.35, 0.9  # time units
_EYE_LEAD, _CHIN_RADIUS = 0.5, 0.6  # time units by which the eyes, and a raised chin, are early
_MOST_LOOK, _MOST_EYES, _MOST_CHIN = 0.95, 0.25, 0.5  # radians
_BREATH, _WEARY_LIDS, _EARS_OUT = 0.012, 0.3, 0.6  # shares: ribs swell, eyes close, ears turn out
_NECK_LOOK, _EYE_LOOK, _STANDING_LOOK = 0.55, 0.2, 0.3  # shares of the head's turn
_LEAN_ROLL, _SWAY_ROLL, _JUMP_GIVE = 0.3, 0.9, 0.2  # shares of the lean, the chest's roll, the give
_NECK_PIVOT, _CHIN_LEVERAGE = 0.2, 0.7  # shares of the neck's length, and of the neck and head's
_BLOCK_NOD = 0.7  # share of the way to the ground that a head with no neck may nod
_CHIN_CLEAR, _TAIL_CLEAR, _LEAST_LEVER = 0.12, 0.06, 0.1  # hip heights

_NECK_SPRING, _NOD_SPRING, _HEAD_MEMORY = Spring(10.0, 0.6), Spring(7.0, 0.6), 1.5  # time units
_FOLLOW_THROUGH, _MOST_FOLLOW = 1.3, 0.14  # radians that the nose dips for a hip height, and most
_CLIP_STEADINESS = 0.85  # the share of its glances that a gait from a clip takes out
_NECK_DRIFT = 0.11  # radians
_STALK_NECK, _MOST_STALK = (
    0.3,
    1.2,
)  # radians: a stalking neck below level, and at most below its rest
_LOOK_DRIFT = 0.3  # the share of a glance by which its attention drifts
_WANDERING = (0.0, 1.0, 0.7, 0.3, 0.0)  # by mood: the share of the head's drift
_NOSE_DRIFT, _NOSE_SWING = 0.55, 0.9  # shares of the neck's drift, and of its swing
_SHORT_NECK, _DEEPEST_NOD = 0.5, 0.22  # hip heights: of neck, and that a nod may move the head

_TAIL_SPRINGS = [Spring(rate, 0.55) for rate in (7.0, 4.2, 3.1, 2.5, 2.1, 1.8)]  # base to tip
_TAIL_MEMORY, _WAG_PERIOD = 7.0, 2.9  # time units: of those springs, and of a wag
_TAIL_DRIFT = 0.13  # radians by which its carriage drifts
_SWISH_DRIFT, _STALK_STILLNESS = 0.3, 0.8  # shares of its sway that drift, and that a stalk stills
_STANDING_WAG = 0.5  # the share of a wag that is lost at a stand
_BOUT, _AMBLING = (-1.2, 0.6), (0.6, 0.38)  # ramps of drift and of speed, over which it wags
_LIFT_GAIN, _SWISH_GAIN = np.linspace((0.7, 0.45), (1.4, 1.55), TAIL_POINTS).T  # base to tip
_PELVIS_LIFT, _STREAM_LIFT, _WAG = 0.8, 1.1, 1.4  # shares of the hips' pitch, climb and yaw
_ARCH_PITCH, _IDLE_SWISH, _IDLE_CURL, _MOST_SIDE = 0.55, 0.42, 0.55, 1.1  # radians
_BRAKE_LIFT, _MOST_BRAKE, _TURN_SWISH, _MOST_TURN = 1.2, 0.35, 0.9, 0.5  # radians for 1 g, and most
_STREAM_SPEED, _LONG_TAIL = 0.8, 2  # added to the hips' speed; hip heights of tail tossed in full
# A tail's length times its girth, beyond which it swings less; and the share that a brush keeps.
_SLIM_TAIL, _BRUSH_SWISH = 0.12, 0.5
_ENERGY_SWISH, _OWN_STYLE, _TRAILING = 0.4, 0.5, 0.8  # shares: added, lost, and of a clearance


def carry(
    goals: Goals,
    body: BodyModel,
    route: Route,
    window: slice,
    blend: Blend,
    style: Sliders,
    trunk: Trunk,
    idle: IdleMotion,
    drift: Drifts,
    played: Playing | None = None,
) -> None:
    """Fill in the goals of the neck, head, face and tail."""
    shares, walking = np.empty((len(_IDLING), len(trunk.moving))), 1 - trunk.jumping
    shares[_STAND], shares[_JUMP] = walking * (1 - trunk.moving), trunk.jumping
    np.multiply(walking * trunk.moving, blend.of("mood").T, out=shares[_WALK:_JUMP])
    moods = blur(shares.T, _MOOD_BLUR)  # carriage changes more slowly than the legs do
    dipped = sines_and_cosines(np.interp(trunk.arch, ARCHES, body.chest_pitches) - trunk.tilt)
    ranging = 1 - style.stalk  # a stalking animal has eyes for one thing only
    attentive = ranging * (1 - _CLIP_STEADINESS * played.body) if played else ranging
    _turn_head(goals, route.gaze[window], trunk, moods, attentive, idle, drift)
    _pitch_head(
        goals, body, trunk, route.relief.grade[window], dipped[0], moods, ranging, idle, drift
    )
    _tail(goals, body, route, window, style, trunk, moods, ranging, idle, drift, played)
    if played:
        _hold_head(goals, played, route.relief.grade[window], ranging)

    crouch, energy, weary = style.crouch, style.energy, np.maximum(-style.energy, 0)
    if style.values.any():
        nod = _BOUNCE_NOD * (trunk.heights - trunk.steady)[:, FRONT] * np.maximum(style.bounce, 0)
        raised = (1 - moods[:, _GALLOP]) * (_ENERGY[0] * energy + _WEARY[0] * weary - nod)
        goals.neck.pitch += _CROUCH[0] * crouch + raised
        goals.head.pitch += _CROUCH[1] * crouch + _ENERGY[1] * energy + _WEARY[1] * weary
        goals.head.roll += _SWAY_ROLL * np.maximum(energy, 0) * goals.sways[FRONT].roll
    _keep_chin_up(goals, body, trunk, dipped)
    ears = moods @ [mood.ears for mood in body.species.carriage.all]
    running = moods[:, _GALLOP]
    if played and played.is_own:
        ears, running = ears * (1 - played.body), running * (1 - played.body)
    ears += _WEARY_EARS * weary + _EAGER_EARS * np.maximum(energy, crouch).clip(0)
    for side, flick in enumerate(idle.ears.T):
        ear = goals.ears[side]
        ear.outwards, ear.back = _FLICK_OUT * flick + _EARS_OUT * ears, _FLICK_BACK * flick + ears
    goals.breath, goals.jaw = _BREATH * idle.breath, _GALLOP_JAW * running
    goals.blink = idle.blink + _WEARY_LIDS * weary * (1 - idle.blink)


def _turn_head(
    goals: Goals,
    gaze: Floats,
    trunk: Trunk,
    moods: Floats,
    ranging: Floats,
    idle: IdleMotion,
    drift: Drifts,
) -> None:
    """Standing, it looks about; under way, it looks where it is going, and now and then aside."""
    chest, standing = trunk.heading + (trunk.bend - trunk.undulation) / 2, moods[:, _STAND]
    ahead = saturate((gaze - chest) * (1 - (1 - _STANDING_LOOK) * standing), _MOST_LOOK)
    glance = (moods @ _IDLING) * idle.glance[:, 0] + _LOOK_DRIFT * (moods @ _WANDERING) * drift.look
    look = blur(ahead + _GLANCE * ranging * glance, _LOOK_BLUR)
    goals.eyes = saturate(_EYE_LEAD * rates(look, TICK) + _EYE_LOOK * look, _MOST_EYES)
    swing = ranging * trunk.swings[:, FRONT]
    goals.neck.yaw = chest + _NECK_LOOK * look + swing
    goals.head.yaw = chest + look + _NOSE_SWING * _NOD_SPRING.follow(swing, TICK, _HEAD_MEMORY)
    goals.head.roll = _LEAN_ROLL * trunk.lean - _GLANCE_ROLL * ranging * glance


def _pitch_head(
    goals: Goals,
    body: BodyModel,
    trunk: Trunk,
    grade: Floats,
    dip: Floats,
    moods: Floats,
    ranging: Floats,
    idle: IdleMotion,
    drift: Drifts,
) -> None:
    """The head is a mass on a springy neck. `dip` is the sine of the chest's pitch."""
    rise = trunk.steady[:, FRONT] - trunk.steady[:, HIND]
    slope = blur(np.arctan(rise / body.span), _SLOPE_BLUR)
    if grade.any():
        slope -= _LEVELLING * (np.arctan(grade) - saturate(grade, _GENTLE))
    base = trunk.heights[:, FRONT] - (body.neck_ahead + _NECK_PIVOT * body.neck) * dip
    bounce, steadiness = base - blur(base, _BOUNCE_BLUR), body.species.trunk.head_steadiness
    # The neck takes out some of the chest's bounce. The head follows the rest a little late, and
    # the nose later still.
    passed = ranging * (1 - trunk.jumping) * (1 - steadiness) * bounce
    bob = _NECK_SPRING.follow(passed, TICK, _HEAD_MEMORY)
    follow = saturate(-_FOLLOW_THROUGH * _NOD_SPRING.follow(bob, TICK, _HEAD_MEMORY), _MOST_FOLLOW)
    taken = bounce * (1 - (1 - _JUMP_GIVE * steadiness) * trunk.jumping) - bob
    lever = max(body.neck, _LEAST_LEVER)
    give = saturate(_BOUNCE_GIVE * taken / lever, 1.0)
    if body.neckless:  # it can take out no bounce, and its nose swings as far as the head is long
        give, lever = 0 * give, max(body.proportions.face[:, 1].max(), _LEAST_LEVER)
    causes = np.array([slope, give, saturate(ranging * trunk.nod, _DEEPEST_NOD / lever)])
    neck, head = np.transpose([SLOPE_PITCH, _GIVE, _GAIT_NOD]) @ causes
    nod = ranging * (moods @ _IDLING) * idle.nod
    # A long neck carries the head as far with a smaller turn.
    droop = _NECK_DRIFT / max(body.neck / _SHORT_NECK, 1.0) ** 0.5
    droop = droop * ranging * (moods @ _WANDERING) * drift.neck
    carriage = moods @ body.neck_carriage
    goals.neck.pitch = neck + carriage + nod / 2 + droop
    if ranging.min() < 1:
        # However high it is carried, a stalking neck comes down to the line of the back.
        level = min(body.proportions.neck_rise + _STALK_NECK, _MOST_STALK) - _CROUCH[0]
        goals.neck.pitch += (1 - ranging) * np.maximum(level - carriage, 0)
    goals.head.pitch = head + _MOVING_PITCH * (1 - moods[:, _STAND]) + nod + follow
    goals.head.pitch += _NOSE_DRIFT * droop


def _hold_head(goals: Goals, played: Playing, grade: Floats, ranging: Floats) -> None:
    """Hold the neck and the head as a clip does on the whole. The solver adds how they move."""
    slope = blur(saturate(grade, _GENTLE), _SLOPE_BLUR)
    held = played.of(lambda gait: np.array([gait.stride.neck, gait.stride.head]))
    neck, head = (held + np.outer(slope, SLOPE_PITCH)).T
    goals.neck.pitch += ranging * played.body * (neck - goals.neck.pitch)
    goals.head.pitch += ranging * played.body * (head - goals.head.pitch)


def _keep_chin_up(goals: Goals, body: BodyModel, trunk: Trunk, dipped: Floats) -> None:
    """Raise the neck and the nose wherever a large or low head would meet the ground.

    `dipped` is the sine and cosine of the chest's pitch.
    """
    face, neck, rise = body.proportions.face, body.proportions.neck, body.proportions.neck_rise
    head = body.solver_rig.rest[body.solver_rig.head, 1]
    base = head - neck * np.sin(rise) - body.heights[FRONT]
    base = trunk.heights[:, FRONT] + base * dipped[1] - body.neck_ahead * dipped[0]
    if body.neckless:  # no turn raises a block, so it only nods the less, the lower it is
        lowest = -envelope(trunk.support_height[:, FRONT] - base, _CHIN_RADIUS * TICKS_PER_UNIT)
        room = (_BLOCK_NOD * (lowest + face[:, 0].min())).clip(1e-3)
        room /= max(face[:, 1].max(), _LEAST_LEVER)
        goals.head.pitch = room * np.tanh(goals.head.pitch / room)
        return
    floor = trunk.support_height[:, FRONT] + min(_CHIN_CLEAR, (head + face[:, 0].min()) / 2)
    if (base - floor).min() > neck + lengths(face).max():  # however the neck and head turn
        return
    for _ in range(2):
        chin = (face @ sines_and_cosines(-goals.head.pitch)[::-1].copy()).min(axis=0)
        sunk = floor - base - neck * sines_and_cosines(rise - goals.neck.pitch)[0] - chin
        if sunk.max() <= 0:
            return
        lever = _CHIN_LEVERAGE * (neck + max(face[:, 1].max(), _LEAST_LEVER))
        raised = (envelope(sunk.clip(0), _CHIN_RADIUS * TICKS_PER_UNIT) / lever).clip(0, _MOST_CHIN)
        goals.neck.pitch -= raised
        goals.head.pitch -= raised


def _tail(
    goals: Goals,
    body: BodyModel,
    route: Route,
    window: slice,
    style: Sliders,
    trunk: Trunk,
    moods: Floats,
    ranging: Floats,
    idle: IdleMotion,
    drift: Drifts,
    played: Playing | None,
) -> None:
    """Each point follows the base through a slower spring, so movements pass along as waves."""
    tail, (left, forward) = body.species.tail, route.acceleration[window].T
    heading = goals.tail_heading = trunk.heading - trunk.bend / 2
    pelvis, climb = -trunk.tilt - _ARCH_PITCH * trunk.arch, rates(trunk.heights[:, HIND], TICK)
    # The tail streams out behind the hips' own path, and is thrown wide against a turn.
    stream = np.arctan2(-climb, _STREAM_SPEED + route.speed[window])
    brake, calm = saturate(-_BRAKE_LIFT * forward, _MOST_BRAKE), moods @ _CALM
    light = _LONG_TAIL / max(body.proportions.tail, _LONG_TAIL)
    lift = light * (_PELVIS_LIFT * pelvis + _STREAM_LIFT * stream + brake)
    lift += _TAIL_DRIFT * light * ranging * calm * drift.tail
    swish = _WAG * tail.wag * goals.sways[HIND].yaw + trunk.swings[:, HIND]
    swish *= 1 + _SWISH_DRIFT * drift.swish
    swish += _IDLE_SWISH * calm * idle.tail[:, 0]
    if tail.bouts:
        keen = ease(drift.wagging + style.energy, *_BOUT) * ease(route.speed[window], *_AMBLING)
        keen *= 1 - _STANDING_WAG * moods[:, _STAND]
        swish += tail.bouts * keen * route.drift.beat(window, _WAG_PERIOD)
    swish *= 1 - _STALK_STILLNESS * (1 - ranging)
    if played:  # the solver adds the clip's own movement
        swish, calm = swish * (1 - played.body), calm * (1 - played.body)
        lift += played.body * (brake - _PELVIS_LIFT * route.relief.grade[window] - lift)
    swish += saturate(_TURN_SWISH * left, _MOST_TURN)
    bulk = max(body.proportions.tail * body.solver_rig.tail_girth, _SLIM_TAIL)
    swish *= min(light, max(_SLIM_TAIL / bulk, _BRUSH_SWISH)) * (1 + _ENERGY_SWISH * style.energy)
    carriage, curl = body.tail_carriage.T @ moods.T, _IDLE_CURL * tail.curl * calm * idle.tail[:, 1]
    own = played.body if played and played.is_own else None
    if played and own is not None:
        carriage += own * (played.of(lambda gait: gait.stride.tail).T - carriage)
    amounts = style.energy, -style.energy, style.crouch
    shapes = np.radians([tail.proud, tail.limp, tail.low])
    shapes[-1] = np.minimum(shapes[-1], body.tail_carriage[_WALK])  # a crouch raises no tail
    for amount, shape in zip(amounts, shapes, strict=True):
        if amount.max() > 0:
            unhurried = (moods @ _UNHURRIED) * (1 - _OWN_STYLE * body.own_tail * ranging)
            carriage += unhurried * np.maximum(amount, 0) * (shape[:, None] - carriage)

    for point, spring in enumerate(_TAIL_SPRINGS):
        late = round(point / (TAIL_POINTS - 1) * tail.delay * TICKS_PER_UNIT)
        up = carriage[point] + _LIFT_GAIN[point] * lift + (point / (TAIL_POINTS - 1)) ** 3 * curl
        goals.tail_lift[:, point] = spring.follow(up, TICK, _TAIL_MEMORY, late)
        side = spring.follow(heading + _SWISH_GAIN[point] * swish, TICK, _TAIL_MEMORY, late)
        goals.tail_side[:, point] = saturate(side - heading, _MOST_SIDE)
    if body.tail_carriage.min() < 0 and len(body.solver_rig.tail):
        hanging = None if own is None else goals.tail_lift.copy()
        _trail(goals, body, trunk)
        if own is not None:
            goals.tail_lift += own[:, None] * (hanging - goals.tail_lift)
    if own is not None:
        # The solver looks a bone past the end of a tail for the ground. One that a clip hangs
        # straight down would be tipped one way and then the other.
        goals.tail_fringe = (
            own * body.solver_rig.tail_bone * np.sin(goals.tail_lift[:, -1]).clip(-1, 0)
        )


def _trail(goals: Goals, body: BodyModel, trunk: Trunk) -> None:
    """Curve a hanging tail back before it meets the ground, where it would buckle."""
    rig, piece = body.solver_rig, max(body.proportions.tail, 0.01) / TAIL_POINTS
    up, forward = (rig.rest[rig.tail[0]] - rig.girdles[HIND])[1:]
    clearance = trunk.heights[:, HIND] - trunk.support_height[:, HIND] + up
    clearance += forward * trunk.rise - rig.tail_girth - _TAIL_CLEAR
    for lift in goals.tail_lift.T:
        steepness = np.minimum(lift, 0) / np.maximum(_TRAILING * clearance / piece, 1e-3)
        lift /= np.sqrt(np.sqrt(1 + np.square(np.square(steepness))))
        clearance += piece * sines_and_cosines(lift)[0]
