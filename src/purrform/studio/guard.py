"""Who may use the studio: its own page, on this machine, holding the token of the launch URL."""

import secrets
from abc import ABC, abstractmethod
from typing import Any

from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection
from starlette.responses import HTMLResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

# Any other name may be a web site's, pointed at this machine. The port is free, for tunnels.
_NAMES = {"127.0.0.1", "localhost"}
_POLICY = (
    "default-src 'self'",
    "img-src 'self' blob: data:",
    "media-src 'self' blob:",
    "connect-src 'self' blob: data: ws://127.0.0.1:* ws://localhost:*",  # three.js fetches textures
    "style-src 'self' 'unsafe-inline'",
    "object-src 'none'",
    "base-uri 'none'",
    "form-action 'none'",
    "frame-ancestors 'none'",
)
_HEADERS = {
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
    "X-Frame-Options": "DENY",
}
# Uvicorn's settings: log no URL, since it holds the token, and believe no proxy.
SERVING: dict[str, Any] = {
    "log_config": None,
    "log_level": "error",
    "access_log": False,
    "proxy_headers": False,
    "server_header": False,
}
_REFUSAL = """<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Purrform</title>
<link rel="icon" href="data:,">
<body style="margin: 30vh auto 0; max-width: 28rem; padding: 0 1.5rem; background: #fffaf2;
  color: #3b2f2a; font: 1.05rem/1.5 system-ui, sans-serif">
<h1 style="font-size: 1.4rem">This link does not open the studio</h1>
<p>{advice}</p>
</body>
</html>
"""


class Gate(ABC):
    """Middleware for every route and socket, which turns away other sites' pages."""

    advice: str  # HTML, for whoever is refused

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    @abstractmethod
    def admits(self, request: HTTPConnection) -> bool: ...

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                headers.update(_HEADERS)
                headers.setdefault("Content-Security-Policy", "; ".join(_POLICY))
                headers.setdefault("Cache-Control", "no-store")
            await send(message)

        if scope["type"] == "lifespan" or self._passes(HTTPConnection(scope)):
            await self._app(scope, receive, send_with_headers)
        elif scope["type"] == "websocket":
            await send({"type": "websocket.close"})  # before the handshake, so it is a 403
        else:
            refusal = HTMLResponse(_REFUSAL.format(advice=self.advice), 403)
            await refusal(scope, receive, send_with_headers)

    def _passes(self, request: HTTPConnection) -> bool:
        scheme = "https" if request.scope["scheme"] in ("https", "wss") else "http"
        own = f"{scheme}://{request.headers.get('host', '').lower()}"
        # A script sends no origin, and a browser always does for a socket or an upload.
        return request.headers.get("origin") in (None, own) and self.admits(request)


class Guard(Gate):
    """Admits requests to this machine that hold the token. Only the bundle's files need none."""

    advice = (
        "Use the whole link that <code>purrform</code> printed in the terminal. It ends in a "
        "token, which keeps your work private and is new each time the studio starts."
    )

    def __init__(self, app: ASGIApp, token: str) -> None:
        super().__init__(app)
        self._token = token.encode()

    def admits(self, request: HTTPConnection) -> bool:
        name, _, port = request.headers.get("host", "").lower().partition(":")
        if name not in _NAMES or (port and not port.isdecimal()):
            return False
        if request.scope["type"] == "http" and request.scope["path"].startswith("/assets/"):
            return True
        return secrets.compare_digest(request.query_params.get("token", "").encode(), self._token)
