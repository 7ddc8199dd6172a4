"""Every command of bin/hub that needs no model, no outside service and no person."""

import json
import shutil
import time
from collections.abc import Iterator
from pathlib import Path

from hub_checks.base.clock import second_of
from hub_checks.fronts.cli.catalog import COMMANDS

from . import hubs, orders
from .bench import Bench, Cases
from .hubs import Hub, write
from .timing import run

OWNER = "waits for the owner at a terminal"
LEFT_OUT = {
    "allow": OWNER,
    "approve": OWNER,
    "board": "see the board",
    "browser": "starts Playwright's server",
    "mcp": "see the tool server",
    "notify": "needs a desktop or a service",
    "remote": "needs a remote box",
    "sessions": "see past sessions",
    "undo": "see checkpoints",
    "wall": "see walls",
    "why": "needs a repo that its past sessions wrote",
}
NOTE = "Rotated the staging token; see commit 4e1243b."


def suite(bench: Bench) -> Iterator[str]:
    def cases(hub: Hub) -> Cases:
        daily = _notes(hub) | _search(hub, bench.text) | _sync(hub) | _peers(hub)
        return daily | orders.cases(hub) | _work(hub) | _teams(hub) | _upkeep(hub)

    return bench.table_of_all(bench.on_hubs(cases), COMMANDS, LEFT_OUT)


def _notes(hub: Hub) -> Cases:
    command, folder, unused = hub.command, hub.folder, hub.folders[1]
    spare = command("remember", folder, "spare", "The spare key is with the porter.")
    return {
        "`--help`": command("--help", expect="usage"),
        "`context`": command("context", target=4, expect="# Brief"),
        "`context FOLDER`": command("context", folder, target=4, expect="## Orders"),
        "`status`": command("status", target=8, expect="Working now ("),
        "`status --line`": command("status", "--line", target=8, expect="working"),
        "`journal`": command("journal", folder, NOTE, target=4),
        "`state`": command("state", folder, "Staged", "--set", hub.fresh("Build {} is staged.")),
        "`remember`": command(
            "remember", folder, hub.fresh("new-fact-{}"), hub.fresh("Staging has {} nodes.")
        ),
        "`forget`": command("forget", folder, "spare", before=spare.run, expect="Removed"),
        "`tidy`": command("tidy"),
        "`remind`": command("remind", folder, "friday", hub.fresh("Ask for window {}.")),
        "`new`": command("new", hub.fresh("ops/new-{}")),
        "`archive`": command("archive", unused, after=command("archive", "--restore", unused).run),
        "`guard`": command("guard", "--", "kubectl", "get", "pods", expect="Pass"),
        "`scan`, one folder": command("scan", folder),
    }


def _search(hub: Hub, text: list[str]) -> Cases:
    def search(*words: str, **options: object) -> object:
        return hub.command("brain", "search", *words, hubs.queries(text).__next__, expect=".md:", **options)

    return {
        "`brain index`, nothing changed": hub.command("brain", "index"),
        "`brain status`": hub.command("brain", "status"),
        "`brain search --keyword`": search("--keyword"),
        "`brain search`": search(target=35),
        "`brain search --keyword`, a note changed": search("--keyword", before=hub.edit_state),
        "`brain search`, a note changed": search(before=hub.edit_state),
    }


def _sync(hub: Hub) -> Cases:
    command, other = hub.command, Path(f"{hub.root}-other")

    def push_from_elsewhere() -> None:
        if not other.exists():
            run("git", "clone", f"{hub.root}.git", other)
        run("git", "pull", cwd=other)
        run("git", "add", write(other / hub.folder / "incoming.md", hub.fresh("Edit {}\n")()), cwd=other)
        run("git", "commit", "-m", "A note", cwd=other)
        run("git", "push", cwd=other)

    sync = ("sync", "--auto")
    return {
        "`sync`, pushing a note": command(*sync, before=hub.edit_state, expect="pushed"),
        "`sync`, receiving a note": command(*sync, before=push_from_elsewhere),
        "`sync`, nothing to do": command(
            *sync, before=command(*sync).run, target=15, expect="nothing to sync"
        ),
        "`sync`, only the review": command("sync", before=hub.edit_state, expect="STATE.md"),
        "`finish`": command("finish", expect="written up"),
    }


