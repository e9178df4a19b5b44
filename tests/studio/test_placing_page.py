"""What is placed on the route plays there, through later edits, in a real browser."""

import numpy as np
import pytest
from performances import WAG, straight
from playwright.sync_api import expect
from widgets import drag, middle

import purrform
from purrform import Block, Stage

NEAR = 0.08  # metres


def line(*corners, seconds):
    times = np.linspace(0, seconds, 10 * seconds)
    knots = np.linspace(0, seconds, len(corners))
    xs, zs = (np.interp(times, knots, axis) for axis in np.transpose(corners))
    return purrform.curve_from_points(times, np.column_stack([xs, 0 * xs, zs]))


def linked():
    """Two paths along +X, with a link from 2 m to 5 m."""
    take = purrform.Take().with_path(line((0, 0), (2, 0), seconds=4))
    return take.with_path(line((5, 0), (7, 0), seconds=4), join="blend")


def floor_at(me, seconds):
    route = me.state["route"]
    times = route["step"] * np.arange(len(route["headings"]))
    return np.array([np.interp(seconds, times, route["points"][axis::3]) for axis in (0, 2)])


def time_at(me, x):
    route = me.state["route"]
    return route["step"] * int(np.argmax(np.array(route["points"][::3]) >= x))


def on_timeline(me, seconds):
    """The pixel of a time in the gait lane, once the scale has come to rest."""
    me.wait_for_pictures()
    paths = range(1, len(me.state["paths"]) + 1)
    first, *_, last = [me.button(f"Path {number}").bounding_box() for number in (1, *paths)]
    across = last["x"] + last["width"] - first["x"]
    return np.array([first["x"] + across * seconds / me.state["duration"], first["y"] + 4])


def choose_spot(me, seconds):
    me.page.mouse.click(*on_timeline(me, seconds))
    expect(me.page.get_by_role("group", name="Add here")).to_be_visible()


def add(me, name):
    me.changes(me.button(name, within="Add here").click)


def rewind(me):
    """What is added is played at once, and the camera may pan while it is."""
    for key in ("End", "Home"):
        me.page.keyboard.press(key)


def edit(me, act):
    """Do something that is previewed, and wait until it is made."""
    count = len(me.sent)
    act()

    def is_made():
        ends = [each["id"] for each in me.sent[count:] if each["type"] in ("release", "change")]
        return ends and me.latest.get("done", {}).get("id") == ends[-1]

    me.until(is_made)


def set_speed(me, doublings):
    edit(me, lambda: me.page.get_by_role("slider", name="Speed", exact=True).fill(str(doublings)))


def pin_of(control):
    return np.array(middle(control.locator("..")))


def jumps(me):
    return [jump for path in me.state["paths"] for jump in path["jumps"]]


def test_a_jump_a_pause_and_a_clip_keep_their_places_across_a_join(person_with):
    def places():
        clip = me.state["layers"][0]["clips"][0]
        times = [me.state["actions"][0]["time"], jumps(me)[0]["time"], clip["start"]]
        assert times == sorted(times)
        return [floor_at(me, time)[0] for time in times]

    me = person_with(linked().with_layer("tail-wag", WAG, at=0.5, name="Tail"))
    page = me.page
    choose_spot(me, time_at(me, 3.5))
    add(me, "Jump")
    choose_spot(me, time_at(me, 1.0))
    add(me, "Pause")
    rewind(me)
    way = on_timeline(me, time_at(me, 5.6)) - on_timeline(me, 0.5)
    edit(me, lambda: drag(page, me.button("Tail clip 1"), way[0]))
    placed, duration = places(), me.state["duration"]
    assert placed == pytest.approx([1.0, 3.5, 5.6], abs=NEAR)

    for x in (0.4, 6.6):
        choose_spot(me, time_at(me, x))
        set_speed(me, 0.8)
        assert places() == pytest.approx(placed, abs=NEAR)
    assert me.state["duration"] < duration - 2

    way = on_timeline(me, 1) - on_timeline(me, 0)
    edit(me, lambda: drag(page, page.get_by_role("slider", name="End of Pause action"), way[0]))
    assert me.state["actions"][0]["duration"] == pytest.approx(3, abs=0.1)
    me.button("Tail clip 1").click()
    me.changes(page.get_by_label("Stand until it is over").click)
    clip = me.state["layers"][0]["clips"][0]
    assert clip["stands"]
    assert floor_at(me, clip["start"] + clip["duration"])[0] == pytest.approx(placed[2], abs=NEAR)
    assert places() == pytest.approx(placed, abs=NEAR)


