"""The kernel that moves the bird: a ball on a string, among moving capsules. Metres, seconds.

Contacts change velocity by impulses and position by projection, and neither feeds the other, so a
pinched bird is squeezed out rather than fired. The body turns under the same impulses, applied at
its loop and its skin, but its turning does not act back on the swing.
"""

import math
from typing import Annotated, NamedTuple

from purrform.geometry.arrays import Bools, Floats
from purrform.geometry.vec_quat import (
    UP,
    Point,
    Vector,
    about,
    add,
    add_scaled,
    cross,
    dot,
    length,
    multiply,
    normalised,
    put_quat,
    put_xyz,
    quat_of,
    rotate,
    scaled,
    squared,
    sub,
    unit,
    vector_at,
    xyz,
)
from purrform.runtime.channels import Channel, Channels
from purrform.runtime.jit import kernel, routine
from purrform.stage.solids import Solids, direction, distance_to_solid, from_segment, solid_count

RATE = 120  # steps a second
GRAVITY = 9.81
ASLEEP = 0.6  # seconds of calm, after which the state stays as it is until something touches it

_SUBSTEPS = 4
_CONTACT_PASSES = 12
_BITE = 0.2  # radii that anything may move into the bird before the contact is dealt with
_SHORTEST = 1e-6  # of a step; it bounds the work, and matters only beyond 500 km/s
_FASTEST, _FASTEST_SPIN = 3.2, 22.0  # in units of sqrt(gravity * string), and radians a second
_BOUNCE, _JERK, _FRICTION = 0.3, 0.28, 0.35  # restitution of felt and of string
_DRAG, _FORM_DRAG = 0.4, 0.05  # a second, and for each string's length travelled
_KNOT, _CREEP = 0.05, 0.02  # friction in the knot, m/s², which fades out below this speed
_INERTIA = 1.3  # radii squared: wings and tail make it more than a ball's
_SPIN_DRAG, _TWIRL_DRAG = 3.0, 1.1  # a second: across the string, and about it
_TWIST, _VANE = 4.0, 5.0  # how hard the string untwists it, and the tail turns it into the wind
_LEAST_BOUNCE, _LEAST_JERK = 0.15, 0.5  # m/s: slower contacts do not rebound, and so cannot chatter
_MOST_GRIP = 0.5  # fraction of its sliding speed that one contact may take away
_PINCHED = -0.3  # cosine between two pushes, below which the bird slips out between them
_ANY_WAY = 0.48, 0.6, 0.64  # a unit vector off every axis, for pushes that are exactly opposed
_LONGEST_MOVE = 0.5  # radii that it may slip out, or fly, at once
_STILL = 0.02  # radii a second


class BirdState(Channels):
    position: Point
    rotation: Annotated[Channel, 4]
    velocity: Point
    spin: Point  # radians a second
    calm: Channel  # seconds for which it has been still and untouched
    struck: Channel  # the speed of the fastest capsule that ran into it in the last step
    striker: Channel  # that capsule's index


class Toy(NamedTuple):
    """The bird's fixed surroundings and sizes."""

    tip: Vector
    ahead: Vector  # where the beak points at rest
    string: float  # from the tip to the bird's middle
    radius: float
    loop: float
    solids: Solids  # those within its reach


@routine
def _strike(toy: Toy, state: BirdState, normal: Vector, surface: Vector) -> float:
    """Bounce off a surface that has a velocity. Returns the speed at which they met."""
    velocity, spin = xyz(state.velocity), xyz(state.spin)
    relative = sub(velocity, surface)
    closing = -dot(relative, normal)
    if closing <= 0.0:
        return 0.0
    push = closing * (1.0 + _BOUNCE * (closing > _LEAST_BOUNCE))
    arm = scaled(normal, -toy.radius)
    sliding = add_scaled(relative, normal, closing)
    rubbing = add(sliding, cross(spin, arm))
    grip = min(_FRICTION * push / max(length(rubbing), 1e-9), _MOST_GRIP)
    put_xyz(state.velocity, add_scaled(add_scaled(velocity, normal, push), sliding, -grip))
    put_xyz(
        state.spin, add_scaled(spin, cross(arm, rubbing), -grip / (_INERTIA * squared(toy.radius)))
    )
    return closing


