"""The routes under /api/sprites, for the Sprites view's poses, downloads and race."""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, nullcontext
from dataclasses import asdict
from pathlib import Path
from tempfile import TemporaryDirectory

from starlette.requests import Request
from starlette.responses import HTMLResponse, JSONResponse, Response
from starlette.routing import Route

from purrform.errors import PurrformError, require_within
from purrform.sprites.clock.dial import LOOK, ROUTINE
from purrform.sprites.diagram import diagram_svg
from purrform.sprites.sky import sky_data
from purrform.sprites.sprites import CYCLES, POSES
from purrform.sprites.template import template_image
from purrform.step_race.race import race
from purrform.studio.files.places import legible
from purrform.studio.http import api_routes, as_download, as_json, query_order, read_order, received
from purrform.studio.messages.base import remedies_for
from purrform.studio.messages.sprites import (
    GameSheetOrder,
    RaceNote,
    RaceOrder,
    RaceOutcome,
    SpriteOptions,
    SpritesStatus,
)
from purrform.studio.session import Session
from purrform.studio.sprites.previews import Previews
from purrform.studio.sprites.settings import png

# The page's script is inline, which the studio's own policy forbids. In exchange for running it,
# the page is cut off from the studio and from the network.
_POLICY = (
    "sandbox allow-scripts; default-src 'none'; script-src 'unsafe-inline'; "
    "style-src 'unsafe-inline'; img-src data:; base-uri 'none'; frame-ancestors 'none'"
)

_DRAWINGS_LIMIT, _STEPS_LIMIT = 200_000_000, 2_000_000_000  # bytes


