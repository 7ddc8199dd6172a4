"""Every agent hook through the shell line that its client runs, the guard's shims, and the git hooks."""

import dataclasses
import json
from collections.abc import Iterator
from pathlib import Path

from hub_checks.adapters.hosts.claude.hooks import DIALECT

from . import recall
from .bench import Bench, Cases
from .hubs import Hub, write
from .timing import Process, run

BRIEF = "# Brief"
EVERYDAY, PARSED = "npm test -- --runInBand 2>&1 | tail -20", 'for f in a b; do rm -rf "build/$f"; done'
READING = "git status && grep -rn invoice src | head"
WITH_CHECKPOINT = (3.5, 5)


def suite(bench: Bench) -> Iterator[str]:
    def cases(hub: Hub) -> Cases:
        common = _sessions(hub) | _tools(hub, bench.options.cc_safety_net)
        return common | recall.timed(hub, bench.text) | _routed(hub) | _others(hub)

    return bench.table_of_all(bench.on_hubs(cases), DIALECT.events)


def _held_to_target(hub: Hub, cases: Cases, targets: tuple[float, float] = (2.8, 4)) -> Cases:
    return {name: dataclasses.replace(case, target=hub.by_size(*targets)) for name, case in cases.items()}


def _sessions(hub: Hub) -> Cases:
    def commit() -> None:
        run("git", "commit", "--allow-empty", "-m", "More", cwd=hub.checkout)

    def commit_notes() -> None:
        hub.git("commit", "--allow-empty", "--no-verify", "-m", "More")

    def work_and_end() -> None:
        hook(start, -1).run()
        write(hub.checkout / "draft.txt", str(next(hub.counter)))
        hook("SessionEnd", -1).run()

    def edit_config() -> None:
        with (hub.root / "hub.yml").open("a") as file:
            file.write("# edited\n")

    def forget() -> None:
        hub.settle()
        for record in hub.root.glob(".git/hub/sessions/session-new.*"):
            record.unlink()

    hook, start, prompt = hub.hook, "SessionStart", "UserPromptSubmit"
    transcript = {"transcript_path": str(write(Path(f"{hub.root}.jsonl"), '{"type": "summary"}\n' * 50_000))}
    everyday = {
        "`SessionStart`, root": hook(start, "root", expect=BRIEF),
        "`SessionStart`, folder": hook(start, 0, expect=BRIEF),
        "`SessionStart`, a new session": hook(start, "new", before=forget, after=forget, expect=BRIEF),
        "`SessionStart`, a STATE.md changed": hook(start, "root", before=hub.edit_state, expect=BRIEF),
        "`SubagentStart`": hook("SubagentStart", "root", expect=BRIEF),
        "`UserPromptSubmit`, no news": hook(prompt, 0),
        "`UserPromptSubmit`, a STATE.md changed": hook(prompt, 0, before=hub.edit_state, expect="change "),
        "`UserPromptSubmit`, after a commit in the hub": hook(prompt, 0, before=commit_notes),
        "`UserPromptSubmit`, after a commit in the checkout": hook(prompt, 0, before=commit),
        "`SessionStart`, after a commit in the checkout": hook(start, 0, before=commit, expect=BRIEF),
        "`SessionStart`, after an edit of hub.yml": hook(start, 0, before=edit_config, expect=BRIEF),
        "`PermissionRequest`": hook("PermissionRequest", 1, {"tool_name": "Bash"}),
        "`FileChanged`": hook("FileChanged", 1),
        "`Stop`": hook("Stop", 1),
    }
    return _held_to_target(hub, everyday) | {
        "`PreCompact`, 1 MB of transcript": hook("PreCompact", 1, transcript, after=hub.settle),
        "`SessionStart`, waiting for the last session's write-up": hook(
            start, 0, before=work_and_end, after=hub.settle, expect="Left uncommitted"
        ),
        "`SessionEnd`": hook("SessionEnd", "brief", before=hook(start, "brief").run, after=hub.settle),
    }


