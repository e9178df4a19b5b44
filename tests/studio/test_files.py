"""Opening and saving, through the routes of one running studio."""

import os

import pytest
from filings import library, post, save, status, upload, walk

import purrform
from purrform.studio.files import places, routes

CURVE = b"time,x,y\n0,0,0\n1,0.5,0\n2,1,0\n3,1.5,0\n"


@pytest.fixture(scope="module")
def running(shared_studio):
    assert library(shared_studio)["takes"] == []
    assert not (shared_studio.documents / "Purrform").exists()  # until something is saved
    return shared_studio


@pytest.fixture
def studio(running):
    assert post(running, "open", source="new", discard=True) is None
    return running


@pytest.fixture
def folder(studio):
    return studio.documents / "Purrform"


@pytest.mark.parametrize(
    "name",
    [
        "Walk",
        "猫の散歩 🐈",
        "../../up",
        "/etc/x",
        "C:\\x",
        "<b>?</b>",
        ".dot",
        "nul",
        "50%2F",
        "a\0b",
    ],
)
def test_any_name_is_one_plain_file_in_the_folder_and_comes_back(name):
    path = places.file_for(name)
    assert path.parent == places.takes_folder()
    assert not set(path.name) & set('<>:"/\\|?*\0')
    assert not path.name.lower().startswith((".", "nul."))
    assert places.name_of(path) == name


def test_a_new_take_needs_a_name_and_then_saves_back_to_it(studio, client, folder):
    walk(client)
    assert status(studio)["unsaved"]
    assert save(studio)["question"] == "unnamed"
    assert "needs a name" in save(studio, name="  ")["text"]
    assert "too long" in save(studio, name="猫" * 100)["text"]
    assert save(studio, name="First.purr") is None
    walk(client)
    assert save(studio) is None
    assert len(purrform.load(folder / "First.purr").paths) == 2
    assert (status(studio)["name"], status(studio)["unsaved"]) == ("First", False)
    client.ask("undo")
    assert status(studio)["unsaved"]
    client.ask("redo")
    assert not status(studio)["unsaved"]


def test_another_take_is_overwritten_only_when_asked(studio, client, folder):
    save(studio, name="Taken")
    post(studio, "open", source="new")
    walk(client)
    assert save(studio, name="Taken")["question"] == "exists"
    assert not purrform.load(folder / "Taken.purr").paths
    assert save(studio, name="Taken", overwrite=True) is None
    assert purrform.load(folder / "Taken.purr").paths


def test_a_change_by_something_else_is_noticed(studio, client, folder):
    walk(client)
    save(studio, name="Shared")
    os.utime(folder / "Shared.purr", (1, 1))
    assert save(studio) is None  # a new date is no change
    purrform.add_layer(folder / "Shared.purr", "tail-wag", "sample:stroll")
    assert save(studio)["question"] == "changed"
    assert save(studio, name="Shared copy") is None
    assert purrform.load(folder / "Shared.purr").layers
    assert [card["name"] for card in library(studio)["takes"]][:2] == ["Shared copy", "Shared"]


def test_a_tab_cannot_save_a_take_that_another_has_replaced(studio, folder):
    serial = status(studio)["serial"]
    post(studio, "open", source="sample", key="cat-nap")
    assert "Another tab" in post(studio, "save", serial=serial, name="Stale")["text"]
    assert not (folder / "Stale.purr").exists()


def test_unsaved_work_is_replaced_only_when_asked(studio, client):
    walk(client)
    assert post(studio, "open", source="new")["question"] == "unsaved"
    assert upload(studio, "walk.csv", CURVE)["question"] == "unsaved"
    assert studio.connect().state["paths"]
    assert post(studio, "open", source="new", discard=True) is None
    assert not studio.connect().state["paths"]
    assert library(studio)["unsaved"] == []


@pytest.mark.parametrize("source", ["take", "sample", "unsaved"])
def test_a_key_is_never_a_path(studio, source):
    outside = studio.documents / "outside.purr"
    purrform.save(purrform.Take(), outside)
    for key in (str(outside), "../outside.purr", str(outside.with_suffix("")), ".."):
        assert post(studio, "open", source=source, key=key)["text"]
    assert status(studio)["name"] is None


def test_uploads_open_without_a_file_to_save_back_to(studio):
    assert upload(studio, "my walk.csv", CURVE) is None
    assert studio.connect().state["paths"][0]["points"][-1]["position"][0] == pytest.approx(
        1.5, abs=0.05
    )
    assert upload(studio, "Nap.PURR", (routes.SAMPLES / "cat-nap.purr").read_bytes()) is None
    assert [action["name"] for action in studio.connect().state["actions"]] == ["stretch", "sleep"]
    assert (status(studio)["name"], status(studio)["place"]) == ("Nap", None)


@pytest.mark.parametrize(
    ("name", "body", "headers", "cause"),
    [
        ("what?.csv", b"time,x,y\n", None, "no rows"),
        ("cut.purr", b"PK\3\4", None, "cut short"),
        ("huge.csv", b"", {"Content-Length": "200000001"}, "limit of 200 MB"),
        ("huge.purr", b"", {"Content-Length": "1000000001"}, "limit of 1 GB"),
    ],
)
def test_a_bad_upload_is_named_and_changes_nothing(studio, client, name, body, headers, cause):
    walk(client)
    text = upload(studio, name, body, headers, discard="")["text"]
    assert text.startswith(name)
    assert cause in text
    assert studio.connect().state["revision"] == client.state["revision"]


def test_a_malformed_order_is_refused(studio):
    assert "source" in post(studio, "open", source="elsewhere")["text"]
    assert "1 MB" in post(studio, "save", serial=0, name="x" * 1_000_001)["text"]


def test_the_samples_play_as_their_cards_say(studio):
    plans = {}
    for card in library(studio)["samples"]:
        plan = plans[card["key"]] = purrform.plan(
            purrform.load(routes.SAMPLES / f"{card['key']}.purr")
        )
        assert plan.duration == pytest.approx(card["duration"], abs=1)
        assert plan.notes == ()
        assert studio.fetch(studio.address(f"/api/samples/{card['key']}")).body[8:12] == b"WEBP"
    assert {"walk", "trot", "gallop", "jump"} <= {span.name for span in plans["grand-tour"].gaits}
    assert {"LF", "RF"} <= {hit.part for hit in plans["bird-hunter"].hits()}
