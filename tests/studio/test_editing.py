"""Edits and strokes as a page makes them, on a real server."""

import json

import numpy as np
import pytest
from filings import autosaves, eventually, save

import purrform
from purrform.studio.drawn_path import drawn_to_the_bird
from purrform.studio.planned_take import new_take

TIMES = np.linspace(0, 8, 161)
LINE = np.linspace([2, 0, -2], [2, 0, 3], 161)
RAMP = {"x": 5, "z": 0, "length": 1, "width": 1, "height": 0, "far_height": 0.2, "heading": 0}
PARTS = {"path", "jump", "action", "block", "layer", "clip"}
WAG = [[t, 0.3 * np.sin(5 * t), 0.1 * t, 0, 0, 0, 0] for t in np.linspace(0, 1.5, 46)]


def act(client, start, samples=WAG, tool="tail-wag", leg=None, kind="record", rate=1, end=True):
    stroke = {"kind": kind, "tool": tool, "leg": leg, "joint": None, "start": start, "rate": rate}
    client.send("begin", stroke=stroke)
    client.send("wand", samples=samples)
    return client.ask("end", keep=True) if end else None


def seen(client):
    """The state, without its history."""
    return {k: v for k, v in client.state.items() if k not in ("revision", "undo", "redo")}


def activities(client):
    return {span["name"] for span in client.state["gaits"]}


def test_every_edit_does_what_it_says_and_undoes_and_redoes(client):
    def path():
        return client.state["paths"][0]

    def clip():
        return client.state["layers"][0]["clips"][0]

    client.draw(TIMES, LINE)
    act(client, 1.0)
    act(client, 1.5)
    sneak = client.latest["animal"]["styles"]["sneak"]
    edits = [
        ("bend_path", {"path": 0, "along": 0.25, "x": 2.6, "z": -0.8},
         lambda: max(client.state["route"]["points"][::3]) == pytest.approx(2.6, abs=0.1)),
        ("edit_path", {"path": 0, "speed": 2.4}, lambda: "trot" in activities(client)),
        ("force_gait", {"path": 0, "gait": "gallop"},
         lambda: "gallop" in activities(client) and path()["gait"] == "gallop"),
        ("force_gait", {"path": 0, "gait": None, "span": [2, 9]},
         lambda: {"gallop", "trot"} <= activities(client) and path()["gait"] == "mixed"),
        ("edit_path", {"path": 0, "style": sneak}, lambda: path()["style"] == sneak),
        ("add_jump", {"time": 3}, lambda: 0.15 < max(client.state["route"]["lifts"]) < 0.35),
        ("edit_jump", {"jump": 0, "height": 0.5},
         lambda: max(client.state["route"]["lifts"]) == pytest.approx(0.5, abs=0.08)),
        ("remove_jump", {"jump": 0}, lambda: "jump" not in activities(client)),
        ("add_action", {"name": "sit", "time": 2}, lambda: "sit" in activities(client)),
        ("edit_action", {"action": 0, "name": "lie", "time": 3},
         lambda: "lie" in activities(client)
         and client.state["actions"][0]["time"] == pytest.approx(3, abs=0.1)),
        ("remove_action", {"action": 0}, lambda: "lie" not in activities(client)),
        ("add_block", {"spec": RAMP}, lambda: client.state["blocks"][3] == RAMP),
        ("edit_block", {"block": 3, "spec": RAMP | {"x": 6}},
         lambda: client.state["blocks"][3]["x"] == 6),
        ("remove_block", {"block": 0}, lambda: len(client.state["blocks"]) == 3),
        ("set_post", {"spec": None}, lambda: client.look(1)["bird"] is None),
        ("edit_layer", {"layer": 0, "name": "<b>", "solo": True},
         lambda: client.state["layers"][0]["name"] == "<b>" and client.state["layers"][0]["solo"]),
        ("edit_clip", {"clip": 0, "start": 2, "trim": [0.5, 1]},
         lambda: (clip()["start"], clip()["duration"]) == pytest.approx((2, 0.5))),
        ("remove_layer", {"layer": 1}, lambda: len(client.state["layers"]) == 1),
        ("remove_clip", {"clip": 0}, lambda: not client.state["layers"]),
        ("remove_path", {"path": 0}, lambda: client.state["duration"] == 0),
    ]  # fmt: skip
    history = [seen(client)]
    for op, fields, holds in edits:
        ids = {kind: client.id_of(kind, fields[kind]) for kind in PARTS & fields.keys()}
        assert client.change(op, **fields | ids)["type"] == "done", op
        assert holds(), op
        history.append(seen(client))
    for state in reversed(history[:-1]):
        client.ask("undo")
        assert seen(client) == state
    for state in history[1:]:
        client.ask("redo")
        assert seen(client) == state


