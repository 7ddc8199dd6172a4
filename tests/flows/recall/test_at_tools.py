"""What is recalled before a file's first edit, and after a command that failed."""

import json

import pytest
from support.hubs import CI
from support.shell import write

from hub_checks.flows.recall import errors

ERROR = "Exit code 1\n/tmp/{}/db.go:{}: fatal: certificate signed by unknown authority\nmake: task failed"
FIX = "Got 'certificate signed by unknown authority' from the registry. Installing the corporate CA cured it."


def test_a_first_edit_recalls_the_memories_and_failed_attempts_of_its_file(place):
    path = write(place.checkout / "src/export.py", "")
    place.remember("order", "Rows must stay sorted by id", "rests_on: [src/export.py]\n")
    place.journal(
        "2026-01-05", "Streamed the rows in src/export.py. It broke the totals.", "Tidied export.py."
    )
    place.journal("2026-01-06", "Tried threads in tools/export.py: failed.")
    place.journal("2026-01-07", "Tried a cache in export.py: failed.", folder=CI)
    place.archive(
        "old", ("edit", "src/export.py"), ("answer", "The batching didn't help, so it is out again.")
    )
    place.archive("fine", ("edit", "src/export.py"), ("answer", "Done."))
    talk = place.talk()
    _, memory, note, session = talk.edit(path).split("\n")
    assert "memory/order.md:1" in memory
    assert note.endswith('(2026-01-05): "Streamed the rows in src/export.py. It broke the totals."')
    assert "The batching didn't help" in session
    assert (talk.edit(path), talk.edit(place.checkout / "other.py")) == ("", "")
    assert "sorted by id" in talk.edit(path, agent_id="helper")


def test_an_edit_that_was_undone_is_a_failed_attempt(place):
    steps = [
        ("edit", "pool.go"),
        ("answer", "That deadlocks under load."),
        ("command", "git restore pool.go"),
    ]
    place.archive("old", *steps)
    assert "That deadlocks under load." in place.talk().edit(place.checkout / "pool.go")


def test_an_attempt_that_was_journalled_since_the_last_look_is_recalled(place):
    talk = place.talk()
    assert talk.edit(place.checkout / "one.py") == ""
    place.journal("2026-01-05", "Tried locks in two.py: failed.")
    assert "Tried locks" in talk.edit(place.checkout / "two.py")


def test_a_client_that_takes_nothing_before_a_tool_is_told_after_it(place):
    place.journal("2026-01-05", "Tried locks in two.py: failed.")
    talk, edit = place.talk(host="gemini"), {"file_path": str(place.checkout / "two.py")}
    told = [talk.hook(event, tool_name="replace", tool_input=edit) for event in ("BeforeTool", "AfterTool")]
    assert ["Tried locks" in text for text in told] == [False, True]


def test_an_error_recalls_where_it_was_seen_and_what_followed(place):
    place.journal("2026-01-05", FIX, "The nightly task failed again.")
    failure = [("command", "make push", True), ("error", ERROR.format("a", 12))]
    place.archive("fixed", *failure, ("command", "update-ca-certificates"), ("command", "make push"))
    place.archive("stuck", *failure, ("answer", "I cannot tell why."))
    talk = place.talk()
    assert talk.fail("Exit code 2\nfatal: disk quota exceeded\nmake: task failed") == ""
    _, note, session = talk.fail(ERROR.format("b", 99)).split("\n")
    assert "Installing the corporate CA cured it." in note
    assert "Then ran `update-ca-certificates`. The command then passed." in session
    assert talk.fail(ERROR.format("b", 99)) == ""


def results(text, code):
    """What each client's hook is sent after a command."""
    shell = {"tool_name": "Bash", "tool_input": {"command": "make"}}
    gemini = f"<untrusted_context>\nOutput: {text}\n" + (f"Exit Code: {code}\n" if code else "") + "PGID: 7\n"
    copilot = {"textResultForLlm": f"{text}\n<shellId: 0 completed with exit code {code}>"}
    return {
        "claude": (
            "PostToolUseFailure" if code else "PostToolUse",
            shell | {"error": text, "tool_response": {"stdout": text}},
        ),
        "codex": ("PostToolUse", shell | {"tool_response": text, "tool_use_id": "call_1"}),
        "gemini": ("AfterTool", {"tool_name": "run_shell_command", "tool_response": {"llmContent": gemini}}),
        "copilot": ("postToolUse", {"toolName": "bash", "toolResult": copilot}),
        "cursor": (
            "postToolUse",
            {"tool_name": "Shell", "tool_output": json.dumps({"exitCode": code, "stdout": text})},
        ),
        "opencode": ("PostToolUse", {"tool_name": "bash", "tool_response": text, "exit_code": code}),
    }


@pytest.mark.parametrize("host", results("", 0))
def test_each_client_recalls_after_a_failure_and_not_after_a_success(place, tmp_path, host):
    place.journal("2026-01-05", FIX)
    for code in (0, 3):
        event, fields = results(ERROR.format("a", 1), code)[host]
        record = f'{{"item":{{"type":"CommandExecution","id":"call_1","exit_code":{code}}}}}\n'
        transcript = str(write(tmp_path / "transcript.jsonl", record))
        told = place.talk(host=host).hook(event, transcript_path=transcript, **fields)
        assert ("corporate CA" in told) == bool(code)


def test_a_failure_whose_exit_code_a_pipe_hides_is_seen(place):
    place.journal("2026-01-05", FIX)
    fields = {
        "tool_input": {"command": "make 2>&1 | tail"},
        "tool_response": {"stdout": ERROR.format("a", 1)},
    }
    assert "corporate CA" in place.talk().hook("PostToolUse", tool_name="Bash", **fields)


def test_an_errors_lines_lose_what_differs_between_runs():
    output = (
        "ok\n" * 9000
        + "09:30:01 \x1b[31mERROR\x1b[0m /srv/a/vault.sock refused 4f3a99812c7 with 403 (1.5s)\n"
    )
    assert errors.telling_lines(output) == ["ERROR vault.sock refused with 403"]
