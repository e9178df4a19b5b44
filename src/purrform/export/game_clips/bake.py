"""Bake a goal clip into poses, and describe it in the JSON file beside the model."""

import json
import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from purrform.body.model import measure
from purrform.export.game_clips import goal_clip as c
from purrform.export.game_clips.entry import ClipEntry
from purrform.export.game_clips.goal_clip import ClipRow, GoalClip, solved
from purrform.export.model_formats import Placement
from purrform.files.atomic import reporting
from purrform.files.output_set import digest, refuse_replacing
from purrform.formats.gltf.document import Json
from purrform.geometry import quaternions
from purrform.geometry.arrays import Bools, Floats
from purrform.geometry.curves import lengths, turned
from purrform.geometry.filters import runs
from purrform.rig.binding import Binding
from purrform.rig.model import Rig
from purrform.rig.skeleton import LEG_NAMES, Motion
from purrform.solver.legs import FRONT_LEGS

_ENGINE_FPS = 30  # the rate at which engines resample what they import
_BLOCK = 500  # frames solved at once
# How far a root may be from a steady course, in trunks and radians, and be put on it.
_ASTRAY = (1.0, 0.6)

_OPENING = '{\n "purrform_clips": 1,'
_DIGESTS = re.compile(
    rb' "digests": \{"(?P<kind>\w+)": "(?P<model>\w+)", "json": "(?P<json>\w+)"\},'
)
_TOGETHER = 2.0  # seconds, which is as fine as some disks keep dates
_FINE = 0.1  # time units between looks at the acting
_REARED = 0.2  # how far into a rear the front paws start to leave the ground


@dataclass(frozen=True, eq=False)
class Baked:
    """A clip in metres and seconds, which starts at the origin and faces +Z."""

    motion: Motion
    course: Floats  # (frames, 4): where the root goes, or is to be taken, and its heading
    steady: bool  # whether the course keeps one velocity and one rate of turn

    @property
    def duration(self) -> float:
        return float(self.motion.times[-1])

    @property
    def velocity(self) -> Floats:
        """Left, up and forward of the root as it turns; the mean, if it is not steady."""
        end = self.course[-1]
        if abs(end[3]) < 1.5 * math.pi:
            left, forward = turned(end[:3:2], -end[3] / 2) / np.sinc(end[3] / math.tau)
        else:  # the ends of a near circle say little about its size
            headings = (self.course[1:, 3] + self.course[:-1, 3]) / 2
            left, forward = turned(np.diff(self.course[:, :3:2], axis=0), -headings).sum(axis=0)
        return np.asarray(np.array([left, end[1], forward]) / self.duration)


def manifest(
    rig: Rig,
    placement: Placement,
    clips: Sequence[tuple[ClipEntry, Baked]],
    names: Mapping[str, str],
    blends: Mapping[str, Sequence[str]],
    fps: float,
    in_place: bool,
) -> str:
    """The JSON file's text. Lengths and directions are in the model file's units and axes."""
    to_file = np.vstack([placement.linear @ rig.binding.stage_to_model[:3], (0, 0, 0, 1)])
    binding = replace(rig.binding, stage_to_model=to_file)
    facts = {
        "in_place": in_place,
        "fps": fps,
        "units_per_metre": _rounded(binding.units_per_metre),
        "hip_height": _rounded(rig.hip_height * binding.units_per_metre),
        "up": _rounded(binding.up),
        "forward": _rounded(binding.forward),
        "origin": _rounded(binding.stage_to_model[:3, 3]),
        **placement.facts,
    }
    lines = [f" {json.dumps(key)}: {json.dumps(value)}," for key, value in facts.items()]
    entries = []
    for entry, baked in clips:
        fields = _described(rig, binding, entry, baked, names, blends[entry.name], in_place).items()
        members = ",\n".join(f"   {json.dumps(key)}: {json.dumps(value)}" for key, value in fields)
        entries.append(f"  {json.dumps(names[entry.name])}: {{\n{members}\n  }}")
    return "\n".join([_OPENING, *lines, ' "clips": {', ",\n".join(entries), " }", "}", ""])


def frame_count(seconds: float, fps: float) -> int:
    """Frames in a clip. Where the rate allows, they also make whole frames in an engine."""
    group = round(fps / _ENGINE_FPS) if fps % _ENGINE_FPS == 0 else 1
    return group * max(round(seconds * fps / group), math.ceil(2 / group))


