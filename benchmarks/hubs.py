"""Hubs to measure: usual (10 folders, 500 notes, a year of journal) and large (ten times that)."""

import contextlib
import itertools
import json
import os
import random
import sqlite3
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import psutil
from ruamel.yaml import YAML

from hub_checks.base.hub import Hub as Runtime
from hub_checks.features.search import models
from hub_checks.model import chain
from hub_checks.scanner.scan import scan

from .timing import Process, run

PROJECT = Path(__file__).resolve().parents[1]
SIZES = {"usual": 1, "large": 10}
SECTIONS = ("Live", "Staged", "Open", "Waiting on", "Next session starts with")
SESSIONS, CLAIMS = 16, 1000
VECTOR_BYTES, TOKEN_BYTES_PER_WORD = 384, 48
LINES_IN_A_FILE = 1000
ORDER_TERMS = ("--title", "One more", "--why", "Why", "--check", "true", "--bounds", "None", "--no-tests")
SERVERS = {"mcp", "board", "team", "--while-active"}


class Hub:
    """Sessions 0 and 1 work in `folder`, and the others in the next eight folders."""

    def __init__(self, root: Path, scale: int = 1) -> None:
        self.root, self.scale, self.program = root, scale, root / "bin/hub"
        self.folders = [f"projects/area-{number}" for number in range(10 * scale)]
        self.folder, self.checkout = self.folders[0], self.checkout_of(self.folders[0])
        self.counter = itertools.count()
        run(*create(root), "--folders", " ".join(self.folders))

    def checkout_of(self, folder: str) -> Path:
        return Path(f"{self.root}-code", folder)

    def by_size(self, usual: float, large: float) -> float:
        return usual if self.scale == 1 else large

    def fresh(self, pattern: str) -> Callable[[], str]:
        return lambda: pattern.format(next(self.counter))

    def command(self, *words: object, session: int | None = None, **options: object) -> Process:
        env = {} if session is None else {"CLAUDE_CODE_SESSION_ID": f"session-{session}"}
        return Process([self.program, *words], env=env, cwd=self.root, **options)

    def run(self, *words: object, **options: object) -> str:
        return self.command(*words, **options).work(is_first=False)

    def git(self, *words: object) -> str:
        return run("git", *words, cwd=self.root).strip()

    def hook(self, event: str, session: int | str, fields: dict | None = None, **options: object) -> Process:
        """Through the shell line that Claude Code runs. A session with a name is at the hub's root."""
        wiring = json.loads((self.root / ".claude/settings.json").read_text())["hooks"]
        place = "" if isinstance(session, str) else self.folders[0 if session < 2 else 2 + session % 8]
        env = {"CLAUDE_PROJECT_DIR": str(self.root / place), "CLAUDE_PID": str(os.getpid())}
        payload = {"session_id": f"session-{session}", "cwd": str(self.checkout), **(fields or {})}
        argv = ["/bin/sh", "-c", wiring[event][0]["hooks"][0]["command"]]
        return Process(argv, json.dumps(payload), env | {"CLAUDE_ENV_FILE": os.devnull}, **options)

    def edit_state(self) -> None:
        path = self.root / self.folders[1] / "STATE.md"
        path.write_text(f"{path.read_text().partition('- change ')[0]}- change {next(self.counter)}\n")

    def settle(self) -> None:
        """Waits for what a hook or a command left running, which would slow the next run."""
        while any(SERVERS.isdisjoint(each.info["cmdline"]) for each in processes_in(self.root)):
            time.sleep(0.02)


def create(root: object) -> list[object]:
    return [PROJECT / "scripts/new-hub", root, "--persona=tech-lead", "--client=Acme", "--owner=Robin"]


def processes_in(folder: Path) -> list[psutil.Process]:
    """The runtimes of the hubs in a folder."""
    return [
        process
        for process in psutil.process_iter(["cmdline"])
        for word in process.info["cmdline"] or []
        if word.startswith(f"{folder}/") and word.endswith("/.hub/run.py")
    ]


def write(path: Path, text: str) -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    return path


def sentences(folder: Path) -> list[str]:
    """Without the example secrets that documentation holds, which would keep notes from syncing."""
    notes = (path.read_bytes() for path in sorted(folder.rglob("*.md")) if path.is_file())
    lines = (line for note in notes if not scan(note) for line in note.decode(errors="ignore").splitlines())
    return list(dict.fromkeys(line.strip("-*#|>`~ ")[:300] for line in lines if len(line.split()) > 6))


def queries(text: list[str]) -> Iterator[str]:
    """Every searcher gets the same run of queries: six neighbouring words of the notes."""
    lines = [words for line in text if len(words := [word for word in line.split() if word.isalpha()]) > 8]
    return itertools.cycle([" ".join(words[2:8]) for words in random.Random(0).sample(lines, 50)])