def test_pins_are_picked_and_dragged_on_a_link_and_across_its_joins(person_with):
    def pixel(x):
        """The floor is seen from above, so two pins give the place of any other."""
        near, far = map(pin_of, page.locator(".chip.action", has_text="Pant").all())
        ends = [pant["position"][0] for pant in me.state["actions"][:2]]
        return near + (far - near) * (x - ends[0]) / (ends[1] - ends[0])

    def pull(control, origin, x):
        me.wait_for_pictures()
        edit(me, lambda: drag(page, control, *(pixel(x) - pixel(origin))))

    take = linked()
    take = take.with_action("pant", at=0.0, duration=1).with_action("pant", at=13.5, duration=1)
    me = person_with(take)
    page = me.page
    me.button("Top").click()
    me.button("Frame everything").click()
    me.wait_for_pictures()
    page.mouse.click(*pixel(3.0))
    add(me, "Jump")
    rewind(me)
    (jump,) = jumps(me)
    assert jump["position"][0] == pytest.approx(3.0, abs=NEAR)
    for x in (4.2, 1.0, 6.0):
        pull(page.get_by_role("button", name="cm high"), jumps(me)[0]["position"][0], x)
        assert [(each["id"], each["position"][0]) for each in jumps(me)] == [
            (jump["id"], pytest.approx(x, abs=NEAR))
        ]

    me.button("Orbit").click()  # from here a jump has a ring on the ground, to move it by
    me.button("Frame everything").click()
    me.wait_for_pictures()
    ring, pant = me.button("Move the jump"), page.locator(".chip.action").first
    edit(me, lambda: drag(page, ring, *(0.5 * (pin_of(pant) - pin_of(ring)))))
    assert 1 < jumps(me)[0]["position"][0] < 5
    assert jumps(me)[0]["height"] == jump["height"]
    me.changes(lambda: page.keyboard.press("Delete"))

    me.button("Top").click()
    choose_spot(me, time_at(me, 1.0))
    add(me, "Pause")
    pull(page.locator(".chip.action", has_text="Pause"), 1.0, 3.5)
    assert me.state["actions"][2]["position"][0] == pytest.approx(3.5, abs=NEAR)
    page.keyboard.press("Delete")
    me.until(lambda: len(me.state["actions"]) == 2)

    def gait_at(x):
        time = time_at(me, x)
        return next(span["name"] for span in me.state["gaits"] if time < span["end"])

    choose_spot(me, time_at(me, 3.5))
    me.changes(me.button("Trot", within="Gait").click)
    assert [gait_at(x) for x in (1.0, 3.0, 4.5)] == ["walk", "trot", "trot"]
    page.get_by_label("From this spot onwards").check()
    me.changes(me.button("Walk", within="Gait").click)
    assert [gait_at(x) for x in (3.0, 4.5)] == ["trot", "walk"]


def test_a_spot_stays_on_the_floor_and_on_its_pass_through_edits(idle_studio, person_with):
    def sit_and_undo():
        add(me, "Sit")
        sit = me.state["actions"][-1]
        me.changes(lambda: me.page.keyboard.press("Control+z"))
        return sit

    # The first path crosses itself at (1, 0), and a link leads from (1, -1) to the second.
    loop = line((0, 0), (1, 0), (2, 0), (2, 1), (1, 1), (1, 0), (1, -1), seconds=12)
    take = (
        purrform.Take().with_path(loop).with_path(line((1, -3), (1, -4), seconds=2), join="blend")
    )
    me, other = person_with(take), idle_studio.connect()
    path, route = other.id_of("path"), me.state["route"]
    zs = np.array(route["points"][2::3])
    choose_spot(me, route["step"] * np.flatnonzero(zs > 0.01)[-1])
    set_speed(me, 1)
    me.changes(lambda: other.change("add_action", name="lie", time=0.5))
    me.changes(lambda: other.change("bend_path", path=path, along=0.0, x=-0.6, z=0.0))
    me.changes(lambda: other.change("edit_path", path=path, speed=0.7))
    me.changes(lambda: me.page.keyboard.press("Control+z"))
    furthest = route["step"] * np.argmax(me.state["route"]["points"][2::3])
    sit = sit_and_undo()
    assert sit["position"] == pytest.approx([1, 0, 0], abs=NEAR)
    assert sit["time"] > furthest

    zs = np.array(me.state["route"]["points"][2::3])
    choose_spot(me, route["step"] * np.argmax(zs < -2))
    set_speed(me, -1)
    me.changes(lambda: other.change("edit_path", path=path, speed=1.0))
    assert sit_and_undo()["position"] == pytest.approx([1, 0, -2], abs=NEAR)


