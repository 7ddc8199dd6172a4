"""The Test Anything Protocol, as a check prints it or as Perl's prove keeps it."""

import re
from collections.abc import Iterator
from pathlib import Path

from .request import Request, text_of
from .results import Outcome, Report, Result, Results, Test, broke_off, numbered

PLAN = re.compile(r"^1\.\.(\d{1,9})(?: *#.*)?$", re.MULTILINE)
CASE = re.compile(r"^(not )?ok(?=$| )(?: +\d+)?(?: +-)?(.*)((?:\n(?:#|  ).*)*)", re.MULTILINE)
DIRECTIVE = re.compile(r"(?<!\\)# *(?:(skip|todo)|time=).*", re.IGNORECASE)


def arrange(request: Request) -> None:
    request.env["PERL_TEST_HARNESS_DUMP_TAP"] = f"{request.reports}/.tap"


def read(request: Request, output: str) -> Iterator[Report]:
    top = Path(request.reports, ".tap")
    kept = sorted(path for path in top.rglob("*") if path.is_file())
    for path in kept:
        yield Report("tap", results_in(request.plain(text_of(str(path))), str(path.relative_to(top))))
    # A runner that has reported its tests may print them as TAP too.
    is_tap = PLAN.search(output) or re.search(r"^TAP version \d+$", output, re.MULTILINE)
    if is_tap and not kept and not request.written("*.events"):
        yield Report("tap", results_in(request.plain(output), ""))


def results_in(text: str, file: str) -> Results:
    """The tests of one or more streams. A subtest counts for its test."""
    rows = []
    for negation, rest, said in CASE.findall(text):
        directive = DIRECTIVE.search(rest)
        word = (directive[1] or "").lower() if directive else ""
        if word == "todo":
            result = Result(Outcome.EXPECTED_FAILURE)
        elif negation:
            result = Result(Outcome.FAILED, said[:2000].strip())
        else:
            result = Result(Outcome.SKIPPED if word else Outcome.PASSED)
        rows.append((Test(file, "", DIRECTIVE.sub("", rest).strip() or "(unnamed)"), result))
    plans = [int(count) for count in PLAN.findall(text)]
    if bail := re.search(r"^Bail out!.*", text, re.MULTILINE):
        return numbered(rows) | broke_off(file, bail[0])
    if file and not plans and not rows:
        return {Test(file, "", ""): Result(Outcome.UNLOADED)}
    if not plans or sum(plans) != len(rows):
        return numbered(rows) | broke_off(file, f"it planned {sum(plans)} tests, and ran {len(rows)}")
    return numbered(rows)
