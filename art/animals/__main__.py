"""Builds the models: `uv run --group art python -m art.animals FOLDER [SPECIES...]`."""

import argparse
from pathlib import Path

from art.animals.figure import BUILDS
from art.animals.model import write_model


def main() -> None:
    parser = argparse.ArgumentParser(description="Generate a model of each species but the cat.")
    parser.add_argument("folder", type=Path)
    parser.add_argument("species", nargs="*", help=f"Any of {', '.join(BUILDS)}; or else all.")
    options = parser.parse_args()
    if unknown := sorted(set(options.species) - set(BUILDS)):
        parser.error(f"There is no build of {unknown[0]}. Choose from {', '.join(BUILDS)}.")
    options.folder.mkdir(parents=True, exist_ok=True)
    for name in options.species or BUILDS:
        path = write_model(name, options.folder)
        print(f"{path}: {path.stat().st_size / 1e6:.2f} MB")


if __name__ == "__main__":
    main()
