"""Write the cowgirl's and the vampire's poses: `uv run python -m art.characters [FOLDER]`."""

import json
import sys
from pathlib import Path

from art.puppets import cowgirl, vampire
from art.puppets.acting import JAUNTY, STRIDES, THEATRICAL
from art.puppets.canvas import BOX, PIVOT, Canvas, tenths
from art.puppets.skeleton import HEAD
from purrform.sprites.sprites import CYCLES, POSES

FOLDER = Path(__file__).resolve().parent.parent / "src" / "purrform" / "assets" / "characters"
CAST = {"cowgirl": (cowgirl, JAUNTY), "vampire": (vampire, THEATRICAL)}


def files(name: str) -> dict[str, str]:
    """The text of each file in a character's folder."""
    puppet, acting = CAST[name]
    made, heads = {}, []
    for number in range(POSES):
        canvas = Canvas()
        if number in CYCLES["sleep"]:
            head = puppet.asleep(canvas, breath=CYCLES["sleep"].poses.index(number))
        else:
            head = puppet.awake(canvas, acting.pose(number))
        made[f"{number:02}.svg"] = canvas.svg()
        middle = PIVOT + head.origin
        heads.append([tenths(middle.real), tenths(middle.imag), tenths(HEAD * head.wide)])
    facts = {
        "box": BOX,
        "pivot": [PIVOT.real, PIVOT.imag],
        "heads": heads,
        "seconds": acting.seconds,
        "speeds": {cycle: tenths(step / acting.seconds[cycle]) for cycle, step in STRIDES.items()},
    }
    lines = ",\n".join(f'  "{key}": {json.dumps(value)}' for key, value in facts.items())
    return made | {"character.json": f"{{\n{lines}\n}}\n"}


def main(folder: Path) -> None:
    for name in CAST:
        (folder / name).mkdir(parents=True, exist_ok=True)
        for file, text in files(name).items():
            (folder / name / file).write_text(text, encoding="utf-8", newline="\n")


if __name__ == "__main__":
    main(Path(sys.argv[1]) if len(sys.argv) > 1 else FOLDER)
