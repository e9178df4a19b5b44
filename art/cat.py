"""Builds the cat: `uv run --group art python -m art.cat [OUTPUT.glb]`."""

import argparse
from pathlib import Path

from art import features
from art.atlas import unwrap
from art.coat import coat
from art.packing import pack
from art.skin import build_skin
from purrform.formats.gltf.writer import write_document

SHIPPED = Path(__file__).parents[1] / "src" / "purrform" / "assets" / "cat.glb"


def main() -> None:
    parser = argparse.ArgumentParser(description="Generate the built-in cat.")
    parser.add_argument("output", nargs="?", type=Path, default=SHIPPED)
    output = parser.parse_args().output
    skin = build_skin()
    body = coat(skin, unwrap(skin.sculpted, skin.triangles))
    parts = body, features.eyes(), features.nose(), features.tongue(), features.whiskers()
    write_document(pack(parts), output)
    triangles = sum(len(part.triangles) for part in parts)
    print(f"{output}: {triangles:,} triangles, {output.stat().st_size / 1e6:.2f} MB")


if __name__ == "__main__":
    main()
