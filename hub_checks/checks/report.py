"""One line per check. A failure shows its message and never a traceback, whose locals could hold a secret."""

import inspect
import json
import os
import sys
from collections.abc import Generator
from typing import Any

import pytest

from ..core.errors import HubError, UnknownError
from .collection import subject_of

WORDS = {"passed": "OK", "failed": "FAIL", "skipped": "SKIP", "warned": "WARN"}
COLOURS = {"passed": "green", "failed": "red", "skipped": "cyan", "warned": "yellow"}


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.getgroup("hub").addoption("--hub-json", action="store_true", help="print the checks as JSON")


@pytest.hookimpl(trylast=True)
def pytest_configure(config: pytest.Config) -> None:
    if not hasattr(config, "workerinput"):
        config.pluginmanager.register(Printer(config))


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
    return report


@pytest.hookimpl(tryfirst=True)
def pytest_report_teststatus(report: pytest.TestReport) -> tuple[str, str, str]:
    return _status(report) or "", "", ""


class Printer:
    def __init__(self, config: pytest.Config) -> None:
        self.rows: list[dict[str, Any]] = []
        self.as_json = config.getoption("hub_json")
        self.writer = config.get_terminal_writer()
        if self.as_json:
            self.output = os.dup(sys.stdout.fileno())
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if status := _status(report):
            self._add(report.nodeid, status, getattr(report, "title", report.nodeid), _detail(report))

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        if report.failed:
            cause = str(report.longrepr).strip().rpartition("\n")[2].removeprefix("E").strip()
            self._add(report.nodeid, "failed", f"{report.nodeid} can be loaded", f"{cause}; fix that file")

    def pytest_unconfigure(self) -> None:
        if self.as_json:
            with open(self.output, "w", encoding="utf-8") as output:
                print(json.dumps(self.rows, ensure_ascii=False), file=output)

    def _add(self, check: str, status: str, title: str, detail: str) -> None:
        self.rows.append(
            {"check": check.rpartition("::")[2], "status": status, "title": title, "detail": detail}
        )
        self.writer.write(f"{WORDS[status]:<5}", **{COLOURS[status]: True})
        self.writer.line(title + (f" ({detail})" if status == "skipped" else ""))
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
    return str(report.longrepr or "")