def test_a_jump_is_added_on_a_link_and_dragged_across_a_join_as_the_same_jump(client):
    def jumps():
        paths = client.state["paths"]
        return [(n, j["id"], j["position"][2]) for n, p in enumerate(paths) for j in p["jumps"]]

    def time_at(z):
        route = client.state["route"]
        return route["step"] * int(np.searchsorted(route["points"][2::3], z))

    client.draw(TIMES, LINE)
    client.draw(TIMES, LINE + np.array([0, 0, 8]), join="blend", jumps=[6.0])
    later = jumps()[0]
    added = client.change("add_jump", time=time_at(4.5))["added"]
    assert jumps() == [later, (1, added, pytest.approx(4.5, abs=0.06))]
    for path, z in ((0, 1.0), (1, 5.5), (1, 7.0)):
        client.change("edit_jump", jump=added, time=time_at(z))
        assert (path, added, pytest.approx(z, abs=0.06)) in jumps()
        assert later[:2] in [jump[:2] for jump in jumps()]


def test_marks_looks_and_ends_are_edited_and_a_look_follows_its_block(client):
    client.draw(TIMES, LINE)
    first, _, last = client.state["block_ids"]
    mark = client.change("add_mark", time=5.0)["added"]
    spot = client.state["marks"][0]["position"]
    client.change("edit_mark", mark=mark, due=3.0)
    client.change("set_ends", starts_moving=True)
    assert client.state["marks"][0]["time"] == pytest.approx(3, abs=0.01)
    assert client.look(3.0)["centre"] == pytest.approx(spot, abs=0.02)
    assert client.state["gaits"][0]["name"] != "stand"

    for block in (first, last):
        client.change("add_look", target={"kind": "block", "block": block}, start=1, end=2)
    assert "1 look went" in client.change("remove_block", block=first)["note"]
    (look,) = client.state["looks"]
    assert (look["target"]["block"], look["position"][2]) == (last, pytest.approx(4.7))
    client.change("edit_look", look=look["id"], end=2.5, target={"kind": "bird"})
    assert client.state["looks"][0]["end"] == pytest.approx(2.5)
    client.change("remove_look", look=look["id"])
    client.change("remove_mark", mark=mark)
    assert client.state["looks"] == client.state["marks"] == []


def test_a_clip_can_make_the_animal_stand_and_let_it_go_again(client):
    client.draw(TIMES, LINE)
    act(client, 3.0)
    before = client.state["duration"]
    client.change("edit_clip", clip=client.id_of("clip"), stands=True)
    assert client.state["layers"][0]["clips"][0]["stands"]
    assert client.state["duration"] > before + 1.5
    client.change("edit_clip", clip=client.id_of("clip"), stands=False)
    assert client.state["duration"] == before


def test_a_drag_undoes_as_one_and_each_move_starts_from_where_it_began(client):
    client.draw(TIMES, LINE)
    before, path = seen(client), client.state["paths"][0]
    along, middle = path["points"][2]["along"], path["points"][2]["position"]
    for x in (2.5, 3.0, middle[0]):
        edit = {"op": "bend_path", "path": path["id"], "along": along, "x": x, "z": middle[2]}
        assert client.ask("preview", edit=edit)["type"] == "done"
        assert client.state["undo"] == "Draw a path"
    client.ask("release", keep=True)
    assert client.state["undo"] == "Bend path"
    assert client.state["duration"] == pytest.approx(before["duration"], abs=0.02)
    client.ask("undo")
    assert seen(client) == before
    assert client.state["undo"] == "Draw a path"


