#!/usr/bin/env python3
"""Measure the secret scanner: what it catches, what it flags wrongly, and how its time grows.

Usage: bench_scanner.py LABELLED [--prose DIR] [--gitleaks BINARY] [--bare PYTHON]

LABELLED holds notes and a labels.jsonl, with a row of path, leak, family and kind for each note.
"""

from __future__ import annotations

import argparse
import json
import os
import random
import statistics
import string
import subprocess
import sys
import sysconfig
import tempfile
import time
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
sys.path.insert(0, str(ROOT))

from hub_checks.scanner.scan import scan  # noqa: E402

MB = 1_000_000
# Old builds have no `dir` command, and new ones still accept this.
GITLEAKS_OPTIONS = ("detect", "--no-git", "--no-banner", "--exit-code=0")
# As a hub starts its commands: isolated, with the venv appended and these modules loaded.
START = f"import os, re, json, sys; sys.path += [{str(ROOT)!r}, {sysconfig.get_path('purelib')!r}]"
SCAN = f"""{START}
from hub_checks.scanner.scan import scan
for entry in os.scandir(sys.argv[1]):
    with open(entry, "rb") as note:
        scan(note.read())
"""
CLEAN_ENTRY = """## 09:42 UTC · ops/environments

- Merged {sha} after review: https://git.acme.test/acme/api/pull/{number}
- The deploy token is read-only and the password lives in the keychain; the cache key changed in {short}.
- Ran `kubectl -n staging rollout restart deploy/api-gateway-2`. Login works again; told sam@acme.test.

"""


def report_quality(folder: Path) -> None:
    totals: Counter[str] = Counter()
    flagged: Counter[str] = Counter()
    wrong: Counter[str] = Counter()
    for row in (folder / "labels.jsonl").read_text(encoding="utf-8").splitlines():
        label = json.loads(row)
        found = bool(scan((folder / label["path"]).read_bytes()))
        for group in (label["family"], "ALL LEAKS" if label["leak"] else "ALL LOOK-ALIKES"):
            totals[group] += 1
            flagged[group] += found
        wrong[label["kind"]] += found != label["leak"]
    for group, total in sorted(totals.items()):
        print(f"{group:18} {flagged[group]:5} of {total:5} flagged  {flagged[group] / total:6.1%}")
    print("wrong:", ", ".join(f"{kind} {count}" for kind, count in (+wrong).most_common()) or "none")


def read_prose(folder: Path) -> list[bytes]:
    paths = sorted(path for path in folder.rglob("*") if path.suffix in (".md", ".rst", ".txt"))
    return [path.read_bytes() for path in paths if path.is_file()]


def clean_note(dice: random.Random, size: int) -> bytes:
    note = ""
    while len(note) < size:
        sha = dice.randbytes(20).hex()
        note += CLEAN_ENTRY.format(sha=sha, short=sha[:8], number=dice.randrange(9999))
    return note.encode()


def interleaved(commands: dict[str, list[str]], rounds: int, home: Path) -> dict[str, float]:
    """Median seconds per command, taken in turns so that load affects all alike. Round 0 warms up."""
    times: dict[str, list[float]] = {name: [] for name in commands}
    for _ in range(rounds + 1):
        for name, command in commands.items():
            began = time.perf_counter()
            subprocess.run(
                command, check=True, capture_output=True, env={"HOME": str(home), "PATH": os.defpath}
            )
            times[name].append(time.perf_counter() - began)
    return {name: statistics.median(each[1:]) for name, each in times.items()}


def write_notes(folder: Path, notes: Iterable[bytes]) -> str:
    folder.mkdir()
    for number, note in enumerate(notes):
        (folder / f"{number}.md").write_bytes(note)
    return str(folder)


def varied(notes: list[bytes], size: int) -> Iterator[bytes]:
    """The notes over and over. Each round turns digits and swaps paragraphs, so no file comes twice."""
    dice = random.Random(0)
    digits = string.digits.encode()
    while size > 0:
        turned = bytes.maketrans(digits, bytes(dice.sample(digits, 10)))
        for note in notes:
            paragraphs = note.translate(turned).split(b"\n\n")
            dice.shuffle(paragraphs)
            if size > 0:
                yield b"\n\n".join(paragraphs)[:size]
            size -= len(note)


