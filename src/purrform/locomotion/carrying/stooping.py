"""Raise and lower the girdles, to keep the belly off the ground and the paws within reach."""

import math

import numpy as np

from purrform.geometry.arrays import Bools, Floats
from purrform.geometry.compiling import strided
from purrform.geometry.filters import envelope
from purrform.geometry.scalar import in_plan, sincos
from purrform.locomotion.carrying.masses import Trunk
from purrform.locomotion.chunks import BEAT
from purrform.locomotion.sizing.build import Build
from purrform.locomotion.solver import goals as g
from purrform.locomotion.solver.makeshifts import SLIDE

_BELLY_CLEAR = 0.05


def keep_off_the_ground(build: Build, trunk: Trunk) -> None:
    """Raise each girdle, smoothly, wherever a low belly, breast or rump would scrape."""
    along, under = build.figure.keel.T
    between = along.clip(0, 1)
    shares = np.array([1 - along, along])
    # A hollow back lowers its middle, and a round one whatever overhangs its ends.
    hollow = build.span * 0.3 * between * (1 - between)
    overhang = build.span * 0.65 * np.abs(along - between)
    posture = [
        *(trunk.support_height - trunk.heights).T,
        np.maximum(-trunk.arch, 0),
        trunk.arch.clip(0),
    ]
    sunk = np.array([*shares, hollow, overhang]).T @ np.array(posture)
    sunk += (min(_BELLY_CLEAR, build.figure.belly / 2) - under + build.heights @ shares)[:, None]
    if sunk.max() > 0:
        needed = [(sunk * (2 * share[:, None]).clip(0, 1)).max(axis=0) for share in shares]
        trunk.heights += envelope(np.column_stack(needed).clip(0, 0.5), 0.6 * BEAT)


def keep_in_reach(build: Build, trunk: Trunk, legs: Floats, down: Bools, shift: Floats) -> None:
    """Lower each girdle, smoothly, wherever a planted leg would otherwise run out.

    `legs` are their blocks of goals, `down` is (ticks, 4), and `shift` moves the trunk in plan.
    """
    headings = (trunk.heading + np.outer([-0.5, 0.5], trunk.bend)).T + trunk.sways[:, ::2]
    rolls = (trunk.lean + trunk.sways.T[1::2]).T
    limits = np.column_stack([build.limbs.easy, 1 - SLIDE * build.limbs.slides])
    for _ in range(2):  # lowering one end tilts the trunk, which moves the other
        excess = np.zeros(trunk.heights.shape)
        _overreach(build.sockets, limits, trunk.masses, shift, headings, rolls, legs, down, excess)
        if not excess.any():
            return
        trunk.lower(envelope(np.minimum(excess, 0.5), 0.5 * BEAT))


@strided("excess")
def _overreach(
    sockets: Floats,
    limits: Floats,
    masses: Floats,
    shift: Floats,
    headings: Floats,
    rolls: Floats,
    legs: Floats,
    down: Bools,
    excess: Floats,
) -> None:
    """How much too high each girdle is.

    A row of `limits` is a leg's length, and the share of a paw's travel that its top leaves to it.
    """
    for leg in range(4):
        girdle = leg % 2
        length = limits[girdle, 0] ** 2
        for tick in range(len(excess)):
            if down[tick, leg]:
                x = masses[tick, girdle, 0] + shift[tick, 0] - legs[tick, leg, g.BALL]
                z = masses[tick, girdle, 2] + shift[tick, 1] - legs[tick, leg, g.BALL + 2]
                left, forward = in_plan(x, z, sincos(-headings[tick, girdle]))
                apart = (left + sockets[leg]) ** 2 + (forward * limits[girdle, 1]) ** 2
                top = masses[tick, girdle, 1] + sockets[leg] * rolls[tick, girdle]
                most = math.sqrt(max(length - apart, min(0.25, 0.21 * length)))
                over = top - legs[tick, leg, g.BALL + 1] - most
                excess[tick, girdle] = max(excess[tick, girdle], over)
