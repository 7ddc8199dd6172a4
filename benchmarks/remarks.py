"""How many remarks the documents for the client hold back, and how much harmless text."""

import re
from collections.abc import Iterator
from pathlib import Path

from hub_checks.flows.reports import remarks

from . import tables
from .bench import Bench
from .timing import run

UNSEEN = Path(__file__).with_name("unseen_remarks.txt")


def suite(bench: Bench) -> Iterator[str]:
    yield from tables.header("Text", "Items", "Held back")
    yield _row("Remarks, model-labelled", labelled(UNSEEN, "+"))
    yield _row("Harmless notes made to look like them", labelled(UNSEEN, "-"))
    if bench.options.repos:
        messages, paragraphs = public_text(bench.options.repos, bench.scratch)
        yield _row("Commit messages of public projects", messages)
        yield _row("Paragraphs and list items of their docs", paragraphs)


def labelled(path: Path, label: str) -> list[str]:
    return [line[2:] for line in path.read_text().splitlines() if line.startswith(label)]


def public_text(bundles: Path, scratch: Path) -> tuple[list[str], list[str]]:
    messages, paragraphs = [], []
    for bundle in sorted(bundles.glob("*.bundle")):
        if not (clone := scratch / f"remarks-{bundle.stem}").exists():
            run("git", "clone", bundle, clone)
        messages += run("git", "log", "-z", "--format=%B", cwd=clone).split("\0")
        for path in sorted([*clone.rglob("*.md"), *clone.rglob("*.rst")]):
            paragraphs += re.split(r"\n\s*\n|\n(?=[-*] )", path.read_text(errors="replace"))
    return _distinct(messages), _distinct(paragraphs)


def _distinct(texts: list[str]) -> list[str]:
    return list(dict.fromkeys(text.strip() for text in texts if len(text.split()) > 2))


def _row(name: str, texts: list[str]) -> str:
    held = sum(remarks.find(text) is not None for text in texts)
    return tables.line([name, f"{len(texts):,}", f"{held} ({held / len(texts):.1%})"])
