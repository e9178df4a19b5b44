import asyncio
import os
import time
import zipfile
from contextlib import asynccontextmanager
from dataclasses import replace

import grounds
import pytest
from filings import autosaves, eventually, library, post, save, status, walk

import purrform
from purrform.studio.files import autosave, open_document, places
from purrform.studio.files.documents import TakeFile
from purrform.studio.messages.files import OfferAnswer, SaveOrder
from purrform.studio.planned_take import Edited, new_take
from purrform.studio.session import Session


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("PURRFORM_AUTOSAVE", str(tmp_path / "autosave"))
    monkeypatch.setenv("PURRFORM_TAKES", str(tmp_path / "takes"))
    monkeypatch.setattr(open_document, "PERIOD", 0.01)
    return tmp_path / "autosave"


@asynccontextmanager
async def running():
    """A studio without its server. Gives its desk, and a way to add a path."""
    session, take = Session(), new_take()
    document, curve = (
        open_document.OpenDocument(session, take, None),
        purrform.read_curve("sample:jump"),
    )
    await session.open(take)
    session.ready.set()
    async with document.running():
        yield (
            document,
            lambda: session.change(lambda now: Edited(now.take.with_path(curve)), "Draw"),
        )


async def until(check):
    await asyncio.to_thread(eventually, check)


def leave(name):
    slot = autosave.Slot.new()
    slot.write(new_take(), TakeFile(name), 1.0, new_take())
    slot.release()
    return slot.folder


def test_stopping_keeps_the_last_edit_and_its_file(idle_studio):
    path = idle_studio.home / "mine.purr"
    purrform.save(new_take(), path)
    studio = idle_studio.start("mine.purr")
    walk(studio.connect())
    assert studio.stop() == 0
    studio.kill()
    offer = status(studio.start())["offer"]
    assert offer["name"] == "mine"
    assert post(studio, "open", source="unsaved", key=offer["key"]) is None
    assert (status(studio)["unsaved"], status(studio)["offer"]) == (True, None)
    assert library(studio)["unsaved"] == []
    assert save(studio) is None
    assert len(purrform.load(path).paths) == 1
    assert autosaves(studio) == []  # so saved work is never offered


def test_a_kill_keeps_the_whole_of_an_open_stroke(studio, client):
    client.send("begin", stroke={"kind": "path", "join": "separate"})
    for part in (range(16), range(16, 31)):
        client.send("wand", samples=[[n / 10, 2, 0, n / 20, 0, 0, 0] for n in part])
        eventually(lambda: autosaves(studio))
    time.sleep(2)  # the most work that may be lost
    studio.kill()
    (path,) = purrform.load(*autosaves(studio)).paths
    assert path.recording.positions[-1] == pytest.approx([2, 0, 1.5])


def test_two_studios_keep_apart(folder):
    async def scene():
        async with running() as (_, draw_first):
            await draw_first()
            await until(lambda: list(folder.glob("*/take.purr")))
            (live,) = folder.iterdir()
            async with running() as (second, draw_second):
                assert second.status().offer is None
                await second.answer(OfferAnswer(key=live.name, answer="discard"))
                with pytest.raises(purrform.PurrformError, match="another studio"):
                    await second.restore(live.name, discard=True)
                await draw_second()
                await draw_second()

    asyncio.run(scene())
    assert sorted(len(purrform.load(each).paths) for each in folder.glob("*/take.purr")) == [1, 2]


def test_an_offer_outlasts_new_work_and_is_not_repeated_once_put_off(folder):
    key = leave("Old").name

    async def scene():
        async with running() as (document, draw):
            await draw()
            assert document.status().offer is None
            await document.save(SaveOrder(serial=0, name="New"))
        async with running() as (document, _):
            assert document.status().offer.key == key
            await document.answer(OfferAnswer(key=key, answer="later"))
        async with running() as (document, _):
            assert document.status().offer is None
            assert [card.name for card in autosave.left_behind()] == ["Old"]
            await document.answer(OfferAnswer(key=key, answer="discard"))

    asyncio.run(scene())
    assert list(folder.iterdir()) == []


def test_an_unchanged_take_is_not_written_again(folder):
    async def scene():
        async with running() as (_, draw):
            await asyncio.sleep(0.1)
            assert not folder.exists()
            await draw()
            await until(lambda: list(folder.glob("*/take.purr")))
            (path,) = folder.glob("*/take.purr")
            os.utime(path, (1, 1))
            await asyncio.sleep(0.1)
        return path.stat().st_mtime

    assert asyncio.run(scene()) == 1


