"""Keep the joints and weights that were found for a mesh on disk, so that it is rigged once."""

import hashlib
import io
import json
from contextlib import suppress
from pathlib import Path

import numpy as np
import platformdirs

from purrform.geometry.arrays import Floats, Ints
from purrform.rig.autorig.armature import Armature
from purrform.rig.autorig.rigged_document import Weights
from purrform.runtime import checksummed

MOST_BYTES = 200_000_000  # in the folder; the files that were used longest ago go first

# All that the result depends on, within the package.
_SOURCES = ("rig/autorig/**/*.py", "rig/*.py", "geometry/*.py", "species/*.py", "species/data/*")
_ARRAYS = ("parents", "ends", "positions", "axes")


def folder() -> Path:
    return platformdirs.user_cache_path("purrform") / "rigs"


def file_for(points: Floats, triangles: Ints, choices: object) -> Path:
    """`choices` are whatever else decides the result, in values that JSON can hold."""
    digest = hashlib.sha256(json.dumps([len(points), choices]).encode())
    for array in (points, triangles):
        digest.update(np.ascontiguousarray(array).data)
    for pattern in _SOURCES:
        for source in sorted(Path(__file__).parents[2].glob(pattern)):
            digest.update(source.read_bytes())
    return folder() / f"{digest.hexdigest()[:32]}.rig"


def read(file: Path) -> tuple[Floats, Armature, Weights] | None:
    """The cuts that take any plinth away, and the rig of what is left."""
    if (content := checksummed.read(file)) is None:
        return None
    with suppress(OSError):
        file.touch()
    stored = np.load(io.BytesIO(content))
    names, anatomy, species = json.loads(stored["words"].tobytes())
    arrays = {name: stored[name] for name in _ARRAYS}
    armature = Armature(names=tuple(names), anatomy=anatomy, species=species, **arrays)
    return stored["cuts"], armature, Weights(stored["joints"], stored["shares"])


def write(file: Path, cuts: Floats, armature: Armature, weights: Weights) -> None:
    words = json.dumps([armature.names, armature.anatomy, armature.species]).encode()
    arrays = {name: getattr(armature, name) for name in _ARRAYS} | weights._asdict()
    np.savez(content := io.BytesIO(), words=np.frombuffer(words, "u1"), cuts=cuts, **arrays)
    checksummed.write(file, content.getvalue())
    with suppress(OSError):  # another process may be removing the same files
        found, total = {each: each.stat() for each in file.parent.glob("*.rig")}, 0
        for each in sorted(found, key=lambda each: -found[each].st_mtime_ns):
            if (total := total + found[each].st_size) > MOST_BYTES:
                each.unlink()
