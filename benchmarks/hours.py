"""Hours and synced totals after a year of work, with a teammate and a second client on the machine."""

import os
import random
import time
from collections.abc import Iterator
from pathlib import Path

from hub_checks.adapters.hosts.records import Answer
from hub_checks.base.clock import DAY, HOUR
from hub_checks.base.hub import Hub as Runtime
from hub_checks.features.usage import counting, totals
from hub_checks.model.sessions import activity

from . import hubs
from .bench import Bench, Cases
from .hubs import Hub

DAYS, SESSIONS_A_DAY, PROMPTS = 365, 5, 10
MODELS = ("claude-sonnet-4-5", "claude-haiku-4-5")


def suite(bench: Bench) -> Iterator[str]:
    columns = {
        f"{SESSIONS_A_DAY * scale} sessions a day": _cases(bench.scratch / f"hours-{scale}", scale)
        for scale in hubs.SIZES.values()
    }
    return bench.table(columns)


def _cases(place: Path, scale: int) -> Cases:
    # Each size has a machine's list of hubs to itself.
    os.environ["XDG_STATE_HOME"] = state = str(place / "state")
    hub, other = Hub(place / "hub"), Hub(place / "other")
    for client in (hub, other):
        fill(client.root, client.folders, scale)
    hub.run("sync", "--yes")
    add_teammate(hub.root)
    hub.run("sync", "--yes")
    del os.environ["XDG_STATE_HOME"]

    def work() -> None:
        add_sessions(hub.root, {f"new-{next(hub.counter)}": (hub.folder, time.time() - HOUR)})

    cases = {
        "`usage --hours`": hub.command("usage", "--hours", expect="Teammate"),
        "`usage --hours`, a year as CSV": hub.command(
            "usage", "--hours", "--days=365", "--csv", expect="Teammate"
        ),
        "`usage`, a month": hub.command("usage", "--days=30", expect="$"),
        "`usage --hours --all`": hub.command("usage", "--hours", "--all", expect="All hubs"),
        "`sync --yes` after a session": hub.command("sync", "--yes", before=work),
        "`sync --yes`, nothing new": hub.command("sync", "--yes"),
    }
    for case in cases.values():
        case.env["XDG_STATE_HOME"] = state
    return cases


def fill(root: Path, folders: list[str], scale: int) -> None:
    """Sessions start within the same eight hours of each day, so many overlap."""
    dice, today = random.Random(root.name), time.time() // DAY * DAY
    sessions = {
        f"{root.name}-{ago}-{number}": (dice.choice(folders), today - ago * DAY + dice.uniform(9, 17) * HOUR)
        for ago in range(1, DAYS + 1)
        for number in range(SESSIONS_A_DAY * scale)
    }
    add_sessions(root, sessions)


def add_sessions(root: Path, sessions: dict[str, tuple[str, float]]) -> None:
    """Record what reading their transcripts would. Each has a folder and a start."""
    hub = Runtime(str(root))
    with totals.opened(hub) as database:
        for name, (folder, start) in sessions.items():
            times = [int(start) + 300 * turn for turn in range(PROMPTS)]
            marks = [(activity.PROMPT, at, at) for at in times] + [
                (activity.AGENT, at, at + 200) for at in times
            ]
            activity.replace(hub, name, [folder], marks)
            answers = [
                (Answer(f"{name}-{at}", 900, 20_000, 300, model=MODELS[at % 7 == 0]), at) for at in times
            ]
            counting.add(database, counting.Spender("claude", name, folder, []), answers)


def add_teammate(root: Path) -> None:
    """The same work again, in another person's sessions."""
    for path in list(root.glob("usage/*/*.csv")):
        header, *lines = (line.split(",") for line in path.read_text().splitlines())
        rows = [dict(zip(header, line, strict=True)) for line in lines]
        theirs = [row | {"session": row["session"][::-1], "person": "Teammate", "mail": ""} for row in rows]
        text = [header, *([row[name] for name in header] for row in theirs)]
        path.with_name(f"{path.name[:3]}ffffffff{path.name[11:]}").write_text(
            "".join(f"{','.join(line)}\n" for line in text)
        )
