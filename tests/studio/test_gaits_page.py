"""The page knows only the gaits that the server names."""

import json
from dataclasses import replace

import pytest
from hands import Person
from performances import straight
from playwright.sync_api import expect
from widgets import DROP, QUICK, stage_of

import purrform
from purrform.body.loader import rig_from
from purrform.studio.animals.state import describe_animal

TOLT = {"name": "tölt", "summary": "Ask an Icelander", "colour": "#f0e0d0", "chosen": True}


@pytest.mark.parametrize(
    ("preset", "chosen"),
    [
        ("cat", ["walk", "trot", "gallop"]),
        ("dog", ["walk", "trot", "canter", "gallop"]),
        ("horse", ["walk", "trot", "canter", "gallop"]),
    ],
)
def test_an_animal_lists_its_gaits_slowest_first(preset, chosen):
    animal = describe_animal(rig_from(replace(purrform.Take().rig.source, preset=preset)))
    assert [gait.name for gait in animal.gaits if gait.chosen] == chosen
    assert [gear.gait for gear in animal.gears] == ["walk", "trot", "gallop"]
    slow, medium, fast = (gear.speed_from for gear in animal.gears)
    assert 0 == slow < medium < fast


def test_a_gait_with_a_new_name_gets_its_button_colour_and_help_line(idle_studio, new_page):
    def rename_the_trot(socket):
        def pass_on(text):
            message = json.loads(text.replace('"trot"', '"tölt"'))
            if message["type"] == "animal":
                message["gaits"] = [TOLT if g["name"] == "tölt" else g for g in message["gaits"]]
            socket.send(json.dumps(message))

        server = socket.connect_to_server()
        server.on_message(pass_on)
        socket.on_message(lambda text: server.send(text.replace('"tölt"', '"trot"')))

    purrform.save(purrform.Take().with_path(straight(8)), idle_studio.home / "take.purr")
    me = Person(page := new_page(**QUICK))
    page.route_web_socket("**/socket*", rename_the_trot)
    page.goto(idle_studio.start("take.purr").url)
    expect(page.get_by_role("list", name="Drawing speed")).to_contain_text("Tölt briskly")

    me.button("Path 1").click()
    me.button("Tölt", within="Gait").click()
    expect(me.button("Tölt", within="Gait")).to_have_attribute("aria-pressed", "true")
    span = page.locator(".gait.light", has_text="Tölt")
    expect(span).to_have_css("background-color", "rgb(240, 224, 208)")

    me.button("Help").click()
    colours = page.get_by_role("region", name="Colours")
    line = colours.locator("dl > div", has_text="Tölt")
    expect(line).to_contain_text("Ask an Icelander")
    expect(line.locator(".help-swatch")).to_have_css("background-color", "rgb(240, 224, 208)")
    expect(page.get_by_role("region", name="Steering keys")).to_contain_text("Walk, tölt, gallop")
    expect(colours).not_to_contain_text("Trot")


def test_a_species_file_from_the_page_changes_the_gaits(idle_studio, new_page):
    species = b'extends = "cat"\n[gaits.bound]\nlike = "gallop"\nband = [0.9, 1.0]\n'
    purrform.save(purrform.Take().with_path(straight(8)), idle_studio.home / "take.purr")
    me = Person(page := new_page(**QUICK))
    page.goto(idle_studio.start("take.purr").url)
    me.button("Path 1").click()
    stage_of(page).evaluate(DROP, ["hare.toml", list(species)])
    me.button("Animal").click()
    expect(me.button("hare.toml", within="Moves like")).to_have_attribute("aria-pressed", "true")
    me.button("Help").click()
    expect(page.get_by_role("region", name="Colours")).to_contain_text("Bound")
