"""Each lesson's goals are met by doing the thing, and not by nearly doing it."""

from dataclasses import replace

import numpy as np
import pytest
from playwright.sync_api import expect
from rigs import rerolled_cat
from widgets import QUICK, button

import purrform
from purrform import Block, Jump, Stage, Take
from purrform.studio.lessons import judge
from purrform.studio.planned_take import new_take, plan_take, playable
from purrform.take import edits


def gesture(keys):
    times = np.arange(0, max(keys) + 0.01, 0.02)
    columns = np.array(list(keys.values()), float).T
    points = np.column_stack([np.interp(times, list(keys), column) for column in columns])
    return purrform.curve_from_points(times, points)


def run(*stretches):
    """A straight path away from the playroom's things, by (metres a second, seconds)."""
    speeds, seconds = np.array([(0, 0), *stretches]).T
    places = np.outer((speeds * seconds).cumsum(), [0, 0, -1])
    return gesture(dict(zip(seconds.cumsum(), places, strict=True)))


def wave(size):
    return gesture({0: (0, 0, 0), 0.3: (size, 0, 0), 0.9: (-size, 0, 0), 1.2: (0, 0, 0)})


def lift(height):
    return gesture({0: (0, 0, 0), 0.6: (0, height, 0), 3: (0, height, 0)})


def swat(up=0.36, forward=0.2):
    return gesture({0: (0, 0, 0), 0.5: (0.2, up, forward), 1: (-0.2, up, forward), 1.4: (0, 0, 0)})


def goals(take, given=None):
    return {goal.name: goal for goal in judge(plan_take(take), given or Take(take.rig))}


def met(take, given=None):
    return {name for name, goal in goals(take, given).items() if goal.met}


def stroll():
    return new_take().with_path(run((0.6, 4)))


def go_to(take, spot, seconds=2.0):
    start = plan_take(take).plan.track([1e4])[0][0]
    return take.with_path(gesture({0: start, seconds: spot}))


def by_the_bird(take):
    return go_to(take, goals(take)["near"].spot)


def at_the_end(take, tool, wand, **options):
    return take.with_layer(tool, wand, at=plan_take(take).plan.duration, **options)


def test_a_new_take_meets_nothing():
    assert met(new_take()) == set()


@pytest.mark.parametrize(
    ("stretches", "expected"),
    [
        ([(0.6, 2)], {"walk"}),
        ([(0.6, 0.3)], set()),
        ([(1.5, 2)], {"trot"}),
        ([(4, 2)], {"gallop"}),
        ([(0.6, 2), (1.5, 2), (4, 2)], {"walk", "trot", "gallop"}),
    ],
)
def test_a_gait_must_be_kept_up_and_not_just_passed_through(stretches, expected):
    assert met(new_take().with_path(run(*stretches))) == expected


def test_a_jump_must_be_asked_for_and_made():
    assert "jump" in met(stroll().edit_path(0, jumps=(Jump(2.0),)))
    hairpin = new_take().with_path(gesture({0: (0, 0, 0), 2: (0, 0, -1), 4: (0.02, 0, 0)}))
    assert "jump" in met(hairpin.edit_path(0, jumps=(Jump(1.8),)))
    platform = Stage((Block(x=0, z=-3, length=1.9, width=0.8, height=0.4),))
    hopping = Take(stage=platform).with_path(run((1.4, 4)))
    assert "jump" in {span.name for span in purrform.plan(hopping).gaits}
    assert "jump" not in met(hopping)


@pytest.mark.parametrize(
    ("tool", "name"), [("tail-wag", "tail"), ("head-aim", "head"), ("path-translation", "mood")]
)
def test_happy_acting_must_show_while_it_walks(tool, name):
    take = stroll().with_layer(tool, wave(0.15), at=1.5)
    assert met(take) == {"walk", name}
    assert met(take.edit_layer(0, mute=True)) == {"walk"}
    assert met(take.edit_layer(0, weight=0.05)) == {"walk"}
    assert met(stroll().with_layer(tool, wave(0.005), at=1.5)) == {"walk"}
    late = at_the_end(stroll(), tool, wave(0.15))
    assert met(late) == {"walk"}
    assert name in met(late.edit_clip(0, 0, at=goals(late)[name].span[0]))


@pytest.mark.parametrize("style", ["happy", "sneak", "tired"])
def test_only_a_happy_style_is_a_happy_mood(style):
    assert ("mood" in met(stroll().edit_path(0, style=style))) == (style == "happy")


@pytest.mark.parametrize("start", [(0, 0, 0), (2, 0, 0.5), (-0.5, 0, -3), (-0.6, 0, 2.5)])
def test_from_the_marked_spot_a_paw_reaches_the_bird(start):
    away = new_take().with_path(gesture({0: np.add(start, (0.2, 0, 0)), 1: start}))
    assert "near" not in met(away)
    there = by_the_bird(away)
    assert met(there) & {"near", "hit"} == {"near"}
    assert goals(there)["near"].spot is None
    start = goals(there)["hit"].span[0]
    assert not purrform.plan(there).hits()
    assert "near" in met(there.with_layer("spine", lift(0.4), at=start))
    assert "hit" in met(there.with_layer("leg-ik-local", swat(), at=start, leg="LF"))


def test_near_misses_with_the_bird():
    there = by_the_bird(new_take())
    assert "hit" not in met(at_the_end(there, "leg-ik-local", swat(up=0.03), leg="LF"))
    assert "hit" not in met(at_the_end(there, "leg-ik-local", swat(), leg="LH"))

    perch = there.stage.post.perch(there.stage) * (1, 0, 1)
    past = new_take().with_path(gesture({0: perch - (0, 0, 1), 2: np.add(perch, (0, 0, 0.4))}))
    past = past.with_layer("leg-ik-local", wave(0.002), at=0.5, leg="LF", loops=2)
    assert purrform.plan(past).hits()
    assert not met(past) & {"near", "hit"}
    assert goals(Take().with_path(run((0.6, 1))))["near"].spot is None


