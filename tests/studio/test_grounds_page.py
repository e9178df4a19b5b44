"""Dropping a ground, sizing it and drawing on it, in a real browser."""

import grounds
import numpy as np
import pytest
from hands import SLOW, Person
from playwright.sync_api import expect
from widgets import DROP, PAINTED, picture, until

import purrform
from purrform import Block, Stage

TOP = 0.3  # metres


def fur(planes):
    """How many pixels are of the cat's ginger, which no unpainted ground has."""
    red, green, blue = planes
    return int(((red - green > 35) & (green - blue > 25)).sum())


def stray(points):
    """How far, seen from above, some points get from the line between their ends."""
    x, _, z = (points - points[0]).T
    return np.abs(x * z[-1] - z * x[-1]).max() / np.hypot(x[-1], z[-1])


@pytest.mark.parametrize("kind", ["blocks", "mesh"])
def test_a_straight_drag_across_a_platform_makes_a_straight_path(person_with, kind):
    stage = Stage([Block(x=0, z=1.2, length=0.9, width=6, height=TOP)])
    if kind == "mesh":
        platform = grounds.box((-2, 0, 0.3), (2, TOP, 1.2))
        stage = grounds.stage_of(grounds.floor(x=(-2, 2), z=(-2, 3.5)), platform)
    me = person_with(purrform.Take(stage=stage), paints=True)
    until(me.page, fur)
    me.draw(me.at(0.72, 0.5), (me.at(0.25, 0.42), 1.7 * SLOW))

    drawn, route = np.array(me.samples("path"))[:, 1:4], me.state["route"]
    assert set(drawn[:, 1].round(3)) == {0, TOP}
    assert stray(drawn) < 0.005
    points = np.reshape(route["points"], (-1, 3))
    assert [points[0, 1], points[:, 1].max(), points[-1, 1]] == pytest.approx([0, TOP, 0], abs=0.02)
    # The animal may square up a little to an edge that it meets at a slant.
    assert stray(points) < 0.1
    assert np.degrees(np.ptp(np.unwrap(route["headings"]))) < 30


def test_a_dropped_room_is_sized_and_drawn_in_through_its_ceiling(studio, new_page, tmp_path):
    walls = grounds.box((-2.5, 1, -2.5), (2.5, 3.5, 2.5))
    dais = grounds.box((-2.5, 1, 1), (2.5, 1.15, 2.5))
    file = grounds.write_stl(tmp_path / "room.stl", 100 * grounds.flipped(walls, 1), 100 * dais)
    me, fetched = Person(new_page(**PAINTED)), []
    me.page.on("request", lambda request: fetched.append(request.url))
    me.visit(studio.url).tool("Room")
    me.changes(lambda: me.stage.evaluate(DROP, [file.name, list(file.read_bytes())]))
    expect(me.page.get_by_text("it was read in centimetres")).to_be_visible()
    for unit, high in (("in", 6.35), ("cm", 2.5)):
        me.changes(me.button(unit).click)
        expect(me.page.get_by_text(f"and {high} m high")).to_be_visible()

    me.tool("Draw")
    me.wait_for_pictures()
    until(me.page, fur)
    me.draw(me.at(0.55, 0.55), (me.at(0.38, 0.52), SLOW))
    assert set(np.round(me.samples("path"), 3)[:, 2]) == {1, 1.15}
    assert me.state["route"]["points"][-2] == pytest.approx(1.15, abs=0.02)
    assert fur(picture(me.page))
    assert sum("ground.glb" in url for url in fetched) == 1


def test_a_steered_animal_is_kept_in_by_walls_and_gets_a_platform_on_its_floor(person_with):
    room = grounds.box((-1.6, 2, -1.6), (1.6, 4.5, 1.6))
    me = person_with(purrform.Take(stage=grounds.stage_of(room)), paints=True)
    until(me.page, fur)
    me.button("Top").click()  # so that forwards is square to a wall
    me.wait_for_pictures()
    me.page.keyboard.down("w")
    expect(me.page.get_by_text("Something is in the way")).to_be_visible()
    me.changes(lambda: me.page.keyboard.press("Enter"))
    steered = np.array(me.samples("path"))[:, 1:4]
    assert 0.5 < np.abs(steered[:, ::2]).max() < 1.5
    assert steered[:, 1] == pytest.approx(2, abs=1e-3)
    assert me.state["route"]["points"][-3:] == pytest.approx(steered[-1], abs=0.2)

    me.tool("Room")
    me.changes(me.button("Add platform").click)
    block = Block(**me.state["blocks"][0])
    assert 2.2 < block.height < 2.4
    assert np.abs(block.corners()[:, ::2]).max() < 1.6
    expect(me.page.get_by_text(f"{block.height - 2:.2f} m", exact=True)).to_be_visible()
