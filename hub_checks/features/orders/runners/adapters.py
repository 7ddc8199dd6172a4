"""Every runner's adapter. All are set up for every check, since a script may start any runner."""

from collections.abc import Callable, Iterable

from hub_checks.base.errors import UnknownError

from . import cargo, ctest, events, go, istanbul, junit, jvm, node, phpunit, python, rspec, tap, unread
from .request import Request, text_of
from .results import Report, Run, merged

# Each adds to the check's environment and to the shims on its PATH. None touches the check's text.
ARRANGERS: tuple[Callable[[Request], None], ...] = (
    events.arrange,
    python.arrange,
    go.arrange,
    cargo.arrange,
    node.arrange,
    rspec.arrange,
    phpunit.arrange,
    jvm.arrange,
    ctest.arrange,
    tap.arrange,
)
# Each gets the check's output too.
READERS: tuple[Callable[[Request, str], Iterable[Report]], ...] = (
    events.read,
    python.read,
    go.read,
    cargo.read,
    phpunit.read,
    jvm.read,
    ctest.read,
    tap.read,
)


def arrange(request: Request) -> None:
    for arranger in ARRANGERS:
        arranger(request)


def fill_in(
    run: Run, request: Request, log: str, xml_before: dict[str, int], needs_results: bool = True
) -> None:
    """Give a finished run its runners, results and missed lines."""
    try:
        output = text_of(log)
        reports = [report for reader in READERS for report in reader(request, output)]
    except UnknownError as error:
        run.doubt = str(error)
        return
    reports += list(junit.reports(request, xml_before, reports))
    if report := unread.report(request.command, output, {report.runner for report in reports}):
        reports.append(report if needs_results else report._replace(doubt=""))
    run.starts = len(reports)
    run.runners = sorted({report.runner for report in reports})
    run.results = dict(sorted(merged(report.results for report in reports).items()))
    run.doubt = next((report.doubt for report in reports if report.doubt), "")
    # Without all the tests, a line would seem missed that another test runs.
    if request.cover and not request.only:
        run.missed = python.missed(request) | go.missed(request) | istanbul.missed(request)
