"""The routes under /api for files. Each answers 204 when done, or with a Refusal."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import partial
from pathlib import Path

from starlette.requests import Request
from starlette.responses import FileResponse, Response, StreamingResponse
from starlette.routing import Route

from purrform.studio.answering import api_routes, as_json, download_headers, query_order, read_order
from purrform.studio.files import places, shelf, sources
from purrform.studio.files.desk import Desk
from purrform.studio.files.exporting import Exporter
from purrform.studio.messages.files import (
    CurveOrder,
    ExportOrder,
    Library,
    OfferAnswer,
    OpenOrder,
    SaveOrder,
)
from purrform.studio.session import Session
from purrform.take.document import Take


class Files:
    """`take` is the one that the session starts with, and `path` its .purr, if it has one."""

    def __init__(self, session: Session, take: Take, path: Path | None) -> None:
        self._session = session
        self._desk, self._exporter = Desk(session, take, path), Exporter(session)

    def routes(self) -> list[Route]:
        return api_routes(
            self._session,
            "/api/",
            ("GET", "library", self._library),
            ("GET", "samples/{key}", self._thumbnail),
            ("POST", "open", self._open),
            ("POST", "upload", self._upload),
            ("POST", "save", self._save),
            ("POST", "offer", self._offer),
            ("POST", "exports", self._export),
            ("GET", "exports/{ticket}", self._download),
            ("POST", "exports/{ticket}/cancel", self._cancel),
        )

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        """Autosave runs inside the block, and once more as it ends."""
        async with self._desk.running():
            try:
                yield
            finally:
                await self._exporter.cancel()

    async def _library(self, _: Request) -> Response:
        def gather() -> Library:
            return Library(
                folder=places.shown(places.takes_folder()),
                takes=places.saved_takes(),
                samples=sources.samples(),
                unsaved=shelf.left_behind(),
            )

        return as_json(await asyncio.to_thread(gather))

    async def _thumbnail(self, request: Request) -> Response:
        key = sources.sample(request.path_params["key"]).key
        return FileResponse(sources.SAMPLES / f"{key}.webp", media_type="image/webp")

    async def _open(self, request: Request) -> None:
        order = await read_order(request, OpenOrder)
        if order.source == "unsaved":
            await self._desk.restore(order.key, discard=order.discard)
        else:
            read = partial(sources.read, order, self._session.now.take.rig)
            await self._desk.open(read, discard=order.discard)

    async def _upload(self, request: Request) -> None:
        name, discard = request.query_params.get("name", ""), "discard" in request.query_params
        if not discard:
            self._desk.check_saved()
        order = query_order(request, CurveOrder)
        size = int(request.headers.get("content-length", 0))
        async with sources.uploaded(name, size, request.stream()) as path:
            read = partial(sources.read_upload, path, self._session.now.take.rig, order)
            await self._desk.open(read, discard=discard)

    async def _save(self, request: Request) -> None:
        await self._desk.save(await read_order(request, SaveOrder))

    async def _offer(self, request: Request) -> None:
        await self._desk.answer(await read_order(request, OfferAnswer))

    async def _export(self, request: Request) -> None:
        self._exporter.start(await read_order(request, ExportOrder), self._desk.document.name)

    async def _cancel(self, request: Request) -> None:
        await self._exporter.cancel(request.path_params["ticket"])

    async def _download(self, request: Request) -> Response:
        name, result = self._exporter.result(request.path_params["ticket"])
        headers = download_headers(name) | {"Content-Length": str(result.size)}
        return StreamingResponse(result.blocks(), 200, headers, "application/octet-stream")
