"""Transcripts that today's clients do not write on demand: older ones, damaged ones and Cursor's."""

import hashlib
import json
import os
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.bare_hubs import bare_hub
from support.shell import PROJECT, write

from hub_checks.adapters import hosts
from hub_checks.adapters.hosts import history, json_lines, prompts
from hub_checks.adapters.hosts.steps import PastSession, Skipped
from hub_checks.base.hub import Hub
from hub_checks.features.peers.messages.nudge import NUDGE

REPO, WHEN = "/code/my_app", "2026-02-03T10:00:00Z"
PATCH = "*** Begin Patch\n*** Update File: a.py\n*** Move to: b.py\n@@\n kept\n-old\n+new\n*** End Patch"


def lines(*records):
    return "".join(f"{json.dumps(record)}\n" for record in records)


def claude(kind, content, **fields):
    return {"type": kind, "cwd": REPO, "timestamp": WHEN, "message": {"content": content}, **fields}


def use(name, call="1", **arguments):
    return {"type": "tool_use", "id": call, "name": name, "input": arguments}


def codex(kind, outer="response_item", **payload):
    return {"type": outer, "timestamp": WHEN, "payload": {"type": kind, **payload}}


def found(folder, host):
    return list(hosts.named(host).history().find(str(folder), lambda directory: directory == REPO))


def told(session, skipped=None):
    return [(step.kind, step.text or step.path) for step in history.steps(session, skipped)]


@pytest.mark.parametrize(
    ("recorded", "typed"),
    [
        ("<ide_opened_file>a.py</ide_opened_file>\nFix it", "Fix it"),
        ("Fix it\n<system-reminder>Be brief</system-reminder>", "Fix it"),
        ("<command-name>/exit</command-name>\n <command-args></command-args>", ""),
        ('<some_new_notice id="1">Text</some_new_notice>', ""),
        (NUDGE, ""),
        ("<my_goal>Speed</my_goal> Fix it", "<my_goal>Speed</my_goal> Fix it"),
        ("<div>Why is this red?</div>", "<div>Why is this red?</div>"),
    ],
)
def test_a_prompt_is_only_what_the_person_typed(recorded, typed):
    assert prompts.typed([recorded]) == typed


def test_words_typed_during_a_turn_or_in_a_refusal_are_prompts(tmp_path):
    refusal = "The user doesn't want to proceed with this tool use. To go on, the user said:\nKeep it"
    queue = {"type": "queue-operation", "timestamp": WHEN}
    records = lines(
        claude("user", "<command-message>review</command-message><command-name>/review</command-name>"),
        claude("user", "The skill's text", isMeta=True),
        claude("assistant", [use("Bash", command="rm a.py")]),
        claude("user", [{"type": "tool_result", "tool_use_id": "1", "is_error": True, "content": refusal}]),
        *({**queue, "operation": name, "content": "And test"} for name in ("enqueue", "remove")),
        claude("assistant", [use("Bash", command="make"), use("Write", "2", file_path="a.py")]),
    )
    write(tmp_path / "projects/any/one.jsonl", records)
    write(tmp_path / "projects/any/agent-1.jsonl", lines(claude("assistant", "Seen", sessionId="one")))
    [session] = found(tmp_path, "claude")
    assert told(session) == [
        ("prompt", "/review"),
        ("prompt", "Keep it"),
        ("prompt", "And test"),
        ("command", "make"),
        ("answer", "Seen"),
    ]


def test_what_cannot_be_read_is_counted_and_the_rest_is_kept(tmp_path, monkeypatch):
    monkeypatch.setattr(json_lines, "LARGEST_RECORD", 1000)
    good = lines(claude("user", "cut \ud83d, whole \U0001f600, byte X")).encode().replace(b"X", b"\xff")
    bad = lines(claude("user", "x" * 5000), [1], claude("user", 5)).encode()
    path = tmp_path / "projects/any/one.jsonl"
    write(path, "")
    path.write_bytes(b"\xef\xbb\xbf" + good + b"\r\n" + bad + b"\0\0" + good + good[:40])
    os.mkfifo(path.with_name("pipe.jsonl"))
    [session], skipped = found(tmp_path, "claude"), Skipped()
    assert told(session, skipped) == [("prompt", "cut \ufffd, whole \U0001f600, byte \ufffd")] * 2
    assert skipped == Skipped(torn=1, huge=1, unknown=2)


def test_sessions_are_found_in_the_pinned_folder_and_the_usual_one(tmp_path, home):
    root = bare_hub(tmp_path / "hub")
    write(root / "hub.yml", f"{(root / 'hub.yml').read_text()}agent:\n  config_dir: {tmp_path}/pinned\n")
    hub = Hub(str(root))
    for path in (tmp_path / "pinned/projects/a/one.jsonl", home / ".claude/projects/a/two.jsonl"):
        write(path, lines(claude("user", "Go")))
    write(home / ".claude/projects/a/other.jsonl", lines(claude("user", "Go", cwd="/code/my-app")))
    assert [session.id for session in history.past_sessions(hub, REPO.__eq__)] == ["one", "two"]
    assert history.locate(hub, "claude", "two", "").directory == REPO


