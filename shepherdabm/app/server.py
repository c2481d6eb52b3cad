"""Solara's server, closed to every site but its own.

Solara reads its settings when this is imported, so the command sets them first.
"""

import asyncio
import logging
import signal
import socket
import threading
import webbrowser
from pathlib import Path
from types import FrameType

import uvicorn
from solara.server import settings
from solara.server import starlette as solara_server
from starlette.datastructures import Headers
from starlette.middleware.trustedhost import TrustedHostMiddleware
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Receive, Scope, Send
from starlette.websockets import WebSocketClose

OWN_HOSTS = ("127.0.0.1", "localhost")  # at any port, so that a tunnel works


class SameOriginMiddleware:
    """Refuses what a page of another site asks for.

    A browser names that page's origin on every socket and on every request but a plain GET or HEAD.
    Starlette's CORS middleware only hides the answers, and lets sockets through.
    """

    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        headers = Headers(raw=scope.get("headers", []))
        answer: ASGIApp
        if headers.get("origin") in (None, f"http://{headers.get('host')}"):
            answer = self.app
        elif scope["type"] == "websocket":
            answer = WebSocketClose()
        else:
            answer = PlainTextResponse("Invalid origin header", status_code=403)
        await answer(scope, receive, send)


class AfterLoading:
    """Holds each socket, and so the page, until a thread has ended. Solara looks into whatever is in
    `sys.modules`, and would trip on a library that is half imported."""

    def __init__(self, app: ASGIApp, loading: threading.Thread) -> None:
        self.app, self.loading = app, loading

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "websocket":
            await asyncio.to_thread(self.loading.join)
        await self.app(scope, receive, send)


class PageServer(uvicorn.Server):
    """Serves the page, with Solara's scripts and fonts taken from the folder `assets`."""

    def __init__(
        self, host: str, port: int, *, assets: Path, loading: threading.Thread, open_browser: bool
    ) -> None:
        settings.assets.extra_locations = [str(assets)]  # its variable would be split at commas
        for name in ("solara", "reacton"):
            logging.getLogger(name).setLevel(logging.ERROR)
        page = AfterLoading(solara_server.app, loading)
        app = SameOriginMiddleware(TrustedHostMiddleware(page, OWN_HOSTS))
        config = uvicorn.Config(
            app, host, port, log_level="error", proxy_headers=False, ws_per_message_deflate=False
        )
        super().__init__(config)
        self.url, self.open_browser = f"http://{host}:{port}", open_browser

    async def startup(self, sockets: list[socket.socket] | None = None) -> None:
        await super().startup(sockets)
        if self.should_exit:
            return
        print(f"The page is at {self.url}. Ctrl-C stops it.", flush=True)
        if self.open_browser:
            threading.Thread(target=webbrowser.open, args=[self.url], daemon=True).start()

    def handle_exit(self, sig: int, frame: FrameType | None) -> None:
        super().handle_exit(sig, frame)
        signal.signal(signal.SIGINT, signal.SIG_DFL)  # uvicorn's forced exit prints a traceback
