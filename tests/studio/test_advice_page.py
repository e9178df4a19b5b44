"""Notes and their controls, the race, and a user's drawings, as a person meets them."""

import io
import re

import numpy as np
import pytest
from beasts import beast
from doodles import doodles, gridded, saved
from playwright.sync_api import expect
from widgets import DROP, QUICK, becomes, button, covered, stage_of

FLAG = re.compile(r"--[a-z]")


@pytest.fixture
def page(studio, new_page):
    page = new_page(**QUICK, viewport={"width": 800, "height": 600}, timezone_id="Europe/Paris")
    page.goto(studio.url)
    return page


def drop(target, name, content):
    target.evaluate(DROP, [name, list(content if isinstance(content, bytes) else content.encode())])


def png(image):
    image.save(data := io.BytesIO(), "PNG")
    return data.getvalue()


def choose(page, label, files):
    with page.expect_file_chooser() as chooser:
        button(page, label).click()
    chooser.value.set_files(files)


def span(state):
    """Metres that the route covers, along X and Z."""
    return np.ptp([point["position"] for point in state["paths"][0]["points"]], axis=0)[::2].round()


def test_a_curve_is_read_again_by_the_controls_of_its_notes(page, client, page_errors):
    drop(stage_of(page), "up.csv", "t,x,y,z\n" + "".join(f"{n},1,{n},1\n" for n in range(5)))
    expect(button(page, "Read with z up")).to_be_visible()
    expect(page.locator("body")).not_to_contain_text(FLAG)
    button(page, "Read with z up").click()
    becomes(client, lambda state: bool(state["paths"]) and span(state).tolist(), [0, 4])

    drop(stage_of(page), "far.csv", "t,x,y\n0,0,0\n5,90000,0\n")
    dialog = page.get_by_role("dialog", name="The curve needs a setting")
    expect(dialog).to_contain_text("90 km long")
    expect(dialog).not_to_contain_text(FLAG)
    assert "400" in page_errors.pop()
    dialog.get_by_label("Metres to a unit").fill("0.0001")
    page.keyboard.press("Enter")
    becomes(client, lambda state: span(state).tolist(), [9, 0])


def test_step_files_add_up_and_their_doubts_are_controls(page, tmp_path):
    button(page, "Sprites").click()
    button(page, "Race").click()
    dialog = page.get_by_role("dialog", name="Race")
    standings = dialog.get_by_role("region", name="Result").get_by_role("listitem")
    drop(dialog, "steps.csv", "time,steps\n03/04/2024 07:00,100\n03/04/2024 08:00,50")
    expect(button(page, "4 March 2024")).to_be_visible()
    expect(dialog).not_to_contain_text(FLAG)
    button(page, "3 April 2024").click()
    expect(standings).to_have_text(["steps 150 steps on 3 April 2024"])

    drop(dialog, "steps.csv", "time,steps\n2024-04-03T10:00Z,200\n2024-04-02T23:00Z,20")
    expect(standings).to_have_text([re.compile("200 steps"), re.compile("150 steps")])
    expect(dialog).not_to_contain_text(FLAG)
    dialog.get_by_label("Time zone").select_option("Europe/Paris")
    expect(standings.first).to_contain_text("220 steps on 3 April 2024")

    (tmp_path / "Cy").mkdir()
    for day in (2, 3):
        text = f"time,steps\n07:00,{day}00\n08:00,{day}00"
        (tmp_path / "Cy" / f"2024-04-0{day}.csv").write_text(text)
    choose(page, "Choose a folder", tmp_path / "Cy")
    expect(standings).to_have_count(3)
    expect(standings.first).to_have_text("Cy 600 steps on 3 April 2024")
    for name in ("steps.csv", "steps 2.csv"):
        button(page, f"Remove {name}").click()
    expect(standings).to_have_count(1)
    dialog.get_by_label("Race another day").fill("2024-04-02")
    expect(standings).to_have_text(["Cy 400 steps on 2 April 2024"])


def test_each_character_keeps_its_own_drawings_and_all_share_the_settings(page, tmp_path):
    button(page, "Sprites").click()
    side, put_back = page.get_by_label("Sprite settings"), button(page, "Put back pose 6")
    stage, sets = page.locator(".sprites-stage"), page.get_by_label("Your drawings")
    button(side, "48").click()
    side.get_by_label("Cartoon cues").uncheck()
    drop(button(page, "Replace pose 6"), "mine.png", png(doodles()[0]))
    expect(put_back).to_be_visible()
    assert covered(page, ".sprites-bar button, .sprites-bar input, .top button, aside button") == []
    assert page.get_by_label("Time of day").bounding_box()["width"] > 100
    caption = page.locator(".clock-caption").bounding_box()
    for hour in page.locator("[data-pose]").all():
        box = hour.bounding_box()
        sides = (("x", "width"), ("y", "height"))
        assert any(box[at] > caption[at] + caption[size] for at, size in sides)

    drop(stage, "First.png", png(gridded(doodles(), 4)))
    expect(sets).to_have_text("First")
    expect(put_back).to_be_hidden()
    drop(button(page, "Replace pose 6"), "mine.png", png(doodles()[0]))
    expect(put_back).to_be_visible()
    button(page, "Choose other drawings").click()
    saved(tmp_path / "Second")
    choose(page, "Choose a folder", tmp_path / "Second")
    expect(sets.get_by_role("option")).to_have_text(["First", "Second"])
    expect(put_back).to_be_hidden()
    expect(button(side, "48")).to_have_attribute("aria-pressed", "true")

    button(page, "Delete these drawings").click()
    button(page.get_by_role("dialog"), "Delete").click()
    expect(sets.get_by_role("option")).to_have_text(["First"])
    expect(put_back).to_be_visible()

    button(side, "Cat").click()
    expect(side.get_by_label("Cartoon cues")).not_to_be_checked()
    expect(sets).to_be_hidden()
    expect(put_back).to_be_visible()
    drop(stage, "Husky.glb", beast(tmp_path).path.read_bytes())
    expect(page.get_by_role("region", name="Husky")).to_be_visible()
    button(page, "Sprites").click()
    expect(button(side, "Husky")).to_have_attribute("aria-pressed", "true")
    expect(put_back).to_be_hidden()
