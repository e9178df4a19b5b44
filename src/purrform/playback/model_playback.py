"""Play a model's own clips over the solved poses of an animal that stands for them.

The solver knows nothing of these actions. Each clip is fitted once to the ground that the animal
stands on, and the animal steps into its first pose and out of its last. Times are seconds.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise

import numpy as np

from purrform.actions.model_actions import ModelAction
from purrform.geometry.arrays import Floats
from purrform.geometry.curves import lengths
from purrform.geometry.filters import ease, envelope, runs, smooth
from purrform.geometry.quaternions import IDENTITY, inverse, rotate
from purrform.rig.model import Rig
from purrform.rig.retarget import pose_edits as edits
from purrform.rig.retarget.other_animal import with_own_tail
from purrform.rig.retarget.paw_goals import with_paws_at
from purrform.rig.skeleton import Motion
from purrform.runtime.cache import cached_on_owner
from purrform.stage.terrain import Terrain
from purrform.take.timeline import Timeline

Solve = Callable[[Floats], Motion]  # the animal at some times, with no acting

_ROUNDING = 0.05  # seconds either side of a clip's ends, in which its time starts and stops
_RATE = 60  # looks a second at which paws are down
_DOWN = 0.5  # the lowness at which two clips that follow each other have no stand between them
_ADJOINING = 0.02  # seconds between two such actions, at most
_SOFTNESS = 2.0  # frames of a clip over which an edge in the ground is rounded off
# Lengths are hip heights.
_UNEVEN = 0.45  # from the plane of the paws, beyond which the ground is a wall or a drop
_TOUCHING = 0.02  # between a sole and the ground
_NO_STEP = (0.004, 0.02)  # distances that a paw goes, from no lift to a whole one
_LOWEST_STEP, _STEP_RISE, _HIGHEST_STEP = 0.04, 0.2, 0.11  # the lift, and its share of the distance
_AIRBORNE = (0.1, 0.35)  # between a paw's two heights, as it comes to move with the body instead
# Shares of a blend.
_TURNS = np.array([(0.0, 0.55), (0.45, 1.0), (0.45, 1.0), (0.0, 0.55)])  # of each leg, to step
_GATHERING = 0.3  # that is left of getting up, once the paws are under the body


@dataclass(frozen=True, eq=False)
class Performance:
    """One action. The animal leaves its stand at `opens`, and is back in it at `closes`."""

    name: str
    action: ModelAction
    opens: float
    start: float  # of the clip
    end: float
    closes: float
    terrain: Terrain  # in hip heights
    solve: Solve

    def poses(self, seconds: Floats) -> Motion:
        """The clip where the animal stands, with its ends held."""
        into = _soft_ramp(seconds - self.start) - _soft_ramp(seconds - self.end)
        return self.action.played(self._placed, into)

    @cached_property
    def lowness(self) -> tuple[float, float]:
        """At its start and at its end."""
        return self.action.lowness(0.0), self.action.lowness(self.end - self.start)

    @cached_property
    def _placed(self) -> Motion:
        stand = self.solve(np.array([(self.start + self.end) / 2]))
        action = self.action
        clip = with_own_tail(action.donor, action.motion, action.rig, stand)
        return _on_ground(action.rig, clip, stand, self.terrain)


def performances_in(timeline: Timeline, solve: Solve) -> list[Performance]:
    """In order. One that lies down for the next takes it up without standing between them."""
    found = []
    for request in (each for timed in timeline.courses for each in timed.requests):
        if request.clip and request.name:
            start, end = timeline.action_spans[request.number]
            times = start - request.blends[0], start, end, end + request.blends[1]
            found.append(Performance(request.name, request.clip, *times, timeline.terrain, solve))
    found.sort(key=lambda each: each.start)
    for number, (one, other) in enumerate(pairwise(found)):
        if other.opens < one.closes + _ADJOINING and min(one.lowness[1], other.lowness[0]) > _DOWN:
            found[number] = replace(found[number], closes=one.end)
            found[number + 1] = replace(other, opens=one.end)
    return found


def overlaid(
    performances: list[Performance], solved: Motion, is_acted: Callable[[float, float], bool]
) -> Motion:
    """Solved poses, with the clips written over them. `is_acted` tells of layers between times."""
    seconds = solved.times
    first = bisect_right(performances, seconds.min(initial=np.inf), key=lambda each: each.closes)
    stop = bisect_left(performances, seconds.max(initial=-np.inf), key=lambda each: each.opens)
    for number in range(max(first - 1, 0), min(stop + 1, len(performances))):
        own = performances[number]
        frames = np.flatnonzero((own.opens <= seconds) & (seconds < own.closes))
        if len(frames):
            stand = edits.frames_of(solved, frames)
            plain = own.solve(stand.times) if is_acted(own.opens, own.closes) else None
            before = performances[number - 1]
            poses = _performed(own, before if before.end == own.opens else None, stand, plain)
            solved.rotations[frames], solved.shifts[frames] = poses.rotations, poses.shifts
    return solved


def with_footfalls(
    footfalls: list[tuple[Floats, Floats]], own: Performance, pose: Solve
) -> list[tuple[Floats, Floats]]:
    """Each leg's stances and prints, with a performance's in place of those of its stand."""
    rig, frames = own.action.rig, round((own.closes - own.opens) * _RATE) + 2
    seconds, size = np.linspace(own.opens, own.closes, frames), rig.hip_height
    places, turns = pose(seconds).world()
    points, soles = places[:, edits.paw_joints(rig)], edits.sole_heights(rig, places, turns)
    points[..., 1] = size * own.terrain.height(points[..., ::2] / size, soles / size)
    found = []
    for leg, (stances, prints) in enumerate(footfalls):
        downs = runs(soles[:, leg] - points[:, leg, 1] < _TOUCHING * size) - (0, 1)
        before, after = stances[:, 0] < own.opens, stances[:, 1] > own.closes
        spans = np.concatenate(
            [stances[before].clip(max=own.opens), seconds[downs], stances[after].clip(own.closes)]
        )
        spots = np.concatenate([prints[before], points[downs.sum(1) // 2, leg], prints[after]])
        is_new = np.append(True, spans[1:, 0] > spans[:-1, 1])[: len(spans)]
        joined = np.column_stack([spans[is_new, 0], spans[np.roll(is_new, -1), 1]])
        found.append((joined, spots[is_new]))
    return found


def _performed(
    own: Performance, before: Performance | None, stand: Motion, plain: Motion | None
) -> Motion:
    """`stand` has any acting, and `plain` is then the same without it."""
    rig, seconds = own.action.rig, stand.times

    def clip(of: Performance) -> Motion:
        poses = of.poses(seconds)
        if plain is not None:
            free, acted = _free_joints(rig), edits.moved_as(poses, plain, stand)
            poses.rotations[:, free] = acted.rotations[:, free]
        return poses

    poses = clip(own)
    if (early := seconds < own.start).any():
        origin, low = (clip(before), before.lowness[1]) if before else (stand, 0.0)
        pair = edits.frames_of(origin, early), edits.frames_of(poses, early)
        shares = (seconds[early] - own.opens) / (own.start - own.opens)
        blend = _stepped(rig, *pair, shares, low - own.lowness[0])
        poses.rotations[early], poses.shifts[early] = blend.rotations, blend.shifts
    if (late := seconds > own.end).any():
        pair = edits.frames_of(poses, late), edits.frames_of(stand, late)
        shares = (seconds[late] - own.end) / (own.closes - own.end)
        blend = _stepped(rig, *pair, shares, own.lowness[1])
        poses.rotations[late], poses.shifts[late] = blend.rotations, blend.shifts
    return poses


def _stepped(rig: Rig, first: Motion, second: Motion, shares: Floats, rising: float) -> Motion:
    """A blend in which the paws step, in diagonal pairs, and never slide.

    `rising` is 1 if the animal gets up from lying, and -1 if it lies down.
    """
    up, down = _GATHERING * max(rising, 0.0), _GATHERING * max(-rising, 0.0)
    blend = edits.mixed(first, second, ease(shares)[:, None])

    paws, size = edits.paw_joints(rig), rig.hip_height
    start, end = first.world(), second.world()
    low, high = edits.sole_heights(rig, *start), edits.sole_heights(rig, *end)
    ways, airborne = (end[0] - start[0])[:, paws], ease(abs(high - low) / size, *_AIRBORNE)
    opens, closes = (down + (1 - up - down) * _TURNS).T
    steps = (1 - airborne) * (shares[:, None] - opens) / (closes - opens) + airborne * shares[
        :, None
    ]
    gone, distances = ease(steps, 0.2, 0.8), lengths(ways[..., ::2]) / size
    lifts = np.minimum(_LOWEST_STEP + _STEP_RISE * distances, _HIGHEST_STEP)
    lifts *= ease(distances, *_NO_STEP) * ease(steps, 0.0, 0.4) * ease(steps, 1.0, 0.6)

    # It is the sole that must clear the floor, however the paw turns on the way.
    places, turns = blend.world()
    places[:, paws] = start[0][:, paws] + gone[..., None] * ways
    turns[:, paws] = edits.mixed_turns(start[1][:, paws], end[1][:, paws], gone)
    errors = low + gone * (high - low) - edits.sole_heights(rig, places, turns)
    has_paw = [leg.paw != leg.lower for leg in rig.anatomy.legs]
    places[:, paws, 1] += lifts * size + errors * has_paw
    return with_paws_at(rig, blend, places[:, paws], turns[:, paws])


def _on_ground(rig: Rig, clip: Motion, stand: Motion, terrain: Terrain) -> Motion:
    """A clip on the plane of a standing animal's paws, and then on what is uneven about that."""
    size, paws = rig.hip_height, edits.paw_joints(rig)
    places, turns = stand.world()
    origin, heading = places[0, 0], turns[0, 0]

    def ground(points: Floats, levels: Floats) -> Floats:
        return size * terrain.height(points[..., ::2] / size, levels / size)

    prints = places[0, paws].copy()
    prints[:, 1] = ground(prints, edits.sole_heights(rig, places, turns)[0])
    prints = rotate(inverse(heading), prints - origin)
    middle = prints.mean(0)
    slope = np.linalg.lstsq((prints - middle)[:, ::2], prints[:, 1] - middle[1], rcond=None)[0]
    tilt = edits.arc(np.array([0.0, 1, 0]), np.array([-slope[0], 1, -slope[1]]))
    rest = rig.skeleton.rest[paws].mean(0) * (1, 0, 1)
    placed = edits.carried(clip, tilt, middle - rotate(tilt, rest))
    placed.rotations[:, 0], placed.shifts[:, 0] = stand.rotations[0, 0], stand.shifts[0, 0]
    if terrain.is_flat:
        return placed

    places, turns = placed.world()
    local = rotate(inverse(heading), places - origin)
    plane = origin[1] + middle[1] + (local - middle)[..., ::2] @ slope
    bumps = ground(places, plane) - plane
    bumps *= abs(bumps) < _UNEVEN * size
    level = clip.world()
    room = np.column_stack([edits.skin_heights(rig, *level, [j]) for j in rig.anatomy.spine])
    lift = (bumps[:, rig.anatomy.spine] - room.clip(0)).max(1).clip(0)
    lifted = edits.carried(placed, IDENTITY, np.outer(envelope(lift, _SOFTNESS), (0, 1, 0)))
    goals = places[:, paws]
    goals[..., 1] += smooth(bumps[:, paws], _SOFTNESS)
    return with_paws_at(rig, lifted, goals, turns[:, paws])


def _soft_ramp(seconds: Floats) -> Floats:
    """As the greater of the seconds and 0, with the corner rounded off."""
    corner = (seconds + _ROUNDING).clip(0) ** 2 / (4 * _ROUNDING)
    return np.where(seconds < _ROUNDING, corner, seconds)


@cached_on_owner
def _free_joints(rig: Rig) -> list[int]:
    """Those that acting may turn during a clip, since they move no paw."""
    anatomy = rig.anatomy
    tops = (leg.top for leg in anatomy.legs)
    held = {anatomy.root, *anatomy.spine, *(j for top in tops for j in rig.skeleton.subtree(top))}
    return [joint for joint in range(len(rig.skeleton.names)) if joint not in held]