def test_it_must_really_rear_and_swipe_while_it_is_up():
    up = at_the_end(stroll(), "spine", lift(0.35))
    assert met(up) == {"walk", "rear"}
    start, end = goals(up)["swipe"].span
    assert "swipe" in met(up.with_layer("leg-ik-local", swat(), at=start, leg="RF"))
    assert "swipe" not in met(up.with_layer("leg-ik-local", swat(), at=end + 1, leg="RF"))
    assert "swipe" not in met(up.with_layer("leg-ik-local", wave(0.005), at=start, leg="RF"))
    assert "swipe" not in met(up.with_layer("leg-ik-local", swat(), at=start, leg="RH"))

    assert "rear" not in met(at_the_end(stroll(), "spine", lift(0.12)))
    assert "rear" not in met(stroll().with_layer("spine", lift(0.35), at=0.6))
    assert "rear" in met(playable(new_take()).with_layer("spine", lift(0.35)))


def everything():
    take = new_take().with_path(run((0.6, 2), (1.5, 2), (4, 1.5)), jumps=[Jump(3)], style="happy")
    take = take.with_layer("tail-wag", wave(0.15), at=1).with_layer("head-aim", wave(0.15), at=1)
    take = go_to(take, goals(take)["near"].spot, 8)
    take = at_the_end(take, "leg-ik-local", swat(), leg="LF")
    take = take.with_layer("spine", lift(0.35), at=goals(take)["rear"].span[0])
    return take.with_layer("leg-ik-local", swat(), at=goals(take)["swipe"].span[0], leg="RF")


def test_what_came_with_a_take_does_not_count_but_what_is_added_does():
    sample = everything()
    assert met(sample) == set(goals(sample))
    assert met(sample, sample) == set()
    assert met(sample.edit_layer(0, weight=1.2), sample) == set()
    assert met(sample.with_layer("tail-wag", wave(0.2), at=3), sample) == {"tail"}
    jumpier = sample.edit_path(0, jumps=(*sample.paths[0].jumps, Jump(1)))
    assert met(jumpier, sample) == {"jump"}
    assert "jump" not in met(edits.bend(sample, 0, 1, np.array([0.3, 0.0])), sample)


def test_a_larger_animal_is_judged_by_its_own_size(tmp_path):
    rig = purrform.load_rig(rerolled_cat(tmp_path, scale=3))
    room = Stage(post=purrform.Post(-3, 2, np.pi / 2, height=1.86, arm=1.14, string=1.05))
    take = Take(rig, room)
    take = go_to(take, goals(take)["near"].spot, 3)
    take = take.with_layer("tail-wag", wave(0.15), at=1, speed=0.6)
    take = at_the_end(take, "leg-ik-local", swat(), leg="LF", speed=0.6)
    take = at_the_end(take, "spine", lift(0.35))
    assert met(take) == {"walk", "tail", "near", "hit", "rear"}


def test_an_animal_with_no_tail_is_not_asked_to_wag():
    staged = plan_take(stroll())
    rig = staged.take.rig
    manx = Take(replace(rig, anatomy=replace(rig.anatomy, tail=())))
    assert "tail" not in {goal.name for goal in judge(replace(staged, take=manx), manx)}


def test_pages_are_told_after_each_change(idle_studio):
    def verdict():
        told = client.expect("goals", where=lambda m: m["revision"] == client.state["revision"])
        return {goal["name"] for goal in told["goals"] if goal["met"]}

    purrform.save(stroll(), idle_studio.home / "walk.purr")
    client = idle_studio.start("walk.purr").connect()
    assert verdict() == set()
    client.change("add_jump", time=2.5)
    assert verdict() == {"jump"}
    client.ask("undo")
    assert verdict() == set()


def test_restored_work_is_still_the_users_own(idle_studio, new_page):
    studio, trot = idle_studio, run((1.4, 3))
    purrform.save(stroll(), studio.home / "walk.purr")
    studio.start("walk.purr").connect().draw(trot.times, trot.positions, join="separate")
    assert studio.stop() == 0
    studio.kill()
    page = new_page(**QUICK)
    page.goto(studio.start().url)
    button(page, "Restore").click()
    button(page, "Lessons").click()
    expect(page.get_by_role("img", name="Trot: done")).to_be_visible()
    expect(page.get_by_role("img", name="Walk: to do")).to_be_visible()  # it came with the take


def test_the_card_keeps_its_ticks_through_an_undo_and_a_reload(page, client):
    card, walk = page.get_by_role("region", name="Lesson"), run((0.6, 4))
    expect(page.get_by_role("button", name="Lessons", exact=True)).to_be_visible()
    expect(card).to_be_hidden()
    client.draw(walk.times, walk.positions)
    page.get_by_role("button", name="Try five short lessons").click()
    expect(card.get_by_role("img", name="Walk: done")).to_be_visible()
    expect(card.get_by_role("img", name="Trot: to do")).to_be_visible()

    card.get_by_role("button", name="Skip").click()
    client.change("add_jump", time=2.5)
    expect(card.get_by_text("Well done!")).to_be_visible()
    client.ask("undo")
    client.ask("undo")
    page.reload()
    page.get_by_role("button", name="Lessons", exact=True).click()
    expect(card.get_by_role("img", name="Walk: done")).to_be_visible()
    expect(card.get_by_role("button", name="Lesson 2: A jump, done")).to_be_visible()
    card.get_by_role("button", name="Lesson 4").click()
    expect(page.get_by_role("img", name="Stop here")).to_be_visible()
