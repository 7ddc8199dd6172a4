"""The server's real stdin and stdout, out of the reach of the tools and of the programs that they start."""

import json
import os
import re
import sys
import threading
from typing import Any

import anyio
from mcp import types

from hub_checks.base import progress, streams
from hub_checks.base.errors import HubError

MAX_REQUEST_BYTES = 1_000_000
# Clients write the id before the params or after them.
ID = rb'"id": ?(\d{1,18}|"[\w.-]{1,80}")'
OUTER_ID = re.compile(rb'^\{(?:"\w+": ?"[^"]*", ?)*%b|%b(?:, ?"\w+": ?"[^"]*")*\}\s*$' % (ID, ID))


class Output(anyio.AsyncFile[str]):
    """Writes replies, and tells when one has left. Whatever else is printed goes to stderr."""

    def __init__(self) -> None:
        super().__init__(os.fdopen(os.dup(1), "w", encoding="utf-8"))
        os.dup2(2, 1)
        self.awaited: dict[object, threading.Event] = {}
        self.turn = anyio.Lock()
        self.replied: anyio.Event | None = None

    async def write(self, line: Any) -> int:
        async with self.turn:
            count = await super().write(line)
            await self.flush()
        reply = json.loads(line)
        if self.replied:
            self.replied.set()
        if "result" in reply and (written := self.awaited.get(reply["id"])):
            written.set()
        return count


class Input(anyio.AsyncFile[str]):
    """Reads requests. It refuses one that is too large by itself, since the SDK would read all of it.

    It seems to end after an opening probe. The SDK would hold the client to the probe's protocol, though one
    that tires of waiting for the answer goes on with the older handshake.
    """

    def __init__(self, output: Output) -> None:
        super().__init__(sys.stdin)
        self.output, self.lines = output, streams.lines(os.fdopen(os.dup(0), "rb"), MAX_REQUEST_BYTES)
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        self.is_opening = True

    async def readline(self) -> str:
        if self.output.replied:
            await self.output.replied.wait()
            self.output.replied = None
            return ""
        line = await self._next_line()
        self.is_opening = self.is_opening and _is_probe(line)
        self.output.replied = anyio.Event() if self.is_opening else None
        return line

    async def _next_line(self) -> str:
        while True:
            try:
                line, is_whole = await anyio.to_thread.run_sync(lambda: next(self.lines, (b"", True)))
            except HubError as error:
                progress.say(f"hub: {error}")
                return ""
            if is_whole:
                return line.decode(errors="replace")
            await self.output.write(_refusal(line))


def _is_probe(line: str) -> bool:
    try:
        return types.JSONRPCRequest.model_validate_json(line).method == "server/discover"
    except ValueError:
        return False


def _refusal(ends: bytes) -> str:
    found = OUTER_ID.search(ends)
    name = (found[1] or found[2]).decode() if found else None
    request_id = int(name) if name and name.isdecimal() else name and name.strip('"')
    message = f"the request is over {MAX_REQUEST_BYTES} bytes; put long text in a note and name that"
    error = {"code": types.INVALID_REQUEST, "message": message}
    return json.dumps({"jsonrpc": "2.0", "id": request_id, "error": error}) + "\n"
