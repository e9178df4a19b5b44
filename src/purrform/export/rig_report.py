"""What Purrform makes of a model: its size, its parts, and how sure it is of them."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from purrform.body.leg_bends import Bend, bends_of
from purrform.body.loader import rig_from, with_skeleton
from purrform.body.species import species_of
from purrform.errors import PurrformError
from purrform.export.model_formats import MODEL_FORMATS
from purrform.export.rigged_model import write_rig
from purrform.files.atomic import check_writable, replacing
from purrform.files.guard import guarded
from purrform.files.output_set import digest
from purrform.formats.models import read_model
from purrform.rig.anatomy_map import map_in, map_text, named_map
from purrform.rig.detect.detector import Found, find_map
from purrform.rig.loader import MapLike, map_of
from purrform.rig.model import Source
from purrform.rig.skeleton import LEG_NAMES
from purrform.rig.skin import joint_nodes
from purrform.species.catalogue import PresetLike, as_preset

_MAP_SUFFIX = ".json"


@guarded()
def describe_rig(
    model: str | os.PathLike[str],
    *,
    height: float | None = None,
    anatomy: MapLike | None = None,
    preset: PresetLike | None = None,
    output: str | os.PathLike[str] | None = None,
    progress: Callable[[int, int], None] | None = None,
) -> dict[str, Any]:
    """Load a model as `load_rig` does, and say what was found, in values that JSON can hold.

    An `output` that ends in .json gets its anatomy map, to be edited. One that ends in .glb or
    .fbx gets the rigged model, as `write_rig` writes it.
    """
    path = Path(model)
    if output is not None:
        if Path(output).suffix.lower() not in (_MAP_SUFFIX, *MODEL_FORMATS):
            raise PurrformError(
                f"{output} must end in {_MAP_SUFFIX} for a map, or .glb or .fbx for the rigged "
                "model."
            )
        check_writable(Path(output))
    species = as_preset(preset)
    document = with_skeleton(read_model(path), path.name, anatomy, species, progress)
    found = find_map(document) if anatomy is None and map_in(document) is None else None
    rig = rig_from(Source(path.name, document, height, species), found.map if found else anatomy)
    size = np.ptp(np.vstack([part.positions for part in rig.parts]), axis=0)
    bends = dict(zip(("hind", "front"), bends_of(rig), strict=True))
    report: dict[str, Any] = {
        "model": path.name,
        "joints": len(joint_nodes(document)),
        "triangles": sum(len(part.triangles) for part in rig.parts),
        "hip_height": _rounded(rig.hip_height),
        "size": dict(zip(("width", "height", "length"), map(_rounded, size), strict=True)),
        "units_per_metre": _rounded(rig.binding.units_per_metre),
        "preset": species_of(rig).name,
        "map": named_map(document, map_of(rig)),
        "confidence": _confidence(found, bends_of(rig)) if found else None,
        "bends": {
            pair: {
                "joint": rig.skeleton.names[leg.lower],
                "points": _way(bend),
                "reason": bend.reason,
            }
            for (pair, bend), leg in zip(bends.items(), rig.anatomy.legs, strict=False)
        },
        "notes": [*(found.notes if found else ()), *rig.notes],
    }
    if output is not None and Path(output).suffix.lower() == _MAP_SUFFIX:
        _write_map(Path(output), map_text(document, map_of(rig)).encode())
    elif output is not None:
        report["notes"] += write_rig(rig, output)
    return report


def _confidence(found: Found, bends: tuple[Bend, Bend]) -> dict[str, float]:
    """A leg is no surer than the way that it bends."""
    legs = zip(LEG_NAMES, 2 * bends, strict=True)
    return found.confidence | {leg: min(found.confidence[leg], bend.sure) for leg, bend in legs}


def _way(bend: Bend) -> str:
    return "forward" if bend.way > 0 else "back"


def _write_map(path: Path, content: bytes) -> None:
    """Write a map, unless the file holds a different one, which may be the user's corrections."""
    with replacing(path) as draft:
        if path.exists() and path.stat().st_size and digest(path.read_bytes()) != digest(content):
            raise PurrformError(
                f"{path} holds something else, such as corrections, which would be lost. "
                "Give the output another name, or move that file away."
            )
        draft.write_bytes(content)


def _rounded(value: float) -> float:
    return float(f"{value:.4g}")
