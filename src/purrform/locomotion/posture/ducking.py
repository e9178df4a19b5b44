"""Ducking: keep the back, the head, the ears and the tail under whatever is low overhead."""

from dataclasses import dataclass

import numpy as np

from purrform.body.bulk import HEADROOM, NECK_DROP, bulk_of
from purrform.body.model import BodyModel
from purrform.geometry.arrays import Floats
from purrform.geometry.curves import ahead
from purrform.geometry.filters import ease, envelope, spread
from purrform.locomotion.chunks import TICKS_PER_UNIT
from purrform.locomotion.posture.trunk import Trunk
from purrform.locomotion.trajectory.clearance import overhead, tallest
from purrform.locomotion.trajectory.root import Route
from purrform.solver.channels import Goals
from purrform.solver.legs import FRONT, HIND
from purrform.stage.terrain import Terrain

_EVERY = 4  # ticks between looks overhead
_GAP = 0.45  # hip heights between the places along the body that are looked at
_TRUNK_RADIUS, _NECK_RADIUS, _TAIL_RADIUS = 1.0, 1.5, 1.5  # time units over which each is eased
_FLIGHT = 4.0  # time units within which a jump gets to its far side
_FLAT_EARS, _EAR_ROOM = 0.8, 0.25  # radians that ears lie back, when a ceiling is this near them
_NOSE_DOWN = 0.15  # the share of the neck's turn that the head takes
_TILTED = 1.15  # times their height at rest, that horns or ears may reach as the head tilts
_LOWEST_TAIL = -0.35  # the sine of the steepest that a ceiling turns a tail down


@dataclass(frozen=True, eq=False)
class Ceilings:
    """The height that each part must stay under at each tick, or infinity."""

    tail: Floats
    trunk: Floats
    head: Floats


def ceilings_over(
    body: BodyModel, terrain: Terrain, route: Route, jumping: Floats, window: slice
) -> Ceilings | None:
    """None if nothing is low enough to matter."""
    if terrain.is_flat:
        return None
    bulk, ticks = bulk_of(body), np.arange(window.start, window.stop)
    # The ticks that are looked at do not depend on the window.
    seen = np.arange(window.start // _EVERY * _EVERY, window.stop, _EVERY)
    offsets = np.linspace(-bulk.tail, bulk.nose, int((bulk.tail + bulk.nose) / _GAP) + 2)
    tops, radius = np.maximum(*route.girdle_levels[seen].T), max(bulk.flank, bulk.cheek, _GAP * 0.6)
    # Mostly there is nothing over a disc that holds the whole animal.
    band = tops + bulk.least - 2 * HEADROOM, tops + tallest(bulk)
    near = ~terrain.is_free(route.middle[seen], *band, max(bulk.tail, bulk.nose) + radius)
    if not near.any():
        return None
    way, found = ahead(route.heading[seen[near]]), np.full((len(seen), len(offsets)), np.inf)
    points = (route.middle[seen[near], None] + offsets[:, None] * way[:, None]).reshape(-1, 2)
    lowest = overhead(terrain, bulk, points, tops[near].repeat(len(offsets)), radius)
    found[near] = lowest.reshape(-1, len(offsets))
    if np.isinf(found).all():
        return None
    found = -spread(-found, 1)[ticks // _EVERY - seen[0] // _EVERY] - HEADROOM
    # What is lower than a flying animal's back is what it jumps onto or off.
    flying = spread(route.level[window], _FLIGHT * TICKS_PER_UNIT) + bulk.least
    found[(jumping[:, None] > 0) & (found < flying[:, None])] = np.inf
    parts = (
        offsets < _GAP - bulk.rump,
        np.abs(offsets) < bulk.rump + _GAP / 2,
        offsets > body.span / 2 - _GAP / 2,
    )
    return Ceilings(*(found[:, part].min(axis=1, initial=np.inf) for part in parts))


def lower_trunk(body: BodyModel, trunk: Trunk, ceilings: Ceilings) -> None:
    """Let the girdles down, until the back fits, and the head can."""
    bulk = bulk_of(body)
    risen = trunk.heights - body.heights
    excess = risen + (bulk.back - ceilings.trunk)[:, None]
    head = _neck_base(body) - NECK_DROP * body.proportions.neck + bulk.crown
    excess[:, FRONT] = np.maximum(excess[:, FRONT], risen[:, FRONT] + head - ceilings.head)
    most = (risen - trunk.support_height + bulk.sink).clip(0)
    trunk.lower(envelope(excess.clip(0, most), _TRUNK_RADIUS * TICKS_PER_UNIT))


def lower_head_and_tail(goals: Goals, body: BodyModel, trunk: Trunk, ceilings: Ceilings) -> None:
    bulk, shape, rig = bulk_of(body), body.proportions, body.solver_rig
    risen, neck = trunk.heights - body.heights, max(shape.neck, HEADROOM)
    base = risen[:, FRONT] + _neck_base(body) + body.neck_ahead * trunk.rise
    # A nose that is carried up may be higher than the ears.
    crown = np.maximum(_TILTED * bulk.crown, -shape.face[:, 1].max() * np.sin(goals.head.pitch))
    room = ceilings.head - base - crown
    steepest, rise = (
        np.arcsin((room / neck).clip(-NECK_DROP, 1.0)),
        shape.neck_rise - goals.neck.pitch,
    )
    down = envelope((rise - steepest).clip(0) * (room < neck), _NECK_RADIUS * TICKS_PER_UNIT)
    goals.neck.pitch += down
    goals.head.pitch += _NOSE_DOWN * down
    near = ease(room - neck * np.sin(rise), _EAR_ROOM / 2, -_EAR_ROOM / 2)
    flat = envelope(near, _NECK_RADIUS * TICKS_PER_UNIT)[:, None]
    goals.ears.back += flat * (_FLAT_EARS - goals.ears.back).clip(0)
    if not len(rig.tail):
        return
    room = ceilings.tail - risen[:, HIND] - rig.rest[rig.tail[0], 1] - rig.tail_girth
    length, lifts = max(shape.tail, HEADROOM), goals.tail_lift
    touches = length * np.sin(lifts).cumsum(axis=1).max(axis=1) / lifts.shape[1] > room - HEADROOM
    steepest = np.arcsin((room / length).clip(_LOWEST_TAIL, 1.0))
    excess = (lifts - steepest[:, None]).clip(0) * touches[:, None]
    goals.tail_lift -= envelope(excess, _TAIL_RADIUS * TICKS_PER_UNIT)


def _neck_base(body: BodyModel) -> float:
    """Its height at rest."""
    rig, shape = body.solver_rig, body.proportions
    return float(rig.rest[rig.head, 1] - shape.neck * np.sin(shape.neck_rise))
