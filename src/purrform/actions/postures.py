"""Convert between postures, in which actions are keyed, and the goals that the solver reads."""

import numpy as np

from purrform.actions.body_fit import body_fit_of
from purrform.actions.pose_timeline import HOVER, LegPosture, PoseTimeline, Posture, level_span
from purrform.actions.site import Site, site_under
from purrform.body.model import ROLLS, BodyModel
from purrform.geometry.arrays import Floats
from purrform.geometry.curves import ahead, lookup, turned
from purrform.locomotion.posture.head_tail import SLOPE_PITCH
from purrform.solver.channels import Goals, LegGoals
from purrform.solver.legs import FRONT, HIND, girdle_of, side_of
from purrform.stage.terrain import Terrain

_SOFT = 0.02  # hip heights over which a carried paw's contact with the ground is softened
_FULL_HOLD, _TOE_CLEAR = 0.25, 0.7  # the `hold` at which that is in full; a share of `HOVER`


def standing_timeline(
    body: BodyModel, terrain: Terrain, goal: Goals, prints: Floats, soles: Floats
) -> PoseTimeline:
    """An empty timeline that starts from a standing row of goals, with its prints and soles."""
    masses = goal.masses.values.copy()
    masses[:, ::2] += goal.balance.values
    line = masses[1] - masses[0]
    turn = np.arctan2(line[0], line[2]) - goal.root.heading
    heading = float(goal.root.heading + np.arctan2(np.sin(turn), np.cos(turn)))
    site = site_under(terrain, masses[0, ::2], heading, prints)
    spots = turned(np.vstack([masses, prints])[:, ::2] - site.origin, np.array(-heading))

    posture = Posture.zeros()
    posture.hind, posture.front = masses[:, 1] - site.plane(spots[:2])
    posture.arch, posture.bend = goal.arch / body_fit_of(body).arch, goal.bend
    posture.tail = goal.tail_lift
    posture.legs.spot, posture.legs.floor = spots[2:], prints[:, 1]
    posture.legs.sole.values[:] = soles
    return PoseTimeline(body, site, posture.values)


def goals_for(body: BodyModel, site: Site, postures: Posture) -> Goals:
    """Rows of goals without idle motion or root motion."""
    yaw, low = postures.yaw, postures.low
    goals = Goals.zeros(len(yaw))
    chest = postures.hips + level_span(body, site, postures)[:, None] * ahead(yaw)
    for girdle, spots, up in ((HIND, postures.hips, postures.hind), (FRONT, chest, postures.front)):
        mass = goals.masses[girdle]
        mass.plan[:], mass.y = site.on_stage(spots), site.plane(spots) + up
    # On its legs an animal stays upright across a slope; lying, it tilts with the ground.
    goals.lean = low * np.arctan(ahead(yaw + np.pi / 2) @ site.slope)
    goals.arch, goals.bend = body_fit_of(body).arch * postures.arch.clip(-1, 1), postures.bend
    goals.sways.yaw, goals.sways.roll = postures.turns, postures.rolls

    neck, head = postures.neck, postures.head
    goals.neck.yaw, goals.head.yaw = neck.yaw + site.heading, head.yaw + site.heading
    goals.neck.pitch = neck.pitch + SLOPE_PITCH[0] * np.arctan(ahead(neck.yaw) @ site.slope)
    nod = body_fit_of(body).nod
    goals.head.pitch = nod * head.pitch + SLOPE_PITCH[1] * np.arctan(ahead(head.yaw) @ site.slope)
    # A head that turns little on its trunk rolls with it instead.
    goals.head.roll = nod * head.roll + (1 - nod) * postures.rolls[:, FRONT]
    goals.jaw, goals.blink = postures.jaw, postures.lids
    goals.ears.values[:] = (
        postures.ears.values[:, None] + np.outer(postures.flap, (1, -1))[..., None]
    )
    goals.withdrawn = postures.withdrawn.clip(0, 1)
    goals.mobility = (1 - low) * (1 - postures.busy)

    goals.tail_heading, goals.tail_fringe = site.heading + yaw, postures.fringe
    wrap = goals.tail_wrap = -postures.wrap
    lying = np.minimum(np.abs(wrap[:, -1:]), 1.0)
    goals.tail_lift = postures.tail - lying * np.arctan(ahead(yaw[:, None] + wrap) @ site.slope)
    for leg in range(4):
        own, posture, girdle = goals.legs[leg], postures.legs[leg], girdle_of(leg)
        _paw(body, site, posture, leg, own)
        if posture.hold.any():
            facing = site.heading + yaw + (girdle - 0.5) * postures.bend + postures.turns[:, girdle]
            roll = goals.lean + postures.rolls[:, girdle]
            left, up, forward = posture.held.values.T
            left, up = turned(np.column_stack([left, up]), -roll).T
            held = goals.masses[girdle].values.copy()
            held[:, ::2] += turned(np.column_stack([left, forward]), facing)
            held[:, 1] += up
            _carried(site, own, held, posture.hold, body.rolling[leg, 0, 0])
        own.ball.y += posture.up
        # Toes that hang are kept off the ground as well.
        own.floor += _TOE_CLEAR * posture.up.clip(0, HOVER) * own.air
    return goals


def _carried(site: Site, goals: LegGoals, held: Floats, hold: Floats, thickness: float) -> None:
    """Blend a paw towards a point that moves with the body, over the ground that is there."""
    ball, slopes = goals.ball, goals.slope.values
    ball.values += hold[:, None] * (held - ball.values)
    floor, slope = site.patch(turned(ball.plan - site.origin, np.array(-site.heading)))
    below = floor + thickness - ball.y
    ball.y += np.minimum(hold / _FULL_HOLD, 1.0) * _SOFT * np.logaddexp(0.0, below / _SOFT)
    goals.floor += np.minimum(hold / _FULL_HOLD, 1.0) * (floor - goals.floor)
    slopes += hold[:, None] * (turned(slope, np.array(site.heading)) - slopes)


def _paw(body: BodyModel, site: Site, posture: LegPosture, leg: int, goals: LegGoals) -> None:
    yaw, pitch, bank = posture.sole.values.T
    up, forward = lookup(body.rolling[leg], posture.heel / ROLLS[1]).T
    offset = np.column_stack([-up * np.sin(bank), forward * np.cos(pitch) + up * np.sin(pitch)])
    slope = np.column_stack([np.tan(bank) / np.cos(pitch), -np.tan(pitch)])
    rise = up * np.cos(pitch) * np.cos(bank) - forward * np.sin(pitch)
    goals.ball.plan[:] = site.on_stage(posture.spot) + turned(offset, yaw)
    goals.ball.y = posture.floor + rise
    goals.paw.yaw, goals.paw.pitch, goals.paw.roll = yaw, pitch + posture.heel, bank
    goals.floor = posture.floor + (slope * offset).sum(axis=1)
    slope[:, 1] -= posture.bed * posture.flat.clip(0)
    goals.slope.values[:] = turned(slope, yaw)
    goals.swivel, goals.shrug = posture.swivel * side_of(leg), posture.shrug.clip(0)
    goals.air, goals.flat = posture.air.clip(0, 1), posture.flat.clip(-1, 1)
    goals.curl, goals.toe_curl = posture.curl.clip(0), posture.toes.clip(0)