def _peers(hub: Hub) -> Cases:
    command, path = hub.command, hub.checkout / "src/one.py"
    send = command("send", hub.folders[2], NOTE, session=0, after=hub.settle)
    claim = command("claim", path, session=0, after=hub.settle)
    return {
        "`who`": command("who", expect=hub.folder),
        "`send`": send,
        "`inbox`": command("inbox", session=8, before=send.run, expect="Rotated"),
        "`claim`": claim,
        "`claim`, the list": command("claim", expect="Splitting"),
        "`release`": command("release", path, session=0, before=claim.run, after=hub.settle),
        "`exchange`": command("exchange", expect="Exchanged"),
    }


def _work(hub: Hub) -> Cases:
    command, waiting = hub.command, []
    draft = write(Path(f"{hub.root}-draft.md"), "to: C012AB3CD top-level\n---\nStaging is back.\n")
    push = command("push", hub.checkout, "main", hub.fresh("review-{}"), "--json")

    def ask() -> None:
        waiting.append(json.loads(push.work(is_first=False))["approval"])

    def answer() -> None:
        transcript, now = Path(f"{hub.root}-usage.jsonl"), second_of(time.time())
        with transcript.open("a") as file:
            for _ in range(100):
                message = {"id": str(next(hub.counter)), "usage": {"input_tokens": 900, "output_tokens": 50}}
                print(json.dumps({"type": "assistant", "timestamp": now, "message": message}), file=file)
        hub.hook("UserPromptSubmit", 0, {"transcript_path": str(transcript)}).run()

    return {
        "`goal new`": command("goal", "new", hub.folder, hub.fresh("Export {} never times out")),
        "`goal list`": command("goal", "list"),
        "`push`, which asks": push,
        "`approvals`": command("approvals"),
        "`reject`": command("reject", waiting.pop, before=ask),
        "`away status`": command("away", "status"),
        "`standing`": command("standing"),
        "`comms status`": command("comms", "status"),
        "`comms check`": command("comms", "check", draft, expect="PASS"),
        "`usage`, 100 new answers": command("usage", before=answer, codes=(0, 3), expect=hub.folder),
        "`work --dry-run`": command("work", hub.folder, "--host", "codex", "--dry-run", expect="codex"),
    }


def _teams(hub: Hub) -> Cases:
    if not shutil.which("tmux"):
        return {}

    def end() -> None:
        hub.run("team", "stop")
        hub.run("team", "cleanup")

    def begin() -> None:
        start.run()
        time.sleep(1)  # The team's own processes take both cores while they start.

    start = hub.command("team", "start", hub.folder, "Wait", "--host", "codex")
    with_team = {"before": begin, "after": end, "expect": "orchestrator"}
    return {
        "`team start`": hub.command(*start.argv[1:], after=end),
        "`team status`": hub.command("team", "status", **with_team),
        "`status --json`, with a team": hub.command("status", "--json", target=8, **with_team),
    }


def _upkeep(hub: Hub) -> Cases:
    command, old = hub.command, write(Path(f"{hub.root}-old/hub.conf"), "HUB_NAME=old\n").parent
    write(old / "projects/old/STATE.md", "## Live\n- The old portal.\n")
    connect = command("connect", "gemini")
    return {
        "`monitor`, one that does nothing": command("monitor", expect="up.sh"),
        "`monitor status`": command("monitor", "status"),
        "`briefing --plain --dry-run`": command("briefing", "--plain", "--dry-run"),
        "`schedule status`": command("schedule", "status", codes=(0, 1, 3)),
        "`secret run`": command("secret", "run", "sample=VALUE", "--", "true"),
        "`doctor --offline`": command("doctor", "--offline", expect="passed"),
        "`gates`": command("gates", expect="passed"),
        "`setup`, again": command("setup", "--quiet"),
        "`connect`": connect,
        "`disconnect`": command("disconnect", "gemini", before=connect.run),
        "`list`": command("list", expect=str(hub.root)),
        "`completion`": command("completion", "bash", expect="complete"),
        "`report`": command("report", before=hub.edit_state, target=40, expect="Wrote"),
        "`report --hours`": command("report", "--hours", before=hub.edit_state, target=40, expect="Wrote"),
        "`handover`": command("handover", "-o", "-", expect="# Handover"),
        "`uninstall --dry-run`": command("uninstall", "--dry-run"),
        "`update`, nothing new": command("update"),
        "`update --dry-run`, through Copier": command("update", "--dry-run", "--data", "owner=Sam"),
        "`import`, one folder": command("import", old),
    }
