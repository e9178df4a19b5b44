"""The kernel that moves the bird: a ball on a string, among moving capsules. Metres, seconds.

Contacts change velocity by impulses and position by projection, and neither feeds the other, so a
pinched bird is squeezed out rather than fired. The body turns under the same impulses, applied at
its loop and its skin, but its turning does not act back on the swing.
"""

import math
from typing import NamedTuple

from purrform.geometry.arrays import Bools, Floats
from purrform.geometry.vec_quat import (
    Quat,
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
    put_vector,
    quat_of,
    rotate,
    scaled,
    sub,
    unit,
    vector_at,
)
from purrform.runtime.jit import kernel, routine
from purrform.stage.terrain import distance_to_solid, solid_count

RATE = 120  # steps a second
GRAVITY = 9.81
# Columns of a state. CALM is the seconds for which it has been still and untouched. STRUCK is the
# speed of the fastest capsule that ran into it in the last step, and STRIKER that one's index.
POSITION, TURN, VELOCITY, SPIN, CALM, STRUCK, STRIKER, WIDTH = 0, 3, 7, 10, 13, 14, 15, 16
ASLEEP = 0.6  # seconds of calm, after which the state stays as it is until something touches it

_SUBSTEPS = 4
_BITE = 0.2  # radii that anything may move into the bird before the contact is dealt with
_SHORTEST = 1e-6  # of a step; it bounds the work, and matters only beyond 500 km/s
_FASTEST, _FASTEST_SPIN = 3.2, 22.0  # in units of sqrt(gravity * string), and radians a second
_BOUNCE, _JERK, _FRICTION = 0.3, 0.28, 0.35  # restitution of felt and of string
_DRAG, _FORM_DRAG = 0.4, 0.05  # a second, and for each string's length travelled
_KNOT, _CREEP = 0.05, 0.02  # friction in the knot, m/s², which fades out below this speed
_INERTIA = 1.3  # radii squared: wings and tail make it more than a ball's
_SPIN_DRAG, _TWIRL_DRAG = 3.0, 1.1  # a second: across the string, and about it
_TWIST, _VANE = 4.0, 5.0  # how hard the string untwists it, and the tail turns it into the wind
_UP = (0.0, 1.0, 0.0)


class Toy(NamedTuple):
    """What does not change."""

    tip: Vector
    ahead: Vector  # where the beak points at rest
    string: float  # from the tip to the bird's middle
    radius: float
    loop: float
    fixtures: Floats  # (n, 7): capsules that stay still, as two ends and a radius
    blocks: Floats  # of the terrain within its reach


@routine
def _nearest(point: Vector, a: Vector, b: Vector) -> tuple[Vector, float]:
    """From the nearest point of a segment to `point`, and how far along the segment that is."""
    run, arm = sub(b, a), sub(point, a)
    share = min(max(dot(arm, run) / max(dot(run, run), 1e-18), 0.0), 1.0)
    return add_scaled(arm, run, -share), share


@routine
def _direction(v: Vector) -> Vector:
    return unit(v) if length(v) > 1e-9 else _UP


@routine
def _strike(toy: Toy, state: Floats, normal: Vector, surface: Vector) -> float:
    """Bounce off a surface that has a velocity. Returns the speed at which they met."""
    velocity, spin = vector_at(state, VELOCITY), vector_at(state, SPIN)
    relative = sub(velocity, surface)
    closing = -dot(relative, normal)
    if closing <= 0.0:
        return 0.0
    push = closing * (1.0 + _BOUNCE * (closing > 0.15))  # a resting contact must not chatter
    arm = scaled(normal, -toy.radius)
    sliding = add_scaled(relative, normal, closing)
    rubbing = add(sliding, cross(spin, arm))
    grip = min(_FRICTION * push / max(length(rubbing), 1e-9), 0.5)
    put_vector(state[VELOCITY:], add_scaled(add_scaled(velocity, normal, push), sliding, -grip))
    put_vector(
        state[SPIN:], add_scaled(spin, cross(arm, rubbing), -grip / (_INERTIA * toy.radius**2))
    )
    return closing


