"""Where a take can be opened from: the takes folder, the samples, or an upload."""

import asyncio
from collections.abc import AsyncIterable, AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path, PureWindowsPath
from tempfile import TemporaryDirectory

from pydantic import TypeAdapter

from purrform.errors import PurrformError, require_known
from purrform.files.text import MAX_BYTES
from purrform.rig.model import Rig
from purrform.studio.casting.swapping import in_playroom
from purrform.studio.files import places
from purrform.studio.files.documents import Document
from purrform.studio.messages.files import Card, CurveOrder, OpenOrder
from purrform.take.document import Take
from purrform.take.purr.archive import MAX_UNPACKED
from purrform.take.purr.saving import SUFFIX, is_take, load
from purrform.wand.reading import read_curve

SAMPLES = Path(__file__).parents[2] / "assets" / "takes"


def samples() -> list[Card]:
    return TypeAdapter(list[Card]).validate_json((SAMPLES / "index.json").read_bytes())


def sample(key: str) -> Card:
    cards = {card.key: card for card in samples()}
    require_known("sample take", key, cards)
    return cards[key]


def read(order: OpenOrder, rig: Rig) -> tuple[Take, Document]:
    """A new take is for `rig`. Any other has its own animal."""
    if order.source == "sample":
        name = sample(order.key).name
        return load(SAMPLES / f"{order.key}{SUFFIX}"), Document(name)
    if order.source == "take":
        path = places.saved_take(order.key)
        document = Document.of(path)  # first, so that a change while it is read is noticed
        return load(path), document
    return in_playroom(rig), Document()


@asynccontextmanager
async def uploaded(name: str, size: int, blocks: AsyncIterable[bytes]) -> AsyncIterator[Path]:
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


def read_upload(path: Path, rig: Rig, order: CurveOrder) -> tuple[Take, Document]:
    """A curve gets a flat stage, as on the command line: it was not made to suit the playroom."""
    if is_take(path):
        take = load(path)
    else:
        curve = read_curve(path, scale=order.scale, up=order.up)
        take = Take(rig).with_path(curve, speed=order.speed)
    return take, Document(places.name_of(path))