@routine
def _shove(toy: Toy, state: BirdState, normal: Vector, depth: float, last: Vector) -> None:
    """Move out of a capsule; or, if that would undo the `last` push, slip out between the two."""
    if dot(normal, last) < _PINCHED:
        aside = add_scaled(normal, last, -dot(normal, last))
        depth = min(depth / max(length(aside), 1e-9), _LONGEST_MOVE * toy.radius)
        normal = unit(aside if length(aside) > 1e-6 else cross(last, _ANY_WAY))
    put_xyz(state.position, add_scaled(xyz(state.position), normal, depth))


@routine
def _tether(toy: Toy, state: BirdState, last: Vector) -> Vector:
    """Keep within the string's length. Returns the direction of the latest push."""
    out = sub(xyz(state.position), toy.tip)
    if length(out) <= toy.string:
        return last
    out = unit(out)
    put_xyz(state.position, add_scaled(toy.tip, out, toy.string))
    velocity = xyz(state.velocity)
    leaving = max(dot(velocity, out), 0.0)
    pull = scaled(out, -leaving * (1.0 + _JERK * (leaving > _LEAST_JERK)))
    loop = rotate(quat_of(state.rotation), (0.0, toy.loop, 0.0))
    put_xyz(state.velocity, add(velocity, pull))
    spin = add_scaled(xyz(state.spin), cross(loop, pull), 1.0 / (_INERTIA * squared(toy.radius)))
    put_xyz(state.spin, spin)
    return scaled(out, -1.0)


@routine
def _keep_off_stage(toy: Toy, state: BirdState, last: Vector) -> Vector:
    """Keep out of the post and the ground. Returns the direction of the latest push."""
    for index in range(solid_count(toy.solids)):
        point = xyz(state.position)
        gap, normal = distance_to_solid(toy.solids, index, point, toy.radius)
        if gap < toy.radius:
            put_xyz(state.position, add_scaled(point, normal, toy.radius - gap))
            _strike(toy, state, normal, (0.0, 0.0, 0.0))
            last = normal
    return last


@routine
def _locate(point: Vector, old: Floats, new: Floats, when: float) -> tuple[Vector, Vector, Vector]:
    """For a capsule part of the way through a step: the way from its axis to `point`, and the
    velocities of the nearest spot and of whichever end is faster."""
    a, b = vector_at(old, 0), vector_at(old, 3)
    first, second = sub(vector_at(new, 0), a), sub(vector_at(new, 3), b)
    away, share = from_segment(point, add_scaled(a, first, when), add_scaled(b, second, when))
    spot = add_scaled(scaled(first, 1.0 - share), second, share)
    faster = first if dot(first, first) > dot(second, second) else second
    return away, scaled(spot, float(RATE)), scaled(faster, float(RATE))


@routine
def _collide(toy: Toy, state: BirdState, old: Floats, new: Floats, when: float) -> float:
    """Settle every contact. Returns the seconds for which none can get deeper than the bite."""
    last, safe = (0.0, 0.0, 0.0), 1.0
    for _ in range(_CONTACT_PASSES):
        last = _keep_off_stage(toy, state, _tether(toy, state, last))
        safe, deepest = 1.0, 0.0
        for index in range(len(new)):
            away, spot, end = _locate(xyz(state.position), old[index], new[index], when)
            gap = length(away) - new[index, 6] - toy.radius
            if gap < 0.0:
                normal = direction(away)
                speed = min(_strike(toy, state, normal, spot), dot(spot, normal))
                if speed > state.struck:
                    state.struck, state.striker = speed, index
                _shove(toy, state, normal, -gap, last)
                last, deepest, state.calm = normal, max(deepest, -gap), 0.0
            closing = length(end) + length(xyz(state.velocity))
            safe = min(safe, (max(gap, 0.0) + _BITE * toy.radius) / max(closing, 1e-9))
        if deepest == 0.0:
            return safe
        if deepest < 1e-3 * toy.radius:
            break
    # Where there is no room at all, the animal gives way rather than the string or the stage.
    _keep_off_stage(toy, state, _tether(toy, state, last))
    return safe