@pytest.mark.parametrize("rate", [1, 0.25])
def test_a_recording_plays_back_as_it_looked_live(client, rate):
    client.draw(TIMES, LINE)
    plain = client.look(2 + 1.2 * rate)["rotations"]
    act(client, 2, WAG[:37], tool="leg-ik-local", leg="LF", rate=rate, end=False)
    live = client.look(2 + 1.2 * rate, hand=1.2)["rotations"]
    client.send("wand", samples=WAG[37:])
    client.ask("end", keep=True)
    assert np.abs(np.subtract(live, plain)).max() > 0.03
    assert client.look(2 + 1.2 * rate)["rotations"] == pytest.approx(live, abs=2e-3)
    assert client.state["layers"][0]["clips"][0]["duration"] == pytest.approx(1.5 * rate)


def test_a_rehearsal_moves_a_paused_animal_and_keeps_nothing(client):
    revision, still = client.state["revision"], client.look(0.2)["rotations"]
    act(client, 0.2, kind="rehearse", end=False)
    assert np.abs(np.subtract(client.look(0.2, hand=3.0)["rotations"], still)).max() > 0.05
    client.ask("end", keep=True)
    assert client.look(0.2)["rotations"] == still
    assert client.state["revision"] == revision


def test_the_bird_swings_when_a_rehearsing_paw_hits_it(client):
    x, y, z = purrform.Stage.playroom().post.perch(purrform.Stage.playroom())
    client.draw(TIMES[:61], np.linspace([x - 0.1, 0, z - 2], [x - 0.1, 0, z - 0.35], 61))
    end = client.state["duration"]
    assert client.look(end)["bird"]["position"] == pytest.approx([x, y, z], abs=1e-3)
    act(client, end, [[0] * 7], tool="leg-ik-local", leg="LF", kind="rehearse", end=False)
    swings = []
    for hand in np.arange(1, 90) / 60:
        reach = min(hand / 0.6, 1)
        left = 0.2 * reach - 0.3 * np.clip((hand - 0.7) / 0.2, 0, 1)
        client.send("wand", samples=[[hand, left, 0.3 * reach, 0.18 * reach, 0, 0, 0]])
        swings.append(np.subtract(client.look(end, hand=hand)["bird"]["position"], (x, y, z)))
    assert np.linalg.norm(swings, axis=1).max() > 0.05


def test_clips_share_a_layer_unless_they_overlap(client):
    client.draw(TIMES, LINE)
    for start in (1, 4, 4.5):
        act(client, start)
    assert [(each["name"], len(each["clips"])) for each in client.state["layers"]] == [
        ("Tail", 2),
        ("Tail 2", 1),
    ]


def test_drawing_on_waits_for_what_was_acted_at_the_end(client):
    client.draw(TIMES, LINE)
    end = client.state["duration"]
    act(client, end)
    done = client.draw(TIMES, LINE + np.array([0, 0, 5.2]), join="blend", jumps=[4.0])
    start = client.state["layers"][0]["clips"][0]["start"]
    during = [
        s["name"] for s in client.state["gaits"] if s["end"] > start and s["start"] < start + 1.5
    ]
    assert start == pytest.approx(end, abs=0.5)
    assert during == ["stand"]
    assert done["time"] == pytest.approx(8.5, abs=1)
    assert client.state["paths"][1]["jumps"][0]["position"][2] == pytest.approx(5.7, abs=0.1)


def test_acting_with_no_path_is_kept_when_one_is_drawn(client):
    act(client, 0)
    assert client.state["duration"] > 1.5
    client.draw(TIMES, LINE, join="blend")
    assert client.state["layers"][0]["clips"][0]["start"] == pytest.approx(0, abs=0.6)


def test_a_stroke_is_kept_when_its_page_goes_away(studio, client):
    other = studio.connect()
    act(other, 0, end=False)
    other.close()
    state = client.expect("state", where=lambda state: state["layers"])
    assert state["layers"][0]["clips"][0]["length"] == pytest.approx(1.5)


def test_an_edit_finds_its_subject_whatever_another_tab_has_done(studio, client):
    other = studio.connect()
    (first, second, _), last = other.state["block_ids"], other.state["blocks"][2]
    client.change("remove_block", block=first)
    assert "no longer" in other.change("remove_block", block=first)["text"]
    assert len(other.state["blocks"]) == 2
    other.change("remove_block", block=second)
    assert other.state["blocks"] == [last]


