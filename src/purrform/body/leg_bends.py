"""Which way each pair of legs bends, how far, and how sure that is.

The evidence is the model's own animations, the species, the joints' heights and the rest pose.
Angles are radians, seen from the side. A bend is positive if its joint points forward.
"""

import math
import re
from contextlib import suppress
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from purrform.body.proportions import proportions_of
from purrform.body.species import species_of
from purrform.errors import PurrformError
from purrform.formats.gltf.animation import sample_axes
from purrform.formats.gltf.document import Json
from purrform.formats.gltf.nodes import local_trs, read_tree
from purrform.geometry import quaternions
from purrform.geometry.arrays import Floats
from purrform.geometry.curves import unit
from purrform.rig.autorig.rigged_document import fitted_species
from purrform.rig.model import Rig
from purrform.rig.skeleton import Leg
from purrform.runtime.cache import cached_on_owner
from purrform.solver.legs import FRONT, HIND, LEGS_OF
from purrform.species.schema import LegKind

_GAIT = re.compile(r"walk|trot|run|gallop|canter|sprint|\bhop", re.IGNORECASE)
_OURS = re.compile(r"take(_\d+)?")  # written by Purrform, and so no evidence
_MOST_CLIPS, _FRAMES = 6, 24
_EXTREMES = 3, 97  # percentiles of the frames

_SPRAWLING = 0.5  # the sine of the angle out from the midplane, of a leg or of its upper bone
_MOVED = math.radians(10)  # a joint that turns less in a clip is not animated there
_BENT = math.radians(8)  # a lesser bend says little about its direction
_SHOWN = math.radians(25)  # clips that bend a joint this far show its direction
_SHOWN_ABOVE_HOCK = math.radians(45)  # the same, to turn a knee round that has a hock below it
_ONE_SIDED = 2.0  # times as far as they bend it the other way

# The height of a hoofed animal's front knee, as fractions of those of its belly and its back.
_USUAL_KNEE, _HIGHEST_KNEE = 0.58, (0.85, 0.4)

# How sure a direction is, by its evidence. These are rankings, not measured rates.
_BY_CLIPS, _BY_REST, _BY_KIND, _DISPUTED = 0.99, 0.9, 0.7, 0.5

Range = tuple[float, float]


@dataclass(frozen=True)
class Bend:
    """Of the joint `Leg.lower` in one pair of legs."""

    way: float  # 1 if it points forward, and -1 if back
    sure: float  # 0 to 1
    reason: str  # for the user
    rest: float
    lower: Range | None  # its least and greatest bend in the model's own clips, if they move it
    foot: Range | None  # likewise of the wrist or hock


@cached_on_owner
def kinds_of(rig: Rig) -> tuple[LegKind, LegKind]:
    """The species' kinds of leg, but for a pair that was modelled sprawling."""
    legs = species_of(rig).legs
    hind, front = (
        "sprawled" if _sprawls(_bones(rig, leg)) else own.kind
        for leg, own in zip(rig.anatomy.legs, (legs.hind, legs.front), strict=False)
    )
    return hind, front


@cached_on_owner
def bends_of(rig: Rig) -> tuple[Bend, Bend]:
    """Hind, then front."""
    clips = _clip_bends(rig)
    hind, front = (_decided(rig, girdle, clips[LEGS_OF[girdle]]) for girdle in (HIND, FRONT))
    return hind, front


def bend_doubts(rig: Rig) -> tuple[str, ...]:
    """Notes on the pairs of legs, in a user's model, that may bend the wrong way."""
    if rig.source.model is None:
        return ()
    is_fitted = fitted_species(rig.source.model) is not None
    remedy = "adjust its joints" if is_fitted else "name the legs' joints by role in a map"
    return tuple(
        f"Purrform is unsure which way the {pair} legs bend. Look at a walk. If it is wrong, "
        f"choose another species, or {remedy}."
        for pair, bend in zip(("hind", "front"), bends_of(rig), strict=True)
        if bend.sure <= _DISPUTED
    )


