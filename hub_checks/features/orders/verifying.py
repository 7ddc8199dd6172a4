"""Verifying an order's commit, and putting the verdict on the ledger."""

import dataclasses
import json

from hub_checks.base import config, git
from hub_checks.base.errors import HubError, UnknownError
from hub_checks.base.hub import Hub
from hub_checks.model.sessions.caller import Caller

from . import issuing, libraries, repos
from .events import FAIL, PASS, UNKNOWN, Verdict
from .ledger import Editing, Ledger
from .listing import CLOSED, PROPOSED, VERIFIED
from .order import Order
from .verdict import examining, logs
from .verdict.case import Case, case_of
from .verdict.findings import NAMED, Finding, Report, for_the_ledger, lines_for_the_ledger

MOST_BYTES = 20_000


def verify(hub: Hub, caller: Caller, order_id: str) -> Order:
    ledger = Ledger.read(hub)
    ledger.require_intact()
    order = ledger.get(order_id, caller.viewer)
    if order.state in CLOSED or order.receipt.get("status") != PASS:
        raise HubError(f"{order.id} is {order.state}, with no receipt of a pass to verify")
    case, own_start = _case(hub, ledger, order)
    try:
        report = examining.examine(case)
    except UnknownError as error:
        report = Report(UNKNOWN, str(error))
    if report.checks == PASS and order.proof:
        report.findings += _shared(ledger, order)
    if waivable := [finding for finding in report.findings if order.proof or not finding.is_doubt]:
        change = repos.change_id(case.repo, own_start, order.commit)
        for finding in waivable:
            finding.change = change
    if report.checks == PASS and (outside := _outside(case.repo, own_start, order)):
        allowing = case.how_to_add("--path", order.paths, outside if len(outside) <= NAMED else ["PATH"])
        step = f"put them back, or if they belong to the work: {allowing}"
        report.findings.insert(0, Finding("paths", "the work left its allowed paths", outside, step))
    return record(hub, caller, order, case, report)


def recheck(hub: Hub, caller: Caller, ledger: Ledger, order: Order) -> dict[str, int]:
    """Run the order's checks and the repo's full check before a landing. Returns the counts of tests."""
    case = _case(hub, ledger, order)[0]
    full_check = repos.setting(config.require(hub).orders.full_check, order.repo)
    terms = case.terms.copy()
    terms["checks"] = list(dict.fromkeys(filter(None, [*order.checks, full_check])))
    report = examining.recheck(dataclasses.replace(case, terms=terms))
    counts = report.counts._asdict() if report.counts else {}
    if report.checks == PASS and order.verdict.get("passed") and not counts["passed"]:
        report.checks, report.detail = FAIL, "no test ran"
    if report.checks == FAIL:
        detail = record(hub, caller, order, case, report).verdict["detail"]
        raise HubError(f"not landed, and {order.id} is open again: {detail}")
    if report.checks != PASS:
        raise UnknownError(f"not landed: {report.detail}")
    return counts


def require_accepted(hub: Hub, order: Order) -> None:
    if not issuing.is_accepted(hub, order):
        raise HubError(
            f"the checks of {order.id} came from another clone; the owner must first run: "
            f"bin/hub order accept {order.id}"
        )


def _case(hub: Hub, ledger: Ledger, order: Order) -> tuple[Case, str]:
    """The case, with a new log, and the commit after which the order's own work begins."""
    require_accepted(hub, order)
    repo = repos.locate(hub, order)
    for commit in (order.base, order.commit):
        if repos.commit_of(repo, commit) is None:
            raise UnknownError(f"{repo} lacks the commit {commit[:9]}; fetch it into that checkout")
    base, own_start = repos.baselines(ledger, order, repo, order.commit)
    return case_of(hub, order, repo, base, order.commit, logs.start(hub, order.id)), own_start


def _shared(ledger: Ledger, order: Order) -> list[Finding]:
    """A finding if an earlier order was verified at this commit, whose proof may be all that there is."""
    others = ledger.others_among([order.commit], order, VERIFIED, PROPOSED)
    earlier = [other.id for other in others if other.receipt["at"] < order.receipt["at"]]
    step = "give each order a commit of its own, with: bin/hub order done ID --commit SHA"
    return [Finding("shared", "this commit is the work of another order", earlier, step)] if earlier else []


def _outside(repo: str, start: str, order: Order) -> list[str]:
    """The changed files that the order's paths do not allow."""
    if not order.paths or {"", "."}.intersection(order.paths):
        return []
    allowed = [f":(top,exclude){path}" for path in order.paths]
    options, globs = ("-r", "--name-only", "--no-renames"), {"GIT_LITERAL_PATHSPECS": "0"}
    return git.paths(repo, "diff-tree", *options, start, order.commit, "--", *allowed, env=globs)


def record(hub: Hub, caller: Caller, order: Order, case: Case, report: Report) -> Order:
    """Put a report on the ledger as the order's verdict. Raises if the order has changed meanwhile."""
    shown = (line for finding in report.findings for line in finding.shows)
    logs.note(case.log, "\n".join(filter(None, ["== the verdict", report.detail, *shown, *report.evidence])))
    report.conceal(libraries.values_in(case.repo, order.bring))
    verdict = Verdict(
        order=order.id,
        receipt=order.receipt["at"],
        revision=order.revision,
        commit=order.commit,
        checks=report.checks,
        detail=for_the_ledger(report.detail, case.repo, 2000),
        findings=[finding.as_record(case.repo) for finding in report.findings],
        evidence=lines_for_the_ledger(report.evidence, case.repo),
        log=logs.name_of(case.log),
    )
    _shorten(verdict)
    counts = report.counts._asdict() if report.counts else {}
    with Editing(hub) as ledger:
        now = ledger.order(order.id)
        if now.revision != order.revision:
            raise HubError(f"the terms of {order.id} changed while its checks ran; verify it again")
        if now.receipt != order.receipt:
            raise HubError(f"{order.id} got another receipt while its checks ran; verify it again")
        if now.state in CLOSED:
            raise HubError(f"{order.id} was {now.state} while its checks ran")
        ledger.add("verify", caller.address, **dict(verdict), **counts)
        return ledger.order(order.id)


def _shorten(verdict: Verdict) -> None:
    """Drop lines until the record is small. The log has them all."""
    lists = [verdict["evidence"], *(finding.get("shows", []) for finding in verdict["findings"])]
    while len(json.dumps(verdict)) > MOST_BYTES and len(longest := max(lists, key=len)) > 1:
        longest[-2:] = ["More is in the log"]
