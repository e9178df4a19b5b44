"""Files, as a person meets them in the browser."""

import math
import re
import time

import pytest
from filings import autosaves, walk
from playwright.sync_api import expect
from studios import PATIENCE
from widgets import QUICK

import purrform
from purrform.studio.files.autosave import Slot
from purrform.studio.files.documents import TakeFile
from purrform.studio.files.routes import SAMPLES

NAME = '<img src=x onerror="alert(1)"> & 猫'


def press(within, name):
    within.get_by_role("button", name=name, exact=True).click()


def test_a_take_is_saved_and_opened_again_under_a_name_that_stays_text(studio, page):
    walk(studio.connect())
    expect(page.get_by_text("Unsaved", exact=True)).to_be_visible()
    press(page, "New")
    press(page.get_by_role("dialog", name="Save your changes?"), "Save")
    page.get_by_role("textbox", name="Name").fill(NAME)
    page.keyboard.press("Enter")
    expect(page).to_have_title("Purrform")

    page.keyboard.press("Control+o")
    page.get_by_role("region", name="Your takes").get_by_role("button", name=NAME).click()
    expect(page).to_have_title(f"{NAME} \N{EN DASH} Purrform")
    expect(page.get_by_role("button", name="save as")).to_have_text(NAME)
    expect(page.get_by_text("Saved", exact=True)).to_be_visible()
    assert len(studio.connect().state["paths"]) == 1

    press(page, "Open")
    with page.expect_file_chooser() as chooser:
        press(page, "From this computer…")
    chooser.value.set_files(SAMPLES / "cat-nap.purr")
    expect(page.get_by_role("button", name="save as")).to_have_text("cat-nap")


def test_an_export_shows_progress_and_can_be_cancelled(studio, page):
    walk(studio.connect(), 60)
    press(page, "Export")
    press(page, "Export MP4")
    begun = re.compile(r"^0\.\d+")  # an export gives way to all else on the machine
    expect(page.get_by_role("progressbar")).to_have_attribute(
        "value", begun, timeout=1000 * PATIENCE
    )
    press(page, "Keep working")
    page.get_by_role("button", name=re.compile(r"Exporting \d+%")).click()
    press(page, "Cancel export")

    page.get_by_role("button", name="Purrform take").click()
    with page.expect_download() as download:
        press(page, "Export PURR")
    assert download.value.suggested_filename == "Untitled.purr"
    assert len(purrform.load(download.value.path()).paths) == 1

    press(page, "Export another")
    page.get_by_role("button", name="BVH motion").click()
    page.get_by_label("Only part of the take").check()
    page.get_by_label("From (s)").fill("1")
    page.get_by_label("To (s)").fill("2")
    with page.expect_download(timeout=1000 * PATIENCE) as download:
        press(page, "Export BVH")
    assert "Frames: 61\n" in download.value.path().read_text()


def test_a_take_is_recovered_after_the_server_is_killed_in_mid_stroke(studio, page):
    def drag(*places):
        box = page.get_by_role("main").bounding_box()
        for index, (x, y) in enumerate(places):
            page.mouse.move(box["x"] + x * box["width"], box["y"] + y * box["height"], steps=4)
            if index == 0:
                page.mouse.down()

    expect(page.get_by_text("Drag on the floor")).to_be_visible()
    drag((0.6, 0.55), (0.7, 0.6), (0.8, 0.55))
    page.mouse.up()
    expect(page.get_by_text("Unsaved", exact=True)).to_be_visible()
    (finished,) = studio.connect().state["paths"]
    drag((0.4, 0.65), (0.3, 0.6), (0.2, 0.65))
    time.sleep(2)  # the most work that may be lost
    studio.kill()
    page.goto("about:blank")
    page.mouse.up()

    page.goto(studio.start().url)
    press(page.get_by_role("region", name="Unsaved work from last time"), "Restore")
    expect(page.get_by_text("Unsaved", exact=True)).to_be_visible()
    first, unfinished = studio.connect().state["paths"]
    assert first["points"][0]["position"] == pytest.approx(
        finished["points"][0]["position"], abs=0.05
    )
    assert math.dist(*(unfinished["points"][n]["position"] for n in (0, -1))) > 0.3


def test_an_autosave_that_cannot_be_read_is_pointed_out(idle_studio, new_page):
    damaged = idle_studio.home / "autosave" / "unsaved-1" / "take.purr"
    damaged.parent.mkdir(parents=True)
    damaged.write_bytes(b"PK")
    page = new_page(**QUICK)
    page.goto(idle_studio.start().url)
    expect(page.get_by_text("An autosave cannot be read")).to_contain_text("unsaved-1")


def test_unsaved_work_goes_only_once_that_is_confirmed(idle_studio, new_page):
    for number in range(22):
        (folder := idle_studio.home / "autosave" / f"unsaved-{number}").mkdir(parents=True)
        slot = Slot(folder)
        slot.write(purrform.Take(), TakeFile(f"Try {number}"), 1.0, purrform.Take())
        slot.release()
    page = new_page(**QUICK)
    page.goto(idle_studio.start().url)
    offer = page.get_by_role("region", name="Unsaved work from last time")
    question = page.get_by_role("dialog", name="Discard this work?")
    press(offer, "Discard")
    expect(question).to_be_visible()
    page.keyboard.press("Enter")
    expect(question).to_be_hidden()
    assert len(autosaves(idle_studio)) == 22
    press(offer, "Discard")
    press(question, "Discard for good")
    expect(offer).to_be_hidden()

    press(page, "Open")
    rows = page.get_by_role("region", name="Unsaved work").get_by_role("listitem")
    expect(rows).to_have_count(21)
    press(page, "Discard Try 0")
    expect(question).to_contain_text("“Try 0”")
    assert len(autosaves(idle_studio)) == 21
    press(question, "Discard for good")
    expect(rows).to_have_count(20)
