"""One pass over the labelled issues, the orders' pull requests and the reviews that are asked for.

It keeps no plan. Each step follows from the ledger and the forge, so a killed pass is simply run again.
"""

import contextlib
import functools
import time
from collections import Counter
from collections.abc import Callable

from hub_checks.adapters.forges.gaps import Blocked
from hub_checks.base import config
from hub_checks.base.errors import HubError, UnknownError, explain
from hub_checks.base.hub import Hub
from hub_checks.base.logs import log_crash
from hub_checks.base.machine import is_this_machine
from hub_checks.base.records.tickets import PASS, Pass, Progress
from hub_checks.features.orders import landing, pull_requests, repos, upstream
from hub_checks.features.orders.ledger import Ledger
from hub_checks.features.orders.listing import CLOSED, PROPOSED, STATES, VERIFIED
from hub_checks.features.orders.order import Order
from hub_checks.flows.sessions import checkouts
from hub_checks.flows.unattended import starts
from hub_checks.model.notes.privacy import Viewer
from hub_checks.scanner.display import one_line

from . import following, intake, overview, places, publishing, reviewing, settings

# After so many in a row with no answer, a server is left alone until the next pass.
MOST_FAILURES = 3
Step = Callable[[], Progress | None]


def run(hub: Hub) -> Pass | None:
    """Make a pass, and return where it left things. None if another is under way."""
    if (machine := config.require(hub).schedule.machine) and not is_this_machine(machine):
        raise HubError(f"tickets are followed only on {machine}, which schedule.machine names")
    with contextlib.ExitStack() as held:
        try:
            held.enter_context(hub.lock("tickets-pass", wait=False))
        except BlockingIOError:
            return None
        Ledger.read(hub).require_intact()
        held.enter_context(places.keeping_connections())
        return _Pass(hub).run()