def report_speed(corpora: dict[str, list[bytes]], bare: str, gitleaks: Path | None, scratch: Path) -> None:
    python = [bare, "-I", "-S", "-c"]
    home = scratch / "home"
    home.mkdir()
    one = write_notes(scratch / "one", [clean_note(random.Random(0), 2000)[:2000]])
    commands = {"B": [bare, "-c", "pass"], "start": [*python, START], "note": [*python, SCAN, one]}
    took = interleaved(commands, 60, home)
    unit, added = took["B"], took["note"] - took["start"]
    print(f"B is {unit * 1000:.1f} ms; import and a clean 2 KB note add {added * 1000:.1f} ms")

    for name, notes in corpora.items():
        many = write_notes(scratch / name, varied(notes, 10 * MB))
        commands = {"ours": [*python, SCAN, many]}
        if gitleaks:
            commands["gitleaks"] = [str(gitleaks.resolve()), *GITLEAKS_OPTIONS, "--source", many]
        took = interleaved(commands, 3, home)
        peer = "not given, so not compared"
        if gitleaks:
            peer = f"{took['gitleaks']:.2f} s, {took['gitleaks'] / took['ours']:.1f}x our time"
        print(f"10 MB, {name}: {took['ours']:.2f} s, {took['ours'] / unit:.0f} B; gitleaks: {peer}")


def report_scaling(notes: list[bytes]) -> None:
    dice = random.Random(0)
    prose = b"\n".join(notes)[: MB // 10]
    token = "gh" + "p_" + "".join(dice.choices(string.ascii_letters + string.digits, k=36))
    units = {
        "notes": prose,
        "one long line": prose.replace(b"\n", b" "),
        "keywords": b"password token key: secret=",
        "prefixes": b"sk-eyJ-",
        "findings": f"{token} ".encode(),
        "random bytes": dice.randbytes(MB // 10),
    }
    for name, unit in units.items():
        small = (unit * (MB // 10 // len(unit) + 1))[: MB // 10]
        once, tenfold = min(seconds(small) for _ in range(3)), seconds(small * 10)
        print(f"{name:14} 0.1 MB {once:6.3f} s, 1 MB {tenfold:6.3f} s: {tenfold / once:4.1f}x")


def seconds(data: bytes) -> float:
    began = time.process_time()
    scan(data)
    return time.process_time() - began


def main() -> None:
    parser = argparse.ArgumentParser(description="Measure the secret scanner.")
    parser.add_argument("labelled", type=Path, help="a folder with labels.jsonl")
    parser.add_argument("--prose", type=Path, help="harmless text, to count false alarms in and to time")
    parser.add_argument("--gitleaks", type=Path, help="a gitleaks binary to compare with")
    parser.add_argument("--bare", default=sys.executable, help="the python of an empty venv, which sets B")
    parser.add_argument("--quality-only", action="store_true")
    args = parser.parse_args()
    if not (args.labelled / "labels.jsonl").is_file():
        parser.error(f"{args.labelled} has no labels.jsonl")
    corpora = {"keyword-dense": [clean_note(random.Random(n), 20_000) for n in range(50)]}
    if args.prose:
        corpora["prose"] = read_prose(args.prose)
    notes = corpora.get("prose", corpora["keyword-dense"])
    if not any(notes):
        parser.error(f"{args.prose} has no .md, .rst or .txt text")

    report_quality(args.labelled)
    if args.prose:
        flagged = sum(bool(scan(note)) for note in notes)
        print(f"prose: {flagged} of {len(notes)} files flagged  {flagged / len(notes):.2%}")
    if not args.quality_only:
        with tempfile.TemporaryDirectory() as scratch:
            report_speed(corpora, args.bare, args.gitleaks, Path(scratch))
        report_scaling(notes)


if __name__ == "__main__":
    main()
