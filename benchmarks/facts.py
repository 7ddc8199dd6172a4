"""How well memories are kept true: contradictions, citations on real history, and the size of the rules."""

import ast
import itertools
import json
import random
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from tokenizers import Tokenizer

from hub_checks.base.hub import Hub
from hub_checks.model.notes import following
from hub_checks.model.notes.citations import Citation, Places
from hub_checks.model.notes.fingerprints import Source
from hub_checks.model.statements import comparing, parser

from . import hubs, tables
from .bench import Bench
from .timing import run

PAIRS = {
    "before": "Pairs written before the rules",
    "after": "Pairs written after, on which the rules were then corrected",
    "last": "Pairs written last, for which nothing was changed",
}
TOKENIZER, RELEASED = "openai-community/gpt2", "253e8f7"
STARTS, LATER, CITED = 12, 60, 8


def suite(bench: Bench) -> Iterator[str]:
    yield from _contradictions(bench.options.search_sets and bench.options.search_sets / "updates")
    if bench.options.repos:
        yield ""
        yield from _citations(bench)
    yield ""
    yield from _context(bench)


def _contradictions(updates: Path | None) -> Iterator[str]:
    yield from tables.header("Set", "Changes flagged", "Changes that `remember` shows", "Other pairs flagged")
    for name, title in PAIRS.items():
        lines = (Path(__file__).with_name("fact_pairs") / f"{name}.txt").read_text().splitlines()[1:]
        rows = [(label, _relation(one, other)) for label, one, other in (line.split(" | ") for line in lines)]
        yield _row(
            title,
            *([found for label, found in rows if (label == "changed") == side] for side in (True, False)),
        )
    if updates:
        yield _row("Updates inside chat messages (BEAM)", *_updates(updates))


def _relation(one: str, other: str) -> str:
    return comparing.of_texts(parser.read(one), parser.read(other))[0]


def _row(title: str, changes: list[str], others: list[str]) -> str:
    counts = (changes.count(comparing.CHANGED), sum(map(bool, changes)), others.count(comparing.CHANGED))
    totals = (len(changes), len(changes), len(others))
    return tables.line(
        [title, *(f"{count:,} of {total:,}" for count, total in zip(counts, totals, strict=True))]
    )


def _updates(folder: Path) -> tuple[list[str], list[str]]:
    """Each labelled update, and all other pairs of messages in a chat, of which a few are updates too."""

    def message(place: dict) -> str:
        lines = (folder / "corpus" / place["path"]).read_text().split("\n")[place["line"] - 1 :]
        return "\n".join(itertools.takewhile(lambda line: not line.startswith("## "), lines))

    changes, others = [], []
    for row in map(json.loads, (folder / "queries.jsonl").read_text().splitlines()):
        if pairs := list(itertools.product(row.get("outdated", []), row["relevant"])):
            found = {_relation(message(old), message(new)) for old, new in pairs if old != new}
            changes.append(comparing.CHANGED if comparing.CHANGED in found else max(found, default=""))
    for chat in sorted((folder / "corpus").iterdir()):
        parts = (part for path in sorted(chat.glob("*.md")) for part in path.read_text().split("\n## ")[1:])
        texts = [parser.read(part.partition("\n")[2][:600]) for part in parts]
        others += [
            comparing.of_texts(*pair, with_hints=False)[0] for pair in itertools.combinations(texts, 2)
        ]
    return changes, others


def _citations(bench: Bench) -> Iterator[str]:
    """Cite functions, and look for them some commits later. Python's own parser says which have changed."""
    counts: Counter[tuple[str, bool, str]] = Counter()
    for bundle in sorted(bench.options.repos.glob("*.bundle")):
        run("git", "clone", bundle, repo := bench.scratch / bundle.stem)
        log = run("git", "log", "--first-parent", "--reverse", "--format=%H %ct", cwd=repo).splitlines()
        commits, dice = [line.split() for line in log], random.Random(0)
        places = Places(Hub(str(bench.scratch / "none")), None, {bundle.stem: str(repo)})
        for start in dice.sample(range(len(commits) - LATER), STARTS):
            run("git", "checkout", commits[start][0], cwd=repo)
            functions = _functions(repo)
            cited = []
            for file, name, lines, tree in dice.sample(functions, min(CITED, len(functions))):
                source = Source(str(repo / file))
                for kind, citation in (
                    ("Lines", Citation(file, lines)),
                    ("A symbol", Citation(file, symbol=name)),
                    ("A file, and a name in the fact", Citation(file)),
                ):
                    cited.append(
                        (
                            kind,
                            citation,
                            source.fingerprint(citation, f"`{name}` does it."),
                            tree,
                            source.whole(),
                        )
                    )
            run("git", "checkout", commits[start + LATER][0], cwd=repo)
            trees = {tree for *_, tree in _functions(repo)}
            for kind, citation, fingerprint, tree, whole in cited:
                trouble = following.follow(places, citation, fingerprint, int(commits[start][1]))[0]
                counts[kind, tree in trees, "flagged" if trouble else ""] += 1
                if kind == "Lines":
                    is_edited = Source(str(repo / citation.file)).whole() != whole
                    counts[
                        "Any edit of the file, for comparison", tree in trees, "flagged" if is_edited else ""
                    ] += 1
    yield from tables.header("A memory rests on", "Changed functions marked", "Unchanged functions marked")
    for kind in sorted({kind for kind, _, _ in counts}):
        shares = ((counts[kind, is_same, "flagged"], counts[kind, is_same, ""]) for is_same in (False, True))
        yield tables.line([kind, *(f"{marked} of {marked + rest}" for marked, rest in shares)])


def _functions(repo: Path) -> list[tuple[str, str, tuple[int, int], str]]:
    """Each function's file, name, lines and syntax tree."""
    found = []
    for path in sorted(repo.rglob("*.py")):
        try:
            module = ast.parse(path.read_bytes())
        except SyntaxError:
            continue
        classes = [(f"{node.name}.", node) for node in module.body if isinstance(node, ast.ClassDef)]
        for prefix, owner in [("", module), *classes]:
            for node in owner.body:
                if isinstance(node, ast.FunctionDef):
                    node.decorator_list = []
                    lines = node.lineno, node.end_lineno or node.lineno
                    found.append(
                        (str(path.relative_to(repo)), prefix + node.name, lines, prefix + ast.dump(node))
                    )
    return found


def _context(bench: Bench) -> Iterator[str]:
    tokenizer, source, sizes = Tokenizer.from_pretrained(TOKENIZER).compile(), bench.scratch / "source", []
    run("git", "clone", hubs.PROJECT, source)
    for name, commit in (("old", RELEASED), ("new", run("git", "rev-parse", "HEAD", cwd=source).strip())):
        run("git", "checkout", commit, cwd=source)
        root = bench.scratch / name
        run(
            *(
                str(word).replace(str(hubs.PROJECT / "scripts"), str(source / "scripts"))
                for word in hubs.create(root)
            )
        )
        folder = json.loads(run(root / "bin/context", "--json"))["folders"][0]["folder"]
        at_root = (root / "AGENTS.md").read_text() + run(root / "bin/context", cwd=root)
        in_folder = run(root / "bin/context", folder, "--rules", cwd=source)
        sizes.append([len(tokenizer.encode(text).ids) for text in (at_root, in_folder)])
    yield from tables.header("A new hub's rules and brief", f"Tokens at {RELEASED}", "Tokens now", "Fewer")
    for title, old, new in zip(("At the hub's root", "In a folder's checkout"), *sizes, strict=True):
        yield tables.line([title, f"{old:,}", f"{new:,}", f"{1 - new / old:.0%}"])
