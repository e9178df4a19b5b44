"""The routes under /api for files. Each answers 204 when done, or with a Refusal."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from functools import partial
from pathlib import Path
from typing import TypeVar
from urllib.parse import quote

from pydantic import ValidationError
from starlette.requests import ClientDisconnect, Request
from starlette.responses import FileResponse, Response, StreamingResponse
from starlette.routing import Route

from purrform.errors import PurrformError
from purrform.studio.files import places, shelf, sources
from purrform.studio.files.desk import Desk
from purrform.studio.files.documents import Question
from purrform.studio.files.exporting import Exporter
from purrform.studio.messages.base import Message
from purrform.studio.messages.files import (
    ExportOrder,
    Library,
    OfferAnswer,
    OpenOrder,
    Refusal,
    SaveOrder,
)
from purrform.studio.messages.requests import MAX_BYTES
from purrform.studio.session import Session
from purrform.take.document import Take

Handler = Callable[[Request], Awaitable[Response | None]]
Order = TypeVar("Order", bound=Message)


class Files:
    """`take` is the one that the session starts with, and `path` its .purr, if it has one."""

    def __init__(self, session: Session, take: Take, path: Path | None) -> None:
        self._session = session
        self._desk, self._exporter = Desk(session, take, path), Exporter(session)

    def routes(self) -> list[Route]:
        table: list[tuple[str, str, Handler]] = [
            ("GET", "library", self._library),
            ("GET", "samples/{key}", self._thumbnail),
            ("POST", "open", self._open),
            ("POST", "upload", self._upload),
            ("POST", "save", self._save),
            ("POST", "offer", self._offer),
            ("POST", "exports", self._export),
            ("GET", "exports/{ticket}", self._download),
            ("POST", "exports/{ticket}/cancel", self._cancel),
        ]
        return [
            Route(f"/api/{path}", partial(self._answer, handler), methods=[method])
            for method, path, handler in table
        ]

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        """Autosave runs inside the block, and once more as it ends."""
        async with self._desk.running():
            try:
                yield
            finally:
                await self._exporter.cancel()

    async def _answer(self, handler: Handler, request: Request) -> Response:
        await self._session.ready.wait()
        try:
            return await handler(request) or Response(status_code=204)
        except Question as question:
            return _json(Refusal(text=str(question), question=question.asked), 409)
        except PurrformError as error:
            return _json(Refusal(text=places.legible(str(error))), 400)
        except OSError as error:
            text = f"A file could not be used: {error.strerror}. Check the disk, and try again."
            return _json(Refusal(text=text), 500)
        except ClientDisconnect:
            return Response(status_code=400)

    async def _library(self, _: Request) -> Response:
        def gather() -> Library:
            return Library(
                folder=places.shown(places.takes_folder()),
                takes=places.saved_takes(),
                samples=sources.samples(),
                unsaved=shelf.left_behind(),
            )

        return _json(await asyncio.to_thread(gather))

    async def _thumbnail(self, request: Request) -> Response:
        key = sources.sample(request.path_params["key"]).key
        return FileResponse(sources.SAMPLES / f"{key}.webp", media_type="image/webp")

    async def _open(self, request: Request) -> None:
        order = await _order(request, OpenOrder)
        if order.source == "unsaved":
            await self._desk.restore(order.key, discard=order.discard)
        else:
            await self._desk.open(partial(sources.read, order), discard=order.discard)

    async def _upload(self, request: Request) -> None:
        name, discard = request.query_params.get("name", ""), "discard" in request.query_params
        if not discard:
            self._desk.check_saved()
        size = int(request.headers.get("content-length", 0))
        async with sources.received(name, size, request.stream()) as path:
            await self._desk.open(partial(sources.read_upload, path), discard=discard)

    async def _save(self, request: Request) -> None:
        await self._desk.save(await _order(request, SaveOrder))

    async def _offer(self, request: Request) -> None:
        await self._desk.answer(await _order(request, OfferAnswer))

    async def _export(self, request: Request) -> None:
        self._exporter.start(await _order(request, ExportOrder), self._desk.document.name)

    async def _cancel(self, request: Request) -> None:
        await self._exporter.cancel(request.path_params["ticket"])

    async def _download(self, request: Request) -> Response:
        name, result = self._exporter.result(request.path_params["ticket"])
        headers = {
            "Content-Disposition": f"attachment; filename*=utf-8''{quote(name, safe='')}",
            "Content-Length": str(result.size),
        }
        return StreamingResponse(result.blocks(), 200, headers, "application/octet-stream")


def _json(message: Message, status: int = 200) -> Response:
    return Response(message.model_dump_json(), status, media_type="application/json")


async def _order(request: Request, kind: type[Order]) -> Order:
    body = bytearray()
    async for block in request.stream():
        body += block
        if len(body) > MAX_BYTES:
            raise PurrformError("That request is over the limit of 1 MB.")
    try:
        return kind.model_validate_json(body)
    except ValidationError as error:
        first = error.errors()[0]
        place = ".".join(map(str, first["loc"]))[:100] or "request"
        raise PurrformError(f"The studio cannot use that {place}: {first['msg']}.") from error
