"""A species is data: a file alone adds a gait or an animal, and a bad file is explained."""

import re
import shutil
import tomllib

import numpy as np
import pytest
from beasts import beast
from curves import planned, steady
from measures import Measured, names, phases

import purrform
from purrform import ForcedGait, PurrformError, Take
from purrform.body.species import species_of
from purrform.species import catalogue
from purrform.studio.animals.state import describe_animal
from purrform.take.edits import recast

RABBIT = """\
extends = "cat"

[gaits]
trot = false
pace = false

[gaits.bound]
like = "gallop"
summary = "The hind paws land together"
colour = "#123456"
band = [0.6, 0.7]
loop_speed = 1.2
phases = [0.25, 0.76, 0.27, 0.74]

[actions.sit]
head = [0, -0.5, 0]
"""


def rig_as(folder, text, name="rabbit.toml", encoding="utf-8"):
    (folder / name).write_text(text, encoding)
    return purrform.load_rig(preset=folder / name)


@pytest.fixture(scope="module")
def rabbit(tmp_path_factory):
    return rig_as(tmp_path_factory.mktemp("species"), RABBIT)


def test_a_gait_from_a_file_is_chosen_by_speed_and_has_its_own_rhythm(rabbit):
    plan = planned(steady(1.7, 6.0), rig=rabbit)
    assert "bound" in names(plan)
    assert "trot" not in names(plan)
    right_hind = phases(plan, 3)[2]
    assert min(right_hind, 1 - right_hind) < 0.05
    assert Measured(plan).faults() == {}


def test_it_reaches_the_page_the_game_clips_the_strip_and_the_sprites(rabbit, tmp_path):
    told = describe_animal(rabbit)
    assert ("bound", "#123456") in [(gait.name, gait.colour) for gait in told.gaits]
    assert [gear.gait for gear in told.gears] == ["walk", "bound", "gallop"]
    assert told.preset == "rabbit.toml"
    purrform.write_clips(rabbit, tmp_path / "rabbit.glb", only=["bound-loop"])
    assert '"bound-loop"' in next(tmp_path.glob("*.json")).read_text()
    purrform.write(planned(steady(1.7, 3.0), rig=rabbit), tmp_path / "strip.png")
    assert len(purrform.make_sprites(rig=rabbit, cell=(48, 48)).images) >= 12


def test_an_animal_that_only_walks_goes_no_faster_than_its_walk(tmp_path):
    rig = rig_as(tmp_path, 'extends = "cat"\n[gaits]\ntrot = false\ngallop = false')
    plan = planned(steady(3.0, 4.0), rig=rig)
    assert names(plan) == ["stand", "walk", "stand"]
    assert Measured(plan).faults() == {}
    slow, medium, fast = (gear.speed_from for gear in describe_animal(rig).gears)
    assert slow < medium < fast
    assert len(purrform.make_sprites(preset=tmp_path / "rabbit.toml", cell=(48, 48)).images) >= 12


def test_an_action_ends_in_the_files_pose(rabbit):
    def head(rig):
        motion = purrform.plan(
            Take(rig).with_path(steady(0.3, 1.0)).with_action("sit", 0.0, 6.0)
        ).pose(3.0)
        return motion.rotations[0, rig.anatomy.head]

    assert np.abs(head(rabbit) - head(purrform.load_rig())).max() > 0.1


def test_a_file_beside_the_built_in_ones_is_a_new_species(tmp_path, monkeypatch):
    folder = shutil.copytree(catalogue.FOLDER, tmp_path / "data")
    rule = "[recognition]\nrank = 0\nrules = [{ tail = [0.5, inf] }]\n"
    (folder / "hare.toml").write_text(RABBIT + rule)
    monkeypatch.setattr(catalogue, "FOLDER", folder)
    assert species_of(purrform.load_rig(height=0.31, preset="Hare")).name == "hare"
    assert (
        describe_animal(purrform.load_rig(beast(tmp_path).path.rename(tmp_path / "a.glb"))).likeness
        == "hare"
    )


def test_a_take_stores_the_file(tmp_path):
    take = Take(rig_as(tmp_path, RABBIT)).with_path(steady(1.7, 3.0))
    purrform.save(take, tmp_path / "rabbit.purr")
    (tmp_path / "rabbit.toml").unlink()
    again = purrform.load(tmp_path / "rabbit.purr")
    assert again.rig.source.preset.text == RABBIT
    assert purrform.plan(again).gaits == purrform.plan(take).gaits


def test_a_forced_gait_must_be_the_animals_and_goes_with_a_note_when_it_changes(rabbit):
    forced = [ForcedGait("bound", 0, 1), ForcedGait("walk", 1, 2)]
    with pytest.raises(PurrformError, match="walk, trot, gallop"):
        Take().with_path(steady(1, 2), gaits=forced)
    take, notes = recast(Take(rabbit).with_path(steady(1, 2), gaits=forced), purrform.load_rig())
    assert take.paths[0].gaits == (forced[1],)
    assert "no bound" in notes[0]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_file_is_read_however_an_editor_saved_it(rabbit, tmp_path, encoding):
    text = f"# Für Hasen\n{RABBIT}".replace("\n", "\r\n")
    assert species_of(rig_as(tmp_path, text, encoding=encoding)) == species_of(rabbit)


@pytest.mark.parametrize(
    ("lines", "words"),
    [
        ("[gaits.walk]\nflex = 3", ["gaits.walk.flex", "less than or equal to 1", "not 3"]),
        ("[gaits.walk]\nflex = nan", ["gaits.walk.flex", "finite"]),
        ("[gaits.walk]\nperiod = [1]", ["gaits.walk", "'period'", "periods"]),
        ("[gaits.walk]\nperiods = [4]", ["gaits.walk", "one value for each of the speeds"]),
        ("[gaits.walk]\nphases = [0, 0.5]", ["gaits.walk.phases", "at least 4"]),
        ("[gaits.hop]\nflex = 1", ["gaits.hop.", "is missing"]),
        ('[gaits.hop]\nlike = "run"', ["gaits.hop.like", "walk, trot"]),
        ('[gaits.sit]\nlike = "walk"', ["gaits.sit", "cannot be called"]),
        ("[gaits]\nwalk = false", ["band = [0, 0]"]),
        ("[tale]\nwag = 1", ["'tale'", "tail"]),
        ("[tail\n", ["TOML", "line 2"]),
    ],
)
def test_a_bad_file_is_refused_with_its_key_and_what_is_allowed(tmp_path, lines, words):
    with pytest.raises(PurrformError) as caught:
        rig_as(tmp_path, f'extends = "cat"\n{lines}\n')
    assert [word for word in ["rabbit.toml", *words] if word not in str(caught.value)] == []


@pytest.mark.parametrize("name", catalogue.species_names())
def test_a_built_in_file_stands_alone_and_explains_every_value(name):
    text = catalogue.built_in_text(name)
    assert "extends" not in tomllib.loads(text)
    assert re.findall(r"^[^#\n].*\n(\w+ = [^#\n]*)$", text, re.MULTILINE) == []
