"""Start the studio on this machine, and run it until it is told to stop."""

import asyncio
import errno
import gc
import os
import secrets
import signal
import socket
import subprocess
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, nullcontext, suppress
from pathlib import Path
from typing import TYPE_CHECKING

from purrform.errors import PurrformError, located
from purrform.take.purr.file import load

if TYPE_CHECKING:
    from uvicorn import Server

HOST = "127.0.0.1"
PORTS = range(7877, 7887)  # tried in turn; a browser keeps its settings by port
LAN_PORTS = range(7887, 7897)
PAGE = Path(__file__).parent / "static" / "index.html"
LARGEST_MESSAGE = 8_000_000  # bytes; up to here the socket answers with its own, lower limit
_TURN = 0.0005  # seconds for which a thread may keep the others waiting


def run_studio(
    take: str | os.PathLike[str] | None = None,
    *,
    port: int | None = None,
    browser: bool = True,
    ready: Callable[[str], None] = print,
    lan: bool = False,
) -> None:
    """Serve the studio, with a `.purr` file or a new take, until Ctrl-C or SIGTERM.

    `port` 0 is any free one. `ready` is given the studio's URL once it can be opened. With `lan`,
    phones on the local network can be paired as wands, on a second port.
    """
    if port is not None and not 0 <= port <= 65535:
        raise PurrformError(f"The port must be a whole number from 0 to 65535, not {port!r}.")
    if not PAGE.exists():
        raise PurrformError(
            "The studio's page has not been built. In a checkout, run "
            "`uv run python tools/bundle.py`; otherwise install Purrform again."
        )
    path = None if take is None else Path(take)
    if path and not os.path.lexists(path):
        raise PurrformError(
            f"{path}: there is no such file. Check the name, or leave it out to start a new take."
        )
    opened = load(path) if path else None

    with _listen(port) as listener, _listen_to_lan() if lan else nullcontext() as for_phones:
        import uvicorn

        from purrform.studio.guard import SERVING
        from purrform.studio.planned_take import new_take
        from purrform.studio.server import make_app

        failures: list[BaseException] = []

        def give_up(error: BaseException) -> None:
            failures.append(error)
            server.should_exit = True

        token = secrets.token_urlsafe(24)
        config = uvicorn.Config(
            make_app(opened or new_take(), path, token, give_up, for_phones),
            ws="websockets-sansio",
            ws_max_size=LARGEST_MESSAGE,
            ws_per_message_deflate=False,
            lifespan="on",
            **SERVING,
        )
        server = uvicorn.Server(config)
        url = f"http://{HOST}:{listener.getsockname()[1]}/?token={token}"
        with _stopped_by_signals(server), _responsive():
            ready(url)
            if browser:
                _open_browser(url)
            _run(server, listener)
    if failures:
        with located(str(path)) if path else nullcontext():
            raise failures[0]


def _listen(port: int | None) -> socket.socket:
    try:
        return _bind_first((*PORTS, 0) if port is None else (port,), HOST)
    except OSError as error:
        busy = error.errno == errno.EADDRINUSE
        cause = "is in use, perhaps by another studio" if busy else f"cannot be opened ({error})"
        raise PurrformError(
            f"Port {port or 0} {cause}. Choose another, or leave it out to take a free one."
        ) from error


def _listen_to_lan() -> socket.socket:
    from purrform.studio.lan.host import VARIABLE, chosen_address

    host = chosen_address() or "0.0.0.0"
    try:
        return _bind_first((*LAN_PORTS, 0), host)
    except OSError as error:
        raise PurrformError(
            f"--lan cannot listen on {host}: {os.strerror(error.errno or 0)}. "
            f"If {VARIABLE} is set, it must be one of this machine's addresses."
        ) from error


def _bind_first(ports: Sequence[int], host: str) -> socket.socket:
    """Listen on the first of some ports that is free, or raise the last one's error."""
    for port in ports[:-1]:
        with suppress(OSError):
            return _bind(port, host)
    return _bind(ports[-1], host)


def _bind(port: int, host: str) -> socket.socket:
    listener = socket.create_server((host, port))
    # Connections inherit this. Without it, a small reply can wait 40 ms for an acknowledgement.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


@contextmanager
def _stopped_by_signals(server: "Server") -> Iterator[None]:
    """Make SIGINT and SIGTERM a clean stop. Uvicorn would raise them again once it has stopped."""

    def stop(*_: object) -> None:
        server.should_exit = True

    is_main = threading.current_thread() is threading.main_thread()
    numbers = (signal.SIGINT, signal.SIGTERM) if is_main else ()
    before = {number: signal.signal(number, stop) for number in numbers}
    try:
        yield
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)


@contextmanager
def _responsive() -> Iterator[None]:
    """Keep frames prompt: switch threads sooner, and spare the collector from scanning modules."""
    before = sys.getswitchinterval()
    sys.setswitchinterval(_TURN)
    gc.freeze()
    try:
        yield
    finally:
        gc.unfreeze()
        sys.setswitchinterval(before)


def _run(server: "Server", listener: socket.socket) -> None:
    """As `asyncio.run`, but without waiting for a thread that may be compiling."""
    loop = asyncio.new_event_loop()
    try:
        hurry = loop.create_task(_hang_up(server))
        loop.run_until_complete(server.serve([listener]))
        tasks = {hurry, *asyncio.all_tasks(loop)}
        for task in tasks:
            task.cancel()
        loop.run_until_complete(asyncio.wait(tasks, timeout=1))
    finally:
        loop.close()


async def _hang_up(server: "Server") -> None:
    """On shutdown, abort stalled requests after a second. Uvicorn would wait for them for ever."""
    while not server.should_exit:
        await asyncio.sleep(0.2)
    await asyncio.sleep(1)
    for connection in list(server.server_state.connections):
        connection.transport.abort()
    await asyncio.sleep(0.2)
    server.server_state.tasks.clear()  # they are cancelled last, after the take is put away


def _open_browser(url: str) -> None:
    """Open the page from another process, so no browser can block the studio or its terminal."""
    quiet = subprocess.DEVNULL
    with suppress(OSError):
        opener = subprocess.Popen(
            [sys.executable, "-I", "-m", "webbrowser", "-t", url],
            stdin=quiet,
            stdout=quiet,
            stderr=quiet,
            start_new_session=True,
        )
        threading.Thread(target=opener.wait, daemon=True).start()
