"""Rig artists' animals again from their bare meshes, beside Blender's automatic weights.

    uv run python benchmarks/autorig.py [--triangles N...] [MODEL...]

Each MODEL is a rigged animal, and the built-in cat is added. Weights are found for the artist's
own skeleton, and scored by their mean L1 distance from the artist's, which is 0 to 2. Joints are
scored by the mean distance to the nearest of the other skeleton's, both ways, over the mesh's
longest side. Costs are of whole processes, on the cat at each number of triangles. Blender is
fetched as in `throughput.py`; it is given the skeleton, where Purrform must also find it.
"""

import argparse
import os
import shutil
import sys
import tempfile
from dataclasses import replace
from importlib import import_module
from pathlib import Path
from typing import Any
from unittest.mock import patch

import numpy as np
from processes import PURRFORM, Cost, cost
from scipy.spatial.distance import cdist
from throughput import BLENDER
from timing import timed

import purrform
from purrform.formats.gltf.writer import write_document
from purrform.rig.autorig.fit import fit_armature
from purrform.rig.autorig.welded import weld

sys.path.append(str(Path(__file__).parents[1] / "tests" / "support"))
stripped = import_module("stripped")

RUN = "import subprocess, sys; subprocess.run(sys.argv[1:], check=True)"


def blenders(animal: Any, folder: Path) -> tuple[dict[str, Any], Cost]:
    """What `bone_heat.py` finds, and what its process costs."""
    given, found, bones = folder / "given.npz", folder / "found.npz", animal.armature
    mesh = {"points": animal.points, "triangles": animal.triangles}
    np.savez(given, **mesh, positions=bones.positions, ends=bones.ends)
    script = Path(__file__).with_name("bone_heat.py")
    spent = cost("-c", RUN, shutil.which("uv") or "uv", *BLENDER, "python", script, given, found)
    return dict(np.load(found)), spent


def weight_errors(animal: Any, folder: Path) -> tuple[float, float, float]:
    """Purrform's, Blender's, and the ratio of their times."""
    ours, mesh = [], (animal.points, animal.triangles, animal.armature)
    seconds = timed(lambda: ours.append(stripped.found_weights(*mesh)))[1]
    theirs = blenders(animal, folder)[0]
    own, other = (abs(each - animal.weights).sum(1).mean() for each in (*ours, theirs["weights"]))
    return own, other, seconds / theirs["seconds"]


def joint_error(animal: Any, name: str) -> float:
    """As a percentage, or NaN if the mesh is refused. Its file's name is evidence of its kind."""
    try:
        fitted = fit_armature(animal.points, animal.triangles, name, [(3, [name])])
    except purrform.PurrformError:
        return np.nan
    gaps = cdist(fitted.positions[fitted.bones], animal.armature.positions[animal.own_joints])
    return 50 * (gaps.min(0).mean() + gaps.min(1).mean()) / np.ptp(animal.points, axis=0).max()


def accuracy(models: list[Path], folder: Path) -> None:
    print("| Model | Joints, % | Weights | Blender's | Damaged | Blender's | Time over Blender's |")
    print("|---" * 7 + "|")
    rows = []
    for model in (None, *models):
        name = "cat" if model is None else model.stem
        animal = stripped.stripped(purrform.load_rig(model))
        *clean, ratio = weight_errors(animal, folder)
        *broken, _ = weight_errors(stripped.damaged(animal), folder)
        rows.append([joint_error(animal, name), *clean, *broken, ratio])
        print(f"| {name} |", *(f"{value:.2f} |" for value in rows[-1]), flush=True)
    for title, summary in (("mean", np.nanmean), ("median", np.nanmedian)):
        print(f"| {title} |", *(f"{value:.2f} |" for value in summary(rows, axis=0)))


def dense(animal: Any, count: int) -> Any:
    """A scan of an animal, with a little under `count` triangles."""
    halvings = max(0, int(np.log(count / 30_000) / np.log(4)))
    trial = len(stripped.remeshed(animal.points, animal.triangles, 150)[1]) * 4**halvings
    along = 0.98 * 150 * np.sqrt(count / trial)
    points, triangles = stripped.remeshed(animal.points, animal.triangles, along)
    for _ in range(halvings):
        surface = weld(points, triangles)
        points = np.vstack([surface.places, surface.places[surface.edges.ends].mean(1)])
        corners = np.hstack([surface.triangles, len(surface.places) + surface.edges.of_sides])
        triangles = corners[:, [0, 3, 5, 1, 4, 3, 2, 5, 4, 3, 4, 5]].reshape(-1, 3)
    return replace(animal, points=points, triangles=triangles)


def costs(counts: list[int], folder: Path) -> None:
    print(
        "\n| Triangles | Processor, s | Over Blender's | Memory, MB | Over Blender's | Again, s |"
    )
    print("|---" * 6 + "|")
    cat, mesh = stripped.stripped(purrform.load_rig()), folder / "cat.glb"
    for count in counts:
        animal = dense(cat, count)
        write_document(animal.document(), mesh)
        with patch.dict(os.environ, XDG_CACHE_HOME=str(folder / "cache")):
            cold, warm = (cost(*PURRFORM, "rig", mesh, "-o", folder / "out.glb") for _ in range(2))
        theirs = blenders(animal, folder)[1]
        print(
            f"| {len(animal.triangles):,} | {cold.processor:.1f} | "
            f"{cold.processor / theirs.processor:.2f} | {cold.megabytes:,.0f} | "
            f"{cold.megabytes / theirs.megabytes:.2f} | {warm.processor:.1f} |",
            flush=True,
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", nargs="*", type=Path)
    parser.add_argument("--triangles", nargs="*", type=int, default=[50_000, 500_000])
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        accuracy(options.models, Path(folder))
        costs(options.triangles, Path(folder))


if __name__ == "__main__":
    main()
