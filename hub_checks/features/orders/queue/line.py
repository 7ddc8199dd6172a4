"""The orders that wait to land on one branch.

The branch only ever moves to a commit at which the checks have just passed, and in one step.
"""

from typing import NamedTuple

from hub_checks.base import git, objects, progress
from hub_checks.base.errors import HubError, UnknownError
from hub_checks.base.hub import Hub
from hub_checks.model.sessions.caller import Caller

from .. import landing, moving, repos, upstream, verifying
from ..events import FAIL, PASS
from ..landing import Landed
from ..ledger import Ledger
from ..listing import LANDED, UNCLOSED
from ..order import Order
from ..verdict import logs
from ..verdict.case import Case, case_of
from ..verdict.findings import Report, listed
from . import rebasing, testing
from .testing import Tested

# How often the work is rebased anew because somebody else moved the branch.
MOST_MOVES = 3


class Stacked(NamedTuple):
    order: Order
    # Its work, on top of those before it.
    commit: str


class Held(HubError):
    """The order is not at fault, and may be able to land once another has."""


class Line:
    """Use it under the repo's landing lock. `outcomes` then has one for each order."""

    def __init__(
        self,
        hub: Hub,
        caller: Caller,
        repo: str,
        orders: list[Order],
        theirs: upstream.Upstream,
        landed: list[Order],
    ) -> None:
        self.hub, self.caller, self.repo, self.theirs = hub, caller, repo, theirs
        self.branch, self.waiting = orders[0].branch, orders
        self.outcomes: dict[str, Landed | HubError] = {}
        self.work_tips = {order.id: repos.tip(repo, order.receipt["branch"]) for order in orders}
        # Their checks must go on passing for the orders after them.
        self.landed = landed
        # The branch's tip, and what to build on: that, or the remote's if it is ahead.
        self.tip = self.onto = ""
        self.is_branch_red = False
        self.elsewhere: dict[tuple[str, ...], str] = {}

    def run(self) -> None:
        moves = 0
        while self.waiting:
            try:
                self._look_at_branch()
                if stack := self._stack():
                    self._land_or_bisect(stack[:1] if self.is_branch_red else stack)
            except moving.OrderChanged as error:
                self._settle(error.subject, error)
            except HubError as error:
                moves += 1
                if not isinstance(error, moving.BranchMoved) or moves > MOST_MOVES:
                    for order in self.waiting:
                        self._settle(order.id, error)

    def _look_at_branch(self) -> None:
        for order in moving.finish_cut_off(self.hub, self.caller, self.repo, self.waiting):
            self._note_landing(order)
        self.tip = self.onto = repos.require_commit(self.repo, f"refs/heads/{self.branch}")
        if self.theirs.tip and objects.is_ancestor(self.repo, self.tip, self.theirs.tip):
            self.onto = self.theirs.tip

    def _stack(self) -> list[Stacked]:
        """Rebase the orders one onto another, oldest first, and each after those that it needs.

        One that conflicts with the stack is left for the next, since what it conflicts with may yet fail.
        """
        ledger, stack = Ledger.read(self.hub), list[Stacked]()
        uncommitted = moving.Uncommitted(self.repo, self.branch)
        ahead = {order.id: self._built_on(ledger, order) for order in self.waiting}
        needs = {order.id: self._needs(ledger, order, ahead[order.id]) for order in self.waiting}
        left = list(self.waiting)
        while order := next((o for o in left if needs[o.id] <= {entry.order.id for entry in stack}), None):
            left.remove(order)
            below = stack[-1].commit if stack else self.onto
            there = [
                other.commit
                for other in ahead[order.id]
                if other.state == LANDED or other.id in needs[order.id]
            ]
            try:
                commit = rebasing.rebase(self.repo, order.commit, below, there, order.title)
                uncommitted.refuse_if_touched(self.tip, commit)
                stack.append(Stacked(order, commit))
            except rebasing.Conflict as conflict:
                if not stack:
                    case = case_of(
                        self.hub, order, self.repo, below, order.commit, logs.start(self.hub, order.id)
                    )
                    detail = f"it conflicts with {self._name(below)} in {listed(conflict.paths)}"
                    self._reopen(order, case, Report(FAIL, detail))
            except HubError as error:
                self._settle(order.id, error)
        if not stack:
            for order in left:
                self._settle(
                    order.id, Held(f"not landed: it needs {listed(sorted(needs[order.id]))} to land first")
                )
        return stack

    def _built_on(self, ledger: Ledger, order: Order) -> list[Order]:
        """The other orders whose work is among this one's commits."""
        commits = git.run(self.repo, "rev-list", f"{self.onto}..{order.commit}").split()[1:]
        others = ledger.others_among(commits, order, LANDED, *UNCLOSED)
        return [other for other in others if other.branch == self.branch and other.receipt["status"] == PASS]

    def _needs(self, ledger: Ledger, order: Order, built_on: list[Order]) -> set[str]:
        return {*ledger.waits_for(order), *(other.id for other in built_on if other.state != LANDED)}

    def _land_or_bisect(self, stack: list[Stacked]) -> None:
        """Land the stack, or else what comes before its first order that fails."""
        failure = self._try(stack)
        while failure and len(stack) > 1:
            half = len(stack) // 2
            if earlier := self._try(stack[:half]):
                stack, failure = stack[:half], earlier
            else:
                stack = stack[half:]
        # A check with no tests has had no second try yet, and may be flaky.
        if failure and failure.report.checks == FAIL and not failure.has_failed_tests:
            failure = self._try(stack)
        if failure:
            self._blame(stack[0].order, failure)

    def _try(self, stack: list[Stacked]) -> Tested | None:
        """Land the stack if the checks pass on top of it. Otherwise, return how they did not."""
        orders = [entry.order for entry in stack]
        progress.say(f"Checking {listed([order.id for order in orders], 3)} on {self.branch}")
        tested = testing.check(self.hub, self.repo, [*self.landed, *orders], self.onto, stack[-1].commit)
        if not tested.is_green:
            return tested
        moves = [moving.Move(entry.order, entry.commit, self.work_tips[entry.order.id]) for entry in stack]
        for order in moving.move_and_record(self.hub, self.caller, self.repo, self.tip, moves, self.onto):
            self._note_landing(order)
        self.tip = self.onto = stack[-1].commit
        self.is_branch_red = False
        return None

    def _blame(self, order: Order, failure: Tested) -> None:
        report, where = failure.report, self._name(self.onto)
        if repos.tip(self.repo, self.branch) != self.tip:
            raise moving.BranchMoved(self.branch)
        self.is_branch_red = self._fails_without(order, failure)
        if report.checks != FAIL:
            self._settle(order.id, UnknownError(f"not landed: {report.detail}"))
        elif self.is_branch_red:
            self._settle(order.id, Held(f"not landed: {where} fails without it too: {report.detail}"))
        else:
            report.detail = f"rebased onto {where}, {report.detail}"
            if self.landed:
                just_landed = listed(other.id for other in reversed(self.landed))
                report.evidence.append(f"Landed just before it: {just_landed}")
            self._reopen(order, failure.case, report)

    def _fails_without(self, order: Order, failure: Tested) -> bool:
        """Whether the branch itself is why the checks do not pass."""
        # New failures of tests are told from old ones in the run itself.
        if failure.has_failed_tests and order.proof:
            return False
        if self._result_at(self.onto, order, failure) != failure.report.checks:
            return False
        # An order's own check may be meant to fail until its work is there.
        is_own = {*failure.commands} <= {*order.checks}
        return not is_own or self._result_at(order.base, order, failure) == PASS

    def _result_at(self, commit: str, order: Order, failure: Tested) -> str:
        if (key := (commit, *failure.commands)) not in self.elsewhere:
            orders, log = [*self.landed, order], failure.case.log
            tested = testing.check(self.hub, self.repo, orders, commit, commit, failure.commands, log)
            self.elsewhere[key] = tested.report.checks
        return self.elsewhere[key]

    def _reopen(self, order: Order, case: Case, report: Report) -> None:
        onto = self.branch if self.onto == self.tip else f"{self.theirs.remote}/{self.theirs.branch}"
        step = f"rebase the work onto {onto} and mend it, then run: bin/hub order done {order.id}"
        report.evidence.append(f"Next: {step}")
        try:
            detail = verifying.record(self.hub, self.caller, order, case, report).verdict["detail"]
            self._settle(order.id, HubError(f"not landed, and open again: {detail}", next_step=step))
        except HubError as error:
            self._settle(order.id, error)

    def _note_landing(self, order: Order) -> None:
        self.landed.append(order)
        pushed = upstream.whether_pushed(self.repo, order, self.theirs)
        self._settle(order.id, landing.write_up(self.hub, self.caller, order, *pushed))

    def _settle(self, order_id: str, outcome: Landed | HubError) -> None:
        self.outcomes[order_id] = outcome
        self.waiting = [order for order in self.waiting if order.id != order_id]

    def _name(self, commit: str) -> str:
        return f"{self.branch} at {commit[:9]}"
