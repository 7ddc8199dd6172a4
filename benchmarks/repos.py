"""Taking in a client's repo, and searching beside it, at 10,000 and 100,000 files and commits."""

import random
import subprocess
import time
from collections.abc import Iterator
from pathlib import Path

from . import hubs, tables
from .bench import Bench, Cases
from .hubs import Hub
from .timing import run

SIZES = (10_000, 100_000)
FILES_PER_DOCUMENT = 20


def suite(bench: Bench) -> Iterator[str]:
    columns, first_times = {}, []
    for size in SIZES:
        hub = Hub(bench.scratch / f"repos-{size}")
        _write_repo(hub.checkout, size, bench.text)
        seconds = hub.command("new", hub.folder, "--repo", hub.checkout, expect="added").run()
        first_times.append(f"{tables.duration(seconds)} for {size:,}")
        columns[f"{size:,} files and commits"] = _cases(hub, bench.text)
    yield from bench.table(columns)
    yield from ("", f"`bin/new --repo`, once, took {' and '.join(first_times)}.")


def _cases(hub: Hub, text: list[str]) -> Cases:
    def commit() -> None:
        hubs.write(hub.checkout / "README.md", hub.fresh("Version {}\n")())
        run("git", "commit", "-qm", "Release", "README.md", cwd=hub.checkout)

    words = ("brain", "search", "--keyword", hubs.queries(text).__next__)
    return {
        "Keyword search": hub.command(*words, expect=str(hub.checkout)),
        "The first one after a commit in the repo": hub.command(
            *words, expect=str(hub.checkout), before=commit
        ),
    }


def _write_repo(path: Path, size: int, text: list[str]) -> None:
    """Each commit adds one file, an hour after the one before."""
    dice, start, stream = random.Random(size), int(time.time()) - 3600 * size, []
    for number in range(size):
        is_document = not number % FILES_PER_DOCUMENT
        name = f"part-{number // 2500}/{number // 50 % 50}/{number}.{'md' if is_document else 'py'}"
        message, content = (
            "\n\n".join(dice.choices(text, k=lines)) for lines in (2, 12 if is_document else 1)
        )
        stream += [
            f"commit refs/heads/main\ncommitter Bench <bench@example.com> {start + 3600 * number} +0000\n",
            f"data {len(message.encode())}\n{message}\nM 644 inline {name if number else 'README.md'}\n",
            f"data {len(content.encode())}\n{content}\n",
        ]
    run("git", "init", "-q", path)
    subprocess.run(["git", "fast-import", "--quiet"], input="".join(stream).encode(), cwd=path, check=True)
    run("git", "reset", "-q", "--hard", cwd=path)
