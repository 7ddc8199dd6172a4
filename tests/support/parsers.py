"""Each parser of ours as a function of one text, with the pieces that its input is made of.

A parser may raise HubError, and nothing else.
"""

import contextlib
import json
import os
import sqlite3
import tempfile
from hashlib import sha256

from hub_checks.adapters import hosts
from hub_checks.adapters.chat.slack import CHAT, markup
from hub_checks.adapters.forges.values import ChangedFile
from hub_checks.adapters.hosts import entries, records, router, user_files
from hub_checks.base import config, config_parser
from hub_checks.base.errors import HubError
from hub_checks.base.records import wire
from hub_checks.features.comms import drafts
from hub_checks.features.comms.reviews import review_file
from hub_checks.features.guard.shell import Shell
from hub_checks.features.monitors import protocol
from hub_checks.features.monitors.monitor import Monitor
from hub_checks.features.monitors.supervisor import Ended
from hub_checks.features.orders import events
from hub_checks.features.orders.order import Order
from hub_checks.features.orders.runners import junit
from hub_checks.features.search import sections
from hub_checks.features.sync import text_merge
from hub_checks.flows.importing import hub_conf
from hub_checks.model import chain
from hub_checks.model.index import query
from hub_checks.model.notes import (
    code_table,
    journal,
    markdown,
    routine_parser,
    state_editor,
    state_parser,
    typed_times,
)
from hub_checks.model.notes.reminder_parser import open_items
from hub_checks.scanner.records import scan_file
from hub_checks.scanner.scan import mask

from .runners import request_in

PARSERS = {}
PLAIN = ["\n", " ", "\t", "a", "1", "0", "-", ":", ".", ",", "é", "²", "٣", "\\", '"', "'", "(", ")"]
MARKDOWN = [
    *("# ", "## Open\n", "- ", "  - ", "1. ", "[x] ", "**", "_", "`", "```\n", "---\n", "<!--", "-->", "|"),
    *("Live:", "Updated: ", "2027-03-01", "14:30", "[", "](", "> ", "\r\n", "\x1b[", "description: "),
]
JSON = ["{", "}", "[", "]", "null", "true", "1e999", '"\\ud800"', '"a":']
VALUES = [None, True, -1, 10**30, 1.5, "", "x", "\ud800", [], [1], ["x"], [{}], {}, {"id": 1}]
SIDES = "\x01"


def parser(*pieces):
    def register(function):
        def tolerant(text):
            with contextlib.suppress(HubError):
                function(text)

        PARSERS[function.__name__] = (tolerant, [*pieces, *PLAIN])
        return function

    return register


def spoiled(record, text):
    """With odd values in place of those that the text's letters pick."""
    record = json.loads(json.dumps(record))
    for place, value in zip(text[:12:2], text[1:12:2], strict=False):
        holders, slots = [record], []
        for each in holders:
            keys = list(each) if isinstance(each, dict) else range(len(each))
            slots += [(each, key) for key in keys]
            holders += [each[key] for key in keys if isinstance(each[key], (dict, list))]
        holder, key = slots[ord(place) % len(slots)]
        holder[key] = json.loads(json.dumps(VALUES[ord(value) % len(VALUES)]))
    return record


@contextlib.contextmanager
def in_file(text):
    with tempfile.NamedTemporaryFile() as file:
        file.write(text.encode())
        file.flush()
        yield file.name


@parser(*MARKDOWN)
def state(text):
    state_parser.parse(text)


@parser(*MARKDOWN)
def state_edit(text):
    after = state_editor.edited(text, "Open", ["a new item"], [], "2027-01-02")
    assert "a new item" in state_editor.sections(after)["Open"]


@parser(*MARKDOWN)
def memory(text):
    list(markdown.lines(markdown.split_front_matter(text)[1]))
    markdown.split_list(text)


@parser(*MARKDOWN, "## 09:42 UTC · ", "ops/x")
def journal_day(text):
    assert all(entry.text for entry in journal.parse("2027-01-02", text))


