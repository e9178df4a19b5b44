"""Draws all the species side by side: `uv run --group art python -m art.animals.picture`."""

import argparse
import math
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from PIL import Image, ImageDraw, ImageFont

import purrform
from art.animals.figure import BUILDS
from art.animals.model import write_model
from purrform.body.model import measure
from purrform.geometry.arrays import Floats
from purrform.render.camera import Camera, Outline, spread_to_fit
from purrform.render.renderer import Renderer

PICTURE = Path(__file__).parents[2] / "docs" / "species.jpg"

# Each animal's place in the grid, and its speed in hip heights per time unit. One that is named
# twice is two rows tall.
_GRID = (
    ("cat", "dog", "short-legged", "horse", "giraffe"),
    ("cattle", "deer", "pig", "elephant", "giraffe"),
    ("bear", "rabbit", "rodent", "lizard", "tortoise"),
)
_SPEEDS = {"cat": 2.6, "dog": 1.1, "short-legged": 1.1, "horse": 2.4, "deer": 2.6, "pig": 1.0}
_SPEEDS |= {"rabbit": 1.6, "rodent": 1.1, "lizard": 1.0, "tortoise": 0.2}
_WALK = 0.38
_LASTING = 60.0  # time units of the run, from whose middle the pose is taken
_CELL, _GAP = (400, 310), 4  # pixels
_VIEW = np.array([-1.0, 0.16, 0.36])  # from the animal to the camera
_SPRAWLED_VIEW = np.array([-1.0, 0.75, 0.7])
_DISTANCE, _FILL = 4.0, 0.84  # lengths of the animal; share of the cell
_PAPER, _INK = "#ffffff", "#3a3128"


def main() -> None:
    parser = argparse.ArgumentParser(description="Draw every species in motion.")
    parser.add_argument("output", nargs="?", type=Path, default=PICTURE)
    parser.add_argument("--models", type=Path, help="A folder of models that are already built.")
    options = parser.parse_args()
    pitch = np.add(_CELL, _GAP)
    sheet = Image.new("RGB", tuple(pitch * np.shape(_GRID)[::-1] - _GAP), _PAPER)
    with TemporaryDirectory() as folder:
        for name in ("cat", *BUILDS):
            cells = np.argwhere(np.array(_GRID) == name)[:, ::-1]
            width, height = (pitch * (np.ptp(cells, axis=0) + 1) - _GAP).tolist()
            rig = purrform.load_rig(model_of(name, options.models, Path(folder)), preset=name)
            sheet.paste(_portrait(name, rig, (width, height)), tuple(pitch * cells[0]))
    sheet.save(options.output, quality=86, optimize=True)


def model_of(name: str, built: Path | None, folder: Path) -> Path | None:
    if name not in BUILDS:
        return None
    return built / f"{name}.glb" if built else write_model(name, folder)


def _portrait(name: str, rig: purrform.Rig, size: tuple[int, int]) -> Image.Image:
    body = measure(rig)
    seconds, metres = _LASTING * body.time_scale, _LASTING * _SPEEDS.get(name, _WALK) * body.size
    path = purrform.curve_from_points([0, seconds], [[0, 0, 0], [0, 0, metres]])
    take = purrform.Take(rig).with_path(path).with_ends(starts_moving=True, ends_moving=True)
    plan = purrform.plan(take)
    times = seconds * np.linspace(0.45, 0.6, 60)
    motion = plan.pose(times)
    positions, turns = motion.world()
    # The legs read best where they are long, and the paws are far apart.
    paws = positions[:, [leg.toes for leg in rig.anatomy.legs]]
    tops = positions[:, [leg.upper for leg in rig.anatomy.legs]]
    reach = np.linalg.norm(paws - tops, axis=2).mean(axis=1)
    frame = int((reach + paws[..., 2].std(axis=1)).argmax())
    view = _SPRAWLED_VIEW if name == "lizard" else _VIEW
    camera = framing(Outline(rig).points(motion)[frame], view, size[0] / size[1])
    with Renderer(rig, purrform.Stage(), size, grain=False) as renderer:
        picture = Image.fromarray(renderer.draw(positions[frame], turns[frame], camera))
    gait = next(span.name for span in plan.gaits if span.start <= times[frame] <= span.end)
    ImageDraw.Draw(picture).text((12, 8), f"{name}: {gait}", _INK, ImageFont.load_default(22))
    return picture


def framing(points: Floats, view: Floats, aspect: float) -> Camera:
    points = np.vstack([points, points * (1, 0, 1)])  # with the floor under it
    target = (points.min(0) + points.max(0)) / 2 + (0, 0.04 * np.ptp(points[:, 1]), 0)
    eye = target + _DISTANCE * np.ptp(points, axis=0).max() * view
    spread = spread_to_fit(points[None], eye[None], target[None], aspect)[0]
    return Camera(eye, target, fov=2 * math.atan(spread / _FILL))


if __name__ == "__main__":
    main()
