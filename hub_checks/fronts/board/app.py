"""The board's routes. Every request passes `Access.refusal` first."""

import asyncio
import contextlib
import os
import socket
import time
from collections.abc import AsyncIterator
from typing import Any, cast
from urllib.parse import parse_qsl

import uvicorn
from markupsafe import Markup
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import Headers, MutableHeaders
from starlette.requests import Request
from starlette.responses import FileResponse, HTMLResponse, PlainTextResponse, RedirectResponse, Response
from starlette.routing import Mount, Route, WebSocketRoute
from starlette.staticfiles import StaticFiles
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from starlette.websockets import WebSocket, WebSocketClose

from hub_checks.base import files
from hub_checks.base.cache import save_caches
from hub_checks.base.control_codes import harmless
from hub_checks.base.errors import HubError, explain
from hub_checks.base.hub import Hub
from hub_checks.base.logs import log_crash

from . import rendering, views
from .access import DIAGRAM_POLICY, HEADERS, PICTURE_POLICY, POLICY, POLICY_HEADER, STYLED_POLICY, Access
from .switching import Neighbours
from .visit import PATIENCE, Visit

MAX_FORM_BYTES = 100_000
STATIC = os.path.join(os.path.dirname(__file__), "static")


class Board:
    def __init__(self, access: Access) -> None:
        self.access, self.neighbours = access, Neighbours(Hub(access.root))
        routes = [
            Mount("/static", StaticFiles(directory=STATIC)),
            Route("/clock", self._clock),
            Route("/diagram", self._diagram),
            Route("/library/{name}", self._library),
            Route("/picture", self._picture),
            Route("/do/{name}", self._act, methods=["POST"]),
            WebSocketRoute("/socket", self._terminal),
            Route("/", self._page),
            Route("/{name}", self._page),
        ]
        self.app = Starlette(
            routes=[Mount(f"/{access.token}", routes=routes)],
            lifespan=self._lifespan,
            exception_handlers={HubError: lambda _, error: self._failure(error)},
        )

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in HEADERS.items():
                    headers.setdefault(name, value)
            await send(message)

        app: ASGIApp = self.app
        if scope["type"] != "lifespan":
            refusal = self.access.refusal(scope.get("method", ""), scope["path"], Headers(scope=scope))
            if scope["type"] == "websocket" and (refusal or not self.access.is_owner):
                app = WebSocketClose()
            elif refusal:
                app = _reply(refusal, 403)
        await app(scope, receive, send_with_headers)

    @contextlib.asynccontextmanager
    async def _lifespan(self, _: Starlette) -> AsyncIterator[None]:
        yield
        files.remove(self.access.doorway)
        self.neighbours.close()

    async def _clock(self, _: Request) -> Response:
        """Shows that the board answers. A press brings the answer back, to show that it is fresh."""
        return _reply(str(int(time.monotonic())))

    def _diagram(self, _: Request) -> Response:
        nonce = os.urandom(12).hex()
        page = rendering.page("diagram", {"nonce": Markup(nonce)})
        return _reply(page, is_page=True, policy=DIAGRAM_POLICY.format(nonce=nonce))

    def _library(self, request: Request) -> Response:
        from . import libraries

        return FileResponse(libraries.path_of(request.path_params["name"]))

    def _picture(self, request: Request) -> Response:
        from . import note_files

        path = note_files.picture(Visit(self.access, {}), request.query_params.get("path", ""))
        return FileResponse(path, headers={POLICY_HEADER: PICTURE_POLICY})

    async def _terminal(self, socket: WebSocket) -> None:
        from . import live_terminal

        await live_terminal.serve(self.access, socket)

    def _page(self, request: Request) -> Response:
        name, status = request.path_params.get("name", "now"), 200
        files.remove(self.access.doorway)
        try:
            visit = Visit(self.access, dict(request.query_params))
            try:
                values = views.content(visit, name)
            except HubError as error:
                name, status, values = "problem", 404, {"problem": str(error)}
            page = rendering.page(name, {**views.frame(visit, name), **values})
            save_caches(visit.hub)
        except Exception as error:
            return self._failure(error)
        has_own_styles = views.PAGES.get(name, views.PROBLEM).has_own_styles
        return _reply(page, status, is_page=True, policy=STYLED_POLICY if has_own_styles else POLICY)

    async def _act(self, request: Request) -> Response:
        body = b""
        async for chunk in request.stream():
            if len(body := body + chunk) > MAX_FORM_BYTES:
                return _reply(f"That is over {MAX_FORM_BYTES} bytes.", 413)
        fields = dict(parse_qsl(body.decode(errors="replace")))
        return await run_in_threadpool(self._carry_out, request.path_params["name"], fields)

    def _carry_out(self, name: str, fields: dict[str, str]) -> Response:
        try:
            visit = Visit(self.access, fields)
            if name == "switch":
                return RedirectResponse(self.neighbours.address(visit), 303)
            if not self.access.is_owner:
                return _reply("This board is read-only.", 403)
            if not 0 <= time.monotonic() - visit.number("clock") <= PATIENCE + 1:
                return _reply("That press reached the board too late, so nothing was done.", 409)
            # A board that is only read never loads the operations.
            from .actions import ACTIONS

            if name not in ACTIONS:
                return _reply("The board has no such button.", 404)
            return _reply(ACTIONS[name](visit))
        except Exception as error:
            return self._failure(error)

    def _failure(self, error: Exception) -> Response:
        if isinstance(error, (HubError, OSError)):
            return _reply(explain(error), 409)
        return _reply(log_crash(self.access.root, "errors.log"), 500)


def _reply(text: str, status: int = 200, is_page: bool = False, policy: str = POLICY) -> Response:
    """The one way out for the board's text. An error is masked here, as it may quote what was typed."""
    if is_page:
        return HTMLResponse(harmless(text), status, {POLICY_HEADER: policy})
    return PlainTextResponse(harmless(text if status == 200 else rendering.masked(text)), status)


def _socket_protocol(**options: Any) -> asyncio.Protocol:
    """Loads wsproto only once a terminal is opened."""
    from uvicorn.protocols.websockets.wsproto_impl import WSProtocol

    return WSProtocol(**options)


def serve(access: Access, listener: socket.socket) -> None:
    rendering.prepare(Hub(access.root))

    # No access log, since every path holds the token.
    settings = uvicorn.Config(
        Board(access),
        loop="asyncio",
        http="h11",
        ws=cast(type[asyncio.Protocol], _socket_protocol),
        ws_max_size=MAX_FORM_BYTES,
        log_config=None,
        access_log=False,
        proxy_headers=False,
        server_header=False,
    )
    with contextlib.suppress(KeyboardInterrupt):
        uvicorn.Server(settings).run([listener])