@parser(*MARKDOWN, "| Repo | Checkout |\n|---|---|\n|", "checkout owned by ", "<a://", "\u2003")
def access_table(text):
    assert all(row[0] for row in code_table.parse(text))


@parser(*MARKDOWN, "- 2027-03-01", "pm", " at ")
def reminder_list(text):
    open_items(text)


@parser(*MARKDOWN, "- Mondays", "monthly", " at ", "pm", " UTC", "+99", "When ", " alerts", ": ", "  check:")
def routine_list(text):
    for routine in routine_parser.parse(text):
        assert routine.problem or routine.monitor or routine.last_due(1.8e9)[1] <= 1.8e9


@parser("in ", "4h", "9999", "weeks", "friday", "tomorrow", "0001-01-01", "9999-12-31", "14:30", "pm", " at ")
def moment(text):
    typed_times.parse(text)


@parser("A=", "$A", "${A:-", "}", "export ", "HUB_REPOS=", "HUB_BRIEFING_HOUR=", "#", "$(", "`", "~")
def old_conf(text):
    hub_conf.settings(hub_conf.read_variables(text)[0])


@parser(
    *("format: 1\nid: 0123456789abcdef\nname: x\n", "format: ", "env:\n  ", "sync:\n  timeout: ", "tools: "),
    *("[", "]", "{", "}", "&a ", "*a", "!!int ", "!", "? ", "- ", "|", "%YAML 1.", "%TAG ", "---\n", '"\\U'),
    *("FFFFFFFF", "#", "<<: "),
)
def settings(text):
    config.newer_format(text)
    with in_file(text) as path:
        config_parser.read_answers(path)
    config_parser.parse(text)


@parser(*MARKDOWN, SIDES)
def merge(text):
    base, ours, theirs = (each.encode() for each in [*text.split(SIDES), "", ""][:3])
    for path in ("ops/x/STATE.md", "notes.md", "journal/2027-01-02.md"):
        text_merge.merge(path, base or None, base + ours, theirs + base)


@parser(*MARKDOWN, "OPS-12", "deadbeef1", "last week", "in march ", "31 ", "9999", "yesterday", "日本", "*")
def search(text):
    sections.split(text)
    with contextlib.closing(sqlite3.connect(":memory:")) as db:
        db.execute("CREATE TABLE terms (term, col, documents)")
        query.Query(db, text[: query.MAX_CHARACTERS])


@parser("ALERT", "UNKNOWN", "[", "]", "|", "2027-01-02", "14:30", "Mon ", "UTC", "\x1b[", "\r", "hunter22")
def monitor_output(text):
    ended = Ended(code=0, output=text, errors="", reply=None, stopped="")
    protocol.read(Monitor("ops/x/monitors.d/up"), ended, {"A": "hunter22"})


@parser(*JSON)
def peer_report(text):
    peer = {"address": "a", "host": "h", "folder": None, "state": "idle", "task": "", "active": 1}
    for data in (text, json.dumps(spoiled({"at": 1, "machine": "m", "sessions": [peer]}, text))):
        with contextlib.suppress(*wire.DAMAGED):
            wire.decode(data.encode(errors="surrogatepass"), wire.Report)


@parser(*JSON)
def order_events(text):
    examples = {str: "pass", int: 1, list: [], dict: {}, bool: True}
    records = [
        {"kind": kind, "order": "o-1", "by": "a", "at": 1}
        | {key: examples[form] for key, form in events.FIELDS.get(kind, {}).items()}
        for kind in ("take", "release", "drop", *events.FIELDS)
    ]
    order = Order(records[3])
    for at, letter in enumerate(["\x03", *text[:30]]):
        record = records[ord(letter) % len(records)]
        record = spoiled(record, text[at : at + 2]) if ord(letter) % 3 == 1 else record
        if chain.has_fields(record, {"at": int, "kind": str}) and events.is_event(record):
            order.apply(record)


