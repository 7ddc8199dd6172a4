import argparse
import os
import platform
import statistics
import sys
import tempfile
import time
from pathlib import Path

from . import __doc__ as summary
from . import (
    board,
    checks,
    commands,
    facts,
    guard,
    hooks,
    hours,
    hubs,
    monitors,
    orders,
    proof,
    recall,
    remarks,
    replay,
    repos,
    scanner,
    search,
    sessions,
    soak,
    tables,
    tools,
    undo,
    usage,
    walls,
)
from .bench import Bench

MAIN = {
    "hooks": hooks.suite,
    "commands": commands.suite,
    "tools": tools.suite,
    "pytest": checks.suite,
    "board": board.suite,
}
SUITES = MAIN | {
    "orders": orders.suite,
    "proof": proof.suite,
    "replay": replay.suite,
    "search": search.suite,
    "recall": recall.suite,
    "repos": repos.suite,
    "sessions": sessions.suite,
    "hours": hours.suite,
    "undo": undo.suite,
    "usage": usage.suite,
    "walls": walls.suite,
    "scanner": scanner.suite,
    "leaks": scanner.quality,
    "guard": guard.suite,
    "monitors": monitors.suite,
    "facts": facts.suite,
    "soak": soak.suite,
    "remarks": remarks.suite,
}


def parse() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="nox -s benchmarks --", description=summary)
    add = parser.add_argument
    add("suites", nargs="*", metavar="SUITE", help=f"of {', '.join(SUITES)}; the first five by default")
    add("--text", type=Path, default=hubs.PROJECT / "docs", help="a folder of Markdown to fill notes from")
    add("--write", type=Path, metavar="PAGE", help="put the tables into this page, such as docs/speed.md")
    add("--only", default="", metavar="REGEX", help="only the rows that match")
    add("--seconds", type=float, default=1.0, help="how long to repeat each row")
    add(
        "--cpu",
        action="store_true",
        help="CPU time, for a busy machine; servers are still timed by the clock",
    )
    add("--keep", type=Path, metavar="FOLDER", help="build in this new folder and leave it there")
    add("--labelled", type=Path, metavar="FOLDER", help="for leaks: more notes, with a labels.jsonl")
    add("--sessions", type=Path, metavar="FOLDER", help="for sessions and usage: transcripts and queries")
    add(
        "--search-sets",
        type=Path,
        metavar="FOLDER",
        help="for recall and facts: labelled questions, and transcripts",
    )
    add("--repos", type=Path, metavar="FOLDER", help="for replay, facts and remarks: git bundles")
    add(
        "--clones",
        type=Path,
        metavar="FOLDER",
        help="for replay: keep the installed clones here, and reuse them",
    )
    add("--resume", action="store_true", help="for replay: keep the results that the clones have")
    add("--offset", type=int, default=0, help="for replay: how many commits of each project to pass over")
    add("--count", type=int, help="for replay: at most this many commits of each project")
    add("--fakes", type=int, default=1, help="for replay: how many fakes to make of each commit")
    add("--seed", type=int, default=1, help="for soak: picks the moments of the kills")
    for peer in ("qmd", "cc-safety-net", "backlog", "gitleaks", "agentsview", "srt", "ccusage"):
        add(f"--{peer}", type=os.path.abspath, metavar="PROGRAM", help="a peer to compare with")
    options = parser.parse_args()
    if unknown := set(options.suites) - SUITES.keys():
        parser.error(f"no suite {', '.join(unknown)}; there are {', '.join(SUITES)}")
    if not any(options.text.rglob("*.md")):
        parser.error(f"{options.text} holds no Markdown")
    return options


def report(bench: Bench, name: str) -> None:
    print(f"\n<!-- {name} -->\n", flush=True)
    lines, start = [], time.monotonic()
    bench.bare_times.clear()
    for line in SUITES[name](bench):
        print(line, flush=True)
        lines.append(line)
    if bench.bare_times:
        machine = f"{os.cpu_count()} cores, {platform.system()}, Python {platform.python_version()}"
        kind = " of CPU time" * bench.options.cpu
        lines += ["", f"B was {tables.duration(statistics.median(bench.bare_times))}{kind} ({machine})."]
        print(f"\n{lines[-1]}")
    print("\n<!-- end -->", flush=True)
    print(f"{name} took {time.monotonic() - start:.0f} s", file=sys.stderr)
    if page := bench.options.write:
        page.write_text(tables.replace(page.read_text(), name, lines))


def main() -> int:
    options = parse()
    # Short, because tmux puts its socket there.
    with tempfile.TemporaryDirectory(dir="/tmp") as temporary:
        bench = Bench((options.keep or Path(temporary)).resolve(), options)
        try:
            for name in options.suites or MAIN:
                report(bench, name)
        finally:
            bench.close()
    return int(bench.failures > 0)


if __name__ == "__main__":
    sys.exit(main())
