"""Time search and indexing as whole processes, interleaved with B and with qmd, at several sizes."""

import argparse
import itertools
import os
import random
import shutil
import sys
import tempfile
from pathlib import Path

import bench_hubs
from bench import Case, medians_of

SECTIONS_PER_FILE, LINES_PER_SECTION = 10, 4
EMBEDDED_UP_TO = 10_000


def write_notes(folder: Path, sections: int, text: list[str]) -> None:
    dice = random.Random(sections)
    for number in range(sections // SECTIONS_PER_FILE):
        parts = (
            f"## {' '.join(dice.choice(text).split()[:4])}\n"
            + "\n".join(dice.sample(text, LINES_PER_SECTION))
            for _ in range(SECTIONS_PER_FILE)
        )
        path = folder / f"{number // 100}/{number}.md"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("\n\n".join(parts) + "\n")


def with_queries(case: Case, text: list[str]) -> Case:
    """Every searcher gets the same run of queries: six neighbouring words of the notes."""
    dice, start = random.Random(0), list(case.argv)
    lines = [words for line in text if len(words := [word for word in line.split() if word.isalpha()]) > 8]
    queries = itertools.cycle([" ".join(words[2:8]) for words in dice.sample(lines, 50)])
    case.before = lambda: setattr(case, "argv", [*start, next(queries)])
    return case


def report(table: dict[str, Case], runs: int) -> None:
    medians = medians_of(table, runs)
    for name, case in table.items():
        peer = medians.get(f"qmd {name.rpartition(' ')[2]}") if not name.startswith("qmd") else None
        ratio = f"{peer / medians[name]:.1f}x" if peer else ""
        cells = [name, f"{medians[name] * 1e3:.0f}", f"{medians[name] / medians['B']:.1f}", ratio]
        print(f"| {' | '.join(cells)} | {case.peak_megabytes():.0f} |", flush=True)


def measure(scratch: Path, sections: int, text: list[str], qmd: str | None, embed: bool) -> None:
    root, bare = scratch / str(sections), Case([str(scratch / "clean/bin/python"), "-c", "pass"])
    bench_hubs.run(
        bench_hubs.PROJECT / "scripts/new-hub", root, "--persona=tech-lead", "--client=A", "--owner=B"
    )
    write_notes(root / "notes", sections, text)
    brain, cache = str(root / "bin/brain"), scratch / f"qmd-{sections}"
    env = {"XDG_CACHE_HOME": str(cache), "XDG_CONFIG_HOME": str(cache)}
    builds = {"B": bare, "keyword index": Case([brain, "index", "--full", "--keyword"], expect=b" 0 stale")}
    searches = {
        "B": bare,
        "unchanged update": Case([brain, "index", "--keyword"]),
        "keyword search": with_queries(Case([brain, "search", "--keyword"], expect=b".md:"), text),
    }
    if qmd:
        add = [qmd, "collection", "add", str(root / "notes"), "--name", "notes"]
        builds["qmd index"] = Case(add, env=env, before=lambda: shutil.rmtree(cache, ignore_errors=True))
        searches["qmd update"] = Case([qmd, "update"], env=env)
        searches["qmd search"] = with_queries(Case([qmd, "search"], env=env), text)
    print(f"\n{sections} sections\n\n| Work | ms | B | qmd takes | Peak MB |\n|---|---|---|---|---|")
    report(builds, 3 if sections < 100_000 else 1)
    if embed:
        print(f"| embedding them all | {Case([brain, 'index']).run()[0] * 1e3:.0f} | | | |")
        searches["default search"] = with_queries(Case([brain, "search"], expect=b".md:"), text)
    report(searches, 15)


def main() -> None:
    parser = argparse.ArgumentParser(description=f"{__doc__} It measures the committed HEAD.")
    parser.add_argument("text", type=Path, help="a folder of Markdown to fill notes from")
    parser.add_argument("--qmd", help="the qmd program to compare with")
    parser.add_argument("--sections", type=int, action="append")
    parser.add_argument("--embed-up-to", type=int, default=EMBEDDED_UP_TO, help="embedding takes minutes")
    parser.add_argument("--keep", type=Path, help="build in this new folder and leave it there")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        scratch, text = (args.keep or Path(temporary)).resolve(), bench_hubs.sentences(args.text)
        scratch.mkdir(exist_ok=True)
        bench_hubs.isolate(scratch / "home")
        bench_hubs.run(sys.executable, "-m", "venv", "--without-pip", scratch / "clean")
        for sections in args.sections or (1000, 10_000, 100_000):
            measure(
                scratch, sections, text, args.qmd and os.path.abspath(args.qmd), sections <= args.embed_up_to
            )


if __name__ == "__main__":
    main()
