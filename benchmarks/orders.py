"""An order's way from its issue to its landing, among many others."""

import json
import shutil
from collections.abc import Callable, Iterator
from pathlib import Path

from hub_checks.base.hub import Hub as Runtime
from hub_checks.model import chain

from . import hubs
from .bench import Bench, Cases
from .hubs import ORDER_TERMS, Hub, write
from .timing import Process, run

STEPS = ("new", "take", "receipt", "verify")
COUNTS = {"status": "pass", "passed": 0, "failed": 0, "skipped": 0, "uncertain": "Nothing"}
RECEIPT = [f"--{name}={value}" for name, value in COUNTS.items()]


class Orders:
    """`id` and `commit` are those of the order that was prepared last."""

    def __init__(self, hub: Hub) -> None:
        self.hub, self.id, self.commit = hub, "", ""

    def after(self, last: str) -> Callable[[], None]:
        def prepare() -> None:
            self.id = json.loads(self.hub.run("order", "new", self.hub.folder, *ORDER_TERMS, "--json"))["id"]
            self.commit = self._work()
            for step in STEPS[1 : STEPS.index(last) + 1]:
                self.step(step).run()

        return prepare

    def step(self, name: str, *words: object, **options: object) -> Process:
        receipt = [*RECEIPT, "--commit", lambda: self.commit] if name == "receipt" else []
        return self.hub.command("order", name, lambda: self.id, *receipt, *words, **options)

    def _work(self) -> str:
        checkout = self.hub.checkout
        run("git", "switch", "--detach", "main", cwd=checkout)
        run("git", "add", write(checkout / f"{self.id}.txt", "Done\n"), cwd=checkout)
        run("git", "commit", "-m", "Work", cwd=checkout)
        return run("git", "rev-parse", "HEAD", cwd=checkout).strip()


def suite(bench: Bench) -> Iterator[str]:
    columns = {}
    for count in (100, 10_000):
        hub = hubs.in_use(bench.scratch / f"orders-{count}", 1, bench.text, count)
        columns[f"{count:,} orders"] = cases(hub)
        if peer := bench.options.backlog:
            theirs = _backlog(peer, Path(f"{hub.root}-backlog"), count, bench.text)
            compared = hub.command("order", "list", "--all", against=theirs)
            columns[f"{count:,} orders"]["`order list --all`, beside a peer"] = compared
    return bench.table(columns)


def cases(hub: Hub) -> Cases:
    def receive() -> None:
        """Add a record that the index has not seen."""
        chain.Log(Runtime(str(hub.root)), chain.LEDGER).append("accept", by="bench", order="o-00000004")

    command, orders = hub.command, Orders(hub)
    step, after, listed = orders.step, orders.after, {"target": 8, "expect": "landed"}
    return {
        "`order list --all`": command("order", "list", "--all", **listed),
        "`order list --all`, as after a sync": command("order", "list", "--all", before=receive, **listed),
        "`order list --all --json`": command("order", "list", "--all", "--json", **listed),
        "`order show`": command("order", "show", "o-00000003", expect="History"),
        "`order new`": command("order", "new", hub.folder, *ORDER_TERMS),
        "`order take`": step("take", before=after("new")),
        "`order receipt`": step("receipt", before=after("new")),
        "`order verify`, with a check that does nothing": step("verify", before=after("receipt")),
        "`order done`, with the same check": step(
            "done", "--commit", lambda: orders.commit, before=after("new")
        ),
        "`order edit`": step("edit", "--path", "src", before=after("new")),
        "`order land`": step("land", before=after("verify")),
        "`order drop`": step("drop", "--why", "Not needed", before=after("new")),
        "`ledger verify`": command("ledger", "verify", expect="Intact"),
        "`ledger show`": command("ledger", "show", expect="o-"),
    }


def _backlog(program: str, project: Path, count: int, text: list[str]) -> Process:
    """Copies of a task that Backlog.md wrote."""
    shutil.rmtree(project, ignore_errors=True)
    run("git", "init", project)
    run(program, "init", "Bench", "--defaults", "--integration-mode", "none", cwd=project)
    run(program, "task", "create", "Sample", cwd=project)
    (first,) = (project / "backlog/tasks").iterdir()
    task = first.read_text()
    for number in range(2, count + 1):
        copy = task.replace("TASK-1", f"TASK-{number}").replace(
            "Sample", json.dumps(text[number % len(text)][:80])
        )
        write(first.with_name(f"task-{number} - Sample.md"), copy)
    argv = [program, "task", "list", "--plain"]
    # Into a pipe, its output sometimes ends after 64 KB.
    return Process(argv, cwd=project, label="Backlog.md", expect="TASK-50")
