"""Rerunning an order's checks at the receipt's commit, and comparing the tests with the base's."""

import os
import re
import tempfile
from collections.abc import Iterator
from contextlib import AbstractContextManager
from typing import Any

from hub_checks.base import config, files
from hub_checks.base.errors import HubError, UnknownError
from hub_checks.base.hub import Hub
from hub_checks.model.sessions.caller import Caller
from hub_checks.scanner.display import one_line, safe

from . import doctests, findings, issuing, junit, named_paths, repos, scratch, test_files
from .events import FAIL, PASS, UNKNOWN
from .findings import Finding
from .junit import Outcomes
from .ledger import Editing, Ledger
from .listing import CLOSED
from .order import Order
from .scratch import Run, Scratch


def verify(hub: Hub, caller: Caller, order_id: str) -> Order:
    ledger = Ledger.read(hub)
    ledger.require_intact()
    order = ledger.get(order_id, caller.viewer)
    if order.state in CLOSED or order.receipt.get("status") != PASS:
        raise HubError(f"{order.id} is {order.state}, with no receipt of a pass to verify")
    check = Check(hub, ledger, order)
    try:
        for command in order.checks:
            named_paths.refuse_the_checkout(check.repo, order.commit, command)
        with check.copy_of(order.commit) as copy:
            runs = check.run(copy, order.checks)
            found = list(check.compare(copy, runs)) if summary(runs)["checks"] == PASS else []
        return record(hub, caller, order, summary(runs), found)
    except UnknownError as error:
        return record(hub, caller, order, {"checks": UNKNOWN, "detail": safe(str(error))}, [])


def recheck(hub: Hub, caller: Caller, ledger: Ledger, order: Order) -> dict[str, int]:
    check = Check(hub, ledger, order)
    commands = list(
        dict.fromkeys(filter(None, [*order.checks, repos.setting(check.settings.full_check, order.repo)]))
    )
    with check.copy_of(order.commit) as copy:
        result = summary(check.run(copy, commands))
    if result["checks"] == PASS and order.verdict.get("passed") and not result["passed"]:
        result |= {"checks": FAIL, "detail": "no test ran"}
    if result["checks"] == FAIL:
        record(hub, caller, order, result, [])
        raise HubError(f"not landed, and {order.id} is open again: {result['detail']}")
    if result["checks"] != PASS:
        raise UnknownError(f"not landed: {result['detail']}")
    return {key: result[key] for key in ("passed", "failed", "skipped")}


def require_accepted(hub: Hub, order: Order) -> None:
    Check(hub, Ledger.read(hub), order)


