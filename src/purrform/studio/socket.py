"""One page's socket: its requests in, and answers and news out."""

import asyncio
import logging
from collections.abc import Awaitable
from contextlib import suppress
from functools import partial
from typing import Any, assert_never

from pydantic import TypeAdapter, ValidationError
from starlette.websockets import WebSocket, WebSocketDisconnect

from purrform.errors import PurrformError
from purrform.layers.clips import Place
from purrform.studio import edits
from purrform.studio.broadcast import Outbox
from purrform.studio.frames import FramePoser
from purrform.studio.messages import requests as r
from purrform.studio.messages.requests import Done, Frame, Problem
from purrform.studio.messages.wands import Attend
from purrform.studio.session import Session
from purrform.studio.strokes import WandStroke
from purrform.take.paths import LINK_START

_REQUEST: TypeAdapter[r.Request] = TypeAdapter(r.Request)
_log = logging.getLogger(__name__)

Outcome = dict[str, Any]  # the fields of a Done


async def serve(websocket: WebSocket, session: Session) -> None:
    await websocket.accept()
    with session.broadcast.subscribe() as outbox:
        page, sender = Page(session, outbox), asyncio.create_task(_send(websocket, outbox))
        try:
            while (message := await websocket.receive())["type"] == "websocket.receive":
                page.read(message.get("text"))
                await asyncio.sleep(0)  # a flood of requests must not starve the other pages
        finally:
            sender.cancel()
            await page.leave()


async def _send(websocket: WebSocket, outbox: Outbox) -> None:
    with suppress(WebSocketDisconnect, RuntimeError):  # the reader finds out too, and tidies up
        while True:
            await websocket.send_text(await outbox.get())


class Page:
    """Frames are answered at once. Changes queue for the session, and are answered when made."""

    def __init__(self, session: Session, outbox: Outbox) -> None:
        self._session, self._outbox, self._poser = session, outbox, FramePoser()
        self._stroke: WandStroke | None = None
        self._tasks: set[asyncio.Task[None]] = set()

    def read(self, text: str | None) -> None:
        number = None
        try:
            request = _parse(text)
            number = getattr(request, "id", None)
            self._handle(request)
        except Exception as error:
            self._complain(number, error)

    async def leave(self) -> None:
        """What the page had drawn or recorded so far is kept. A drag that it held is dropped."""
        self._session.relay.leave(self._outbox)
        self._close_stroke()
        self._answer(None, self._session.release(self, keep=False))
        await asyncio.gather(*self._tasks)

    def _handle(self, request: r.Request) -> None:
        session = self._session
        if not session.ready.is_set():
            raise PurrformError("The studio is still starting. Try again in a moment.")
        match request:
            case r.Look():
                frame = self._poser.frame(session.shown, self._stroke, request)
                self._outbox.put(frame.model_dump_json(), Frame)
            case r.Wand():
                if self._stroke is None:
                    raise PurrformError("Wand samples came with no stroke open. Send begin first.")
                self._stroke.add(request.samples)
                self._stroke.jumps += request.jumps
            case r.Begin():
                self._close_stroke()
                self._stroke = WandStroke(request.stroke, session.now)
                if self._stroke.is_kept:
                    session.strokes.add(self._stroke)
            case r.End():
                stroke, self._stroke = self._stroke, None
                self._answer(request.id, self._end(stroke, keep=request.keep, finished=True))
            case r.Change():
                self._answer(request.id, self._change(request))
            case r.Release():
                self._answer(request.id, session.release(self, keep=request.keep))
            case r.Step():
                self._answer(request.id, session.step(back=request.type == "undo"))
            case Attend():
                session.relay.attend(self._outbox, request)
            case _:
                assert_never(request)

    def _close_stroke(self) -> None:
        if self._stroke:
            self._answer(None, self._end(self._stroke, keep=True, finished=False))
            self._stroke = None

    async def _change(self, request: r.Change) -> Outcome | None:
        make, label = partial(edits.apply, request.edit), edits.label_of(request.edit)
        if request.type == "preview":
            await self._session.preview(make, label, self)
            return None
        change = await self._session.change(make, label)
        added = change.planned.ids.all() - change.base.ids.all()
        return {"added": min(added, default=None), "note": change.note}

    async def _end(
        self, stroke: WandStroke | None, *, keep: bool, finished: bool
    ) -> Outcome | None:
        """Add a stroke to the take. Its `time` is where it starts there."""
        session = self._session
        if stroke not in session.strokes:  # a rehearsal, or another take has been opened
            return None
        try:
            if not keep:
                return None
            if not (ending := stroke.ending(finished=finished)):
                raise PurrformError("That was too short to keep. Hold on for longer.")
            change = await session.change(ending, stroke.label)
        finally:
            session.strokes.discard(stroke)
        if isinstance(stroke.spec, r.ActStroke):
            return {"time": stroke.spec.start}
        start = Place(len(change.base.take.paths), LINK_START)
        return {"time": change.planned.time_of(start), "note": change.note}

    def _answer(self, number: int | None, work: Awaitable[Outcome | None]) -> None:
        async def run() -> None:
            try:
                outcome = await work or {}
                if number is not None:
                    self._outbox.put(Done(id=number, **outcome).model_dump_json())
            except Exception as error:
                self._complain(number, error)

        task = asyncio.create_task(run())
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)

    def _complain(self, number: int | None, error: Exception) -> None:
        text = str(error)
        if not isinstance(error, PurrformError):
            _log.error("A request failed", exc_info=error)
            text = (
                "That went wrong inside Purrform. The take is as it was; the terminal has details."
            )
        self._outbox.put(Problem(id=number, text=text).model_dump_json())


def _parse(text: str | None) -> r.Request:
    if text is None:
        raise PurrformError("A message came as bytes. Send JSON text.")
    if len(text) > r.MAX_BYTES or (not text.isascii() and len(text.encode()) > r.MAX_BYTES):
        raise PurrformError("A message is over the limit of 1 MB. Send it in parts.")
    try:
        return _REQUEST.validate_json(text)
    except ValidationError as error:
        first = error.errors(include_url=False, include_input=False)[0]
        place = ".".join(map(str, first["loc"]))[:100] or "its start"
        raise PurrformError(
            f"A message cannot be read, at {place}: {first['msg'][:200]}."
        ) from None
