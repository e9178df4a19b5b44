"""Install the Blender add-on under `bpy`, press each of its buttons, and check what they make.

    uv venv --python 3.11 BPY && uv pip install --no-config --python BPY "bpy==5.0.*"
    uv run python tools/addon_check.py BPY/bin/python [MODEL ...] [--only NAME ...] [--keep FOLDER]

The cat goes through every check in `addon_cases.py`. Each MODEL is imported by Blender, and sent
along the curve instead. `--keep` saves the scenes as .blend files.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
from scipy.spatial import KDTree

import purrform
from purrform.rig.loader import CAT

TOLERANCE = 0.001  # metres


def compare(record: Path) -> bool:
    """Whether Blender's joints and skin are where a player of the command's GLB puts them."""
    from readers import Player

    seen = json.loads(record.read_text())
    player = Player(record.with_suffix(".glb"), seen["animation"])
    names = [node.get("name") for node in player.json["nodes"]]
    times = player.times[seen["keys"]]
    expected = player.positions(times, [names.index(name) for name in seen["bones"]])
    joints = np.linalg.norm(expected - seen["joints"], axis=-1).max()
    pairs = zip(seen["skin"], player.vertices(times), strict=True)
    skin = max(KDTree(shown).query(vertices)[0].max() for shown, vertices in pairs)
    passed = joints < seen["allowed"] + TOLERANCE and (not seen["same_skin"] or skin < TOLERANCE)
    print(
        f"  {'ok  ' if passed else 'FAIL'} {record.stem}: {len(seen['bones'])} joints within "
        f"{1000 * joints:.3f} mm of the GLB, and the skin within {1000 * skin:.3f} mm"
    )
    return bool(passed)


def check(python: str, model: Path, only: list[str], keep: Path | None) -> bool:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        purrform.write_addon(folder / "addon.zip")
        order = {
            "model": str(model.absolute()),
            "only": only,
            "keep": keep and str(keep.absolute()),
        }
        (folder / "order.json").write_text(json.dumps(order))
        places = ("BLENDER_USER_RESOURCES", "PURRFORM_TAKES", "PURRFORM_AUTOSAVE")
        for place in places:  # so that nothing of the user's is touched
            (folder / place).mkdir()
        settings = {place: str(folder / place) for place in places}
        script = Path(__file__).with_name("addon_cases.py")
        run = subprocess.run(
            [python, script, folder],
            env=os.environ | settings,
            stdout=subprocess.DEVNULL,  # Blender's own chatter
            check=False,
        )
        results = [compare(record) for record in sorted(folder.glob("records/*.json"))]
    return not run.returncode and all(results)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.formatter_class = argparse.RawDescriptionHelpFormatter
    parser.add_argument("python")
    parser.add_argument("models", nargs="*", type=Path)
    parser.add_argument("--only", nargs="+", default=[])
    parser.add_argument("--keep", type=Path)
    given = parser.parse_args()
    sys.path.insert(0, str(Path(__file__).parents[1] / "tests" / "support"))  # for its readers
    sys.stdout.reconfigure(line_buffering=True)
    only = given.only or (["curve"] if given.models else [])
    results = [check(given.python, model, only, given.keep) for model in given.models or [CAT]]
    return not all(results)


if __name__ == "__main__":
    sys.exit(main())
