"""No command writes over a file that it has read."""

import os
import shlex
import shutil
from pathlib import Path

import pytest
from batches import write_curve, write_loose_model
from doodles import doodled, doodles, gridded, saved
from surveys import row, save

import purrform


def everything():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


@pytest.fixture(scope="module")
def originals(tmp_path_factory):
    folder = tmp_path_factory.mktemp("inputs")
    write_loose_model(folder)
    write_curve(folder / "fur.csv")
    gridded(doodles(), 4).save(folder / "mine.png")
    saved(folder / "drawings")
    purrform.write_sprites(doodled(), folder / "out")
    purrform.save(purrform.Take().with_path(purrform.read_curve("sample:jump")), folder / "a.purr")
    (folder / "steps.png").write_text("time,steps\n07:00,50\n08:00,20\n")
    shutil.copy(folder / "fur.csv", folder / "wand.purr")
    save(folder / "answers.svg", [row()])
    jobs = 'folder="."\nrigs="beast.gltf"\ncurves="fur.csv"\nname="{curve}"\nformats="png"'
    (folder / "jobs.toml").write_text(jobs)
    return folder


@pytest.fixture
def inputs(originals, command, tmp_path):
    shutil.copytree(originals, tmp_path, dirs_exist_ok=True)
    os.link("fur.png", "hard.png")
    Path("soft.png").symlink_to("fur.png")
    return everything()


@pytest.mark.parametrize(
    "line",
    [
        "race sample:cat --poses mine.png -o mine.png",
        "race sample:cat --poses drawings -o drawings/03.png",
        "race steps.png -o steps.png",
        "animate fur.csv --rig beast.gltf -o fur.png",
        "animate fur.csv --rig beast.gltf -o hard.png",
        "animate fur.csv --rig beast.gltf -o soft.png",
        "animate a.purr -o out/../a.purr",
        "clock out -o out/sheet.png",
        "clock out -o out/walk.gif",
        "clock out/aseprite.json -o out/sheet.png",
        "clock drawings -o drawings/11.png",
        "layer a.purr --tool spine --wand wand.purr -o wand.purr",
        "sprites --poses drawings --palette out/sheet.png -o out",
        "rig beast.gltf --map MAP -o MAP",
        "study answers.svg --chart answers.svg",
        "batch jobs.toml",
    ],
)
def test_a_command_refuses_to_replace_an_input(inputs, command, line):
    (anatomy,) = Path().glob("*.json")
    code, _, said = command(*shlex.split(line.replace("MAP", anatomy.name)))
    assert (code, "is also an input" in said) == (2, True), said
    assert everything() == inputs


def test_values_remember_their_files_from_call_to_call(inputs):
    rig, sprites = purrform.load_rig("beast.gltf"), purrform.make_sprites(poses="mine.png")
    take = purrform.Take(rig).with_path(purrform.read_curve("fur.csv"))
    for write in (
        lambda: purrform.write(purrform.plan(take), "fur.png"),
        lambda: purrform.animate(take, "fur.png", height=0.4),
        lambda: purrform.clock(sprites, "mine.png"),
        lambda: purrform.race("sample:cat", "mine.png", characters=[sprites]),
    ):
        with pytest.raises(purrform.PurrformError, match="is also an input"):
            write()
    assert everything() == inputs


def test_a_take_may_be_saved_over_the_file_that_it_came_from(inputs):
    purrform.save(purrform.load("a.purr").edit_path(0, speed=2), "a.purr")
    assert purrform.load("a.purr").paths[0].speed == 2


def test_a_corrected_map_is_not_written_over(inputs):
    for _ in range(2):
        purrform.describe_rig("beast.gltf", output="new.json")
    corrected = Path("new.json").read_text().replace('"tail"', ' "tail"')
    Path("new.json").write_text(corrected)
    with pytest.raises(purrform.PurrformError, match=r"new\.json holds something else"):
        purrform.describe_rig("beast.gltf", output="new.json")
    assert Path("new.json").read_text() == corrected