@routine
def _shove(toy: Toy, state: Floats, normal: Vector, depth: float, last: Vector) -> None:
    """Move out of a capsule; or, if that would undo the `last` push, slip out between the two."""
    if dot(normal, last) < -0.3:
        aside = add_scaled(normal, last, -dot(normal, last))
        depth = min(depth / max(length(aside), 1e-9), 0.5 * toy.radius)
        normal = unit(aside if length(aside) > 1e-6 else cross(last, (0.48, 0.6, 0.64)))
    put_vector(state, add_scaled(vector_at(state, POSITION), normal, depth))


@routine
def _tether(toy: Toy, state: Floats, last: Vector) -> Vector:
    """Keep within the string's length. Returns the direction of the latest push."""
    out = sub(vector_at(state, POSITION), toy.tip)
    if length(out) <= toy.string:
        return last
    out = unit(out)
    put_vector(state, add_scaled(toy.tip, out, toy.string))
    velocity = vector_at(state, VELOCITY)
    leaving = max(dot(velocity, out), 0.0)
    pull = scaled(out, -leaving * (1.0 + _JERK * (leaving > 0.5)))
    loop = rotate(quat_of(state[TURN:]), (0.0, toy.loop, 0.0))
    put_vector(state[VELOCITY:], add(velocity, pull))
    spin = add_scaled(vector_at(state, SPIN), cross(loop, pull), 1.0 / (_INERTIA * toy.radius**2))
    put_vector(state[SPIN:], spin)
    return scaled(out, -1.0)


@routine
def _keep_off_stage(toy: Toy, state: Floats, last: Vector) -> Vector:
    """Keep out of the post, the blocks and the floor. Returns the direction of the latest push."""
    posts = len(toy.fixtures)
    for index in range(posts + solid_count(toy.blocks)):
        point = vector_at(state, POSITION)
        if index < posts:
            row = toy.fixtures[index]
            away, _ = _nearest(point, vector_at(row, 0), vector_at(row, 3))
            gap, normal = length(away) - row[6], _direction(away)
        else:
            gap, normal = distance_to_solid(toy.blocks, index - posts, point)
        if gap < toy.radius:
            put_vector(state, add_scaled(point, normal, toy.radius - gap))
            _strike(toy, state, normal, (0.0, 0.0, 0.0))
            last = normal
    return last


@routine
def _locate(point: Vector, old: Floats, new: Floats, when: float) -> tuple[Vector, Vector, Vector]:
    """For a capsule part of the way through a step: the way from its axis to `point`, and the
    velocities of the nearest spot and of whichever end is faster."""
    a, b = vector_at(old, 0), vector_at(old, 3)
    first, second = sub(vector_at(new, 0), a), sub(vector_at(new, 3), b)
    away, share = _nearest(point, add_scaled(a, first, when), add_scaled(b, second, when))
    spot = add_scaled(scaled(first, 1.0 - share), second, share)
    faster = first if dot(first, first) > dot(second, second) else second
    return away, scaled(spot, float(RATE)), scaled(faster, float(RATE))


