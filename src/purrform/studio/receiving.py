"""Several files in one request, written to a temporary folder as they arrive."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from pydantic import ValidationError
from starlette.requests import Request

from purrform.errors import PurrformError
from purrform.studio.files.places import download_name
from purrform.studio.messages.sprites import SentFiles

_MOST_FILES = 400


@asynccontextmanager
async def received(request: Request, limit: int) -> AsyncIterator[Path]:
    """The folder, named by the query's `name`. Errors inside the block use the user's names."""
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
