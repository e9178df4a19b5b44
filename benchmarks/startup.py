"""Time whole commands, from starting Python to its exit, with the solver already compiled.

The peers only import the libraries that the commands cannot do without. Run with
`uv run python benchmarks/startup.py [MODEL ...]`. With no model, `--rig` gets the cat without its
anatomy map, so that its parts have to be found.
"""

import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from processes import PURRFORM, cost, fill_cache
from timing import FPS, Result
from typer.main import get_command

from purrform.cli.app import app
from purrform.formats.gltf.reader import read_gltf
from purrform.formats.gltf.writer import write_document
from purrform.rig.anatomy_map import map_in
from purrform.rig.loader import CAT

HELP_LIMIT, GLB_LIMIT = 0.3, 3.0  # seconds


def helping() -> Result:
    peer = cost("-c", "import typer", repeats=3).wall
    times = {
        name: cost(*PURRFORM, *name.split(), "--help", repeats=3).wall
        for name in ("", *get_command(app).commands)
    }
    print("--help:", ", ".join(f"{name or 'alone'} {each:.2f} s" for name, each in times.items()))
    worst = max(times.values())
    return Result(
        "--help, the slowest command's",
        f"under {HELP_LIMIT} s",
        f"{worst:.2f} s",
        worst < HELP_LIMIT,
        f"{worst / peer:.1f} x importing Typer",
    )


def animating(folder: Path, models: Sequence[Path]) -> list[Result]:
    times, curve = np.arange(0, 10, 1 / FPS), folder / "curve.csv"
    rows = np.column_stack([times, np.sin(times), 0 * times, 0.1 * times**2])
    np.savetxt(curve, rows, "%.4f", ",", header="t,x,y,z", comments="")
    command = (*PURRFORM, "animate", curve, "-o", folder / "out.glb")
    fill_cache()
    peer = cost("-c", "import numba, scipy.ndimage, scipy.spatial, typer", repeats=3).wall
    results = []
    for model in (None, *models):
        spent = cost(*command, *(("--rig", model) if model else ()), repeats=3)
        what = f"10 s curve to GLB, {f'--rig {model.name}' if model else 'the cat'}"
        print(f"{what}: {spent.wall:.2f} s ({spent.processor:.2f} s of processor)")
        ratio = f"{spent.wall / peer:.1f} x importing Numba and SciPy"
        met = spent.wall < GLB_LIMIT
        results.append(Result(what, f"under {GLB_LIMIT:g} s", f"{spent.wall:.2f} s", met, ratio))
    return results


def unmapped_cat(folder: Path) -> Path:
    model, path = read_gltf(CAT), folder / "unmapped.glb"
    del model.json["extras"]
    assert map_in(model) is None
    write_document(model, path)
    return path


def main(models: Sequence[Path] = ()) -> list[Result]:
    with tempfile.TemporaryDirectory() as name:
        return [helping(), *animating(Path(name), models or [unmapped_cat(Path(name))])]


if __name__ == "__main__":
    print(*main([Path(each) for each in sys.argv[1:]]), sep="\n")
