"""The guard and a checkpoint together, and `undo`, in checkouts of three sizes."""

import itertools
import shutil
import time
from collections.abc import Iterator
from pathlib import Path

from . import hubs
from .bench import Bench, Cases
from .hooks import EVERYDAY, PARSED, READING
from .hubs import Hub, write
from .timing import Process, run

TARGETS = {1000: 3.5, 10_000: 5, 100_000: 25}
FILES_A_FOLDER, FOLDERS_A_PACKAGE = 10, 50


def suite(bench: Bench) -> Iterator[str]:
    hub = hubs.in_use(bench.scratch / "undo", 1, bench.text, orders=0)
    columns = {f"{count:,} files": _cases(hub, _checkout(bench, hub, count), count) for count in TARGETS}
    return bench.table(columns)


def _checkout(bench: Bench, hub: Hub, count: int) -> Path:
    """A clone with a remote, that a folder of its own lists."""
    repo, lines = bench.scratch / f"files-{count}", itertools.cycle(bench.text)
    for number in range(count):
        folder = number // FILES_A_FOLDER
        path = f"src/package{folder // FOLDERS_A_PACKAGE}/module{folder}/file{number}.py"
        write(repo / path, "\n".join([f"# {number}", *itertools.islice(lines, 20)]))
    write(repo / ".gitignore", "node_modules\n.env\n")
    for name in (".env", "node_modules/a/index.js"):
        write(repo / name, "1\n")
    for words in ("init -q", "add -A", "commit -qm Start", "update-ref refs/remotes/origin/main HEAD"):
        run("git", *words.split(), cwd=repo)
    table = f"## Code\n\n| Repo | Checkout |\n|---|---|\n| acme/files-{count} | {repo} |\n"
    write(hub.root / f"projects/files-{count}/ACCESS.md", table)
    return repo


def _cases(hub: Hub, repo: Path, count: int) -> Cases:
    def hook(event: str, tool: str, arguments: dict[str, str], **options: object) -> Process:
        fields = {
            "session_id": f"files-{count}",
            "cwd": str(repo),
            "tool_name": tool,
            "tool_input": arguments,
        }
        process = hub.hook(event, 0, fields, **options)
        process.env["CLAUDE_PROJECT_DIR"] = str(repo)
        process.argv = [hub.root / "bin/hub", "hook", "claude", event, f"projects/files-{count}"]
        return process

    def shell(event: str, command: str, **options: object) -> Process:
        return hook(event, "Bash", {"command": command}, **options)

    def change() -> None:
        write(repo / "src/package0/module0/file0.py", f"changed = {next(hub.counter)}\n")

    def begin_and_change() -> None:
        shell("PreToolUse", EVERYDAY).run()
        write(repo / f"new{next(hub.counter) % 5}.txt", f"{time.time()}\n" * 3)

    def begin_and_delete() -> None:
        change()
        shell("PreToolUse", "make clean").run()
        shutil.rmtree(repo / "src/package0/module0")

    def restore() -> None:
        run(hub.root / "bin/hub", "undo", "--yes", cwd=repo)

    shell("PreToolUse", EVERYDAY).run()
    hub.settle()
    held = {"target": TARGETS[count]}
    edit = {"file_path": str(repo / "src/package0/module1/file10.py")}
    return {
        "A command that only reads": shell("PreToolUse", READING, target=2.8),
        "Before a command": shell("PreToolUse", EVERYDAY, **held),
        "Before a command, a file changed": shell("PreToolUse", EVERYDAY, before=change, **held),
        "Before a command that is parsed": shell("PreToolUse", PARSED, **held),
        "Before an edit": hook("PreToolUse", "Edit", edit, **held),
        "After a command that wrote a file": shell("PostToolUse", EVERYDAY, before=begin_and_change, **held),
        "After one that destroyed work": shell(
            "PostToolUse", "make clean", before=begin_and_delete, after=restore, expect="undo c-"
        ),
        "`undo --yes`": Process(
            [hub.root / "bin/hub", "undo", "--yes"], cwd=repo, before=begin_and_delete, expect="Done"
        ),
        "`undo --list`": Process([hub.root / "bin/hub", "undo", "--list"], cwd=repo, expect="c-"),
    }