def test_ids_stay_with_their_parts_through_removals_and_undo(client):
    def parts():
        state = client.state
        jumps = [jump for path in state["paths"] for jump in path["jumps"]]
        clips = [clip for layer in state["layers"] for clip in layer["clips"]]
        return {
            **{each["id"]: round(each["position"][0]) for each in (*jumps, *state["actions"])},
            **{each["id"]: round(each["points"][0]["position"][0]) for each in state["paths"]},
            **{each["id"]: each["name"] for each in state["layers"]},
            **{each["id"]: each["length"] for each in clips},
        }

    for x in (2, 3):
        start = client.draw(TIMES, LINE + np.array([x - 2, 0, 0]), "separate", [5.0])["time"]
        client.change("add_action", name="sit", time=start + 2)
        act(client, start + 1, WAG[: 10 * x], tool=("spine", "tail-wag")[x - 2])
    act(client, 1.0, WAG[:15])  # on the first path, in a layer that outlasts it
    before, later = parts(), client.id_of("path", 1)
    answer = client.change("remove_path", path=client.id_of("path"))
    assert answer["note"].startswith("3 things went with that path: the clip in 'Back' at 1.0 s")
    assert "the sit at 2." in answer["note"]
    assert parts().items() < before.items()
    assert sorted(map(str, parts().values())) == sorted(["3"] * 3 + ["Tail", str(WAG[29][0])])
    assert client.id_of("path") == later
    client.ask("undo")
    assert parts() == before


def test_a_drag_is_in_no_file_until_it_is_let_go_and_outlasts_another_tabs_edit(studio, client):
    def drag(x):
        return client.ask(
            "preview", edit={"op": "edit_block", "block": last, "spec": RAMP | {"x": x}}
        )

    other, before = studio.connect(), client.state["blocks"]
    first, _, last = client.state["block_ids"]
    drag(6)
    assert save(studio, name="Midway") is None
    saved = purrform.load(studio.documents / "Purrform" / "Midway.purr")
    assert saved.stage == purrform.Stage.playroom()
    client.ask("release", keep=False)
    assert (client.state["blocks"], client.state["undo"]) == (before, None)

    drag(7)
    other.change("remove_block", block=first)
    client.ask("release", keep=True)
    assert client.state["blocks"] == [before[1], RAMP | {"x": 7}]
    client.ask("undo")
    assert client.state["blocks"] == before[1:]

    drag(8)
    client.close()
    other.expect("state", where=lambda state: state["blocks"][-1]["x"] == 8)
    assert other.expect("state")["blocks"] == before[1:]


def test_an_edit_that_changes_nothing_is_no_step_of_undo(client):
    client.draw(TIMES, LINE)
    assert client.change("edit_path", path=client.id_of("path"), speed=1)["type"] == "done"
    assert client.state["undo"] == "Draw a path"


def test_a_retake_is_acted_over_the_take_without_the_last_attempt(studio, client):
    client.draw(TIMES, LINE)
    plain = client.look(2)["rotations"]
    act(client, 1)
    acted, stroke = client.look(2)["rotations"], {"tool": "tail-wag", "leg": None, "joint": None}
    stroke |= {"kind": "record", "start": 1, "rate": 1, "replaces": client.id_of("clip")}
    client.send("begin", stroke=stroke)
    client.send("wand", samples=[[0] * 7])
    eventually(lambda: client.look(2, hand=1)["rotations"] == pytest.approx(plain, abs=1e-4))
    assert studio.connect().look(2)["rotations"] == acted != plain


