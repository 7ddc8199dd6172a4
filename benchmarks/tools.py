"""The tool server's start, and each tool in a server that is running."""

import itertools
import json
import subprocess
from collections.abc import Iterator

from hub_checks.fronts.mcp.tools import TOOLS

from . import hubs, orders
from .bench import Bench, Cases
from .commands import NOTE
from .hubs import Hub
from .timing import Call, Failed


class Server:
    """Its calls come from session 0."""

    def __init__(self, hub: Hub) -> None:
        self.hub, self.process, self.numbers = hub, None, itertools.count()

    def start(self) -> str:
        """Up to the list of tools."""
        self.process = subprocess.Popen(
            [self.hub.program, "mcp"], stdin=subprocess.PIPE, stdout=subprocess.PIPE
        )
        client = {"name": "bench", "version": "1"}
        self._ask("initialize", protocolVersion="2025-11-25", capabilities={}, clientInfo=client)
        self._send(method="notifications/initialized")
        return self._ask("tools/list")

    def stop(self) -> None:
        if self.process:
            self.process.communicate()
            self.process = None

    def tool(self, name: str, given: dict | None = None, **options: object) -> Call:
        """A value that is a function gives a new one for each call. The first call starts the server."""

        def call() -> str:
            if not self.process:
                self.start()
            values = {key: value() if callable(value) else value for key, value in (given or {}).items()}
            return self._ask("tools/call", name=name, arguments=values, _meta={"sessionId": "session-0"})

        return Call(call, **options)

    def _ask(self, method: str, **params: object) -> str:
        self._send(id=next(self.numbers), method=method, params=params)
        reply = self.process.stdout.readline().decode()
        if '"result"' not in reply or '"isError":true' in reply or "by keyword only:" in reply:
            raise Failed(reply)
        return reply

    def _send(self, **message: object) -> None:
        self.process.stdin.write(json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n")
        self.process.stdin.flush()


def suite(bench: Bench) -> Iterator[str]:
    servers = {title: Server(hub) for title, hub in bench.sized.items()}
    columns = {title: _cases(server, bench.text) for title, server in servers.items()}
    yield from bench.table_of_all(columns, TOOLS, {"draft": "needs Slack"})
    for server in servers.values():
        server.stop()


def _cases(server: Server, text: list[str]) -> Cases:
    hub, tool, book = server.hub, server.tool, orders.Orders(server.hub)
    query, terms = (
        {"query": hubs.queries(text).__next__},
        {"why": "Why", "checks": ["true"], "bounds": "None"},
    )
    which, message = {"id": lambda: book.id}, hub.command("send", hub.folder, NOTE, after=hub.settle)

    def restart() -> None:
        server.stop()
        server.start()

    return {
        "From the start to the list of tools": Call(server.start, after=server.stop, expect="inputSchema"),
        "`search`, a server's first": tool("search", query, before=restart, expect=".md:"),
        "`search`": tool("search", query, expect=".md:"),
        "`brief`": tool("brief", expect="# Brief"),
        "`journal`": tool("journal", {"text": NOTE}),
        "`set_state`": tool("set_state", {"section": "Staged", "items": lambda: [hub.fresh("Build {}")()]}),
        "`remember`": tool(
            "remember", {"name": hub.fresh("tool-{}"), "fact": hub.fresh("There are {} queues.")}
        ),
        "`who`": tool("who", expect=hub.folder),
        "`send`": tool("send", {"to": hub.folders[3], "text": NOTE}, after=hub.settle),
        "`inbox`": tool("inbox", before=message.run),
        "`claim`": tool("claim", {"paths": [str(hub.checkout / "src/two.py")]}, after=hub.settle),
        "`order_new`": tool("order_new", {"title": "One more", **terms}),
        "`order`, the list": tool("order", {"action": "list"}, expect="o-"),
        "`order`, showing one": tool("order", {"action": "show", "id": "o-00000003"}),
        "`receipt`": tool(
            "receipt", {**which, **orders.COUNTS, "commit": lambda: book.commit}, before=book.after("new")
        ),
        "`order_run`, verifying": tool(
            "order_run", {"action": "verify", **which}, before=book.after("receipt")
        ),
        "`ask_owner`": tool("ask_owner", {"action": "push", "target": hub.fresh("tool-{}"), "what": "main"}),
        "`goal`": tool("goal", {"title": hub.fresh("Import {} never fails")}),
    }