def _decided(rig: Rig, girdle: int, clips: Floats) -> Bend:
    leg, kind = rig.anatomy.legs[girdle], kinds_of(rig)[girdle]
    rest = float(_bend(*_bones(rig, leg)[:2]))
    lower, foot = _range(clips[:, :, 0]), _range(clips[:, :, 1])
    has_hock = girdle == HIND and rig.binding.nodes[leg.foot] is not None
    shown = _direction(lower, _SHOWN_ABOVE_HOCK if has_hock else _SHOWN)
    if rig.binding.nodes[leg.upper] is None:
        way, sure, reason = leg.bend, _BY_REST, "each is one bone, which swings without bending"
    elif rig.is_hinged and abs(rest) > _SHOWN:
        way, sure, reason = math.copysign(1, rest), _BY_REST, "its rigid parts are bent so at rest"
    elif kind == "hoofed" and girdle == FRONT and _is_front_knee(rig, leg):
        way, sure, reason = 1.0, _BY_KIND, "it is at the height of a hoofed animal's knee"
    elif shown and kind != "sprawled":
        way, sure, reason = shown, _BY_CLIPS, ""
    elif leg.bend * rest > _BENT:
        way, sure, reason = leg.bend, _BY_REST, "it is bent so at rest"
    else:
        way, sure, reason = leg.bend, _BY_KIND, "that is usual for a joint at its height"

    if shown == way:
        sure, reason = _BY_CLIPS, "the model's own animations bend it so"
    elif _direction(lower, _SHOWN) == -way and kind != "sprawled":
        sure, reason = _DISPUTED, f"{reason}, but the model's own animations bend it the other way"
    elif way * rest < -_BENT:
        sure, reason = _DISPUTED, f"{reason}, but it is bent the other way at rest"
    return Bend(way, sure, reason, rest, lower, foot)


def _sprawls(bones: Floats) -> bool:
    return any(abs(unit(line)[0]) > _SPRAWLING for line in (bones[0], bones.sum(axis=0)))


def _is_front_knee(rig: Rig, leg: Leg) -> bool:
    """Whether `leg.lower` is the knee of a hoofed foreleg, and not its elbow."""
    body = proportions_of(rig)
    lower, foot = rig.skeleton.rest[[leg.lower, leg.foot], 1] / rig.hip_height
    usual = _USUAL_KNEE * body.belly
    if rig.binding.nodes[leg.foot] is not None and abs(foot - usual) < abs(lower - usual):
        return False
    return bool(lower < np.multiply(_HIGHEST_KNEE, (body.belly, body.back)).max())


def _direction(seen: Range | None, least: float) -> float:
    """1 or -1 if a range reaches `least` on one side and stays mostly there, and otherwise 0."""
    back, forward = (-seen[0], seen[1]) if seen else (0.0, 0.0)
    one_sided = max(back, forward) > max(least, _ONE_SIDED * min(back, forward))
    return math.copysign(one_sided, forward - back)


def _range(bends: Floats) -> Range | None:
    """The extremes of some bends, (..., frames), over the clips in which they change."""
    moving = bends[np.ptp(bends, axis=-1) > _MOVED]
    if not len(moving):
        return None
    low, high = np.percentile(moving, _EXTREMES).tolist()
    return low, high


def _bones(rig: Rig, leg: Leg) -> Floats:
    return np.diff(rig.skeleton.rest[[leg.upper, leg.lower, leg.foot, leg.toes]], axis=0)


def _bend(above: Floats, below: Floats) -> Floats:
    first, second = (np.arctan2(bone[..., 2], -bone[..., 1]) for bone in (above, below))
    return np.asarray((first - second + np.pi) % (2 * np.pi) - np.pi)


def _clip_bends(rig: Rig) -> Floats:
    """The bends of `lower` and `foot` through the model's own clips, (legs, clips, 2, frames)."""
    model, found = rig.binding.model, []
    clips = [c for c in model.json.get("animations", []) if not _OURS.fullmatch(_name(c))]
    for clip in ([c for c in clips if _GAIT.search(_name(c))] or clips)[:_MOST_CLIPS]:
        # A damaged clip is no evidence, and no reason to refuse the model.
        with suppress(PurrformError), model.distrusted(), np.errstate(all="ignore"):
            found.append(np.nan_to_num(_played(rig, clip)))
    return np.reshape(found, (-1, 4, 2, _FRAMES)).swapaxes(0, 1)


def _name(clip: object) -> str:
    return str(clip.get("name", "")) if isinstance(clip, dict) else ""


def _played(rig: Rig, clip: Json) -> Floats:
    """One clip's bends, (legs, 2, frames). Those of a virtual joint are 0."""
    model, chains = rig.binding.model, [(x.upper, x.lower, x.foot) for x in rig.anatomy.legs]
    links = [link for link in rig.binding.links if any(link.joint in chain for chain in chains)]
    axes = sample_axes(model, read_tree(model), clip, [link.node for link in links], _FRAMES)
    turns = {}  # by joint, from the rest pose on the stage to the model's own world
    for link in links:
        rest = quaternions.multiply(quaternions.inverse(link.stage_to_parent), link.rotation)
        scale = link.parent_scale * local_trs(model.item("nodes", link.node))[2]
        turns[link.joint] = axes[link.node] / scale @ quaternions.to_matrix(rest).T
    bends = np.zeros((4, 2, _FRAMES))
    for index, (leg, chain) in enumerate(zip(rig.anatomy.legs, chains, strict=True)):
        bones = _bones(rig, leg)
        for place, (above, below) in enumerate(pairwise(chain)):
            if above in turns and below in turns:
                bone = np.linalg.solve(turns[above], turns[below]) @ bones[place + 1]
                bends[index, place] = _bend(bones[place], bone)
    return bends
