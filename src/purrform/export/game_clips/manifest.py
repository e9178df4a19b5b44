"""The JSON file beside a game's clips: what it says of them, and how a later run knows it."""

import json
import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from purrform.export.contacts import rounded
from purrform.export.game_clips.bake import Baked
from purrform.export.game_clips.entry import ClipEntry
from purrform.export.game_clips.goal_clip import ClipRow, GoalClip
from purrform.export.model_formats import Placement
from purrform.files.atomic import reporting
from purrform.files.output_set import digest, refuse_replacing
from purrform.formats.gltf.document import Json
from purrform.geometry.arrays import Bools, Floats
from purrform.geometry.filters import runs
from purrform.rig.binding import Binding
from purrform.rig.model import Rig
from purrform.rig.skeleton import LEG_NAMES
from purrform.solver.legs import FRONT_LEGS

_OPENING = '{\n "purrform_clips": 1,'
_DIGESTS = re.compile(
    rb' "digests": \{"(?P<kind>\w+)": "(?P<model>\w+)", "json": "(?P<json>\w+)"\},'
)
_TOGETHER = 2.0  # seconds, which is as fine as some disks keep dates
_FINE = 0.1  # time units between looks at the acting
_REARED = 0.2  # how far into a rear the front paws start to leave the ground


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
        "units_per_metre": rounded(binding.units_per_metre),
        "hip_height": rounded(rig.hip_height * binding.units_per_metre),
        "up": rounded(binding.up),
        "forward": rounded(binding.forward),
        "origin": rounded(binding.stage_to_model[:3, 3]),
        **placement.facts,
    }
    lines = [f" {json.dumps(key)}: {json.dumps(value)}," for key, value in facts.items()]
    entries = []
    for entry, baked in clips:
        fields = _described(rig, binding, entry, baked, names, blends[entry.name], in_place).items()
        members = ",\n".join(f"   {json.dumps(key)}: {json.dumps(value)}" for key, value in fields)
        entries.append(f"  {json.dumps(names[entry.name])}: {{\n{members}\n  }}")
    return "\n".join([_OPENING, *lines, ' "clips": {', ",\n".join(entries), " }", "}", ""])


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
        "loop": entry.repeats,
        "duration": rounded(duration),
        "frames": len(baked.course) - 1,
        "speed": rounded(speed * binding.units_per_metre),
        "metres_per_second": rounded(speed),
        "velocity": rounded(baked.velocity @ to_model),
        "travel": rounded(baked.course[-1, :3] @ to_model),
        "turn": rounded(math.degrees(baked.course[-1, 3])),
        "follows": entry.before and names[entry.before],
        "leads_to": entry.after and names[entry.after],
        "blends_with": [names[name] for name in blends],
    }
    swings = dict(zip(LEG_NAMES, _off_the_ground(goal_clip), strict=True))
    for field, find in (("footfalls", _landings), ("contacts", _contacts)):
        described[field] = {leg: rounded(find(own) * duration) for leg, own in swings.items()}
    described["events"] = [
        {"name": name, "time": rounded(max(share, 0.0) * duration)}
        for share, name in sorted(goal_clip.shares(entry.events))
    ]
    if not any(described["contacts"].values()):
        rows = ClipRow(goal_clip.rows(np.linspace(goal_clip.start, goal_clip.end, 41)))
        heights = rows.goals.masses.y.mean(axis=1)
        unit = rig.hip_height * binding.units_per_metre
        described["rise"] = rounded((heights.max() - heights[0]) * unit)
    if in_place and not baked.steady:
        course = np.column_stack([baked.course[:, :3] @ to_model, np.degrees(baked.course[:, 3])])
        described["course"] = rounded(course)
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