class Check:
    def __init__(self, hub: Hub, ledger: Ledger, order: Order) -> None:
        if not issuing.is_accepted(hub, order):
            raise HubError(
                f"the checks of {order.id} came from another clone; the owner must first run: "
                f"bin/hub order accept {order.id}"
            )
        self.hub, self.ledger, self.order, self.settings = hub, ledger, order, config.require(hub).orders
        self.repo = repos.locate(hub, order)
        for commit in (order.base, order.commit):
            if repos.commit_of(self.repo, commit) is None:
                raise UnknownError(f"{self.repo} lacks the commit {commit[:9]}; fetch it into that checkout")
        files.write_atomic(log_path(hub, order), "")

    def copy_of(self, commit: str) -> AbstractContextManager[Scratch]:
        return scratch.copy_of(self.repo, commit, self.settings.timeout)

    def run(
        self, copy: Scratch, commands: list[str], label: str = "", is_prepared: bool = False
    ) -> list[Run]:
        if not is_prepared:
            copy.prepare(self.order.prepare or repos.setting(self.settings.prepare, self.order.repo))
        runs = [copy.run(command, keep_going=bool(label)) for command in commands]
        for run in runs:
            heading = f"== {label or copy.commit[:9]}: {run.command} (exit code {run.code})"
            files.append(log_path(self.hub, self.order), safe(f"{heading}\n{run.tail}\n"))
        return runs

    def compare(self, copy: Scratch, runs: list[Run]) -> Iterator[Finding]:
        order = self.order
        base, own_start = repos.baselines(self.ledger, order, self.repo, order.commit)
        if gaps := copy.gaps():
            text = "the copy lacks submodules or LFS files; fetch them into the checkout"
            yield Finding("incomplete", text, gaps, is_doubt=True)
        yield from findings.outside_paths(self.repo, own_start, order.commit, order.paths)
        yield from doctests.changed(self.repo, base, order.commit, order.checks)
        changes = test_files.changes(self.repo, base, order.commit, order.checks)
        at_base, doubt = self._run_at(base)
        if doubt:
            yield Finding("no-baseline", "the checks could not run at the base", [doubt], is_doubt=True)
        with_old_tests, failures = self._run_old_tests(copy, base, changes, at_base)
        yield from failures
        before, old, now = map(findings.each_outcome_of, (at_base, with_old_tests, runs))
        if varying := self._functions_with_varying_ids(base, before, now):
            before, old, now = (junit.without_ids(each, varying) for each in (before, old, now))
        if order.has_tests:
            yield from findings.against_receipt(dict(order.receipt), runs, has_baseline=bool(before or old))
        yield from findings.against_base(before, old, now, changes)

    def _run_at(self, base: str) -> tuple[list[Run], str]:
        """A check that the base cannot even start is one that the work added."""
        try:
            with self.copy_of(base) as copy:
                runs = self.run(copy, self.order.checks, "the base")
        except UnknownError as error:
            return [], error.summary
        return runs, next((f"`{run.command}` ran out of time" for run in runs if run.code is None), "")

    def _functions_with_varying_ids(self, base: str, before: Outcomes, now: Outcomes) -> set[tuple[str, str]]:
        """An id that holds the time or a random value differs between two runs of the base as well."""
        functions = {test.function for test in now}
        lost = [test for test in before if test not in now and test.function in functions]
        again = findings.each_outcome_of(self._run_at(base)[0]) if lost else {}
        return {test.function for test in lost if test not in again} & {test.function for test in again}

    def _run_old_tests(
        self, copy: Scratch, base: str, changes: test_files.Changes, at_base: list[Run]
    ) -> tuple[list[Run], list[Finding]]:
        """First the base's tests without the new ones, and then the new ones under the base's settings."""
        known, commands = findings.outcomes_of(at_base), " ".join(self.order.checks)
        can_do_without = bool(known) and not any(run.code in findings.NOTHING_TO_RUN for run in at_base)
        added = filter(test_files.LOADED.search, changes.new_tests if can_do_without else [])
        paths = [*changes.restored, *changes.removed]
        paths += [path for path in added if os.path.basename(path) not in commands]
        if not paths:
            return [], []

        def is_new(test: junit.Test, outcome: str) -> bool:
            return test not in known and changes.is_in_new_file(test)

        def lacks_its_fixtures(test: junit.Test, outcome: str) -> bool:
            return outcome != junit.FAILED

        has_other_tests = bool({*paths, *changes.new_tests} - set(changes.settings))
        runs = self._run_without(copy, base, changes, paths, "the base's tests")
        found = list(findings.undone(runs, at_base, is_new, may_cover_less=has_other_tests))
        if changes.settings and has_other_tests and not found:
            judged = self._run_without(copy, base, changes, changes.settings, "the base's settings")
            found += findings.undone(judged, at_base, lacks_its_fixtures, may_cover_less=False)
        return runs, found

    def _run_without(
        self, copy: Scratch, base: str, changes: test_files.Changes, paths: list[str], label: str
    ) -> list[Run]:
        """With the changes to these paths undone."""
        copy.git("checkout", "--quiet", "--force", "--detach", copy.commit)
        restored = set(paths) & set(changes.restored)
        for verb, some in (
            (("rm", "--quiet", "--force"), set(paths) - restored),
            (("checkout", base), restored),
        ):
            if some:
                listing = os.fsencode("\0".join(some))
                copy.git(*verb, "--pathspec-from-file=-", "--pathspec-file-nul", stdin=listing)
        return self.run(copy, self.order.checks, f"{label} on the new code", is_prepared=True)


def summary(runs: list[Run]) -> dict[str, Any]:
    """A failure outweighs a check that could not run. A report with a failure outweighs its exit code."""
    failed = [run for run in runs if not run.why_unknown and (run.code or run.tests(*junit.BAD))]
    unknown = [run for run in runs if run.why_unknown]
    named = [", ".join(map(str, run.tests(*junit.BAD)[: findings.NAMED])) or run.last_line for run in failed]
    details = [f"`{run.command}` failed: {what}" for run, what in zip(failed, named, strict=True)]
    details += [f"`{run.command}` is unknown: {run.why_unknown}" for run in unknown]
    return {
        "checks": FAIL if failed else UNKNOWN if unknown else PASS,
        "detail": one_line("; ".join(details), 2000),
        **junit.counts(findings.outcomes_of(runs)),
    }


def record(hub: Hub, caller: Caller, order: Order, result: dict[str, Any], found: list[Finding]) -> Order:
    repo = repos.locate(hub, order)
    with Editing(hub) as ledger:
        now = ledger.order(order.id)
        if now.revision != order.revision:
            raise HubError(f"the terms of {order.id} changed while its checks ran; verify it again")
        if now.receipt != order.receipt:
            raise HubError(f"{order.id} got another receipt while its checks ran; verify it again")
        if now.state in CLOSED:
            raise HubError(f"{order.id} was {now.state} while its checks ran")
        records = [each.as_record() for each in found]
        for each, key in [(result, "detail"), *((finding, "text") for finding in records)]:
            each[key] = _without_local_paths(each[key], repo)
        fields = {"order": order.id, "receipt": order.receipt["at"], "commit": order.commit}
        ledger.add("verify", caller.address, **fields, **result, revision=order.revision, findings=records)
    return now


def _without_local_paths(text: str, repo: str) -> str:
    """The ledger is committed, and a program's last words often hold a path."""
    temporary = re.escape(os.path.realpath(tempfile.gettempdir()))
    text = re.sub(rf"{temporary}/{scratch.PREFIX}\w+/", "", text).replace(repo, os.path.basename(repo))
    return re.sub(rf"{re.escape(os.path.expanduser('~'))}(?=/\w|/\.)", "~", text)


def log_path(hub: Hub, order: Order) -> str:
    return hub.local("logs", "orders", f"{os.path.basename(order.id)}.log")
