import importlib
import json
import os
import re
import subprocess
import time

import pytest
from support.hubs import APP, CI
from support.shell import PROJECT, write

from hub_checks.base import files

ENDLESS = "yes | tr -d '\\n'"
# Each row of docs/limits.md, by how it starts, with the constants that its numbers come from.
STATED = {
    "A note": ["base.files.MAX_TEXT_BYTES"],
    "A journal file": ["model.notes.journal.MAX_FILE_BYTES"],
    "A file that search reads": ["features.search.reading.MAX_FILE_BYTES"],
    "A ledger or goals file": ["model.chain.MAX_FILE_BYTES"],
    "`hub.yml`": ["base.config.MAX_BYTES"],
    "A committed file": ["features.sync.gates.content.MAX_BYTES"],
    "A scanned file": ["features.sync.gates.content.MAX_SCANNED_BYTES"],
    "A JUnit report": ["features.orders.runners.request.MAX_BYTES"],
    "A journal entry": ["model.notes.journal.MAX_ENTRY_CHARACTERS"],
    "A state edit": ["model.notes.state_editor.MOST_ITEMS", "model.notes.state_editor.ITEM_CHARACTERS"],
    "A memory": ["model.notes.remembering.FACT_CHARACTERS"],
    "A reminder": ["model.notes.reminder_editor.MAX_CHARACTERS"],
    "A message": ["features.peers.messaging.MAX_CHARACTERS"],
    "An order": [f"features.orders.issuing.LONGEST:{key}" for key in ("title", "why", "bounds", "check")],
    "A goal": ["features.orders.goals.TITLE_CHARACTERS", "features.orders.goals.NOTE_CHARACTERS"],
    "A ledger record": ["model.chain.MAX_RECORD_BYTES"],
    "A draft": ["features.comms.drafts.MOST_CHARACTERS", "adapters.chat.slack.MOST_CHARACTERS"],
    "A team's task": ["flows.teams.members.LONGEST_TASK"],
    "A search query": ["model.index.query.MAX_CHARACTERS"],
    "A secret": ["adapters.keyring.secret_store.MAX_BYTES"],
    "A hook's payload": ["adapters.hosts.dialect.MAX_PAYLOAD_BYTES"],
    "A shell command": ["features.guard.command.MOST_CHARACTERS"],
    "A tool server request": ["fronts.mcp.pipes.MAX_REQUEST_BYTES"],
    "A board form": ["fronts.board.app.MAX_FORM_BYTES"],
    "A monitor's output": ["features.monitors.supervisor.MAX_OUTPUT_BYTES"],
    "Another clone's report": ["features.peers.exchange.refs.MAX_BYTES"],
    "YAML": ["base.config_parser.MAX_DEPTH"],
    "Shell syntax": [
        "features.guard.shell.MOST_STEPS",
        "features.guard.shell.MOST_EXPANDED",
        "features.guard.syntax.PARSING_SECONDS",
    ],
    "Folders": ["base.files.MAX_DEPTH"],
    "JUnit suites": ["features.orders.runners.junit.MAX_DEPTH"],
}


def constant(name):
    dotted, _, key = name.partition(":")
    module, _, attribute = dotted.rpartition(".")
    value = getattr(importlib.import_module(f"hub_checks.{module}"), attribute)
    return value[key] if key else value


def test_the_page_states_the_limits_that_the_code_has():
    stated = {}
    for row in (PROJECT / "docs/limits.md").read_text().partition("## Cost")[0].split("\n"):
        cells = row.split(" | ")
        if row.startswith("| ") and (numbers := re.findall(r"(\d[\d,]*)( [KM]B)?", cells[1])):
            stated[cells[0][2:].partition(":")[0]] = [
                int(digits.replace(",", "")) * {"": 1, " KB": 1000, " MB": 10**6}[unit]
                for digits, unit in numbers
            ]
    assert stated == {label: list(map(constant, names)) for label, names in STATED.items()}


