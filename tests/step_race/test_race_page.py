"""The race's page, in a browser."""

import pytest
from playwright.sync_api import expect

import purrform

NAME = "</script><img src=x><!-- 李 /*data*/"


@pytest.fixture(scope="module")
def race(tmp_path_factory):
    path = tmp_path_factory.mktemp("race") / "race.html"
    vampire = purrform.make_sprites(character="vampire", cell=64)
    walkers = ["sample:cowgirl", "sample:vampire"]
    return path, purrform.race(walkers, path, names=[NAME], characters=[vampire] * 2)


@pytest.mark.parametrize("width", [360, 1280])
def test_it_plays_pauses_and_scrubs_offline(race, new_page, width):
    path, result = race
    page, requests = new_page(viewport={"width": width, "height": 700}), []
    page.on("request", lambda request: requests.append(request.url))
    page.goto(path.as_uri())
    scrubber, lanes = page.get_by_role("slider"), page.get_by_label("Competitors")
    expect(page.get_by_text("Synthetic data")).to_be_visible()
    expect(lanes.get_by_text(NAME, exact=True)).to_be_visible()
    expect(scrubber).not_to_have_value("0")
    page.get_by_role("button", name="Pause").click()
    expect(page.get_by_role("button", name="Play")).to_be_visible()

    scrubber.fill("600")
    expect(lanes.get_by_role("listitem").nth(1)).to_contain_text("sleeping")
    scrubber.press("End")
    winner, second = result.standings
    expect(page.get_by_role("banner")).to_contain_text(
        f"{winner.name} wins by {winner.steps - second.steps:,} steps!"
    )
    expect(lanes).to_contain_text(f"{second.steps:,}")
    assert page.evaluate("document.documentElement.scrollWidth") == width
    page.get_by_role("button", name="Replay").click()
    expect(page.get_by_role("banner")).not_to_contain_text("wins")
    assert [url for url in requests if not url.startswith("data:")] == [path.as_uri()]
