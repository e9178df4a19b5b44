"""Draw `docs/house.jpg`, three frames of the video of the house.

Run it with `uv run python -m art.house_picture`.
"""

from pathlib import Path

import numpy as np
from PIL import Image

import purrform
from purrform.render.follow_camera import FollowCamera
from purrform.render.renderer import Renderer

PICTURE = Path(__file__).resolve().parent.parent / "docs" / "house.jpg"
SIZE, GAP = (560, 480), 10  # pixels
STAIRS, TABLE = 1.55, 3.7  # the z of the first two frames


def picture():
    take = purrform.Take(stage=purrform.Stage.house())
    plan = purrform.plan(take.with_path(purrform.read_curve("sample:house")))
    times = np.arange(0, plan.duration, 0.01)
    passed = [times[np.argmax(plan.track(times)[0][:, 2] > z)] for z in (STAIRS, TABLE)]
    jump = [span for span in plan.gaits if span.name == "jump"][-1]
    moments = np.array([*passed, 0.55 * jump.start + 0.45 * jump.end])

    camera = FollowCamera(plan, SIZE[0] / SIZE[1])
    sheet = Image.new("RGB", (3 * SIZE[0] + 2 * GAP, SIZE[1]), "white")
    with Renderer(plan.rig, plan.stage, SIZE) as renderer:
        for n, (time, *pose) in enumerate(zip(moments, *plan.pose(moments).world(), strict=True)):
            frame = Image.fromarray(renderer.draw(*pose, camera.at(time)))
            sheet.paste(frame, (n * (SIZE[0] + GAP), 0))
    return sheet


if __name__ == "__main__":
    picture().save(PICTURE, quality=90)