def in_use(root: Path, scale: int, text: list[str], orders: int) -> Hub:
    """With a remote on the same disk, a full index, and live sessions that hold claims."""
    hub, yaml = Hub(root, scale), YAML()
    settings = yaml.load(root / "hub.yml")
    settings["notify"]["desktop"], settings["secrets"] = False, ["sample"]
    settings["keyring"]["command"] = "printf made-up-for-{name}"
    yaml.dump(settings, root / "hub.yml")
    _write_notes(hub, text)
    run("git", "init", "--bare", root.with_name("forge") / f"acme/{hub.checkout.name}.git")
    hub.run("order", "new", hub.folder, *ORDER_TERMS)
    _add_orders(hub, orders, text)
    hub.git("add", "--all")
    # As a second commit, it would empty the template's notes, and each sync would offer them back.
    hub.git("commit", "--amend", "--no-verify", "-m", "Notes")
    hub.git("init", "--bare", f"{root}.git")
    hub.git("remote", "add", "origin", f"{root}.git")
    hub.git("push", "--no-verify", "-u", "origin", "main")
    write_random_vectors(hub)
    hub.run("setup")
    hub.run("connect", "codex", "--checkout", hub.checkout)
    for session in range(SESSIONS):
        hub.hook("SessionStart", session).run()
        hub.hook("UserPromptSubmit", session, {"prompt": text[session]}).run()
        paths = [
            hub.checkout / f"src/part{session}/file{each}.py" for each in range(session, CLAIMS, SESSIONS)
        ]
        hub.run("claim", "--why", "Splitting the module", *paths, session=session)
    hub.settle()
    return hub


def write_random_vectors(hub: Hub) -> None:
    """Of the real size and in the real order, without the minutes that embedding takes."""
    hub.run("brain", "index", "--keyword")
    dice = random.Random(0)
    with contextlib.closing(sqlite3.connect(hub.root / ".local/brain.db")) as db, db:
        db.execute("REPLACE INTO facts VALUES ('model', ?)", (f"{models.REPO}@{models.REVISION[:7]}",))
        for digest, text in db.execute("SELECT hash, text FROM passages JOIN texts USING (id)").fetchall():
            bits = dice.randbytes(TOKEN_BYTES_PER_WORD * len(text.split()))
            db.execute("REPLACE INTO vectors VALUES (?, ?)", (digest, dice.randbytes(VECTOR_BYTES)))
            db.execute("REPLACE INTO token_vectors VALUES (?, ?)", (digest, bits))


def _write_notes(hub: Hub, text: list[str]) -> None:
    """Every folder has a checkout, and every note is a memory, which is the costliest kind for the hooks."""
    dice = random.Random(hub.scale)
    for folder in hub.folders:
        checkout, place = hub.checkout_of(folder), hub.root / folder
        run("git", "init", checkout)
        run("git", "commit", "--allow-empty", "-m", "Start", cwd=checkout)
        run("git", "remote", "add", "origin", f"https://github.com/acme/{checkout.name}.git", cwd=checkout)
        write(place / "ACCESS.md", f"| Repo | Checkout |\n|-|-|\n| acme/{checkout.name} | {checkout} |\n")
        items = {title: dice.sample(text, 1 if title == "Staged" else 4) for title in SECTIONS}
        parts = (f"## {title}\n" + "".join(f"- {item}\n" for item in each) for title, each in items.items())
        write(place / "STATE.md", "\n".join(parts))
        for number in range(50):
            write(place / f"memory/fact-{number}.md", _memory(dice, text, has_source=number % 10 == 0))
    write(hub.root / hub.folder / "monitors.d/up.sh", "#!/bin/sh\necho up\n").chmod(0o755)
    for days_ago, clone in itertools.product(range(1, 366), range(hub.scale)):
        day = time.strftime("%Y-%m-%d", time.gmtime(time.time() - days_ago * 86_400))
        entries = (
            f"## {hour:02}:00 UTC · {dice.choice(hub.folders)}\n{dice.choice(text)}\n" for hour in range(8)
        )
        write(hub.root / f"journal/{day}.{clone:08x}.md", "\n".join(entries))


def _memory(dice: random.Random, text: list[str], has_source: bool) -> str:
    """Lines that are harmless apart can read as a password together, which would fail the gates' rows."""
    rests = "rests_on: [ACCESS.md]\n" if has_source else ""
    notes = (
        f"---\ndescription: {dice.choice(text)}\n{rests}---\n" + "\n".join(dice.sample(text, 8))
        for _ in range(100)
    )
    return next(note for note in notes if not scan(note.encode()))


def _add_orders(hub: Hub, count: int, text: list[str]) -> None:
    """Write a teammate's chain. Of every four orders, one is open, one taken, one verified and one landed."""
    (issued,) = chain.Log(Runtime(str(hub.root)), chain.LEDGER).records
    first = {key: value for key, value in issued.items() if key not in ("n", "at", "kind", "by", "prev")}
    lines: list[bytes] = []

    def add(kind: str, **fields: object) -> chain.Record:
        record = {"n": len(lines) + 1, "at": issued["at"] + len(lines), "kind": kind, "by": "bench", **fields}
        lines.append(chain.line_of(record | {"prev": lines[-1][:64].decode() if lines else ""}) + b"\n")
        return record

    for number in range(1, count):
        order, commit, title = f"o-{number:08x}", f"{number:040x}", text[number % len(text)][:80]
        add("issue", **{**first, "order": order, "title": title, "terms": first["terms"] | {"title": title}})
        if number % 4:
            add("take", order=order)
        if number % 4 > 1:
            counts = {"passed": 40, "failed": 0, "skipped": 0, "commit": commit, "order": order}
            receipt = add("receipt", status="pass", uncertain="Nothing", branch="", **counts)
            add("verify", receipt=receipt["at"], checks="pass", detail="", findings=[], **counts)
        if number % 4 > 2:
            add("land", order=order, commit=commit, branch="main", was=first["base"])
    for part, start in enumerate(range(0, len(lines), LINES_IN_A_FILE)):
        path = hub.root / chain.file_name(chain.LEDGER, "ffffffff", part)
        path.write_bytes(b"".join(lines[start : start + LINES_IN_A_FILE]))