def test_a_line_stops_at_an_edge_that_is_too_high_even_by_autosave(studio, client):
    wall = RAMP | {"x": 2, "z": 2, "length": 2, "width": 2, "height": 2, "far_height": None}
    client.change("add_block", spec=wall)
    done = client.draw(TIMES, LINE, jumps=[2.0, 7.0])
    assert "stops at an edge" in done["note"]
    assert client.state["route"]["points"][-3:] == pytest.approx([2, 0, 0.6], abs=0.15)

    # One that starts on top cannot be walked to, and cannot leave.
    done = client.draw(TIMES, LINE + np.array([0, 0, 3.6]), join="blend")
    assert (len(client.state["cuts"]), "stops at an edge" in done["note"]) == (1, True)
    assert client.state["route"]["points"][-3:] == pytest.approx([2, 2, 2.6], abs=0.15)

    client.send("begin", stroke={"kind": "path", "join": "separate"})
    client.send("wand", samples=np.column_stack([TIMES, LINE, 0 * LINE]).tolist())
    eventually(lambda: [len(purrform.load(each).paths) for each in autosaves(studio)] == [3])
    planned = purrform.plan(purrform.load(*autosaves(studio)))
    assert planned.track(planned.duration)[0][0] == pytest.approx([2, 0, 0.6], abs=0.15)


def test_bad_messages_get_an_error_and_change_nothing(client):
    client.draw(TIMES, LINE)
    before, path = client.state, client.id_of("path")
    bend = {"op": "bend_path", "path": path, "along": 99, "x": 0, "z": 0}
    wand = {"type": "wand", "samples": [[0.123456789] * 7] * 15_000}
    for text, words in [
        ("{", "cannot be read"),
        ("[" * 5000, "cannot be read"),
        (b"\x00\x01", "bytes"),
        ('{"type": "dance"}', "dance"),
        (json.dumps({"type": "change", "id": 1, "edit": bend}), "along"),
        ('{"type": "look", "time": NaN}', "time"),
        ('{"type": "look", "time": -1}', "time"),
        ('{"type": "wand", "samples": [[0, 0, 0, 0, 0, 0, 0]]}', "no stroke"),
        (json.dumps(wand), "1 MB"),
    ]:
        client.socket.send(text)
        assert words in client.expect("problem")["text"]
    for op, fields, words in [
        ("edit_path", {"path": 10**9, "speed": 2}, "path is no longer"),
        ("edit_path", {"path": path, "speed": 0}, "above 0"),
        ("edit_path", {"path": path, "speed": 1e-9}, "one hour"),
        ("remove_jump", {"jump": path}, "jump is no longer"),
        ("force_gait", {"path": path, "gait": "fly"}, "Choose from"),
        ("add_action", {"name": "fly", "time": 1}, "Choose from"),
        ("edit_clip", {"clip": path, "gain": 2}, "clip is no longer"),
    ]:
        assert words in client.change(op, **fields)["text"]
    act(client, 0, tool="wings", end=False)
    assert "no tool 'wings'" in client.expect("problem")["text"]
    assert client.look(2)["centre"][0] == pytest.approx(2, abs=0.01)
    assert client.state == before


def test_a_line_that_ends_by_the_bird_stops_where_a_paw_pointed_at_it_hits():
    take, random = new_take(), np.random.default_rng(4)
    perch = take.stage.post.perch(take.stage)
    for heading in np.linspace(-2.6, -0.5, 6):
        facing = np.array([np.sin(heading), 0, np.cos(heading)])
        end = (perch - 0.3 * facing + random.uniform(-0.12, 0.12, 3)) * (1, 0, 1)
        line = purrform.Recording(TIMES[:61], np.linspace(end - 1.2 * facing, end, 61))
        walked = take.with_path(drawn_to_the_bird(take, line))
        plan = purrform.plan(walked)
        joints = plan.pose(plan.duration).world()[0][0]
        gaps = {
            paw: perch - joints[take.rig.anatomy.legs[n].toes] for paw, n in (("LF", 1), ("RF", 3))
        }
        paw = min(gaps, key=lambda each: np.linalg.norm(gaps[each]))
        sweep = gaps[paw] * 0.4 / (1.5 * take.rig.hip_height)
        swat = purrform.curve_from_points([0, 0.5, 1], [0 * sweep, sweep, sweep + 0.1 * facing])
        acted = walked.with_layer("leg-ik-global", swat, leg=paw, at=plan.duration)
        assert paw in [hit.part for hit in purrform.plan(acted).hits()], heading

    far = purrform.Recording(TIMES, LINE)
    assert drawn_to_the_bird(take, far) is far
