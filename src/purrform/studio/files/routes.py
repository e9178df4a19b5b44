"""The routes under /api that open, upload, save and export takes."""

import asyncio
from collections.abc import AsyncIterable, AsyncIterator
from contextlib import asynccontextmanager
from functools import partial
from pathlib import Path, PureWindowsPath
from tempfile import TemporaryDirectory

from pydantic import TypeAdapter
from starlette.requests import Request
from starlette.responses import FileResponse, Response, StreamingResponse
from starlette.routing import Route

from purrform.errors import PurrformError, require_known
from purrform.files.text import MAX_BYTES
from purrform.rig.model import Rig
from purrform.studio.animals.swap import in_playroom
from purrform.studio.files import autosave, places
from purrform.studio.files.documents import TakeFile
from purrform.studio.files.exporter import Exporter
from purrform.studio.files.open_document import OpenDocument
from purrform.studio.http import api_routes, as_json, download_headers, query_order, read_order
from purrform.studio.messages.files import (
    Card,
    CurveOrder,
    ExportOrder,
    Library,
    OfferAnswer,
    OpenOrder,
    SaveOrder,
)
from purrform.studio.session import Session
from purrform.take.document import Take
from purrform.take.purr.archive import MAX_UNPACKED
from purrform.take.purr.file import SUFFIX, is_take, load
from purrform.wand.curve_file import read_curve

SAMPLES = Path(__file__).parents[2] / "assets" / "takes"


class FileRoutes:
    """`take` is the one that the session starts with, and `path` its .purr, if it has one."""

    def __init__(self, session: Session, take: Take, path: Path | None) -> None:
        self._session = session
        self._document, self._exporter = OpenDocument(session, take, path), Exporter(session)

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
        async with self._document.running():
            try:
                yield
            finally:
                await self._exporter.cancel()

    async def _library(self, _: Request) -> Response:
        def gather() -> Library:
            return Library(
                folder=places.shown(places.takes_folder()),
                takes=places.saved_takes(),
                samples=samples(),
                unsaved=autosave.left_behind(),
            )

        return as_json(await asyncio.to_thread(gather))

    async def _thumbnail(self, request: Request) -> Response:
        key = sample(request.path_params["key"]).key
        return FileResponse(SAMPLES / f"{key}.webp", media_type="image/webp")

    async def _open(self, request: Request) -> None:
        order = await read_order(request, OpenOrder)
        if order.source == "unsaved":
            await self._document.restore(order.key, discard=order.discard)
        else:
            read = partial(_read_source, order, self._session.now.take.rig)
            await self._document.open(read, discard=order.discard)

    async def _upload(self, request: Request) -> None:
        name, discard = request.query_params.get("name", ""), "discard" in request.query_params
        if not discard:
            self._document.check_saved()
        order = query_order(request, CurveOrder)
        size = int(request.headers.get("content-length", 0))
        async with _uploaded(name, size, request.stream()) as path:
            read = partial(_read_upload, path, self._session.now.take.rig, order)
            await self._document.open(read, discard=discard)

    async def _save(self, request: Request) -> None:
        await self._document.save(await read_order(request, SaveOrder))

    async def _offer(self, request: Request) -> None:
        await self._document.answer(await read_order(request, OfferAnswer))

    async def _export(self, request: Request) -> None:
        self._exporter.start(await read_order(request, ExportOrder), self._document.document.name)

    async def _cancel(self, request: Request) -> None:
        await self._exporter.cancel(request.path_params["ticket"])

    async def _download(self, request: Request) -> Response:
        name, result = self._exporter.result(request.path_params["ticket"])
        headers = download_headers(name) | {"Content-Length": str(result.size)}
        return StreamingResponse(result.blocks(), 200, headers, "application/octet-stream")


def samples() -> list[Card]:
    return TypeAdapter(list[Card]).validate_json((SAMPLES / "index.json").read_bytes())


def sample(key: str) -> Card:
    cards = {card.key: card for card in samples()}
    require_known("sample take", key, cards)
    return cards[key]


def _read_source(order: OpenOrder, rig: Rig) -> tuple[Take, TakeFile]:
    """Read the take that an order names. A new take is for `rig`; any other has its own animal."""
    if order.source == "sample":
        name = sample(order.key).name
        return load(SAMPLES / f"{order.key}{SUFFIX}"), TakeFile(name)
    if order.source == "take":
        path = places.saved_take(order.key)
        document = TakeFile.of(path)  # first, so that a change while it is read is noticed
        return load(path), document
    return in_playroom(rig), TakeFile()


@asynccontextmanager
async def _uploaded(name: str, size: int, blocks: AsyncIterable[bytes]) -> AsyncIterator[Path]:
    """An upload as a temporary file. Errors inside the block call it by the user's name for it.

    `size` is what the sender claims, so that a file that is too large is refused at once.
    """
    given = PureWindowsPath(name)  # which takes either kind of slash
    name = given.name or "The file"
    zipped = given.suffix.lower() in (SUFFIX, ".zip")
    limit, words = (
        (MAX_UNPACKED, "1 GB for a take") if zipped else (MAX_BYTES, "200 MB for a curve")
    )
    too_large = PurrformError(f"{name} is over the limit of {words}. Split it into shorter parts.")
    if size > limit:
        raise too_large
    with TemporaryDirectory(prefix="purrform-") as folder:
        path = Path(folder, places.download_name(name, ""))
        try:
            with path.open("wb") as file:
                async for block in blocks:
                    if file.tell() + len(block) > limit:
                        raise too_large
                    await asyncio.to_thread(file.write, block)
            yield path
        except PurrformError as error:
            error.args = (str(error).replace(str(path), name),)
            raise


def _read_upload(path: Path, rig: Rig, order: CurveOrder) -> tuple[Take, TakeFile]:
    """Read an uploaded take or curve. A curve gets a flat stage, as on the command line."""
    if is_take(path):
        take = load(path)
    else:
        curve = read_curve(path, scale=order.scale, up=order.up)
        take = Take(rig).with_path(curve, speed=order.speed)
    return take, TakeFile(places.name_of(path))
