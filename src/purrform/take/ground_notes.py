"""Notes on a ground that does not suit its take: one of the wrong size, or in the wrong place."""

import numpy as np

from purrform.geometry.arrays import Floats
from purrform.geometry.curves import lengths
from purrform.runtime.cache import cached_on_owner
from purrform.stage.ground import Ground
from purrform.take.document import Take
from purrform.take.edits import on_stage

_SMALLEST, _LARGEST = 2.0, 20_000.0  # hip heights along a ground's longest side
# Hills may be of any height, but something this tall and with walls is likelier a room in cm or mm.
_TALLEST = 50.0  # metres, and hip heights
_WALLS = 0.15  # of its area
_SAMPLED = 20_000  # triangles, from which that share is judged


def ground_notes(take: Take) -> tuple[str, ...]:
    if (ground := take.stage.ground) is None:
        return ()
    notes = [*ground.notes, *_doubt_size(ground, take.rig.hip_height)]
    low, high = ground.bounds[:, ::2]
    if take.paths and not any(_crosses(points, low, high) for points in on_stage(take)):
        x, z = on_stage(take)[0][0]
        notes.append(
            f"The curve misses {ground.name}, so the animal walks on a plain floor beside it. The "
            f"ground spans x {low[0]:z.1f} to {high[0]:.1f} m and z {low[1]:z.1f} to {high[1]:.1f} "
            f"m, with y up, and the curve starts at x {x:z.1f}, z {z:z.1f}. Check --stage-scale, "
            "--scale and --up, move the curve there, or draw on the ground in the studio."
        )
    return tuple(notes)


def is_oversized(ground: Ground, hip_height: float) -> bool:
    """Whether it is so large that it was probably not made in metres."""
    size = np.ptp(ground.bounds, axis=0)
    is_tall = size[1] > _TALLEST * max(hip_height, 1.0) and _wall_share(ground) > _WALLS
    return bool(size.max() > _LARGEST * hip_height or is_tall)


def _doubt_size(ground: Ground, hip_height: float) -> list[str]:
    size = np.ptp(ground.bounds, axis=0)
    if size.max() < _SMALLEST * hip_height:
        remedy = f"Enlarge it, as with --stage-scale {100 * ground.scale:g}."
    elif is_oversized(ground, hip_height):
        remedy = (
            "If it was made in millimetres, use --stage-scale 0.001; in centimetres, 0.01; "
            "in inches, 0.0254."
        )
    else:
        return []
    across, tall = (f"{n:,.0f}" if n >= 100 else f"{n:.2g}" for n in (size[::2].max(), size[1]))
    return [
        f"{ground.name} is {across} m across and {tall} m high, beside an animal of "
        f"{hip_height:.2g} m at the hip. {remedy}"
    ]


@cached_on_owner
def _wall_share(ground: Ground) -> float:
    a, b, c = ground.corners[:: len(ground.corners) // _SAMPLED + 1].swapaxes(0, 1)
    normals = np.cross(b - a, c - a)
    areas = lengths(normals)
    return float(areas[abs(normals[:, 1]) < 0.1 * areas].sum() / max(areas.sum(), 1e-30))


def _crosses(points: Floats, low: Floats, high: Floats) -> bool:
    """Whether any part of a line through plan points lies in a box."""
    starts, runs = points[:-1], np.diff(points, axis=0)
    sides = (np.stack([low, high])[:, None] - starts) / np.where(abs(runs) < 1e-12, 1e-12, runs)
    enter, leave = sides.min(axis=0).max(axis=1), sides.max(axis=0).min(axis=1)
    return bool((np.maximum(enter, 0) <= np.minimum(leave, 1)).any())