@parser(*JSON, '{"n":1,"at":1,"kind":"x","prev":""')
def chain_line(text):
    chain.parse(sha256(text.encode()).hexdigest().encode() + b"\t" + text.encode())


@parser(
    *("<testsuite>", "</testsuite>", "<testsuites>", '<testcase name="a">', "</testcase>", "<skipped/>"),
    *('<?xml version="1.0" encoding="', '"?>', "shift_jis", "<!DOCTYPE a [", '<!ENTITY a "', "]>", "&a;"),
)
def test_report(text):
    with in_file(text) as path:
        junit.results_in(request_in(os.path.dirname(path)), path)


@parser(
    *("rm -rf ", "$(", "${a", "}", "{", "$a", "a=", "`", "|", ";", "&&", "<<E\n", "E\n", ">", "sh -c ", "~"),
    *("eval ", "for a in ", "; do ", "; done", "cd ", "xargs ", "printf ", "echo ", "%s", "$'", "\\x", "\\0"),
)
def shell(text):
    with contextlib.suppress(RecursionError):
        Shell(os.getcwd()).read(text.replace("\0", ""))


@parser(*JSON, "lgtm", "```", "blocking:")
def review(text):
    comment = {"path": "a", "line": 1, "body": text}
    example = {"head": "a" * 40, "body": text, "findings": [{"kind": "nit"}], "comments": [comment]}
    for data in (text, json.dumps(example), json.dumps(spoiled(example, text))):
        with in_file(data) as path, contextlib.suppress(HubError):
            review_file.read(path).verdict()


@parser("@@ -1,2 +1,2 @@", "@@ -", " +", " @@")
def diff(text):
    ChangedFile("a", "modified", text).shows("RIGHT", 2)


@parser(*MARKDOWN, "<", ">", "https://", "<@U1", "<!here>", "&amp;", "to: C1 top-level\n", "kind: ")
def slack_markup(text):
    assert "<!" not in markup.to_slack(text)
    markup.gist(CHAT.prose(text))
    markup.gist(text)
    drafts.parse(text)


@parser(*JSON, "*** Update File: ", "*** Begin Patch\n")
def hook_payload(text):
    call = {"command": text, "file_path": "a", "input": text}
    example = {"session_id": "s", "cwd": "/", "tool_input": call, "toolArgs": text, "workspace_roots": ["/"]}
    for host in (known.dialect() for known in hosts.every()):
        named = {**example, "tool_name": host.edit_tools[-1], "toolName": host.edit_tools[-1]}
        for data in (text, json.dumps(spoiled(named, text))):
            for name in host.events:
                host.edited_paths(host.read(name, data.encode()))


@parser(*JSON, '{"timestamp":"', '"}', "0001-01-01T00:00:00", "+23:59", '{"type":"assistant","message":')
def transcript(text):
    line = records.Line(text.encode())
    line.time()
    for reader in (host.reader() for host in hosts.every() if host.has_reader):
        reader.answer(line)
        reader.context(iter([line]))
        reader.failure(iter([line]))


@parser(
    *JSON, '{"hooks":', '{"Stop":', "[hooks]\n", "[[hooks.Stop]]\n", "[servers.hub]\n", "servers", " = ", "#"
)
def client_settings(text):
    wanted = [entries.Entry(["servers", "hub"], {"command": router.MARK}, entries.VALUE)]
    hook = entries.Entry(["hooks", "Stop"], {"command": router.MARK})
    for path, ours in (("a.json", [*wanted, hook]), ("a.toml", wanted)):
        with contextlib.suppress(HubError):
            editor = user_files.editor(path)
            editor.take_out(*editor.put(text, ours, []))


@parser(
    *JSON, "password", "token", "=", " is ", "https://", "@", "%41", "-----BEGIN ", "|", "Zx9Qp", "-p", "\0"
)
def scanner(text):
    mask(text)
    scan_file(text.encode())
