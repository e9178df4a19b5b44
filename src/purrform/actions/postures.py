"""Between postures, which actions are written in, and the goals that the solver reads."""

import numpy as np

from purrform.actions.body_fit import body_fit_of
from purrform.actions.pose_timeline import (
    HOVER,
    WIDTH,
    PoseTimeline,
    Site,
    channel,
    level_span,
    site_under,
)
from purrform.body.model import ROLLS, BodyModel
from purrform.geometry.arrays import Floats
from purrform.geometry.curves import ahead, lookup, turned
from purrform.solver import goals as g
from purrform.stage.terrain import Terrain

_SOFT = 0.02  # height over which a carried paw comes to feel the ground
_AS_THEY_ARE = {"air": g.AIR, "curl": g.CURL, "toes": g.TOE_CURL, "shrug": g.SHRUG, "flat": g.FLAT}


def blank_score(
    body: BodyModel, terrain: Terrain, goal: Floats, prints: Floats, soles: Floats
) -> PoseTimeline:
    """A score that starts from a standing row of goals, with its paws' prints and attitudes."""
    masses = goal[g.MASSES : g.MASSES + 6].reshape(2, 3).copy()
    masses[:, ::2] += goal[g.BALANCE : g.BALANCE + 2]
    line = masses[1] - masses[0]
    turn = np.arctan2(line[0], line[2]) - goal[g.ROOT + 3]
    heading = float(goal[g.ROOT + 3] + np.arctan2(np.sin(turn), np.cos(turn)))
    site = site_under(terrain, masses[0, ::2], heading, prints)
    spots = turned(np.vstack([masses, prints])[:, ::2] - site.origin, np.array(-heading))

    posture = np.zeros(WIDTH)
    posture[channel("hind")], posture[channel("front")] = masses[:, 1] - site.plane(spots[:2])
    posture[channel("arch")] = goal[g.ARCH] / body_fit_of(body).arch
    posture[channel("bend")] = goal[g.BEND]
    posture[channel("tail")] = goal[g.TAIL_LIFT : g.TAIL_LIFT + g.TAIL_POINTS]
    for leg in range(4):
        posture[channel("spot", leg)] = spots[2 + leg]
        posture[channel("floor", leg)] = prints[leg, 1]
        posture[channel("sole", leg)] = soles[leg]
    return PoseTimeline(body, site, posture)


def goals_for(body: BodyModel, site: Site, postures: Floats) -> Floats:
    """Rows of goals with no life in them, and no root."""

    def of(name: str) -> Floats:
        return postures[:, channel(name)]

    goals = np.zeros((len(postures), g.WIDTH), order="F")
    yaw, low = of("yaw")[:, 0], of("low")[:, 0]
    chest = of("hips") + level_span(body, site, postures)[:, None] * ahead(yaw)
    for start, spots, name in ((g.MASSES, of("hips"), "hind"), (g.MASSES + 3, chest, "front")):
        goals[:, start : start + 3 : 2] = site.on_stage(spots)
        goals[:, start + 1] = site.plane(spots) + of(name)[:, 0]
    # On its legs an animal stays upright across a slope; lying, it tilts with the ground.
    goals[:, g.LEAN] = low * np.arctan(ahead(yaw + np.pi / 2) @ site.slope)
    goals[:, g.ARCH] = body_fit_of(body).arch * of("arch")[:, 0].clip(-1, 1)
    goals[:, g.BEND] = of("bend")[:, 0]
    goals[:, g.SWAYS : g.SWAYS + 4 : 2] = of("turns")
    goals[:, g.SWAYS + 1 : g.SWAYS + 4 : 2] = of("rolls")

    for start, name, follows in ((g.NECK, "neck", 0.7), (g.HEAD, "head", 0.5)):
        angles = of(name)
        goals[:, start : start + angles.shape[1]] = angles
        goals[:, start] += site.heading
        goals[:, start + 1] -= follows * np.arctan(ahead(angles[:, 0]) @ site.slope)
    goals[:, g.JAW], goals[:, g.BLINK] = of("jaw")[:, 0], of("lids")[:, 0]
    goals[:, g.EARS : g.EARS + 4] = np.tile(of("ears"), 2)
    goals[:, g.REST] = (1 - low) * (1 - of("busy")[:, 0])

    goals[:, g.TAIL_HEADING] = site.heading + yaw
    wrap = goals[:, g.TAIL_WRAP : g.TAIL_WRAP + g.TAIL_POINTS] = -of("wrap")
    lying = np.minimum(np.abs(wrap[:, -1:]), 1.0)
    falls = lying * np.arctan(ahead(yaw[:, None] + wrap) @ site.slope)
    goals[:, g.TAIL_LIFT : g.TAIL_LIFT + g.TAIL_POINTS] = of("tail") - falls
    for leg in range(4):
        own, girdle = goals[:, g.LEGS + leg * g.LEG_WIDTH :], leg % 2
        _paw(body, site, postures, leg, own)
        hold = postures[:, channel("hold", leg)]
        if hold.any():
            facing = site.heading + yaw + (girdle - 0.5) * of("bend")[:, 0] + of("turns")[:, girdle]
            roll = goals[:, g.LEAN] + of("rolls")[:, girdle]
            left, up, forward = postures[:, channel("held", leg)].T
            left, up = turned(np.column_stack([left, up]), -roll).T
            held = goals[:, g.MASSES + 3 * girdle :][:, :3].copy()
            held[:, ::2] += turned(np.column_stack([left, forward]), facing)
            held[:, 1] += up
            _carried(site, own, held, hold, body.rolling[leg, 0, 0])
        up = postures[:, channel("up", leg).start]
        own[:, g.BALL + 1] += up
        # Toes that hang are kept off the ground as well.
        own[:, g.FLOOR] += 0.7 * np.minimum(up, HOVER) * own[:, g.AIR]
    return goals