class SpriteRoutes:
    def __init__(self, session: Session) -> None:
        self._session = session
        self._previews = Previews(self._report)
        self._revision = 0
        self._latest_race: bytes | None = None
        self._progress: float | None = None
        self._loop: asyncio.AbstractEventLoop | None = None

    def routes(self) -> list[Route]:
        return api_routes(
            self._session,
            "/api/sprites/",
            ("GET", "view", self._view),
            ("GET", "scene", self._scene),
            ("POST", "options", self._options),
            ("POST", "own", self._own),
            ("POST", "{character}/delete", self._delete),
            ("POST", "{character}/{pose:int}", self._replace),
            ("POST", "{character}/{pose:int}/back", self._put_back),
            ("GET", "sheet", self._sheet),
            ("GET", "game-sheet", self._game_sheet),
            ("GET", "template", self._template),
            ("GET", "diagram", self._diagram),
            ("POST", "race", self._race),
            ("GET", "race", self._race_page),
        )

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        self._loop = asyncio.get_running_loop()
        self._publish()
        try:
            yield
        finally:
            self._loop = None

    def _report(self, done: int, total: int) -> None:
        """Called in the thread that draws, which it ends if the studio is stopping."""
        if not (loop := self._loop):
            raise PurrformError("The studio has stopped.")
        self._progress = done / total if done < total else None
        loop.call_soon_threadsafe(self._publish)

    async def _change(self, work: Callable[..., None], *arguments: object) -> None:
        await asyncio.to_thread(work, *arguments)
        self._revision += 1
        self._publish()

    def _publish(self) -> None:
        status = SpritesStatus(revision=self._revision, progress=self._progress)
        self._session.broadcast.publish(status)

    async def _view(self, request: Request) -> Response:
        rig, bare = self._session.now.take.rig, "bare" in request.query_params
        return as_json(await asyncio.to_thread(self._previews.view, rig, bare=bare))

    async def _scene(self, _: Request) -> Response:
        cycles = {name: cycle.poses for name, cycle in CYCLES.items()}
        return JSONResponse(
            {"sky": sky_data(), "look": asdict(LOOK), "routine": ROUTINE, "cycles": cycles}
        )

    async def _options(self, request: Request) -> None:
        await self._change(self._previews.settings.choose, await read_order(request, SpriteOptions))

    async def _own(self, request: Request) -> None:
        async with received(request, _DRAWINGS_LIMIT) as folder:
            await self._change(self._previews.adopt, folder)

    async def _delete(self, request: Request) -> None:
        await self._change(self._previews.delete, request.path_params["character"])

    async def _replace(self, request: Request) -> None:
        character, pose = self._hour(request)
        async with received(request, _DRAWINGS_LIMIT) as folder:
            path, *others = folder.iterdir()
            if others or path.is_dir():
                raise PurrformError("An hour holds one drawing. Drop one file on it.")
            await self._change(self._previews.replace, character, pose, path)

    async def _put_back(self, request: Request) -> None:
        await self._change(self._previews.settings.put_back, *self._hour(request))

    async def _sheet(self, _: Request) -> Response:
        return as_download(
            *await asyncio.to_thread(self._previews.zipped, self._session.now.take.rig)
        )

    async def _game_sheet(self, request: Request) -> Response:
        rig, order = self._session.now.take.rig, query_order(request, GameSheetOrder)
        return as_download(*await asyncio.to_thread(self._previews.zipped_for_game, rig, order))

    async def _template(self, _: Request) -> Response:
        return as_download("template.png", await asyncio.to_thread(lambda: png(template_image())))

    async def _diagram(self, _: Request) -> Response:
        options, rig = self._previews.settings.options, self._session.now.take.rig
        svg = await asyncio.to_thread(lambda: diagram_svg(self._previews.sprites(options, rig)))
        return as_download("diagram.svg", svg.encode(), "image/svg+xml")

    async def _race(self, request: Request) -> Response:
        is_sent, order = "sent" in request.query_params, query_order(request, RaceOrder)
        async with received(request, _STEPS_LIMIT) if is_sent else nullcontext() as folder:
            outcome, self._latest_race = await asyncio.to_thread(_run_race, folder, order)
        return as_json(outcome)

    async def _race_page(self, _: Request) -> Response:
        if self._latest_race is None:
            raise PurrformError("There is no race yet. Start one under Sprites.")
        return HTMLResponse(self._latest_race, 200, {"Content-Security-Policy": _POLICY})

    def _hour(self, request: Request) -> tuple[str, int]:
        character, pose = request.path_params["character"], request.path_params["pose"]
        if character not in self._previews.characters(self._session.now.take.rig):
            raise PurrformError("That character is no longer here, so nothing was changed.")
        require_within("A pose", pose, 0, POSES - 1)
        return character, pose


def _run_race(folder: Path | None, order: RaceOrder) -> tuple[RaceOutcome, bytes | None]:
    """`folder` has a numbered folder for each competitor, which holds their file or folder."""
    sources = [_only(each) for each in sorted(folder.iterdir())] if folder else []

    def noted(text: str) -> RaceNote:
        index = next((n for n, path in enumerate(sources) if str(path) in text), None)
        for path in sources:
            text = text.replace(str(path), path.name)
        return RaceNote(text=text, competitor=index, remedies=remedies_for([text]))

    with TemporaryDirectory(prefix="purrform-") as root:
        page = Path(root, "race.html")
        try:
            result = race(
                sources or "sample:day",
                page,
                names=[path.name if path.is_dir() else path.stem for path in sources],
                day=order.day,
                date_order=order.date_order,
                timezone=order.timezones,
            )
        except PurrformError as error:
            return RaceOutcome(trouble=noted(str(error))), None
        outcome = RaceOutcome(
            standings=[(legible(each.name), each.steps) for each in result.standings],
            days=[each.day.isoformat() if each.day else None for each in result.standings],
            synthetic=result.synthetic,
            notes=list(map(noted, result.notes)),
        )
        return outcome, page.read_bytes()


def _only(entry: Path) -> Path:
    return next(entry.iterdir()) if entry.is_dir() else entry
