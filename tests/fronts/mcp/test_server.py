import json
import subprocess

import pytest
from support.hubs import APP
from support.shell import replace, wait_for

from hub_checks.base.files import Lock


class Wire:
    """A client that can hang up at any moment."""

    def __init__(self, process, probes=False):
        self.process = process
        client = {"name": "test", "version": "1"}
        if probes:
            about = {"protocolVersion": "2026-07-28", "clientInfo": client, "clientCapabilities": {}}
            meta = {f"io.modelcontextprotocol/{name}": value for name, value in about.items()}
            self.send("server/discover", "probe", _meta=meta)
        self.send("initialize", 0, protocolVersion="2025-06-18", capabilities={}, clientInfo=client)
        if probes:
            assert "2026-07-28" in self.read()["result"]["supportedVersions"]
        assert self.read()["result"]["protocolVersion"] == "2025-06-18"
        self.send("notifications/initialized")

    def send(self, method, number=None, **params):
        request = {"jsonrpc": "2.0", "method": method, "params": params}
        print(json.dumps(request | ({} if number is None else {"id": number})), file=self.process.stdin)

    def read(self):
        return json.loads(self.process.stdout.readline())

    def call(self, number, name, **arguments):
        self.send("tools/call", number, name=name, arguments=arguments)


@pytest.fixture
def open_wire(hub):
    started = []

    def start(**options):
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True, "bufsize": 1}
        started.append(subprocess.Popen([hub / "bin/hub", "mcp"], cwd=hub.root, **pipes))
        return Wire(started[-1], **options)

    yield start
    for process in started:
        with process:
            process.kill()


@pytest.mark.long(but_first=True)
@pytest.mark.parametrize(
    ("client", "mode"), [("codex-mcp-client", "auto"), ("gemini-cli-mcp-client", "legacy")]
)
def test_traffic_is_recorded_for_the_sessions_host_or_else_the_clients(hub, connect, client, mode):
    tools, seen, host = connect(client, mode), hub / ".git/hub/hooks-seen", client.partition("-")[0]
    tools.listed()
    wait_for((seen / f"{host}.tool_server").exists)
    assert not (seen / f"{host}.tool_call").exists()
    tools("who")
    assert (seen / f"{host}.tool_call").exists()
    hub.session(APP).start()
    tools("who")
    assert (seen / "claude.tool_call").exists()


def test_a_client_that_gave_up_on_its_probe_is_served_after_the_handshake(open_wire):
    wire = open_wire(probes=True)
    wire.send("tools/list", 1)
    assert wire.read()["result"]["tools"]


def test_a_stuck_call_stops_neither_a_ping_nor_the_exit(hub, open_wire):
    wire = open_wire()
    with Lock(str(hub / ".git/hub/locks/exchange")):
        wire.call(1, "claim", paths=["README.md"])
        wire.send("ping", 2)
        assert wire.read()["id"] == 2
        wire.process.stdin.close()
        assert wire.process.wait(10) == 0


@pytest.mark.long
def test_a_cancelled_inbox_call_loses_no_message(hub, open_wire):
    hub.session(APP).start()
    hub.run("send", APP, "Rebase first")
    wire = open_wire()
    with Lock(str(hub / ".git/hub/locks/mail")):
        wire.call(1, "inbox")
        wait_for((hub / ".git/hub/hooks-seen/claude.tool_call").exists)
        wire.send("notifications/cancelled", requestId=1)
        wire.send("ping", 2)
        assert wire.read()["id"] == 2
    wire.call(3, "inbox")
    reply = wire.read()
    assert (reply["id"], "Rebase first" in str(reply)) == (3, True)
    wire.process.stdin.close()
    wire.process.wait(10)
    assert "delivered" in hub.run("inbox", "--sent").stdout


def test_an_inbox_call_that_fails_halfway_loses_no_message_and_frees_the_mailbox(hub, open_wire):
    session = hub.session(APP)
    session.start()
    for text in ("first", "second"):
        hub.run("send", APP, text)
    taking, failing = "    text = call.delivery.take(", "    text = 1 / call.delivery.take("
    replace(operation := hub / ".hub/hub_checks/flows/operations/messages.py", taking, failing)
    wire = open_wire()
    wire.call(1, "inbox")
    assert wire.read()["result"]["isError"]
    replace(operation, failing, taking)
    assert "> first" in session.run("inbox", timeout=10).stdout


def test_a_crash_is_logged_and_stray_output_misses_the_wire(hub, open_wire):
    line = '    """List the live sessions."""\n'
    replace(
        hub / ".hub/hub_checks/flows/operations/who.py",
        line,
        f"{line}    print('noise', flush=True); 1 / 0\n",
    )
    wire = open_wire()
    wire.call(1, "who")
    assert "tools.log" in wire.read()["result"]["content"][0]["text"]
    assert "ZeroDivisionError" in (hub / ".local/logs/tools.log").read_text()
    wire.call(2, "brief")
    assert not wire.read()["result"]["isError"]


def test_a_server_that_outlives_an_update_caches_nothing_for_the_new_runtime(hub, open_wire):
    wire = open_wire()
    kept = [hub / ".git/hub/config.json", *(hub / ".local/cache").glob("*.cpython-*")]
    before = [path.read_bytes() for path in kept]
    replace(hub / ".copier-answers.yml", "Acme Corp", "Acme Ltd")
    wire.call(1, "brief")
    assert APP in json.dumps(wire.read())
    assert [path.read_bytes() for path in kept] == before
    hub.context()
    assert b"Acme Ltd" in kept[0].read_bytes()
