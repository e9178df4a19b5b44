"""The relay between devices and pages, with no server."""

import asyncio
import json

from purrform.studio.broadcast import Outbox
from purrform.studio.messages.wands import Attend, Reading, WandStatus
from purrform.studio.wands.relay import Relay


def reading(stamp):
    return Reading(
        stamp=stamp, position=(0, 1, 0), orientation=None, act=False, camera=False, menu=False
    )


def attend(relay, page, claims=True, tool="Draw", recording=False):
    fields = {"act": "", "drawing": True, "playing": False, "gears": [], "commands": []}
    status = WandStatus(tool=tool, recording=recording, **fields)
    relay.attend(page, Attend(type="attend", claims=claims, status=status))


async def heard(page):
    """The link, the stamps and the command of each message that is waiting."""
    messages = [json.loads(await page.get()) for _ in range(page.backlog)]
    return [(m["link"], [r["stamp"] for r in m["readings"]], m["command"]) for m in messages]


def test_readings_go_in_batches_and_before_whatever_follows_them():
    async def run():
        relay, page = Relay(), Outbox()
        attend(relay, page)
        wand = relay.connect("a", "Wand", "tracker")
        assert await heard(page) == [("live", [], None)]
        for stamp in (1, 2, 3):
            wand.read(reading(stamp))
        assert len(json.loads(await asyncio.wait_for(page.get(), 30))["readings"]) == 3
        wand.read(reading(4))
        wand.command("undo")
        wand.read(reading(5))
        wand.lost()
        wand.close()
        wand.command("play")
        assert await heard(page) == [
            ("live", [4], "undo"),
            ("lost", [5], None),
            ("closed", [], None),
        ]

    asyncio.run(run())


def test_the_wands_follow_the_focus_but_not_in_mid_recording():
    async def run():
        relay, first, second = Relay(), Outbox(), Outbox()
        assert relay.status is None
        relay.connect("a", "Wand", "phone")
        attend(relay, first, claims=False, tool="Tail", recording=True)
        attend(relay, second, tool="Head")
        assert (await heard(first), await heard(second)) == ([("live", [], None)], [])
        assert relay.status.tool == "Tail"
        attend(relay, first, claims=False, tool="Tail")
        attend(relay, second, tool="Head")
        assert await heard(first) == [("closed", [], None)]
        assert await heard(second) == [("live", [], None)]
        assert relay.status.tool == "Head"
        relay.leave(second)
        assert relay.status.tool == "Tail"
        assert await heard(first) == [("live", [], None)]
        relay.leave(first)
        assert relay.status is None

    asyncio.run(run())


def test_a_wand_that_comes_back_is_not_closed_by_its_old_handle():
    async def run():
        relay, page = Relay(), Outbox()
        attend(relay, page)
        old = relay.connect("a", "Wand", "phone")
        new = relay.connect("a", "Wand", "phone")
        old.close()
        new.command("play")
        assert [link for link, *_ in await heard(page)] == ["live", "lost", "live", "live"]

    asyncio.run(run())


def test_a_page_that_stops_reading_holds_a_bounded_backlog():
    async def run():
        relay, page = Relay(), Outbox()
        attend(relay, page)
        wand = relay.connect("a", "Wand", "tracker")
        for stamp in range(3000):
            wand.read(reading(stamp))
            wand.send()
        wand.lost()
        assert page.backlog < 2100
        assert (await heard(page))[-1][0] == "lost"

    asyncio.run(run())
