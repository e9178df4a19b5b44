"""Another animal, as a person meets it in the browser."""

import json
import zipfile

import numpy as np
from beasts import beast
from filings import walk
from hands import Person
from playwright.sync_api import expect
from widgets import DROP, PAINTED, covered, until

import purrform
from purrform.rig.loader import map_of


def purple(planes):
    """Where the tail's colour is, as shares of the stage."""
    red, green, blue = planes
    return np.argwhere((blue - green > 70) & (red - green > 25))[:, ::-1] / (800, 480)


def test_a_dropped_animal_is_coloured_corrected_and_exported(
    studio, new_page, page_errors, tmp_path
):
    walk(studio.connect(), 3)
    me = Person(page := new_page(**PAINTED)).visit(studio.url)
    horse = beast(tmp_path, "horse", bones=3, rolls=1, skins=2, tail=3)
    me.changes(lambda: me.stage.evaluate(DROP, ["&lt;Horse.glb", list(horse.path.read_bytes())]))
    panel = page.get_by_role("region", name="&lt;Horse")
    expect(panel.get_by_label("Hip height")).to_have_value("1.35")
    expect(panel.get_by_role("heading")).to_have_text("&lt;Horse")
    me.button("Side").click()  # from the front, the legs hide the tail
    me.button("Tail", within="Parts").click()
    until(page, lambda planes: len(purple(planes)) > 100)

    me.changes(me.button("It has no tail").click)
    until(page, lambda planes: len(purple(planes)) == 0)
    expect(page.get_by_role("navigation").get_by_role("button", name="Tail")).to_be_disabled()
    page.keyboard.press("1")
    expect(page.get_by_text("This animal has no tail")).to_be_visible()

    me.changes(me.button("Undo").click)
    tail = purple(until(page, lambda planes: len(purple(planes)) > 100))
    middle = tail[np.linalg.norm(tail - tail.mean(0), axis=1).argmin()]
    me.button("Head", within="Parts").click()
    me.changes(lambda: page.mouse.click(*me.at(*middle)))
    heads = [joint["name"] for joint in me.latest["animal"]["joints"] if joint["limb"] == "head"]
    assert "tail2" in heads
    me.changes(me.button("Undo").click)

    me.stage.evaluate(DROP, ["Broken.glb", list(b"glTF")])
    expect(page.get_by_role("alert")).to_contain_text("Broken.glb is not valid glTF")
    assert "400" in page_errors.pop()

    me.button("Export").click()
    page.get_by_role("button", name="Game loop").click()
    me.button("In place").click()
    with page.expect_download(timeout=120_000) as download:
        me.button("Export loop").click()
    with zipfile.ZipFile(download.value.path()) as archive:
        model, sheet = archive.namelist()
        assert (model, sheet) == ("Untitled loop in place.glb", "Untitled loop in place.json")
        assert json.loads(archive.read(sheet))["in_place"]


def test_the_panel_in_a_small_window_keeps_the_focus_and_an_edited_map(
    idle_studio, person_with, page_errors, tmp_path
):
    def spine():
        return json.loads(idle_studio.fetch(idle_studio.address("/api/animal/map")).body)["spine"]

    rig = purrform.load_rig(beast(tmp_path, "horse", tail=3).path)
    me = person_with(purrform.Take(rig), viewport={"width": 800, "height": 600})
    page, anatomy = me.page, map_of(rig)
    del anatomy["spine"][1]
    me.changes(lambda: me.stage.evaluate(DROP, ["map.json", list(json.dumps(anatomy).encode())]))
    edited = spine()
    assert len(edited) == len(anatomy["spine"])
    expect(page.get_by_role("group", name="Animal")).to_have_attribute("aria-busy", "false")
    assert covered(page, ".stage :is(button, input, select), .toolbar button") == []

    height = page.get_by_label("Hip height")
    height.focus()
    for _ in range(3):  # a held key, which repeats
        page.keyboard.down("ArrowUp")
    page.keyboard.up("ArrowUp")
    page.keyboard.press("ArrowUp")
    me.until(lambda: abs(me.latest["animal"]["hip_height"] - 1.39) < 1e-3)
    expect(page.get_by_role("group", name="Animal")).to_have_attribute("aria-busy", "false")
    expect(height).to_be_focused()
    for metres in ("1.38", "1.35"):
        page.keyboard.press("Control+z")
        expect(height).to_have_value(metres)

    me.button("Tail", within="Parts").click()
    me.changes(me.button("It has no tail").click)
    assert ("tail" in me.latest["animal"]["lacks"], spine()) == (True, edited)
    me.button("Turn it round").click()
    expect(page.get_by_role("dialog")).to_contain_text("what its map says of the spine")
    assert ("409" in page_errors.pop(), spine()) == (True, edited)
    me.changes(me.button("Replace").click)
    assert spine() != edited

    height.fill("5000")
    height.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("not possible")
    assert "400" in page_errors.pop()
    me.button("Undo").click()
    expect(page.get_by_role("alert")).to_have_count(0)
    assert spine() == edited


def test_a_species_is_picked_shown_in_motion_and_undone(person_with, tmp_path):
    def chosen():
        return page.get_by_role("group", name="Moves like").get_by_role("button", pressed=True)

    def away():
        return np.linalg.norm(me.latest["frame"]["centre"]) / me.latest["animal"]["hip_height"]

    me = person_with(purrform.Take())
    page, horse = me.page, beast(tmp_path, "horse", unit=4, mapped=True)
    me.changes(lambda: me.stage.evaluate(DROP, ["Pony.glb", list(horse.path.read_bytes())]))
    expect(page.get_by_role("group", name="Moves like").get_by_role("button")).to_have_count(14)
    expect(chosen()).to_have_accessible_name("Horse (guessed)")
    expect(page.get_by_label("Hip height")).to_have_value("1.25")
    me.changes(me.button("Keep its own size").click)
    expect(page.get_by_label("Hip height")).to_have_value("5.4")
    expect(me.button("Keep its own size")).to_have_count(0)

    model = me.latest["animal"]["model"]
    me.changes(me.button("Elephant").click)
    me.until(lambda: away() > 1)
    assert "amble" in [gait["name"] for gait in me.latest["animal"]["gaits"]]
    assert (me.latest["animal"]["model"], me.state["paths"]) == (model, [])
    expect(chosen()).to_have_accessible_name("Elephant")

    me.changes(me.button("Undo").click)
    expect(chosen()).to_have_accessible_name("Horse (guessed)")
    assert me.state["undo"] == "Change height"
    me.button("Done").click()
    me.until(lambda: away() < 0.01)