def bake(rig: Rig, goal_clip: GoalClip, fps: float, *, in_place: bool) -> Baked:
    """Keys at both ends and every frame between. The clip is retimed a little to fit them."""
    frames = frame_count(goal_clip.length * measure(rig).time_scale, fps)
    return bake_at(rig, goal_clip, np.arange(frames + 1) / fps, steadied=in_place, held=in_place)


def bake_at(rig: Rig, goal_clip: GoalClip, seconds: Floats, *, steadied: bool, held: bool) -> Baked:
    """`seconds` rise from 0, and the clip is fitted to them.

    `steadied` puts the root on a steady course, about which the body surges and sways. A game
    that moves a `held` root at one speed then puts every paw exactly where it belongs.
    """
    body, shares = measure(rig), seconds / seconds[-1]
    times = goal_clip.start + shares * goal_clip.length
    blocks = [slice(first, first + _BLOCK) for first in range(0, len(times), _BLOCK)]
    places = np.concatenate([goal_clip.rows(times[block])[:, c.ROOT].copy() for block in blocks])
    origin, course = places[0], places - places[0]
    course[:, :3:2] = turned(course[:, :3:2], -origin[3])
    even = steady_course(course[-1], shares)
    apart = lengths(even[:, :3] - course[:, :3]) / max(body.span, 1.0)
    astray = np.array([apart, abs(even[:, 3] - course[:, 3])])
    steady = bool((astray.max(axis=1) < (_ASTRAY if steadied else 1e-3)).all())
    if steady:
        course = even
    places = origin + course
    places[:, :3:2] = origin[:3:2] + turned(course[:, :3:2], origin[3])

    parts = []
    for block in blocks:
        rows = goal_clip.rows(times[block])
        rows[:, c.ROOT] = places[block]
        parts.append(solved(body, rows, goal_clip.solids))
    rotations, shifts = (np.concatenate(each) for each in zip(*parts, strict=True))
    if goal_clip.overlay:
        rotations, shifts = goal_clip.overlay(times, rotations, shifts)
    course = course * [body.size, body.size, body.size, 1.0]
    root = rig.anatomy.root
    if held:
        rotations[:, root], shifts[:, root] = quaternions.IDENTITY, 0.0
    else:
        rotations[:, root] = quaternions.about_y(course[:, 3])
        shifts[:, root] = course[:, :3]
    return Baked(Motion(rig.skeleton, seconds, rotations, shifts), course, steady)


def listing_of(model: Path) -> Path:
    """A model's JSON file. Where the same clips in another format have wolf.json, wolf.fbx.json."""
    usual, own = model.with_suffix(".json"), model.with_name(f"{model.name}.json")
    with reporting(usual):
        if own in model.parent.glob("*.json"):  # its name may be too long to look up
            return own
        text = usual.read_bytes() if usual.is_file() else b""
    sealed = _DIGESTS.search(text)
    suffix = f".{sealed['kind'].decode()}" if sealed else ".glb"  # as before there were digests
    is_taken = text and suffix != model.suffix.lower() and model.with_suffix(suffix).exists()
    return own if is_taken else usual


def refuse_changed(model: Path, listing: Path) -> None:
    """Refuse unless a model and its JSON are absent, or just as an earlier run wrote them."""
    with reporting(listing):
        text = listing.read_bytes() if listing.is_file() else b""
        sealed = _DIGESTS.search(text)

        def is_unchanged(name: str) -> bool:
            if not sealed:  # without digests, all that shows is whether they were written together
                times = [each.stat().st_mtime for each in (model, listing) if each.exists()]
                return max(times) - min(times) <= _TOGETHER
            if name == model.name:
                return digest(model.read_bytes()) == sealed["model"].decode()
            return digest(text.replace(sealed[0], b"")) == sealed["json"].decode()

        names = [each.name for each in (model, listing) if each.exists() and each.stat().st_size]
        ours = names if b'"purrform_clips"' in text[:200] else []
        refuse_replacing(model.parent, names, ours, is_unchanged)


def with_digests(text: str, path: Path, model: bytes) -> bytes:
    """The JSON, with the digests by which a later run knows that neither file has changed."""
    digests = json.dumps({path.suffix[1:].lower(): digest(model), "json": digest(text.encode())})
    return text.replace(_OPENING, f'{_OPENING} "digests": {digests},', 1).encode()


def _rounded(values: ArrayLike) -> object:
    return (np.round(np.asarray(values, float), 6) + 0.0).tolist()


