"""What the routes under /api share: reading requests and uploads, and replying with errors."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TypeVar
from urllib.parse import quote

from pydantic import ValidationError
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.routing import Route

from purrform.errors import PurrformError
from purrform.studio.files import places
from purrform.studio.files.documents import Question
from purrform.studio.files.places import download_name
from purrform.studio.messages.base import Message, remedies_for
from purrform.studio.messages.files import Refusal
from purrform.studio.messages.requests import MAX_BYTES
from purrform.studio.messages.sprites import SentFiles
from purrform.studio.session import Session

Handler = Callable[[Request], Awaitable[Response | None]]
Order = TypeVar("Order", bound=Message)

_MOST_FILES = 400


@asynccontextmanager
async def received(request: Request, limit: int) -> AsyncIterator[Path]:
    """Save an upload's files in a temporary folder. Errors in the block use the user's names."""
    places = _places(request.query_params.get("sent", ""), limit)
    with TemporaryDirectory(prefix="purrform-") as root:
        folder = Path(root, download_name(request.query_params.get("name") or "Drawings", ""))
        blocks, rest = aiter(request.stream()), b""
        for place, size in places.items():
            (folder / place).parent.mkdir(parents=True, exist_ok=True)
            with (folder / place).open("wb") as file:
                while wanted := size - file.tell():
                    if not (rest := rest or await anext(blocks, b"")):
                        raise PurrformError(f"Only part of {place.name} arrived. Try again.")
                    await asyncio.to_thread(file.write, rest[:wanted])
                    rest = rest[wanted:]
        try:
            yield folder
        except PurrformError as error:
            text = str(error).replace(str(folder / "_")[:-1], "").replace(str(folder), folder.name)
            raise PurrformError(text) from error


def api_routes(session: Session, prefix: str, *table: tuple[str, str, Handler]) -> list[Route]:
    """Routes from rows of a method, a path after the prefix, and a handler."""
    return [
        Route(prefix + path, partial(_answer, session, handler), methods=[method])
        for method, path, handler in table
    ]


def as_json(message: Message, status: int = 200) -> Response:
    return Response(message.model_dump_json(), status, media_type="application/json")


def as_download(name: str, data: bytes, kind: str = "application/octet-stream") -> Response:
    return Response(data, 200, download_headers(name), kind)


def download_headers(name: str) -> dict[str, str]:
    return {"Content-Disposition": f"attachment; filename*=utf-8''{quote(name, safe='')}"}


async def read_order(request: Request, kind: type[Order], limit: int = MAX_BYTES) -> Order:
    body = bytearray()
    async for block in request.stream():
        body += block
        if len(body) > limit:
            raise PurrformError(f"That request is over the limit of {limit / 1e6:.2g} MB.")
    return _parsed(body, kind)


def query_order(request: Request, kind: type[Order]) -> Order:
    """Read the order from the query, for a request whose body holds files."""
    return _parsed(request.query_params.get("order", "{}"), kind)


def _places(listing: str, limit: int) -> dict[Path, int]:
    try:
        files = SentFiles.model_validate_json(listing).files
    except ValidationError as error:
        raise PurrformError("No files came with that request. Choose them again.") from error
    if len(files) > _MOST_FILES:
        raise PurrformError(f"That is over the limit of {_MOST_FILES} files. Choose fewer.")
    if sum(size for _, size in files) > limit:
        subject = files[0][0] if len(files) == 1 else "That"
        raise PurrformError(
            f"{subject} is over the limit of {limit / 1e6:,.0f} MB. Choose something smaller."
        )
    places: dict[Path, int] = {}
    for name, size in files:
        # Hidden files stay hidden, so that the readers pass over them.
        parts = [
            "." * part.startswith(".") + download_name(part, "") for part in name.split("/")[-4:]
        ]
        if Path(*parts) in places:
            raise PurrformError(f"Two of the files are called {parts[-1]}. Rename one.")
        places[Path(*parts)] = size
    return places


async def _answer(session: Session, handler: Handler, request: Request) -> Response:
    await session.ready.wait()
    try:
        return await handler(request) or Response(status_code=204)
    except Question as question:
        return as_json(Refusal(text=str(question), question=question.asked), 409)
    except PurrformError as error:
        text = places.legible(str(error))
        return as_json(Refusal(text=text, remedies=remedies_for([text])), 400)
    except OSError as error:
        text = f"A file could not be used: {error.strerror}. Check the disk, and try again."
        return as_json(Refusal(text=text), 500)
    except MemoryError:  # several inputs that are each near their limit can need more than there is
        return as_json(Refusal(text="There is not enough memory. Use a smaller file."), 500)
    except ClientDisconnect:
        return Response(status_code=400)
    except asyncio.CancelledError:  # left alone, the server prints a traceback as it stops
        return as_json(Refusal(text="The studio has stopped. Start it again."), 503)


def _parsed(text: str | bytearray, kind: type[Order]) -> Order:
    try:
        return kind.model_validate_json(text)
    except ValidationError as error:
        first = error.errors()[0]
        place = ".".join(map(str, first["loc"]))[:100] or "request"
        raise PurrformError(f"The studio cannot use that {place}: {first['msg']}.") from error
