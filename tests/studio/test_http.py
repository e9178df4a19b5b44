"""How the routes under /api answer when a handler fails."""

import asyncio
import json
from types import SimpleNamespace

from purrform.studio.http import api_routes


def test_running_out_of_memory_is_a_refusal_that_the_page_can_show():
    async def greedy(_):
        bytearray(2**62)

    session = SimpleNamespace(ready=asyncio.Event())
    session.ready.set()
    (route,) = api_routes(session, "/api", ("POST", "/greedy", greedy))
    reply = asyncio.run(route.endpoint(None))
    assert "not enough memory" in json.loads(reply.body)["text"]