@pytest.mark.long
def test_huge_odd_and_deep_notes_are_named_kept_and_not_sent(hub, remote, capped):
    huge = [f"{APP}/STATE.md", "REMINDERS.md", f"journal/{time.strftime('%F')}.md", "ledger/other.tsv"]
    for name in huge:
        os.truncate(write(hub / name, "Its start.\n"), 5 << 30)
    (hub / CI / "ACCESS.md").unlink()
    os.mkfifo(hub / CI / "ACCESS.md")
    (hub / "memory/endless.md").symlink_to("/dev/zero")
    write(hub / "memory" / ("d/" * files.MAX_DEPTH) / "deep.md", "A deep fact.\n")
    write(hub / CI / "notes.md", "This one is sent.\n")
    brief = capped.run("context", "--all").stdout
    for name in [*huge, f"{CI}/ACCESS.md", "memory/endless.md"]:
        assert re.search(f"BROKEN: {name} is (over|not a regular file)", brief)
    assert files.TOO_DEEP in brief
    assert files.TOO_DEEP in capped.run("brain", "index", "--keyword").stdout
    assert "STATE.md is over 1 MB" in capped.hook("SessionStart")
    assert "is over 1 MB" in capped.run("state", APP, "Open", "--add", "More", code=1).stderr
    assert "is over 1 MB" in capped.run("remind", "hub", "2d", "Call", code=1).stderr
    assert capped.run("scan", hub.root, code=3).stderr.count("not checked") == len(huge) + 1
    assert capped.run("sync", "--yes", code=1).stdout.count("held back") == len(huge) + 1
    assert hub.git("show", f"origin/main:{CI}/notes.md") == "This one is sent."
    assert {(hub / name).stat().st_size for name in huge} == {5 << 30}
    os.truncate(hub / "hub.yml", 5 << 30)
    assert "hub.yml is over 0.1 MB" in capped.run("context").stdout


def test_no_write_takes_a_note_past_what_can_be_read(hub):
    full = "a" * (files.MAX_TEXT_BYTES - 5)
    for name, command in {
        "REMINDERS.md": ["remind", "hub", "2d", "Call"],
        "memory/MEMORY.md": ["remember", "hub", "nodes", "Two nodes."],
    }.items():
        write(hub / name, full)
        assert "would be too big" in hub.run(*command, code=1).stderr
        assert (hub / name).read_text() == full


@pytest.mark.long
def test_endless_input_is_refused(capped):
    for command in (
        ["journal", APP, "-"],
        ["remember", APP, "fact", "-"],
        ["send", APP, "-"],
        ["scan", "-"],
        ["brain", "search", "--keyword", "--stdin"],
        ["mcp"],
    ):
        assert re.search(r"over \d|\d characters", capped.run(*command, feed=ENDLESS, code=None).stderr)


def test_past_its_limits_a_payload_stops_a_tool_and_no_prompt(capped):
    large, deep = "head -c 30000000 /dev/zero", "yes [ | head -n 100000"
    for feed, problem in ((ENDLESS, "over 20 MB"), (deep, "nested too deeply")):
        reply = json.loads(capped.hook("PreToolUse", feed=feed))["hookSpecificOutput"]
        assert reply["permissionDecision"] == "deny"
        assert problem in reply["permissionDecisionReason"]
    reply = json.loads(capped.hook("UserPromptSubmit", feed=large))
    assert list(reply) == ["hookSpecificOutput"]
    assert "skipped a payload" in reply["hookSpecificOutput"]["additionalContext"]


def test_the_tool_server_answers_a_huge_request_and_goes_on(hub):
    call = {"method": "tools/call", "params": {"arguments": {"id": 9, "text": "a" * 3_000_000}}}
    ping = {"jsonrpc": "2.0", "id": 3, "method": "ping"}
    with subprocess.Popen([hub / "bin/hub", "mcp"], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as server:
        for request in ({"jsonrpc": "2.0", "id": 1, **call}, {**call, "id": "two", "jsonrpc": "2.0"}, ping):
            server.stdin.write(json.dumps(request).encode() + b"\n")
            server.stdin.flush()
            reply = json.loads(server.stdout.readline())
            assert reply["id"] == request["id"]
            assert ("is over 1000000 bytes" in str(reply)) == (request != ping)
