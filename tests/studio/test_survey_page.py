"""The survey, taken in a real browser and then scored."""

import json

from filings import walk
from hands import Person
from playwright.sync_api import expect
from widgets import QUICK, button

import purrform
from purrform.study.questions import OVERALL, RATINGS
from purrform.study.records import PAIR_KEYS, Records


def test_a_survey_is_opt_in_outlasts_the_page_and_can_be_scored_and_erased(studio, new_page):
    folder = studio.documents / "Purrform" / "Survey"
    me = Person(page := new_page(**QUICK)).visit(studio.url)
    button(page, "Lessons").click()
    button(page, "Skip").click()
    expect(page.get_by_role("heading", name="A jump")).to_be_visible()
    button(page, "Survey").click()
    page.get_by_role("textbox").fill("<b>Ü</b>")
    assert not folder.exists()
    button(page, "Take part").click()
    expect(page.get_by_text("You are taking part as <b>Ü</b>.")).to_be_visible()
    expect(page.get_by_role("heading", name="Three gaits")).to_be_visible()

    def answer(number, keys):
        expect(page.get_by_text(f"Page {number} of")).to_be_visible()
        for key in [*keys, "Enter"]:
            page.keyboard.press(key)

    button(page, "Skip").click()
    answer(1, "8888")
    expect(page.get_by_text("Answer the marked ones")).to_be_visible()
    answer(1, "88")
    page.reload()
    button(page, "Lessons").click()
    button(page, "Survey").click()
    page.get_by_role("button", name="Three gaits 6 of 27").click()
    for number, keys in enumerate(["tttttt", "11111", "22222", "12121"], 2):
        answer(number, keys)
    expect(page.get_by_role("button", name="Three gaits Done")).to_be_visible()

    page.get_by_role("button", name="Purrform as a whole").click()
    for number, keys in enumerate(["000000", "666666", *["11111"] * 3, "543214"], 1):
        answer(number, keys)
    expect(page.get_by_role("button", name="Purrform as a whole Done")).to_be_visible()
    me.until(lambda: not any("unsent" in key for key in page.evaluate("Object.keys(localStorage)")))
    result = purrform.score_study(folder / "answers.csv")
    assert {task: each.mean for task, each in result.tasks.items()} == {"gaits": 90, "overall": 30}
    assert [each.mean for each in result.likert.values()] == [5, 4, 3, 2, 1, 4]  # q7 was left out

    button(page, "Erase my answers").click()
    expect(page.get_by_role("alert").filter(has_text="cannot be undone")).to_be_visible()
    button(page, "Erase them for good").click()
    expect(page.get_by_text("Your answers are erased")).to_be_visible()
    assert "Ü" not in (folder / "answers.csv").read_text("utf-8")
    assert json.loads((folder / "progress.json").read_text("utf-8")) == {}


def test_cancel_enrols_nobody_and_optional_questions_are_not_owed(studio, client, new_page):
    records = Records(studio.documents / "Purrform" / "Survey")
    records.keep("Ann", [(OVERALL, key, 1) for key in (*RATINGS, *PAIR_KEYS)])
    walk(client)
    me = Person(page := new_page(**QUICK)).visit(studio.url)
    button(page, "Lessons").click()
    button(page, "Survey").click()
    page.get_by_role("textbox").fill("Bob")
    button(page, "Take part").click()
    button(page, "Cancel").click()
    expect(page.get_by_role("dialog", name="Take part in a survey?")).to_be_visible()
    assert (records.given("Bob"), len(me.state["paths"])) == (None, 1)

    page.get_by_role("textbox").fill("Ann")
    button(page, "Take part").click()
    button(page, "Carry on").click()
    button(page, "Survey").click()
    expect(page.get_by_role("button", name="Purrform as a whole Done")).to_be_visible()
    page.get_by_role("button", name="Three gaits Not started").click()
    expect(page.get_by_role("radio").first).to_be_focused()
    me.press("é", "Digit2")  # AZERTY
    me.press("\N{CYRILLIC SMALL LETTER IE}", "KeyT")
    me.until(lambda: list(records.given("Ann").get("gaits", {}).values()) == [2, 10])
