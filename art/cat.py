"""Builds the cat: `uv run --group art python -m art.cat [OUTPUT.glb]`."""

import argparse
from pathlib import Path

import numpy as np

from art import features
from art.atlas import unwrap
from art.coat import coat
from art.eyelids import CLOSE_LOWER, CLOSE_UPPER
from art.packing import Armature, pack
from art.skeleton import (
    FRONT_LEG,
    HIND_LEG,
    INDEX,
    MIRROR,
    NAMES,
    NECK,
    PARENTS,
    PLACE,
    SPINE,
    TAIL,
)
from art.skin import build_skin
from purrform.formats.gltf.document import Json
from purrform.formats.gltf.writer import write_document

SHIPPED = Path(__file__).parents[1] / "src" / "purrform" / "assets" / "cat.glb"
_METRES = 0.001


def _anatomy() -> Json:
    roles = ("blade", "upper", "lower", "foot", "toes")
    legs = {
        side + end: {
            role: INDEX[f"{name}_{side}"]
            for role, name in zip(roles[-len(names) :], names, strict=True)
        }
        for side in "LR"
        for end, names in (("H", HIND_LEG), ("F", FRONT_LEG))
    }
    eyelids = [
        {"joint": INDEX[f"eyelid_{lid}_{side}"], "close": (close * flip).round(5).tolist()}
        for side, flip in (("L", np.ones(3)), ("R", -MIRROR))
        for lid, close in (("upper", CLOSE_UPPER), ("lower", CLOSE_LOWER))
    ]
    chains = {"spine": SPINE, "neck": NECK, "tail": TAIL}
    pairs = {"ears": ("ear_L", "ear_R"), "eyes": ("eye_L", "eye_R")}
    return {
        **{name: INDEX[name] for name in ("root", "head", "jaw", "belly")},
        **{role: [INDEX[name] for name in names] for role, names in (chains | pairs).items()},
        "legs": legs,
        "eyelids": eyelids,
    }


def main() -> None:
    parser = argparse.ArgumentParser(description="Generate the built-in cat.")
    parser.add_argument("output", nargs="?", type=Path, default=SHIPPED)
    output = parser.parse_args().output
    skin = build_skin()
    body = coat(skin, unwrap(skin.sculpted, skin.triangles))
    parts = body, features.eyes(), features.nose(), features.tongue(), features.whiskers()
    places = np.array([PLACE[name] for name in NAMES])
    armature = Armature(NAMES, PARENTS, places, _anatomy(), _METRES)
    write_document(pack("cat", armature, parts), output)
    triangles = sum(len(part.triangles) for part in parts)
    print(f"{output}: {triangles:,} triangles, {output.stat().st_size / 1e6:.2f} MB")


if __name__ == "__main__":
    main()
