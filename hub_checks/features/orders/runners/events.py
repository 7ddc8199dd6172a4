"""Reading what the reporters of startup/ write: a line of JSON for each test, and then "end"."""

import json
import os
from collections.abc import Iterator

from .request import Request, text_of
from .results import Outcome, Report, Result, Test, broke_off, numbered


def arrange(request: Request) -> None:
    # Where one of them has no known file, all must run.
    chosen = [test.function[:3] for test in request.only] if all(test.file for test in request.only) else []
    with open(f"{request.reports}/chosen.json", "w", encoding="utf-8") as file:
        json.dump(chosen, file)


def read(request: Request, output: str) -> Iterator[Report]:
    for path in request.written("*.events"):
        runner = os.path.basename(path).partition(".")[0]
        lines = text_of(path).split("\n")
        try:
            results = numbered(_row(request, line) for line in lines[:-1] if line != "end")
        except (ValueError, TypeError):
            yield Report(runner, {}, f"the report of {runner} is damaged")
            continue
        if "end" not in lines:
            results |= broke_off("", f"{runner} ended before it had run all its tests")
        yield Report(runner, results)


def _row(request: Request, line: str) -> tuple[Test, Result]:
    file, place, name, outcome, message, is_flaky = json.loads(line)
    test = Test(request.relative(file), request.plain(place), request.plain(name))
    return test, Result(Outcome(outcome), request.plain(message).strip(), is_flaky)
