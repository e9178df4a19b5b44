"""Draws some actions side by side: `uv run --group art python -m art.animals.action_picture`."""

import argparse
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from PIL import Image

import purrform
from art.animals.picture import framing, model_of
from purrform.render.camera import Outline
from purrform.render.renderer import Renderer

PICTURE = Path(__file__).parents[2] / "docs" / "actions.jpg"
# Each species and action, and the share of the way through it that is drawn.
_MOMENTS = (
    ("cat", "attack", 0.44),
    ("dog", "call", 0.5),
    ("horse", "attack", 0.42),
    ("horse", "rear", 0.42),
    ("cattle", "eat", 0.35),
)
_CELL, _GAP = (380, 380), 4  # pixels
_VIEW = np.array([-1.0, 0.12, 0.3])  # from the animal to the camera


def main() -> None:
    parser = argparse.ArgumentParser(description="Draw some actions.")
    parser.add_argument("--models", type=Path, help="A folder of models that are already built.")
    built = parser.parse_args().models
    sheet = Image.new("RGB", (len(_MOMENTS) * (_CELL[0] + _GAP) - _GAP, _CELL[1]), "white")
    still = purrform.curve_from_points([0, 1], [[0, 0], [0, 0]])
    with TemporaryDirectory() as folder:
        for number, (name, action, share) in enumerate(_MOMENTS):
            rig = purrform.load_rig(model_of(name, built, Path(folder)), preset=name)
            plan = purrform.plan(purrform.Take(rig).with_path(still).with_action(action, 2.0))
            span = next(each for each in plan.gaits if each.name == action)
            motion = plan.pose(span.start + share * (span.end - span.start))
            camera = framing(Outline(rig).points(motion)[0], _VIEW, _CELL[0] / _CELL[1])
            with Renderer(rig, purrform.Stage(), _CELL, grain=False) as renderer:
                cell = renderer.draw(*(each[0] for each in motion.world()), camera)
            sheet.paste(Image.fromarray(cell), (number * (_CELL[0] + _GAP), 0))
    sheet.save(PICTURE, quality=88, optimize=True)


if __name__ == "__main__":
    main()
