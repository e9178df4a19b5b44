"""The JSON file beside a GLB of clips: what glTF has no place for."""

import json
import math
import re
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from purrform.export.clips import columns as c
from purrform.export.clips.baking import Baked
from purrform.export.clips.catalogue import Entry
from purrform.export.clips.reels import Reel
from purrform.files.atomic import reporting
from purrform.files.output_set import digest, refuse_replacing
from purrform.geometry.arrays import Bools, Floats
from purrform.geometry.filters import runs
from purrform.gltf.document import Json
from purrform.locomotion.solver import acting as a
from purrform.locomotion.solver import goals as g
from purrform.rig.anatomy import LEG_NAMES
from purrform.rig.model import Rig

_OPENING = '{\n "purrform_clips": 1,'
_DIGESTS = re.compile(rb' "digests": \{"glb": "(\w+)", "json": "(\w+)"\},')
_TOGETHER = 2.0  # seconds, which is as fine as some disks keep dates
_FINE = 0.1  # beats between looks at the acting
_REARED = 0.2  # how far into a rear the front paws start to leave the ground


def refuse_changed(model: Path) -> None:
    """Refuse unless a GLB and its JSON are absent, or just as an earlier run wrote them."""
    listing = model.with_suffix(".json")
    with reporting(listing):
        text = listing.read_bytes() if listing.is_file() else b""
        sealed = _DIGESTS.search(text)

        def is_unchanged(name: str) -> bool:
            if not sealed:  # without digests, all that shows is whether they were written together
                times = [each.stat().st_mtime for each in (model, listing) if each.exists()]
                return max(times) - min(times) <= _TOGETHER
            if name == model.name:
                return digest(model.read_bytes()) == sealed[1].decode()
            return digest(text.replace(sealed[0], b"")) == sealed[2].decode()

        names = [each.name for each in (model, listing) if each.exists() and each.stat().st_size]
        ours = names if b'"purrform_clips"' in text[:200] else []
        refuse_replacing(model.parent, names, ours, is_unchanged)


def with_digests(text: str, model: bytes) -> bytes:
    """The JSON, with the digests by which a later run knows that neither file has changed."""
    digests = json.dumps({"glb": digest(model), "json": digest(text.encode())})
    return text.replace(_OPENING, f'{_OPENING} "digests": {digests},', 1).encode()


def manifest(
    rig: Rig,
    clips: Sequence[tuple[Entry, Baked]],
    names: Mapping[str, str],
    fps: float,
    in_place: bool,
) -> str:
    """Lengths and directions are in the model's own units and axes."""
    binding, root = rig.binding, rig.binding.nodes[rig.anatomy.root]
    facts = {
        "in_place": in_place,
        "fps": fps,
        "units_per_metre": _rounded(binding.units_per_metre),
        "hip_height": _rounded(rig.hip_height * binding.units_per_metre),
        "up": _rounded(binding.up),
        "forward": _rounded(binding.forward),
        "origin": _rounded(binding.stage_to_model[:3, 3]),
        "root_node": root,
        "root_name": None if root is None else binding.model.item("nodes", root).get("name"),
    }
    lines = [f" {json.dumps(key)}: {json.dumps(value)}," for key, value in facts.items()]
    entries = []
    for entry, baked in clips:
        fields = _described(rig, entry, baked, names, in_place).items()
        body = ",\n".join(f"   {json.dumps(key)}: {json.dumps(value)}" for key, value in fields)
        entries.append(f"  {json.dumps(names[entry.name])}: {{\n{body}\n  }}")
    return "\n".join([_OPENING, *lines, ' "clips": {', ",\n".join(entries), " }", "}", ""])


def _described(
    rig: Rig, entry: Entry, baked: Baked, names: Mapping[str, str], in_place: bool
) -> Json:
    reel, duration, to_model = entry.reel, baked.duration, rig.binding.stage_to_model[:3, :3].T
    speed = float(np.linalg.norm(baked.velocity[::2]))
    described: Json = {
        "loop": entry.after == entry.name,
        "duration": _rounded(duration),
        "frames": len(baked.course) - 1,
        "speed": _rounded(speed * rig.binding.units_per_metre),
        "metres_per_second": _rounded(speed),
        "velocity": _rounded(baked.velocity @ to_model),
        "travel": _rounded(baked.course[-1, :3] @ to_model),
        "turn": _rounded(math.degrees(baked.course[-1, 3])),
        "follows": entry.before and names[entry.before],
        "leads_to": entry.after and names[entry.after],
    }
    swings = dict(zip(LEG_NAMES, _off_the_ground(reel), strict=True))
    for field, find in (("footfalls", _landings), ("contacts", _contacts)):
        described[field] = {leg: _rounded(find(own) * duration) for leg, own in swings.items()}
    if not any(described["contacts"].values()):
        heights = reel.rows(np.linspace(reel.start, reel.end, 41))[:, c.MASSES + 1].mean(axis=1)
        unit = rig.hip_height * rig.binding.units_per_metre
        described["rise"] = _rounded((heights.max() - heights[0]) * unit)
    if in_place and not baked.steady:
        course = np.column_stack([baked.course[:, :3] @ to_model, np.degrees(baked.course[:, 3])])
        described["course"] = _rounded(course)
    return described


def _off_the_ground(reel: Reel) -> list[Floats]:
    """When each paw is up, for a step or because acting lifts it, (n, 2), in shares of the reel."""
    shares = np.linspace(0, 1, math.ceil(reel.length / _FINE) + 1)
    pieces = np.array_split(reel.start + shares * reel.length, len(shares) // 500 + 1)
    lifted = np.concatenate([_lifted(reel.rows(times)) for times in pieces])
    edges = np.r_[-1.0, (shares[1:] + shares[:-1]) / 2, 2.0]  # what is up at an end stays so
    found = []
    for leg, swings in enumerate(reel.swings):
        spans = np.vstack([(swings - reel.start) / reel.length, edges[runs(lifted[:, leg])]])
        lifts, lands = np.sort(spans, axis=0).T
        overlaps = np.flatnonzero(lifts[1:] <= lands[:-1])
        found.append(np.column_stack([np.delete(lifts, overlaps + 1), np.delete(lands, overlaps)]))
    return found


def _lifted(rows: Floats) -> Bools:
    free = rows[:, c.ACTED_LEGS + a.HOLD] + rows[:, c.ACTED_LEGS + a.PIN] > 0.01
    free[:, 1::2] |= (rows[:, c.ACTING + a.REAR] * rows[:, c.ROOM + g.STILL] > _REARED)[:, None]
    return np.asarray(free)


def _landings(swings: Floats) -> Floats:
    """One that falls on a join belongs to the clip that starts there."""
    lands = swings[:, 1]
    return np.asarray(lands[(lands > -1e-6) & (lands < 1 - 1e-6)].clip(0))


def _contacts(swings: Floats) -> Floats:
    stances = np.r_[0.0, swings.ravel().clip(0, 1), 1.0].reshape(-1, 2)
    return np.asarray(stances[stances[:, 1] - stances[:, 0] > 1e-6])


def _rounded(values: ArrayLike) -> object:
    return (np.round(np.asarray(values, float), 6) + 0.0).tolist()
