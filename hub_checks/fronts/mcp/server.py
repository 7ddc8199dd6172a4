"""The protocol over stdio. Calls run in order on one thread, so that a slow one never holds up a ping."""

import asyncio
import contextlib
import os
import threading
from concurrent.futures import ThreadPoolExecutor, wait
from typing import Any, NoReturn

import anyio
from mcp import types
from mcp.server.context import ServerRequestContext
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server

from hub_checks.adapters import hosts
from hub_checks.adapters.hosts import caller, traffic
from hub_checks.base.cache import save_caches
from hub_checks.base.control_codes import harmless
from hub_checks.base.errors import HubError, UsageError, explain
from hub_checks.base.hub import Hub
from hub_checks.base.logs import log_crash
from hub_checks.features.search.search import Warm
from hub_checks.model.sessions.registry import Session
from hub_checks.scanner.display import one_line

from . import pipes
from .call import ToolCall
from .tools import INSTRUCTIONS, TOOLS

LOG = "tools.log"
ERROR_CHARACTERS = 600
# For a reply to be written, and for the last call to end once the client has gone.
GRACE_SECONDS = 2
Context = ServerRequestContext[Any]


def serve(root: str) -> NoReturn:
    server = _Server(root)
    try:
        anyio.run(server.run)
    finally:
        wait([server.worker.submit(bool)], GRACE_SECONDS)
    # A normal exit would wait for a call that is stuck on the network.
    os._exit(0)


def definitions() -> list[types.Tool]:
    return [
        types.Tool(
            name=tool.name,
            description=tool.description,
            input_schema=dict(tool.schema()),
            annotations=types.ToolAnnotations(read_only_hint=True) if tool.is_read_only else None,
        )
        for tool in TOOLS.values()
    ]


class _Server:
    def __init__(self, root: str) -> None:
        self.root, self.warm, self.output = root, Warm(), pipes.Output()
        self.worker = ThreadPoolExecutor(1)
        self.last_call: ToolCall | None = None

    async def run(self) -> None:
        server = Server("hub", instructions=INSTRUCTIONS, on_list_tools=self._list, on_call_tool=self._call)
        requests = pipes.Input(self.output)
        while requests.is_opening:
            async with stdio_server(requests, self.output) as (read, write):
                await server.run(read, write, server.create_initialization_options())

    async def _list(self, context: Context, _: object) -> types.ListToolsResult:
        self.worker.submit(self._record_listing, context)
        return types.ListToolsResult(tools=definitions())

    async def _call(self, context: Context, params: types.CallToolRequestParams) -> types.CallToolResult:
        self.output.awaited[context.request_id] = threading.Event()
        answer = self.worker.submit(self._answer, context, params)
        self.worker.submit(self._settle, context.request_id)
        return await asyncio.wrap_future(answer)

    def _record_listing(self, context: Context) -> None:
        hub = Hub(self.root)
        _record(hub, context, caller.of_tool_call(hub, _session_id(context)).session, traffic.TOOL_SERVER)

    def _answer(self, context: Context, params: types.CallToolRequestParams) -> types.CallToolResult:
        try:
            hub = Hub(self.root)
            self.last_call = call = ToolCall(hub, _session_id(context), self.warm)
            _record(hub, context, call.session, traffic.TOOL_CALL)
            if params.name not in TOOLS:
                raise UsageError(f"no tool {params.name[:100]}; there are {', '.join(TOOLS)}")
            text = TOOLS[params.name].run(call, params.arguments or {})
            save_caches(hub)
            return _reply(text)
        except (HubError, OSError) as error:
            message = explain(error)
        except Exception:
            message = log_crash(self.root, LOG)
        if self.last_call and self.last_call.delivery:
            self.last_call.delivery.abandon()
        return _reply(message, is_error=True)

    def _settle(self, request_id: object) -> None:
        """Mark a reply's messages as delivered. If it was cancelled or never written, they stay queued."""
        call, self.last_call = self.last_call, None
        if delivery := call and call.delivery:
            try:
                if delivery.taken and self.output.awaited[request_id].wait(GRACE_SECONDS):
                    delivery.settle()
            except Exception:
                log_crash(self.root, LOG)
            finally:
                delivery.abandon()
        self.output.awaited.pop(request_id, None)


def _reply(text: str, is_error: bool = False) -> types.CallToolResult:
    """The one way out for a tool's text. Readers have masked an answer; an error may quote its input."""
    if is_error:
        text = one_line(text[: 10 * ERROR_CHARACTERS], ERROR_CHARACTERS)
    return types.CallToolResult(
        content=[types.TextContent(type="text", text=harmless(text))], is_error=is_error
    )


def _session_id(context: Context) -> str:
    return str(dict(context.meta or {}).get("sessionId") or "")


def _record(hub: Hub, context: Context, session: Session | None, kind: str) -> None:
    client = context.session.client_params
    name = session.host if session else client.client_info.name.lower() if client else ""
    # A read-only hub still answers.
    with contextlib.suppress(OSError):
        if host := next((known for known in hosts.NAMES if known in name), None):
            traffic.record(hub, host, kind)
