"""CTest: reading what it prints, since `make test` starts it by its full path."""

import re
from collections.abc import Iterator

from .request import Request
from .results import BAD, Outcome, Report, Result, Test, merged

CASE = re.compile(
    r"^ *(?:\d+/\d+ +)?Test +#\d+: (.+?) \.*(?: +(Passed)|\*\*\*(.+?)) +[\d.]+ sec$(?s:(.*?))"
    r"(?=^ +Start +\d+: |^ *\d+/\d+ Test |^\d+% tests passed|\Z)",
    re.MULTILINE,
)


def arrange(request: Request) -> None:
    request.env["CTEST_OUTPUT_ON_FAILURE"] = "1"


def read(request: Request, output: str) -> Iterator[Report]:
    for text in re.split(r"^Test project .*$", output, flags=re.MULTILINE)[1:]:
        rows = []
        for name, passed, status, said in CASE.findall(text):
            outcome = Outcome.PASSED if passed else _outcome(status)
            message = request.plain(said[-2000:]).strip() or status
            rows.append({Test("", "", name): Result(outcome, message if outcome in BAD else "")})
        yield Report("ctest", merged(rows))


def _outcome(status: str) -> Outcome:
    if status.startswith(("Skipped", "Not Run (Disabled)")):
        return Outcome.SKIPPED
    return Outcome.FAILED if status.startswith("Failed") else Outcome.ERROR
