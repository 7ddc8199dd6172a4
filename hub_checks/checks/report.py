"""One line per check. A failure shows its message and never a traceback, whose locals could hold a secret."""

import inspect
import os
from collections.abc import Generator

import pytest

from hub_checks.base.errors import HubError, UnknownError
from hub_checks.scanner.display import safe

from .collection import subject_of

WORDS = {"passed": "OK", "failed": "FAIL", "skipped": "SKIP", "warned": "WARN"}
COLOURS = {"passed": "green", "failed": "red", "skipped": "cyan", "warned": "yellow"}


@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_runtest_makereport(
    item: pytest.Item, call: pytest.CallInfo[None]
) -> Generator[None, pytest.TestReport, pytest.TestReport]:
    report = yield
    # A plain attribute, because it has to travel from xdist's workers.
    vars(report)["title"] = _title(item)
    if report.failed and call.excinfo:
        error = call.excinfo.value
        if isinstance(error, (HubError, pytest.fail.Exception)):
            report.longrepr = f"unknown: {error}" if isinstance(error, UnknownError) else str(error)
        else:
            last = call.excinfo.traceback.cut(path=item.path)[0]
            where = f"{os.path.relpath(item.path, item.config.rootpath)}:{last.lineno + 1}"
            report.longrepr = f"{call.excinfo.typename}: {str(error).partition(chr(10))[0]} ({where})"
        report.longrepr = safe(report.longrepr)
        report.sections.clear()
    return report


@pytest.hookimpl(tryfirst=True)
def pytest_report_teststatus(report: pytest.TestReport) -> tuple[str, str, str]:
    return _status(report) or "", "", ""


class Printer:
    """Registered in the main process only, where xdist's reports arrive too."""

    def __init__(self, only_failures: bool = False) -> None:
        self.only_failures = only_failures
        self.rows: list[dict[str, str]] = []

    def pytest_sessionstart(self, session: pytest.Session) -> None:
        self.writer = session.config.get_terminal_writer()
        # The runner itself passes one -q.
        self.is_quiet = session.config.get_verbosity() < -1

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if status := _status(report):
            self._add(report.nodeid, status, getattr(report, "title", report.nodeid), _detail(report))

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        if report.failed:
            cause = str(report.longrepr).strip().rpartition("\n")[2].removeprefix("E").strip()
            self._add(report.nodeid, "failed", f"{report.nodeid} can be loaded", f"{cause}; fix that file")

    def _add(self, check: str, status: str, title: str, detail: str) -> None:
        self.rows.append(
            {"check": check.rpartition("::")[2], "status": status, "title": title, "detail": detail}
        )
        is_problem = status in ("failed", "warned")
        if (self.only_failures and status != "failed") or (self.is_quiet and not is_problem):
            return
        # A title says how things should be, which beside a failure would read as a claim.
        self.writer.write(f"{WORDS[status]:<5}", **{COLOURS[status]: True})
        self.writer.line(title + ("?" if is_problem else f" ({detail})" if status == "skipped" else ""))
        if detail and status != "skipped":
            self.writer.line("\n".join(f"       {line}" for line in detail.split("\n")))
        self.writer.flush()


def _title(item: pytest.Item) -> str:
    doc, subject = inspect.getdoc(getattr(item, "function", None)), subject_of(item)
    if not doc:
        return item.name.removeprefix("test_").replace("_", " ")
    title = doc.partition("\n")[0].rstrip(".")
    return (
        title.replace("{}", subject)
        if subject
        else title + item.name[len(getattr(item, "originalname", item.name)) :]
    )


def _status(report: pytest.TestReport) -> str | None:
    if report.passed and report.when != "call":
        return None
    return "warned" if report.skipped and hasattr(report, "wasxfail") else report.outcome


def _detail(report: pytest.TestReport) -> str:
    if hasattr(report, "wasxfail"):
        return report.wasxfail.removeprefix("reason: ")
    if isinstance(report.longrepr, tuple):
        return report.longrepr[2].removeprefix("Skipped: ")
    return str(report.longrepr or dict(report.user_properties).get("detail", ""))
