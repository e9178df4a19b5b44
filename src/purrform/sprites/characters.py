"""The drawn characters that ship, whose vector poses are rasterised at any size."""

import io
import json
from pathlib import Path

import resvg_py
from PIL import Image

from purrform.errors import PurrformError, require_known
from purrform.sprites.sprites import POSES, Sprites, twelve_loops

CHARACTERS = ("cowgirl", "vampire")
CELL = (128, 128)

_FOLDER = Path(__file__).parent.parent / "assets" / "characters"


def drawn_character(name: str, cell: tuple[int, int] | None = None) -> Sprites:
    """Twelve poses without cues. Their square is centred at the foot of a cell of another shape."""
    require_known("character", name, CHARACTERS)
    width, height = cell or CELL
    side = min(width, height)
    if side < 1:
        raise PurrformError(f"A cell of {width}x{height} has no room to draw in. Try 128x128.")
    facts = json.loads((_FOLDER / name / "character.json").read_text(encoding="utf-8"))
    scale = side / facts["box"]
    left, top = (width - side) // 2, height - side

    images = []
    for pose in range(POSES):
        svg = (_FOLDER / name / f"{pose:02}.svg").read_text(encoding="utf-8")
        png = resvg_py.svg_to_bytes(svg_string=svg, width=side, height=side, skip_system_fonts=True)
        image = Image.new("RGBA", (width, height))
        image.paste(Image.open(io.BytesIO(bytes(png))), (left, top))
        images.append(image)

    x, y = facts["pivot"]
    speeds = {cycle: speed * scale for cycle, speed in facts["speeds"].items()}
    return Sprites(
        name,
        tuple(images),
        pivot=(left + x * scale, top + y * scale),
        loops=twelve_loops(facts["seconds"], speeds),
        heads=tuple((left + x * scale, top + y * scale, r * scale) for x, y, r in facts["heads"]),
    )
