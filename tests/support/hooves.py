"""A test horse whose forelegs have a hoof bone below the fetlock."""

from beasts import beast
from mutants import Mutant

from purrform.formats.gltf.reader import read_gltf
from purrform.formats.gltf.writer import write_document


def horse_with_hoof_bones(folder):
    fore = ((0.85, 0.1), (0.64, -0.03), (0.38, -0.02), (0.16, -0.02))
    made = beast(folder, "horse", bones=5, fore=fore)
    horse = Mutant(read_gltf(made.path), made.map)
    for leg in horse.legs()[1::2]:
        hoof = horse.add("hoof", leg[-1], horse.at[leg[-1]] * (1, 0.35, 1) + (0, 0, 0.04))
        horse.joints[(horse.joints == leg[-1]) & (horse.points[:, 1:2] < 0.12)] = hoof
        leg.append(hoof)
    write_document(horse.build()[0], made.path)
    return made