@routine
def _capped(v: Vector, most: float) -> Vector:
    return scaled(v, min(1.0, most / max(length(v), 1e-12)))


@routine
def _fly(toy: Toy, state: BirdState, seconds: float) -> None:
    velocity, spin = xyz(state.velocity), xyz(state.spin)
    speed = length(velocity)
    drag = _DRAG + _FORM_DRAG * speed / toy.string + _KNOT / (speed + _CREEP)
    velocity = scaled(velocity, 1.0 / (1.0 + drag * seconds))
    # Falling is exact, so that the integrator adds no energy.
    moved = add_scaled(xyz(state.position), velocity, seconds)
    put_xyz(state.position, add_scaled(moved, UP, -0.5 * GRAVITY * squared(seconds)))
    put_xyz(state.velocity, add_scaled(velocity, UP, -GRAVITY * seconds))

    rotation = quat_of(state.rotation)
    beak, back = rotate(rotation, (0.0, 0.0, 1.0)), rotate(rotation, UP)
    spin = add_scaled(spin, back, _TWIST * seconds * dot(cross(beak, toy.ahead), back))
    spin = add_scaled(spin, cross(beak, velocity), _VANE * seconds * speed / toy.string)
    twirl = dot(spin, back)
    rocking = scaled(add_scaled(spin, back, -twirl), 1.0 / (1.0 + _SPIN_DRAG * seconds))
    spin = add_scaled(rocking, back, twirl / (1.0 + _TWIRL_DRAG * seconds))
    put_xyz(state.spin, spin)
    put_quat(state.rotation, normalised(multiply(about(scaled(spin, seconds)), rotation)))


@routine
def _is_reached(toy: Toy, state: BirdState, old: Floats, new: Floats) -> bool:
    """Whether any capsule could touch a still bird during a step."""
    for index in range(len(new)):
        away, _, end = _locate(xyz(state.position), old[index], new[index], 0.0)
        if length(away) - new[index, 6] - toy.radius < length(end) / RATE:
            return True
    return False


@kernel
def run(toy: Toy, capsules: Floats, cuts: Bools, states: Floats) -> None:
    """Fill in `states`, steps + 1 rows of `BirdState`, from the first of them.

    `capsules` is (steps + 1, n, 7), and they move in straight lines from row to row. In a step
    marked in `cuts` they are at their new places from its start, and so sweep nothing.
    """
    fastest = _FASTEST * math.sqrt(GRAVITY * toy.string)
    for step in range(len(cuts)):
        state, new = BirdState(states[step + 1]), capsules[step + 1]
        old = new if cuts[step] else capsules[step]
        for column in range(states.shape[1]):
            states[step + 1, column] = states[step, column]
        state.struck = state.striker = 0.0
        if state.calm >= ASLEEP and not _is_reached(toy, state, old, new):
            continue
        # Time advances only as far as the gaps allow, so nothing can cross the bird unseen.
        when = 0.0
        while True:
            safe = _collide(toy, state, old, new, when)
            velocity = _capped(xyz(state.velocity), fastest)
            put_xyz(state.velocity, velocity)
            put_xyz(state.spin, _capped(xyz(state.spin), _FASTEST_SPIN))
            if when >= 1.0:
                break
            safe = min(safe, _LONGEST_MOVE * toy.radius / max(length(velocity), 1e-9))
            until = min(when + max(min(safe * RATE, 1.0 / _SUBSTEPS), _SHORTEST), 1.0)
            _fly(toy, state, (until - when) / RATE)
            when = until
        stir = length(xyz(state.velocity)) + toy.radius * length(xyz(state.spin))
        state.calm = state.calm + 1.0 / RATE if stir < _STILL * toy.radius else 0.0
        if state.calm >= ASLEEP:
            put_xyz(state.velocity, (0.0, 0.0, 0.0))
            put_xyz(state.spin, (0.0, 0.0, 0.0))