class _Pass:
    def __init__(self, hub: Hub) -> None:
        self.hub, self.values = hub, config.require(hub).tickets
        self.before, self.now = PASS.at(hub).read_or_empty(), Pass(time.time())
        self.failures: Counter[str] = Counter()
        # The keys of the issues that are open and labelled.
        self.labelled: set[str] = set()
        self.fetch = functools.cache(upstream.fetch)

    def run(self) -> Pass:
        hub = self.hub
        for name in self.values.repos if self.values.label else []:
            self._attempt(name, functools.partial(self._take_in, name))
        starts.tend(hub)
        ledger = Ledger.read(hub)
        for approval in publishing.waiting(hub):
            publishing.withdraw_outdated(hub, approval, ledger.find(approval.action["order"]))
        for order in self._followed(ledger):
            url = order.pull_request.get("url") or (order.ticket if order.labelled else "")
            self._attempt(order.id, functools.partial(self._follow, order.id), order.folder, url)
        for item, name in reviewing.requests(hub):
            self._attempt(item.url, functools.partial(reviewing.start, hub, item, name), url=item.url)
        # Again, for the teams whose orders this pass has closed.
        starts.tend(hub)
        if any(progress.unknown for progress in self.now.subjects.values()):
            self.now.pulls = list(dict.fromkeys([*self.now.pulls, *self.before.pulls]))
        PASS.at(hub).write(self.now)
        overview.announce(hub, self.before, self.now)
        return self.now

    def _attempt(self, subject: str, step: Step, folder: str = "", url: str = "") -> None:
        """Take a step and note where it led. One that fails stops no other."""
        server, last = places.server_of(url), self.before.subjects.get(subject)
        try:
            if server and self.failures[server] >= MOST_FAILURES:
                raise Blocked(f"{server} gives no answer")
            progress, self.failures[server] = step(), 0
        except UnknownError as error:
            self.failures[server] += isinstance(error, Blocked)
            progress = _as_unknown(last, error.reason)
        except HubError as error:
            progress = Progress(one_line(error.problem, 400), error.next_step or "the next pass tries again")
        except OSError as error:
            progress = _as_unknown(last, explain(error))
        except Exception:  # An answer of a shape that we never foresaw must not stop the rest.
            progress = _as_unknown(last, log_crash(self.hub.root, "errors.log"))
        if progress:
            progress.folder, progress.url = progress.folder or folder, progress.url or url
            self.now.subjects[subject] = progress

    def _take_in(self, name: str) -> None:
        hub = self.hub
        folder, row = settings.row_of(hub, name)
        try:
            connection, repo = places.of_checkout(hub, checkouts.ensure(hub, row))
            issues = connection.labelled(repo, self.values.label)
        except UnknownError:
            # The issues that did not count stay as they were last seen.
            old = self.before.subjects.items()
            self.now.subjects |= {key: kept for key, kept in old if key == kept.url and kept.next_step}
            raise
        self.labelled.update(intake.key(issue.url) for issue in issues)
        ledger = Ledger.read(hub)
        known = intake.orders_by_ticket(ledger)
        for issue in sorted(issues, key=lambda issue: issue.ref.number):
            earlier = list(filter(None, map(ledger.find, known.get(intake.key(issue.url), []))))
            if intake.may_get_order(earlier):
                step = functools.partial(intake.take_in, hub, issue.url, earlier, folder, row.name)
                self._attempt(issue.url, step, folder, issue.url)

    def _followed(self, ledger: Ledger) -> list[Order]:
        """Nearest to landing first. What had no answer goes last."""
        orders = [ledger.order(row["id"]) for row in ledger.rows(Viewer.of_owner(self.hub))]
        wanted = [
            order
            for order in orders
            if order.labelled
            or order.pull_request
            or (order.state == VERIFIED and pull_requests.is_wanted(self.hub, order))
        ]
        unknown = {name for name, progress in self.before.subjects.items() if progress.unknown}
        return sorted(wanted, key=lambda order: (order.id in unknown, -STATES.index(order.state)))

    def _follow(self, order_id: str) -> Progress | None:
        hub = self.hub
        order = Ledger.read(hub).order(order_id)
        if order.state in CLOSED:
            return None
        progress = None
        if order.pull_request:
            progress = self._at_pull(order)
        else:
            self._before_pull(order)
        order = (ledger := Ledger.read(hub)).order(order_id)
        if order.state in CLOSED or not (order.labelled or order.pull_request):
            return None
        asked = [approval for approval in publishing.waiting(hub) if approval.action["order"] == order_id]
        is_ours = order.labelled or order.sent_back
        if progress is None and order.state != PROPOSED and is_ours:
            progress = following.with_work(hub, ledger, order, asked)
            order = Ledger.read(hub).order(order_id)
        if order.state == PROPOSED:
            progress = progress or Progress("its pull request waits to be merged")
            progress.url = order.pull_request["url"]
            if order.labelled:
                step = functools.partial(publishing.link_on_ticket, hub, order, asked)
                self._attempt(f"the link to {progress.url}", step, order.folder, order.ticket)
        return progress

    def _at_pull(self, order: Order) -> Progress | None:
        connection, pull = places.pull_at(self.hub, order.pull_request["url"])
        if pull.is_open:
            self.now.pulls.append(pull.url)
        return following.with_pull(self.hub, connection, order, pull)

    def _before_pull(self, order: Order) -> None:
        """Close an order whose work got there by another way, or drop one whose issue was taken back."""
        hub = self.hub
        if order.state == VERIFIED and repos.commit_of(repo := repos.locate(hub, order), order.commit):
            theirs = self.fetch(repo, order.branch)
            if theirs.tip and not theirs.is_fresh:
                raise Blocked(f"{theirs.remote}/{theirs.branch} could not be fetched")
            if landing.close_if_merged(hub, intake.caller(hub), order, theirs):
                return
        is_listed = intake.key(order.ticket) in self.labelled
        if order.labelled and not is_listed and (why := intake.why_withdrawn(hub, order)):
            intake.withdraw(hub, order, why)


def _as_unknown(last: Progress | None, why: str) -> Progress:
    text, step = (last.text, last.next_step) if last else ("it has not been looked at", "")
    return Progress(text, step, last.folder if last else "", unknown=one_line(why, 300))