def _tools(hub: Hub, peer: str | None) -> Cases:
    def edit(event: str, name: str, **options: object) -> Process:
        fields = {"tool_name": "Edit", "tool_input": {"file_path": str(hub.checkout / name)}}
        return hub.hook(event, 0, fields, **options)

    def shell(command: str, **options: object) -> Process:
        fields = {"hook_event_name": "PreToolUse", "tool_name": "Bash", "tool_input": {"command": command}}
        return hub.hook("PreToolUse", 0, fields, **options)

    def send() -> None:
        hub.run("send", hub.folders[2], "The schema change is on main.")
        hub.settle()

    write(hub.checkout / "draft.py", "")
    cases = {
        "`PreToolUse`, an edit of a claimed file": edit("PreToolUse", "src/part2/file2.py", expect="deny"),
        "`PreToolUse`, the read tool": hub.hook(
            "PreToolUse",
            0,
            {"tool_name": "Read", "tool_input": {"file_path": str(hub.checkout / "draft.py")}},
        ),
        "`PreToolUse`, a command that only reads": shell(READING),
        "`PreToolUse`, one that is denied": shell("bash -c 'rm -rf .git'", expect="deny"),
        "`PreToolUse`, denied after asking git": shell("git clean -fd", expect="deny"),
        "`PostToolUse`": edit("PostToolUse", "src/free.py"),
        "`PostToolUse`, with a message": hub.hook("PostToolUse", 8, before=send, expect="schema"),
        "`PostToolUseFailure`": edit("PostToolUseFailure", "src/free.py"),
    }
    with_checkpoint = {
        "`PreToolUse`, an edit": edit("PreToolUse", "src/free.py"),
        "`PreToolUse`, an everyday command": shell(EVERYDAY),
        "`PreToolUse`, a command that is parsed": shell(PARSED),
    }
    cases = _held_to_target(hub, with_checkpoint, WITH_CHECKPOINT) | _held_to_target(hub, cases)
    if peer:
        payload = shell("git clean -fd").stdin
        theirs = Process([peer, "hook", "--coding-cli"], payload, label="cc-safety-net", expect="deny")
        cases["`PreToolUse`, denied, beside a peer"] = shell("git clean -fd", against=theirs, expect="deny")
    return cases


def _routed(hub: Hub) -> Cases:
    """As Codex runs them when started by hand in a tied checkout. A start's last hook is the brief."""

    def routed(event: str, fields: dict, **options: object) -> Process:
        wiring = json.loads(Path("~/.codex/hooks.json").expanduser().read_text())["hooks"]
        stdin = json.dumps({"session_id": "routed", "cwd": str(hub.checkout), **fields})
        argv = ["/bin/sh", "-c", wiring[event][0]["hooks"][-1]["command"]]
        return Process(argv, stdin, cwd=hub.checkout, **options)

    patch = {"tool_name": "apply_patch", "tool_input": {"command": "*** Update File: src/routed.py"}}
    command = {"tool_name": "Bash", "tool_input": {"command": PARSED}}
    cases = {
        "Through the router: `SessionStart`": routed("SessionStart", {}, expect=BRIEF),
        "Through the router: `UserPromptSubmit`": routed("UserPromptSubmit", {}),
    }
    with_checkpoint = {
        "Through the router: an edit": routed("PreToolUse", patch),
        "Through the router: a command that is parsed": routed("PreToolUse", command),
    }
    return _held_to_target(hub, cases) | _held_to_target(hub, with_checkpoint, WITH_CHECKPOINT)


def _others(hub: Hub) -> Cases:
    note, shim = f"{hub.folder}/staged.md", hub.root / ".hub/shims/rm"

    def stage() -> None:
        write(
            hub.root / note,
            f"Edit {next(hub.counter)}\n{(hub.root / hub.folder / 'memory/fact-1.md').read_text()}",
        )
        hub.git("add", note)

    def unstage() -> None:
        hub.git("reset", "--quiet", "--", note)

    def commit() -> None:
        stage()
        hub.git("commit", "--no-verify", "-m", "A note")

    return {
        "The `rm` shim": Process([shim, "-f", hub.checkout / "none"]),
        "The `rm` shim, recursive": Process([shim, "-rf", hub.checkout / "none"]),
        "Pre-commit gate, one note": Process(
            [".githooks/pre-commit"], cwd=hub.root, before=stage, after=unstage, target=5
        ),
        "Pre-push gate, in `git push` of one note": Process(["git", "push"], cwd=hub.root, before=commit),
    }