def test_an_older_codex_fork_repeats_the_ids_of_its_original(tmp_path):
    def start(name):
        return codex("", "session_meta", id=name, cwd=REPO)

    def shell(call, script, code):
        output = json.dumps({"output": "said", "metadata": {"exit_code": code}})
        arguments = json.dumps({"command": ["bash", "-lc", script], "workdir": "src"})
        return [
            codex("function_call", name="shell", call_id=call, arguments=arguments),
            codex("function_call_output", call_id=call, output=output),
        ]

    script = f"apply_patch <<'EOF'\n{PATCH}\nEOF"
    texts = ("<environment_context>x</environment_context>", "# Tabs\n## My request for Codex:\nGo")
    shared = [
        *(codex("message", role="user", content=[{"text": text}]) for text in texts),
        codex("user_message", "event_msg", message="Go"),
        *shell("1", script, 0),
        *shell("2", "make", 2),
    ]
    write(tmp_path / "sessions/2026/02/03/a.jsonl", lines(start("one"), *shared))
    write(tmp_path / "archived_sessions/b.jsonl", lines(start("two"), start("one"), *shared))
    one, two = found(tmp_path, "codex")
    edit = ("edit", f"{REPO}/src/b.py")
    assert told(one) == [("prompt", "Go"), edit, ("command", script), ("command", "make"), ("error", "said")]
    assert list(history.steps(one)) == list(history.steps(two))


def test_what_a_codex_script_did_is_known_from_events(tmp_path):
    change = {"type": "update", "unified_diff": "@@ -1 +1 @@\n-old\n+new\n"}
    run = {"id": "3", "command": ["sh", "-c", "make"], "exit_code": 1, "aggregated_output": "boom"}
    records = lines(
        codex("", "session_meta", id="one", cwd=REPO),
        codex("custom_tool_call", name="exec", call_id="1", input="await tools.apply_patch(patch)"),
        codex("patch_apply_end", "event_msg", call_id="2", success=True, changes={"a.py": change}),
        codex("item_completed", "event_msg", item=run),
    )
    write(tmp_path / "sessions/a.jsonl", records)
    [session] = found(tmp_path, "codex")
    assert told(session) == [("edit", f"{REPO}/a.py"), ("command", "make"), ("error", "boom")]


def test_an_older_gemini_project_is_known_by_the_digest_of_a_path_in_it(tmp_path):
    call = {"name": "read_file", "args": {"absolute_path": f"{REPO}/src/a.py"}, "status": "success"}
    messages = [
        {"id": "1", "type": "user", "content": "Go"},
        {"id": "2", "type": "gemini", "toolCalls": [call]},
    ]
    for project in (REPO, "/another"):
        path = tmp_path / f"tmp/{hashlib.sha256(project.encode()).hexdigest()}/chats/session-1.json"
        write(path, json.dumps({"sessionId": "one", "messages": messages}, indent=2))
    [session] = found(tmp_path, "gemini")
    assert told(session) == [("prompt", "Go"), ("read", f"{REPO}/src/a.py")]


def test_cursors_sessions_are_read_with_their_subagents(tmp_path):
    asked = "<timestamp>Tuesday, Feb 3, 2026, 3:30 PM (UTC+5:30)</timestamp>\n<user_query>\nGo\n</user_query>"
    edit = use("StrReplace", path=f"{REPO}/a.py", old_string="old", new_string="new")
    folder = tmp_path / "projects/code-my-app/agent-transcripts/one"
    prompt = {"role": "user", "message": {"content": [{"type": "text", "text": asked}]}}
    blocks = [{"type": "text", "text": "Editing.\n\n[REDACTED]"}, edit]
    write(folder / "one.jsonl", lines(prompt, {"role": "assistant", "message": {"content": blocks}}))
    listed = {"role": "assistant", "message": {"content": [use("Shell", command="ls")]}}
    write(folder / "subagents/two.jsonl", lines(prompt, listed))
    [session] = found(tmp_path, "cursor")
    assert told(session) == [
        ("prompt", "Go"),
        ("answer", "Editing."),
        ("edit", f"{REPO}/a.py"),
        ("command", "ls"),
    ]
    assert {step.time for step in history.steps(session)} == {1770112800}


def test_a_damaged_database_has_no_sessions(tmp_path):
    write(tmp_path / "opencode.db", "not a database" * 100)
    assert found(tmp_path, "opencode") == []


@pytest.mark.parametrize("host", ["claude", "codex", "gemini", "copilot", "cursor"])
def test_no_shape_of_record_stops_a_reader(host, tmp_path):
    """The records are made of the words that the reader itself looks for."""
    source = "".join(path.read_text() for path in (PROJECT / "hub_checks/adapters/hosts" / host).glob("*.py"))
    words = st.sampled_from(sorted(set(re.findall(r'(?<=[".])\w+(?=[".])', source))))
    values = st.recursive(
        words | st.none() | st.integers(-1, 1),
        lambda inner: st.lists(inner, max_size=2) | st.dictionaries(words, inner, max_size=4),
        max_leaves=6,
    )
    kinds = st.sampled_from(["user", "assistant", "gemini", "response_item", "event_msg", "user.message"])
    parts = dict.fromkeys(("id", "message", "payload", "data", "toolCalls"), values)

    @settings(max_examples=40)
    @given(st.fixed_dictionaries({"type": kinds}, optional=parts))
    def check(record):
        write(tmp_path / "one.jsonl", lines(record))
        for step in history.steps(PastSession(host, "one", REPO, (f"{tmp_path}/one.jsonl",), "")):
            assert isinstance(step.text, str)

    check()


def test_codexs_other_tools_are_no_failures_and_its_questions_give_replies(tmp_path):
    plan = json.dumps({"plan": [{"step": "Find the slow query"}]})
    records = [
        {"type": "session_meta", "payload": {"id": "one", "cwd": REPO}},
        codex("function_call", name="update_plan", call_id="1", arguments=plan),
        codex("function_call_output", call_id="1", output="Plan updated"),
        codex("function_call", name="request_user_input", call_id="2", arguments="{}"),
        codex("function_call_output", call_id="2", output="Use staging"),
    ]
    write(tmp_path / "sessions/one.jsonl", lines(*records))
    (session,) = found(tmp_path, "codex")
    assert told(session) == [("call", "update_plan\nstep: Find the slow query"), ("reply", "Use staging")]