@routine
def _collide(toy: Toy, state: Floats, old: Floats, new: Floats, when: float) -> float:
    """Settle every contact. Returns the seconds for which none can get deeper than the bite."""
    last, safe = (0.0, 0.0, 0.0), 1.0
    for _ in range(12):
        last = _keep_off_stage(toy, state, _tether(toy, state, last))
        safe, deepest = 1.0, 0.0
        for index in range(len(new)):
            away, spot, end = _locate(vector_at(state, POSITION), old[index], new[index], when)
            gap = length(away) - new[index, 6] - toy.radius
            if gap < 0.0:
                normal = _direction(away)
                speed = min(_strike(toy, state, normal, spot), dot(spot, normal))
                if speed > state[STRUCK]:
                    state[STRUCK], state[STRIKER] = speed, index
                _shove(toy, state, normal, -gap, last)
                last, deepest, state[CALM] = normal, max(deepest, -gap), 0.0
            closing = length(end) + length(vector_at(state, VELOCITY))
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
def _fly(toy: Toy, state: Floats, seconds: float) -> None:
    velocity, spin = vector_at(state, VELOCITY), vector_at(state, SPIN)
    speed = length(velocity)
    drag = _DRAG + _FORM_DRAG * speed / toy.string + _KNOT / (speed + _CREEP)
    velocity = scaled(velocity, 1.0 / (1.0 + drag * seconds))
    # Falling is exact, so that the integrator adds no energy.
    moved = add_scaled(vector_at(state, POSITION), velocity, seconds)
    put_vector(state, add_scaled(moved, _UP, -0.5 * GRAVITY * seconds**2))
    put_vector(state[VELOCITY:], add_scaled(velocity, _UP, -GRAVITY * seconds))

    turn: Quat = quat_of(state[TURN:])
    beak, back = rotate(turn, (0.0, 0.0, 1.0)), rotate(turn, _UP)
    spin = add_scaled(spin, back, _TWIST * seconds * dot(cross(beak, toy.ahead), back))
    spin = add_scaled(spin, cross(beak, velocity), _VANE * seconds * speed / toy.string)
    twirl = dot(spin, back)
    rocking = scaled(add_scaled(spin, back, -twirl), 1.0 / (1.0 + _SPIN_DRAG * seconds))
    spin = add_scaled(rocking, back, twirl / (1.0 + _TWIRL_DRAG * seconds))
    put_vector(state[SPIN:], spin)
    put_quat(state[TURN:], normalised(multiply(about(scaled(spin, seconds)), turn)))


@routine
def _is_reached(toy: Toy, state: Floats, old: Floats, new: Floats) -> bool:
    """Whether any capsule could touch a still bird during a step."""
    for index in range(len(new)):
        away, _, end = _locate(vector_at(state, POSITION), old[index], new[index], 0.0)
        if length(away) - new[index, 6] - toy.radius < length(end) / RATE:
            return True
    return False


@kernel
def run(toy: Toy, capsules: Floats, cuts: Bools, states: Floats) -> None:
    """Fill in `states` (steps + 1, WIDTH) from the first of them.

    `capsules` is (steps + 1, n, 7), and they move in straight lines from row to row. In a step
    marked in `cuts` they are at their new places from its start, and so sweep nothing.
    """
    fastest = _FASTEST * math.sqrt(GRAVITY * toy.string)
    for step in range(len(cuts)):
        state, new = states[step + 1], capsules[step + 1]
        old = new if cuts[step] else capsules[step]
        for column in range(WIDTH):
            state[column] = states[step, column]
        state[STRUCK] = state[STRIKER] = 0.0
        if state[CALM] >= ASLEEP and not _is_reached(toy, state, old, new):
            continue
        # Time advances only as far as the gaps allow, so nothing can cross the bird unseen.
        when = 0.0
        while True:
            safe = _collide(toy, state, old, new, when)
            velocity = _capped(vector_at(state, VELOCITY), fastest)
            put_vector(state[VELOCITY:], velocity)
            put_vector(state[SPIN:], _capped(vector_at(state, SPIN), _FASTEST_SPIN))
            if when >= 1.0:
                break
            safe = min(safe, 0.5 * toy.radius / max(length(velocity), 1e-9))
            until = min(when + max(min(safe * RATE, 1.0 / _SUBSTEPS), _SHORTEST), 1.0)
            _fly(toy, state, (until - when) / RATE)
            when = until
        stir = length(vector_at(state, VELOCITY)) + toy.radius * length(vector_at(state, SPIN))
        state[CALM] = state[CALM] + 1.0 / RATE if stir < 0.02 * toy.radius else 0.0
        if state[CALM] >= ASLEEP:
            put_vector(state[VELOCITY:], (0.0, 0.0, 0.0))
            put_vector(state[SPIN:], (0.0, 0.0, 0.0))
