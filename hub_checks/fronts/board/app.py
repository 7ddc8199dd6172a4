"""The board's routes. Every request passes `Access.refusal` first."""

import contextlib
import os
import socket
from collections.abc import AsyncIterator
from urllib.parse import parse_qsl

import uvicorn
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import Headers, MutableHeaders
from starlette.requests import Request
from starlette.responses import HTMLResponse, PlainTextResponse, RedirectResponse, Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles
from starlette.types import Message, Receive, Scope, Send

from hub_checks.base import files
from hub_checks.base.cache import save_caches
from hub_checks.base.control_codes import harmless
from hub_checks.base.errors import HubError, explain
from hub_checks.base.hub import Hub
from hub_checks.base.logs import log_crash

from . import rendering, views
from .access import HEADERS, Access
from .switching import Neighbours
from .visit import Visit

MAX_FORM_BYTES = 100_000


class Board:
    def __init__(self, access: Access) -> None:
        self.access, self.neighbours = access, Neighbours(Hub(access.root))
        routes = [
            Mount("/static", StaticFiles(directory=os.path.join(os.path.dirname(__file__), "static"))),
            Route("/do/{name}", self._act, methods=["POST"]),
            Route("/", self._page),
            Route("/{name}", self._page),
        ]
        self.app = Starlette(routes=[Mount(f"/{access.token}", routes=routes)], lifespan=self._lifespan)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(HEADERS)
            await send(message)

        refusal = scope["type"] != "lifespan" and self.access.refusal(
            scope["method"], scope["path"], Headers(scope=scope)
        )
        await (_reply(refusal, 403) if refusal else self.app)(scope, receive, send_with_headers)

    @contextlib.asynccontextmanager
    async def _lifespan(self, _: Starlette) -> AsyncIterator[None]:
        yield
        files.remove(self.access.doorway)
        self.neighbours.close()

    async def _page(self, request: Request) -> Response:
        name = request.path_params.get("name", "now")
        return await run_in_threadpool(self._render, name, dict(request.query_params))

    def _render(self, name: str, fields: dict[str, str]) -> Response:
        files.remove(self.access.doorway)
        try:
            visit = Visit(self.access, fields)
            frame = views.frame(visit)
            try:
                response = _reply(rendering.page(name, {**frame, **views.content(visit, name)}), is_page=True)
            except HubError as error:
                response = _reply(
                    rendering.page("problem", {**frame, "problem": str(error)}), 404, is_page=True
                )
            save_caches(visit.hub)
            return response
        except Exception as error:
            return self._failure(error)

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
            from .actions import ACTIONS  # A board that is only read never loads the operations.

            if name not in ACTIONS:
                return _reply("The board has no such button.", 404)
            return _reply(ACTIONS[name](visit))
        except Exception as error:
            return self._failure(error)

    def _failure(self, error: Exception) -> Response:
        if isinstance(error, (HubError, OSError)):
            return _reply(explain(error), 409)
        return _reply(log_crash(self.access.root, "errors.log"), 500)


def _reply(text: str, status: int = 200, is_page: bool = False) -> Response:
    """The one way out for the board's text. An error is masked here, as it may quote what was typed."""
    if is_page:
        return HTMLResponse(harmless(text), status)
    return PlainTextResponse(harmless(text if status == 200 else rendering.masked(text)), status)


def serve(access: Access, listener: socket.socket) -> None:
    rendering.prepare(Hub(access.root))

    # No access log, since every path holds the token.
    settings = uvicorn.Config(
        Board(access),
        loop="asyncio",
        http="h11",
        ws="none",
        log_config=None,
        access_log=False,
        proxy_headers=False,
        server_header=False,
    )
    with contextlib.suppress(KeyboardInterrupt):
        uvicorn.Server(settings).run([listener])
