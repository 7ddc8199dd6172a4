"""opencode's sessions, which are rows of its database. A subagent is a session with a parent."""

import contextlib
import os
import sqlite3
from collections.abc import Iterator
from urllib.parse import quote

from hub_checks.adapters.hosts import json_lines, prompts
from hub_checks.adapters.hosts.history import History, Wanted, files_in
from hub_checks.adapters.hosts.records import Answer, Fields
from hub_checks.adapters.hosts.steps import Kind, PastSession, Skipped, Step
from hub_checks.adapters.hosts.tool_calls import Calls, digest
from hub_checks.adapters.hosts.tools import Tools
from hub_checks.base import environment
from hub_checks.base.hub import Hub

from . import HOST
from .records import answer_of

TOOLS = Tools(
    shells=("bash",),
    editors=("write", "edit", "multiedit"),
    readers=("read",),
    path=("filePath",),
    added=("newString", "content"),
    removed="oldString",
    directory=("workdir",),
    patchers=("apply_patch", "patch"),
)
FAMILY = """
WITH RECURSIVE family(id) AS (
    SELECT ? UNION SELECT session.id FROM session JOIN family ON parent_id = family.id
)"""
SESSIONS = "SELECT id, directory FROM session WHERE parent_id IS NULL ORDER BY time_created"
LATEST_MESSAGE = f"{FAMILY} SELECT count(*), max(time_updated) FROM message WHERE session_id IN family"
LATEST_PART = f"{FAMILY} SELECT count(*), max(time_updated) FROM part WHERE session_id IN family"
# `opencode run` has nobody to ask, so it denies its session questions.
SESSION, UNASKED = (
    "SELECT * FROM session WHERE id = ?",
    '"permission":"question","pattern":"*","action":"deny"',
)
MESSAGES = (
    "SELECT id, time_created, CAST(data AS BLOB) FROM message WHERE session_id = ? ORDER BY time_created, id"
)
PARTS = "SELECT substr(CAST(data AS BLOB), 1, ?) FROM part WHERE message_id = ? ORDER BY id"
# A fork's copies have new ids. Their messages say that they were made before the fork was.
ANSWERS = f"""{FAMILY}
SELECT part.id, part.time_created, CAST(part.data AS BLOB), json_extract(message.data, '$.modelID')
FROM part JOIN message ON message.id = message_id JOIN session ON session.id = part.session_id
WHERE part.session_id IN family AND instr(part.data, '"type":"step-finish"')
AND json_extract(message.data, '$.time.created') >= session.time_created"""


class Opencode(History):
    host = "opencode"

    def folders(self, hub: Hub) -> list[str]:
        """Its data does not move with its config."""
        wiring = HOST.wiring()
        pinned = {**environment.pins(hub), **wiring.wrapper_variables(hub, wiring.command(hub))}
        homes = (pinned.get("XDG_DATA_HOME"), os.environ.get("XDG_DATA_HOME"), "~/.local/share")
        return [os.path.expanduser(f"{home}/opencode") for home in homes if home]

    def find(self, folder: str, is_wanted: Wanted) -> Iterator[PastSession]:
        found = []
        # Each release channel has a database.
        for path in files_in(folder, "opencode*.db"):
            with contextlib.suppress(sqlite3.Error), _opened(path) as db:
                for session_id, directory in db.execute(SESSIONS):
                    if is_wanted(directory):
                        counts = [
                            db.execute(query, [session_id]).fetchone()
                            for query in (LATEST_MESSAGE, LATEST_PART)
                        ]
                        found.append(PastSession(self.host, session_id, directory, (path,), str(counts)))
        return iter(found)

    def steps(self, session: PastSession, skipped: Skipped) -> Iterator[Step]:
        try:
            with _opened(session.files[0]) as db:
                for (member,) in db.execute(f"{FAMILY} SELECT id FROM family", [session.id]).fetchall():
                    calls = Calls(session.directory, by_subagent=member != session.id)
                    calls.is_task = UNASKED in str(db.execute(SESSION, [member]).fetchone())
                    for message_id, created, raw in db.execute(MESSAGES, [member]):
                        calls.time = created / 1000
                        parts = db.execute(PARTS, [json_lines.LARGEST_RECORD, message_id])
                        yield from _message(calls, json_lines.fields(raw, skipped), _parts(parts, skipped))
                    yield from calls.unfinished()
        except sqlite3.Error:
            skipped.torn += 1

    def answers(self, session: PastSession) -> Iterator[tuple[Answer, float]]:
        try:
            with _opened(session.files[0]) as db:
                rows = db.execute(ANSWERS, [session.id]).fetchall()
        except sqlite3.Error as error:
            raise OSError(0, str(error)) from None
        for part_id, created, part, model in rows:
            yield answer_of(part_id, str(model or ""), json_lines.fields(part, Skipped())), created / 1000


def _opened(path: str) -> contextlib.closing[sqlite3.Connection]:
    return contextlib.closing(sqlite3.connect(f"file:{quote(os.fsencode(path))}?mode=ro", uri=True))


def _parts(rows: sqlite3.Cursor, skipped: Skipped) -> Iterator[Fields]:
    for (raw,) in rows:
        if len(raw) == json_lines.LARGEST_RECORD:
            skipped.huge += 1
        else:
            yield json_lines.fields(raw, skipped)


def _message(calls: Calls, message: Fields, parts: Iterator[Fields]) -> Iterator[Step]:
    # A fork gives its copies new ids, and keeps their times.
    created, is_prompt = str(calls.time), message.text("role") == "user"
    calls.directory = message.text("path.cwd") or calls.directory
    if message.get("summary") is True:
        return
    for index, part in enumerate(parts):
        if part.text("type") == "tool":
            yield from _tool(
                calls, digest(created, str(index), part.text("callID"), str(part.get("state.input"))), part
            )
        elif part.text("type") == "text" and not part.get("synthetic") and not part.get("ignored"):
            text = part.text("text")
            kind, said = (Kind.PROMPT, _typed(text)) if is_prompt else (Kind.ANSWER, text)
            yield from calls.said(kind, digest(created, str(index), text), said)
    if message.text("error.name") != "MessageAbortedError" and (error := message.text("error.data.message")):
        yield calls.error(digest(created, error), error)


def _typed(text: str) -> str:
    # `opencode run` quotes an argument that has a space.
    if len(text) > 2 and text[0] == text[-1] == '"' and '"' not in text[1:-1].replace('\\"', ""):
        text = text[1:-1].replace('\\"', '"')
    return prompts.typed([text])


def _tool(calls: Calls, key: str, part: Fields) -> Iterator[Step]:
    state = Fields(part.get("state"))
    steps, status = TOOLS.steps(part.text("tool"), Fields(state.get("input"))), state.text("status")
    if status == "running":
        yield from calls.begin(key, key, steps)
    elif status in ("completed", "error") and not state.text("error").startswith("The user rejected"):
        # A command's output is there twice. The one for the model has what hooks added.
        output = state.text("error") or (
            state.text("metadata.output")
            if state.get("metadata.output") is not None
            else state.text("output")
        )
        yield from calls.whole(key, steps, status == "error" or bool(state.get("metadata.exit")), output)


HISTORY = Opencode()
