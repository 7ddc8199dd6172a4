"""Cargo: reading what `cargo test` prints, which startup/hub_cargo.py makes whole."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from .request import Relayed, Request, text_of
from .results import Outcome, Report, Result, Results, Test, broke_off, counts, numbered

WORDS = {"ok": Outcome.PASSED, "FAILED": Outcome.FAILED, "ignored": Outcome.SKIPPED}
TARGET = re.compile(r"^ +(?:Running (?:unittests )?(.+?) \((.+)\)|Doc-tests .+)$", re.MULTILINE)
# Under --nocapture, what a test prints comes between its name and its outcome.
CASE = re.compile(r"^test (.+?)(?: - should panic| - compile(?: fail)?)? \.\.\. (ok|FAILED|ignored)?", re.M)
SUMMARY = re.compile(
    r"^test result: \w+\. (\d{1,9}) passed; (\d{1,9}) failed; (\d{1,9}) ignored", re.MULTILINE
)
REASON = re.compile(r"^---- (.+?) stdout ----\n(.*?)(?=^---- |^failures:)", re.MULTILINE | re.DOTALL)
DOCTEST = re.compile(r"(.+?) - (.*?) ?\(line (\d{1,9})\)")
COMPILE_ERROR = re.compile(r"^(error(?:\[\w+\])?: .*)\n +--> (.+?):\d+:\d+$", re.MULTILINE)


def arrange(request: Request) -> None:
    if request.named("Cargo.toml") and (real := request.which("cargo")):
        request.shim("cargo", request.starting("hub_cargo.py", real))


def read(request: Request, output: str) -> Iterator[Report]:
    # An alias, or a cargo named by its full path, passes the shim by.
    unrelayed = [Relayed(request.top, output, False)] if SUMMARY.search(output) else []
    for relayed in list(request.relayed("cargo")) or unrelayed:
        yield Report("cargo", _unloaded(request, relayed))
        parts = TARGET.split(relayed.text)[1:]
        for source, program, text in zip(parts[::3], parts[1::3], parts[2::3], strict=True):
            root = _crate_root(request, relayed.folder, source, program) if source else ""
            yield _report(request, relayed.folder, root, text)


def _report(request: Request, folder: str, root: str, text: str) -> Report:
    """What one test program printed. `root` is its first source file, or empty for doctests."""
    reasons = {name: request.plain(reason[:2000]).strip() for name, reason in REASON.findall(text)}
    failed = {
        name.strip()
        for names in re.findall(r"^failures:\n((?: {4}.+\n)+)", text, re.M)
        for name in names.split("\n")
    }
    totals = [sum(map(int, column)) for column in zip(*SUMMARY.findall(text), strict=True)]
    # What failed tests printed may look like tests too.
    cases = sorted(CASE.findall(REASON.sub("", text)), key=lambda case: _line_of(case[0]))
    rows = []
    for name, word in cases:
        unsaid = Outcome.FAILED if name in failed else Outcome.PASSED if totals else Outcome.ERROR
        rows.append(
            (_test(request, folder, root, name), Result(WORDS.get(word, unsaid), reasons.get(name, "")))
        )
    results = numbered(rows)
    if not totals and re.search(r"^running \d+ tests?$|^error: test failed", text, re.MULTILINE):
        return Report("cargo", results | broke_off(root, request.plain(text[-2000:]).strip()))
    if totals and list(counts(results)) != totals:
        return Report(
            "cargo", results, "cargo did not name every test; run it without --nocapture or --format"
        )
    return Report("cargo", results)


def _line_of(name: str) -> int:
    return int(doctest[3]) if (doctest := DOCTEST.fullmatch(name)) else 0


def _test(request: Request, folder: str, root: str, name: str) -> Test:
    if not root and (doctest := DOCTEST.fullmatch(name)):
        # Its line is left out, since any edit above would change it.
        return Test(_find(request, folder, doctest[1]), doctest[2], "(doctest)")
    *modules, function = name.split("::")
    for depth in range(len(modules), 0, -1):
        stem = os.path.join(os.path.dirname(root), *modules[:depth])
        for path in (f"{stem}.rs", f"{stem}/mod.rs"):
            if os.path.isfile(f"{request.top}/{path}"):
                return Test(path, "::".join(modules[depth:]), function)
    return Test(root, "::".join(modules), function)


def _crate_root(request: Request, folder: str, source: str, program: str) -> str:
    """Cargo prints the path from the package's folder. The program's list of sources has the workspace's."""
    listing = os.path.join(folder, f"{program}.d")
    if os.path.isfile(listing) and (first := re.search(r": ((?:\\ |\S)+)", text_of(listing))):
        source = first[1].replace("\\ ", " ")
    return _find(request, folder, source)


def _find(request: Request, folder: str, path: str) -> str:
    """A path that starts at the workspace's top, which is the folder or one above it."""
    places = (request.relative(str(top / path)) for top in (Path(folder), *Path(folder).parents))
    return next((place for place in places if place and os.path.isfile(f"{request.top}/{place}")), path)


def _unloaded(request: Request, relayed: Relayed) -> Results:
    building = TARGET.split(relayed.text)[0]
    if not (ending := re.search(r"^error: could not compile .*", building, re.MULTILINE)):
        return {}
    errors = COMPILE_ERROR.findall(building) or [(ending[0], "Cargo.toml")]
    return {
        Test(_find(request, relayed.folder, path), "", ""): Result(Outcome.UNLOADED, request.plain(message))
        for message, path in reversed(errors)
    }