def test_a_mark_is_dragged_typed_and_brought_within_reach(person_with):
    def mark():
        (only,) = me.state["marks"]
        return only

    me = person_with(purrform.Take().with_path(straight(8)))
    page, flag = me.page, me.button("Mark 1")
    choose_spot(me, 4.0)
    add(me, "Be here at…")
    added, aim = mark(), on_timeline(me, 6.0)
    way, began = aim[0] - on_timeline(me, added["due"])[0], middle(flag)[0]
    drag(page, flag, way, release=False)
    me.until(lambda: mark()["time"] > 5.9)
    me.wait_for_pictures()
    assert middle(flag)[0] == pytest.approx(began + way, abs=6)  # though the take is now longer
    edit(me, page.mouse.up)
    assert (mark()["due"], mark()["time"]) == pytest.approx((6, 6), abs=0.03)
    assert mark()["position"] == pytest.approx(added["position"], abs=0.02)
    expect(me.button("Be here at 0:06.0")).to_be_visible()
    me.changes(lambda: page.keyboard.press("Control+z"))
    assert mark() == added

    pin = page.locator(".mark-pin")
    choose_spot(me, 6.0)
    further = floor_at(me, 6.0)
    edit(me, lambda: drag(page, pin, *(pin_of(page.locator(".add-menu")) - pin_of(pin))))
    assert mark()["position"][::2] == pytest.approx(further, abs=NEAR)
    assert mark()["time"] == pytest.approx(added["due"], abs=0.03)

    field = page.get_by_role("textbox", name="Be here at")
    field.fill("soon")
    field.press("Enter")
    expect(page.get_by_text("Type a time")).to_be_visible()
    field.fill("0:00.2")
    me.changes(lambda: field.press("Enter"))
    expect(me.button("Mark 1, out of reach")).to_be_visible()
    earliest = mark()["time"]
    me.changes(page.get_by_role("button", name="Use 0:0").click)
    assert (mark()["due"], mark()["time"]) == pytest.approx((earliest, earliest), abs=0.03)
    flag.click()
    me.changes(lambda: page.keyboard.press("Delete"))
    assert me.state["marks"] == []


def test_a_look_is_aimed_and_timed_and_the_take_opens_and_closes_moving(person_with):
    def look():
        (only,) = me.state["looks"]
        return only

    def end_speeds():
        ends = [0, me.state["duration"] - 0.1]
        return [10 * (floor_at(me, time + 0.1) - floor_at(me, time))[1] for time in ends]

    stage = Stage([Block(-1, 3, 1, 1, 0.3)], Stage.playroom().post)
    me = person_with(purrform.Take(stage=stage).with_path(straight(8)))
    page = me.page
    at_the_playhead = me.button("Look at…", within="Add at the playhead")
    expect(at_the_playhead).to_be_hidden()  # until the take has a mark or a look
    choose_spot(me, 6.0)
    add(me, "Be here at…")
    # The playhead goes to the mark as that is selected, which is after the take has changed.
    expect(me.button("Mark 1")).to_have_attribute("aria-pressed", "true")
    rewind(me)
    page.keyboard.press("Shift+ArrowRight")
    me.changes(at_the_playhead.click)
    assert (look()["start"], look()["end"]) == pytest.approx((1, 3), abs=0.01)
    expect(page.get_by_role("img", name="The look's target")).to_have_text("Bird")
    rewind(me)
    second = (on_timeline(me, 1) - on_timeline(me, 0))[0]
    edit(me, lambda: drag(page, me.button("Look at bird"), second))
    edit(me, lambda: drag(page, page.get_by_role("slider", name="End of Look at bird"), second))
    assert (look()["start"], look()["end"]) == pytest.approx((2, 5), abs=0.03)

    me.changes(me.button("Platform", within="Look at").click)
    assert look()["target"] == {"kind": "block", "block": me.state["block_ids"][0]}
    me.button("Point", within="Look at").click()
    me.changes(lambda: page.mouse.click(*me.at(0.3, 0.7)))
    assert pin_of(me.button("The look's point")) == pytest.approx(me.at(0.3, 0.7), abs=3)
    picked = look()["position"]
    edit(me, lambda: page.get_by_role("slider", name="Height").fill("2"))
    assert np.subtract(look()["position"], picked) == pytest.approx([0, 0.47, 0], abs=0.03)
    raised = look()["position"]
    edit(me, lambda: drag(page, me.button("The look's point"), 0, -40))
    assert look()["position"][1] == pytest.approx(raised[1])
    assert np.linalg.norm(np.subtract(look()["position"], raised)) > 0.1
    me.changes(me.button("Delete").click)
    assert me.state["looks"] == []
    me.button("Mark 1").click()
    me.changes(me.button("Delete").click)

    assert max(end_speeds()) < 0.1
    me.button("Path 1").click()
    page.get_by_text("Fine-tune").click()
    for name in ("Start moving", "End moving"):
        me.changes(page.get_by_label(name).click)
        expect(page.get_by_label(name)).to_be_checked()
    assert end_speeds() == pytest.approx([0.5, 0.5], abs=0.1)