def _carried(site: Site, goals: Floats, held: Floats, hold: Floats, thickness: float) -> None:
    """Blend a paw towards a point that moves with the body, over the ground that is there."""
    ball = goals[:, g.BALL : g.BALL + 3]
    ball += hold * (held - ball)
    floor, slope = site.patch(turned(ball[:, ::2] - site.origin, np.array(-site.heading)))
    below = floor + thickness - ball[:, 1]
    ball[:, 1] += np.minimum(4 * hold[:, 0], 1.0) * _SOFT * np.logaddexp(0.0, below / _SOFT)
    goals[:, g.FLOOR] += np.minimum(4 * hold[:, 0], 1.0) * (floor - goals[:, g.FLOOR])
    slopes = goals[:, g.SLOPE : g.SLOPE + 2]
    slopes += hold * (turned(slope, np.array(site.heading)) - slopes)


def _paw(body: BodyModel, site: Site, postures: Floats, leg: int, goals: Floats) -> None:
    def of(name: str) -> Floats:
        return postures[:, channel(name, leg).start]

    sole = goals[:, g.PAW : g.PAW + 3] = postures[:, channel("sole", leg)]
    yaw, pitch, bank = sole.T
    up, forward = lookup(body.rolling[leg], of("heel") / ROLLS[1]).T
    offset = np.column_stack([-up * np.sin(bank), forward * np.cos(pitch) + up * np.sin(pitch)])
    slope = np.column_stack([np.tan(bank) / np.cos(pitch), -np.tan(pitch)])
    rise = up * np.cos(pitch) * np.cos(bank) - forward * np.sin(pitch)
    spots = site.on_stage(postures[:, channel("spot", leg)])
    goals[:, g.BALL : g.BALL + 3 : 2] = spots + turned(offset, yaw)
    goals[:, g.BALL + 1] = of("floor") + rise
    goals[:, g.PAW + 1] += of("heel")
    goals[:, g.FLOOR] = of("floor") + (slope * offset).sum(axis=1)
    slope[:, 1] -= of("bed") * of("flat")
    goals[:, g.SLOPE : g.SLOPE + 2] = turned(slope, yaw)
    goals[:, g.SWIVEL] = of("swivel") * (1 if leg < 2 else -1)
    for name, column in _AS_THEY_ARE.items():
        goals[:, column] = of(name).clip(0, 1 if name in ("air", "flat") else None)
