"""Puts an animal together, as a skinned GLB at its species' usual size."""

from pathlib import Path

from art.animals.body import body
from art.animals.features import features
from art.animals.figure import BUILDS, Figure
from art.packing import pack
from purrform.formats.gltf.writer import write_document


def write_model(name: str, folder: Path) -> Path:
    figure, path = Figure(name, BUILDS[name]), folder / f"{name}.glb"
    write_document(pack(name, figure.armature(), (body(figure), features(figure))), path)
    return path