def _described(
    rig: Rig,
    binding: Binding,
    entry: ClipEntry,
    baked: Baked,
    names: Mapping[str, str],
    blends: Sequence[str],
    in_place: bool,
) -> Json:
    goal_clip, duration, to_model = (
        entry.goal_clip,
        baked.duration,
        binding.stage_to_model[:3, :3].T,
    )
    speed = float(np.linalg.norm(baked.velocity[::2]))
    described: Json = {
        "loop": entry.after == entry.name,
        "duration": _rounded(duration),
        "frames": len(baked.course) - 1,
        "speed": _rounded(speed * binding.units_per_metre),
        "metres_per_second": _rounded(speed),
        "velocity": _rounded(baked.velocity @ to_model),
        "travel": _rounded(baked.course[-1, :3] @ to_model),
        "turn": _rounded(math.degrees(baked.course[-1, 3])),
        "follows": entry.before and names[entry.before],
        "leads_to": entry.after and names[entry.after],
        "blends_with": [names[name] for name in blends],
    }
    swings = dict(zip(LEG_NAMES, _off_the_ground(goal_clip), strict=True))
    for field, find in (("footfalls", _landings), ("contacts", _contacts)):
        described[field] = {leg: _rounded(find(own) * duration) for leg, own in swings.items()}
    shares = [((time - goal_clip.start) / goal_clip.length, name) for time, name in entry.events]
    described["events"] = [
        {"name": name, "time": _rounded(max(share, 0.0) * duration)}
        for share, name in sorted(shares)
        if -1e-6 < share < 1 - 1e-6
    ]
    if not any(described["contacts"].values()):
        rows = ClipRow(goal_clip.rows(np.linspace(goal_clip.start, goal_clip.end, 41)))
        heights = rows.goals.masses.y.mean(axis=1)
        unit = rig.hip_height * binding.units_per_metre
        described["rise"] = _rounded((heights.max() - heights[0]) * unit)
    if in_place and not baked.steady:
        course = np.column_stack([baked.course[:, :3] @ to_model, np.degrees(baked.course[:, 3])])
        described["course"] = _rounded(course)
    return described


def _off_the_ground(goal_clip: GoalClip) -> list[Floats]:
    """When each paw is up, for a step or because acting lifts it, (n, 2), in shares of the clip."""
    shares = np.linspace(0, 1, math.ceil(goal_clip.length / _FINE) + 1)
    pieces = np.array_split(goal_clip.start + shares * goal_clip.length, len(shares) // 500 + 1)
    lifted = np.concatenate([_lifted(ClipRow(goal_clip.rows(times))) for times in pieces])
    edges = np.r_[-1.0, (shares[1:] + shares[:-1]) / 2, 2.0]  # what is up at an end stays so
    found = []
    for leg, swings in enumerate(goal_clip.swings):
        spans = np.vstack(
            [(swings - goal_clip.start) / goal_clip.length, edges[runs(lifted[:, leg])]]
        )
        lifts, lands = np.sort(spans, axis=0).T
        overlaps = np.flatnonzero(lifts[1:] <= lands[:-1])
        found.append(np.column_stack([np.delete(lifts, overlaps + 1), np.delete(lands, overlaps)]))
    return found


def _lifted(rows: ClipRow) -> Bools:
    free = rows.acting.legs.hold + rows.acting.legs.pin > 0.01
    free[:, FRONT_LEGS] |= (rows.acting.rear * rows.reach_margin.still > _REARED)[:, None]
    return np.asarray(free)


def _landings(swings: Floats) -> Floats:
    """When a paw lands, in shares of the clip. A landing on a join belongs to the later clip."""
    lands = swings[:, 1]
    return np.asarray(lands[(lands > -1e-6) & (lands < 1 - 1e-6)].clip(0))


def _contacts(swings: Floats) -> Floats:
    stances = np.r_[0.0, swings.ravel().clip(0, 1), 1.0].reshape(-1, 2)
    return np.asarray(stances[stances[:, 1] - stances[:, 0] > 1e-6])


def steady_course(end: Floats, shares: Floats) -> Floats:
    """The arc that reaches a place at one speed and one rate of turn."""
    course, turn = np.outer(shares, end), end[3] / math.tau
    chords = np.sinc(turn * shares) / np.sinc(turn)
    course[:, :3:2] = turned(course[:, :3:2], end[3] * (shares - 1) / 2) * chords[:, None]
    return course