def test_an_edit_made_while_another_take_loads_is_kept(folder):
    async def scene():
        async with running() as (document, draw):
            loop = asyncio.get_running_loop()

            def read():
                asyncio.run_coroutine_threadsafe(draw(), loop).result()
                return new_take(), TakeFile()

            await document.open(read, discard=False)
            return document.status().offer

    assert purrform.load(folder / asyncio.run(scene()).key / "take.purr").paths


def test_failure_is_one_trouble_that_ends_when_mended(folder):
    folder.touch()  # a file in the folder's way

    async def scene():
        async with running() as (document, draw):
            await draw()
            await until(lambda: document.status().trouble)
            first = document.status().trouble
            await draw()
            await asyncio.sleep(0.1)
            assert document.status().trouble == first
            assert "Save your take yourself" in first
            folder.unlink()
            await until(lambda: not document.status().trouble)

    asyncio.run(scene())
    assert len(autosave.left_behind()) == 1


def test_damage_is_told_of_at_each_start_until_it_is_moved(folder):
    async def news():
        async with running() as (document, draw):
            first = document.status().unreadable
            await draw()
            assert document.status().unreadable is None
            return first

    one, other = (leave(name) / "take.purr" for name in "AB")
    one.write_bytes(b"PK")
    other.write_bytes(b"")
    both = asyncio.run(news())
    assert all(each in both for each in ("2 autosaves", one.parent.name, other.parent.name))
    other.unlink()
    assert places.shown(one) in asyncio.run(news())
    one.unlink()
    assert asyncio.run(news()) is None


def test_all_unsaved_work_is_kept_newest_first_and_any_that_is_damaged(folder):
    damaged = leave("Damaged") / "take.purr"
    damaged.write_bytes(b"PK")
    assert autosave.on_offer() is None
    names = [f"Take {number}" for number in range(25)]
    for name in names:
        leave(name)
        time.sleep(0.02)  # some clocks tick slowly
    assert [card.name for card in autosave.left_behind()] == names[::-1]
    assert len(list(folder.iterdir())) == 26
    assert damaged.read_bytes() == b"PK"


def edits_on(ground, count):
    """Takes on a ground that are told apart by their number of blocks, which falls to 1."""
    blocks = [purrform.Block(n, 0, 1, 1, 1) for n in range(count)]
    for n in range(count):
        yield replace(new_take(), stage=purrform.Stage(blocks[n:], ground=ground))


def check_written(slot, take):
    slot.write(take, TakeFile(), 1.0, take)
    kept = purrform.load(slot.folder / "take.purr").stage
    assert kept.blocks == take.stage.blocks
    assert (kept.ground is None) == (take.stage.ground is None)
    assert kept.ground is None or (kept.ground.corners == take.stage.ground.corners).all()


def test_a_ground_is_written_only_twice_and_the_autosave_is_always_whole(folder, monkeypatch):
    written, writestr = [], zipfile.ZipFile.writestr

    def noting(archive, info, data):
        written.append(info.filename)
        writestr(archive, info, data)

    monkeypatch.setattr(zipfile.ZipFile, "writestr", noting)
    slot = autosave.Slot.new()
    for ground in (grounds.ground_of(grounds.stairs()), None, grounds.ground_of(grounds.table())):
        written.clear()
        for take in edits_on(ground, 5):
            check_written(slot, take)
        assert written.count("ground.glb") == (2 if ground else 0)
    slot.release()
    assert {each.name for each in slot.folder.iterdir()} - {"lock"} == {"take.purr"}


@pytest.mark.parametrize("fault", ["full disk", "no links", "spare removed", "spare damaged"])
def test_no_fault_costs_an_autosave_with_a_ground(folder, monkeypatch, fault):
    def fail(*_):
        raise OSError(28, "No space left on device")

    slot, takes = autosave.Slot.new(), edits_on(grounds.ground_of(grounds.stairs()), 8)
    for _ in range(3):
        check_written(slot, next(takes))
    if fault == "full disk":
        before = (slot.folder / "take.purr").read_bytes()
        with monkeypatch.context() as patch:
            patch.setattr(os, "fsync", fail)
            for _ in range(2):
                with pytest.raises(purrform.PurrformError, match="No space"):
                    check_written(slot, next(takes))
                assert (slot.folder / "take.purr").read_bytes() == before
    elif fault == "no links":
        monkeypatch.setattr(os, "link", fail)
    elif fault == "spare removed":
        (slot.folder / "spare").unlink()
    else:
        (slot.folder / "spare").write_bytes(b"PK")
    for take in takes:
        check_written(slot, take)
    slot.delete()
