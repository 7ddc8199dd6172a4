"""Answers that a client writes again, and lines too long to hold in memory."""

import io
import json
import time
import tracemalloc
from datetime import UTC, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.hubs import APP
from support.shell import write

from hub_checks.adapters.hosts import named
from hub_checks.base.hub import Hub
from hub_checks.features.usage import report, rows
from hub_checks.flows.sessions import transcripts

HUGE = "x" * 40_000_000


def stamp(ago=0):
    return datetime.fromtimestamp(time.time() - ago, UTC).isoformat()


def claude(name, request="first", tokens=100, ago=0, content="", **fields):
    message = {"id": name, "content": content, "usage": {"input_tokens": tokens}}
    return {"type": "assistant", "message": message, "requestId": request, "timestamp": stamp(ago), **fields}


def codex(name, request="first", tokens=100, ago=0):
    payload = {"response_id": name, "turn_id": request, "usage": {"input_tokens": tokens}}
    return {"type": "token_usage_record", "timestamp": stamp(ago), "payload": payload}


def gemini(name, request="", tokens=100, ago=0):
    return {"type": "gemini", "id": name, "timestamp": stamp(ago), "tokens": {"input": tokens}}


def copilot(name, request="", tokens=100, ago=0):
    data = {"usage": {"inputTokens": tokens}}
    return {"type": "session.usage_record", "id": name, "timestamp": stamp(ago), "data": data}


def add(path, *lines):
    with path.open("a") as file:
        file.writelines(f"{json.dumps(line)}\n" for line in lines)


@pytest.fixture
def begin(hub, tmp_path):
    """Starts a session of that host, and returns its transcript."""

    def begin(host="claude", name="one"):
        path = write(tmp_path / time.strftime(f"sessions/%Y/%m/%d/{name}.jsonl"), "")
        session = hub.session(APP, name)
        session.start(transcript_path=str(path))
        record = hub / f".git/hub/sessions/{name}.live"
        known = {"host": host, "task": "go", "state": "idle"}
        write(record, json.dumps(json.loads(record.read_text()) | known))
        return path

    return begin


def used(hub):
    [row] = rows.grouped(report.own_uses(Hub(str(hub.root)), 0), ["host"])
    return row.input, row.unknown


@pytest.mark.long(but_first=True)
@pytest.mark.parametrize("answer", [claude, codex, gemini, copilot])
def test_a_replay_counts_once_whatever_its_request_and_time(hub, begin, answer):
    parent = begin(answer.__name__)
    add(parent, answer("before the hub", ago=600), answer("a"))
    assert used(hub) == (100, None)
    fork = begin(answer.__name__, "fork")
    add(fork, answer("before the hub", "second"), answer("a", "second"), answer("b", "second", 7))
    assert used(hub) == (107, None)


def test_a_side_question_neither_repeats_nor_raises_its_parents_answers(hub, begin):
    path = begin()
    add(path, claude("a", tokens=1), claude("a"), claude("a-b"), claude("ab"))
    aside = write(path.with_suffix("") / "subagents/aside.jsonl", "")
    add(aside, claude("a", "second", 5000, isSidechain=True))
    assert used(hub) == (300, None)


def test_answers_with_no_id_are_told_apart(hub, begin):
    add(begin(), claude("", "first"), claude("", "second"), claude("", ""), claude("", ""))
    assert used(hub) == (400, None)


def test_a_line_from_a_wrong_clock_holds_up_no_other(hub, begin):
    add(begin(), claude("a", ago=-86_400), claude("b"))
    assert used(hub) == (200, None)


@pytest.mark.long
def test_a_huge_line_is_read_in_little_memory_and_counts(hub, begin):
    path = begin()
    first = claude("a", content=HUGE)
    add(path, first, claude("b"))
    other = begin("codex", "other")
    add(other.with_name("subagent.jsonl"), {"payload": {"instructions": HUGE, "session_id": "other"}})
    tracemalloc.start()
    try:
        counted = rows.grouped(report.own_uses(Hub(str(hub.root)), 0))[0]
        started = transcripts.started_at(str(path))
        subagents = named("codex").reader().subagent_files(str(other), "other", time.time() - 60)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak < len(HUGE) / 2
    assert (counted.input, counted.unknown) == (200, None)
    assert started == datetime.fromisoformat(first["timestamp"]).timestamp()
    assert subagents == [str(other.with_name("subagent.jsonl"))]


def test_counts_in_a_line_that_cannot_be_read_stay_unknown(hub, begin):
    path = begin()
    add(path, claude("a"), {"type": "user", "numbers": [0] * 2_000_000}, claude("b"))
    assert used(hub) == (200, None)
    add(path, claude("c", content=[0] * 2_000_000), claude("d"))
    assert used(hub) == used(hub) == (300, "a transcript has a line that is too large to read")


@given(st.lists(st.text('a"\\\né', max_size=8) | st.just("\\" * 150 + "x" * 300)), st.integers(1, 40))
def test_a_long_line_keeps_its_shape_wherever_its_blocks_end(texts, size):
    from hub_checks.adapters.hosts import long_lines

    file = io.BytesIO(json.dumps({"texts": texts, "id": "last", "count": 12345}).encode() + b"\n[1]\n[2")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(long_lines, "BLOCK", size)
        first, *rest = (long_lines.read_line(file) for _ in range(4))
    read = json.loads(first)
    assert (len(read["texts"]), read["id"], read["count"]) == (len(texts), "last", 12345)
    assert rest == [b"[1]\n", b"[2", b""]
