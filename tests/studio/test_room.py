"""The Room tool and the help sheet, worked by pointer and keys in a real browser."""

import math

import numpy as np
import pytest
from playwright.sync_api import expect
from widgets import QUICK, becomes, button, drag, middle

import purrform


def last(state):
    return state["blocks"][-1]


def test_arranging_the_room(idle_studio, new_page):
    platform = purrform.Block(x=0.2, z=1.4, length=1.0, width=1.2, height=0.237, heading=0.3)
    ramp = purrform.Block(-0.3, 0.1, length=0.8, width=0.6, height=0, far_height=0.1, heading=0.6)
    take = purrform.Take(stage=purrform.Stage([platform, ramp]))
    purrform.save(take, idle_studio.home / "take.purr")
    client = idle_studio.start("take.purr").connect()
    page = new_page(**QUICK)
    page.goto(idle_studio.url)
    button(page, "Room").click()
    button(page, "Top").click()

    button(page, "Select next").click()
    button(page, "Move platform").hover()
    button(page, "Select next").click()
    button(page, "Move ramp").hover()
    held = middle(button(page, "Move ramp"))
    top = middle(button(page, "Resize ramp: high end"))
    button(page, "Select next").click()
    edge = middle(button(page, "Resize platform: near end"))

    # Taken by its body, and dropped askew and a little short, it must join without a gap or a lip.
    page.mouse.move(*held)
    page.mouse.down()
    page.mouse.move(*(np.add(held, np.subtract(edge, top)) + 3), steps=2)
    page.mouse.up()
    way = np.array([math.sin(0.3), math.cos(0.3)])
    x, z = np.array([0.2, 1.4]) - 0.9 * way
    joined = {"x": x, "z": z, "length": 0.8, "width": 0.6, "height": 0, "heading": 0.3}
    becomes(client, last, pytest.approx(joined | {"far_height": 0.237}, abs=1e-12))

    page.keyboard.press("ArrowUp")
    becomes(
        client, lambda state: math.dist((x, z), (last(state)["x"], last(state)["z"])) > 0.03, True
    )
    page.keyboard.press("ArrowDown")
    becomes(
        client, lambda state: (last(state)["x"], last(state)["z"]), pytest.approx((x, z), abs=1e-12)
    )
    drag(page, button(page, "Raise ramp"), 0, -30)
    becomes(client, lambda state: last(state)["far_height"] > 0.3, True)
    low, centre = (middle(button(page, name)) for name in ("Resize ramp: low end", "Move ramp"))
    drag(page, button(page, "Resize ramp: low end"), *np.subtract(low, centre))
    becomes(client, lambda state: last(state)["length"], pytest.approx(1.2, abs=0.08))
    assert (last(client.state)["x"], last(client.state)["z"]) == pytest.approx(
        (x, z) - 0.2 * way, abs=0.05
    )
    button(page, "Turn ramp").press("Shift+ArrowLeft")
    becomes(client, lambda state: last(state)["heading"], pytest.approx(0.3 + math.pi / 2))
    page.get_by_role("region", name="Ramp").get_by_role("button", name="Delete").click()
    becomes(client, lambda state: len(state["blocks"]), 1)

    button(page, "Add ramp").click()
    expect(button(page, "Move ramp")).to_be_in_viewport()
    button(page, "Add post").click()
    expect(button(page, "Move post")).to_be_in_viewport()
    expect(button(page, "Add post")).to_have_count(0)
    becomes(client, lambda state: state["post"] is not None, True)
    new, post = purrform.Block(**last(client.state)), client.state["post"]
    assert new.far_height == platform.height
    assert not purrform.Stage([platform]).height(new.corners()[:, ::2]).any()
    assert purrform.Stage([platform, new]).height(np.array([post["x"], post["z"]])) == 0
    page.get_by_role("slider", name="Height").press("End")
    becomes(client, lambda state: state["post"]["height"] > 2 * post["height"], True)

    page.keyboard.press("?")
    sheet = page.get_by_role("dialog", name="Help")
    expect(sheet.get_by_role("region", name="Play keys")).to_contain_text("Back a secondShift←")
    expect(sheet.get_by_role("region", name="View keys")).to_contain_text("Zoom in+")
    assert sheet.evaluate("sheet => sheet.scrollHeight <= sheet.clientHeight")
    page.keyboard.press("Escape")
    expect(sheet).to_have_count(0)


def test_a_platform_is_not_held_back_by_the_ramps_that_it_carries(studio, client, new_page):
    def height(state):
        return state["blocks"][1]["height"]

    page = new_page(**QUICK)
    page.goto(studio.url)
    button(page, "Room").click()
    for _ in range(2):
        button(page, "Select next").click()
    button(page, "Frame everything").click()
    button(page, "Raise platform").hover()
    x, y = middle(button(page, "Raise platform"))
    page.mouse.down()
    for pixels in (20, 23):  # the second move is within a snap of where the first left the ramps
        least = height(client.state) + 1e-3
        page.mouse.move(x, y - pixels)
        becomes(client, lambda state, least=least: height(state) > least, True)
    page.mouse.up()
    up, platform, down = client.state["blocks"]
    assert up["far_height"] == platform["height"] == down["height"]
