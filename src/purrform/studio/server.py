"""The studio's web application: the page, its bundle, the socket and the other routes."""

import asyncio
import mimetypes
import socket
from collections.abc import AsyncIterator, Callable
from contextlib import AsyncExitStack, asynccontextmanager
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from starlette.applications import Starlette
from starlette.middleware import Middleware
from starlette.requests import Request
from starlette.responses import HTMLResponse, JSONResponse, Response
from starlette.routing import BaseRoute, Mount, Route, WebSocketRoute
from starlette.staticfiles import StaticFiles

from purrform.studio import first_run
from purrform.studio.animals.routes import AnimalRoutes
from purrform.studio.files.routes import FileRoutes
from purrform.studio.grounds.routes import ground_routes
from purrform.studio.guard import Guard
from purrform.studio.http import api_routes
from purrform.studio.lessons import GoalPublisher
from purrform.studio.models import model_routes
from purrform.studio.session import Session
from purrform.studio.socket import serve
from purrform.studio.sprites.routes import SpriteRoutes
from purrform.studio.survey import SurveyRoutes
from purrform.studio.wands.trackers import TrackerRoutes
from purrform.take.document import Take

if TYPE_CHECKING:
    from purrform.studio.lan.host import Host

STATIC = Path(__file__).parent / "static"
# Windows takes these from its registry, where they may be wrong, and a browser then refuses them.
mimetypes.add_type("text/javascript", ".js")
mimetypes.add_type("text/css", ".css")


def make_app(
    take: Take,
    path: Path | None,
    token: str,
    give_up: Callable[[BaseException], None],
    lan: socket.socket | None = None,
) -> Starlette:
    """`path` is the file that the take came from. `give_up` is told if it cannot be opened.

    `lan` is a listener on which to serve phones as well, with an application of their own.
    """
    session = Session()
    lessons = GoalPublisher(session)
    files = FileRoutes(session, take, path)
    sprites = SpriteRoutes(session)
    host = _host(lan, session) if lan else None
    trackers = TrackerRoutes(session)
    routes: list[BaseRoute] = [
        Route("/", _page),
        Mount("/assets", StaticFiles(directory=STATIC / "assets")),
        WebSocketRoute("/socket", partial(serve, session=session)),
        *api_routes(session, "/api/", ("POST", "lan", host.answer if host else _no_lan)),
        *files.routes(),
        *sprites.routes(),
        *trackers.routes(),
        *AnimalRoutes(session).routes(),
        *ground_routes(session),
        *SurveyRoutes(session).routes(),
        *model_routes(session),
    ]

    async def start() -> None:
        try:
            await first_run.start(session, take)
        except Exception as error:
            give_up(error)

    @asynccontextmanager
    async def lifespan(_: Starlette) -> AsyncIterator[None]:
        async with AsyncExitStack() as stack:
            # In the background, so that the page can say that the engine is compiling.
            stack.callback(asyncio.create_task(start()).cancel)
            stack.callback(asyncio.create_task(lessons.run()).cancel)
            if host:
                stack.callback(asyncio.create_task(host.run(STATIC)).cancel)
            await stack.enter_async_context(files.running())
            await stack.enter_async_context(sprites.running())
            await stack.enter_async_context(trackers.running())
            yield

    return Starlette(routes=routes, middleware=[Middleware(Guard, token)], lifespan=lifespan)


def _host(lan: socket.socket, session: Session) -> "Host":
    from purrform.studio.lan.host import Host

    return Host(lan, session.relay)


async def _no_lan(_: Request) -> Response:
    return JSONResponse(None)


def _page(_: Request) -> HTMLResponse:
    return HTMLResponse((STATIC / "index.html").read_bytes())
