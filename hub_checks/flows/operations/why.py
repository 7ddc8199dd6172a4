"""Saying why a line, a file or a commit is as it is: the session, its request, the order and the journal."""

import math
import os
import time

from hub_checks.base import schema
from hub_checks.base.clock import minute_of
from hub_checks.base.errors import UnknownError
from hub_checks.features.history.why import answering, targets
from hub_checks.features.history.why.accounts import Account
from hub_checks.features.history.why.answering import Answer
from hub_checks.features.orders.ledger import Ledger
from hub_checks.features.orders.order import Order
from hub_checks.model.notes import folders, journal, journal_parser
from hub_checks.model.notes.journal_parser import Entry
from hub_checks.model.sessions import registry

from . import why_text
from .call import Call, Result
from .why_text import MOST_ACCOUNTS

MOST_ENTRIES = 3


class Told(Result):
    def __init__(self, text: str, accounts: list[Account]) -> None:
        super().__init__(text)
        self.sessions = list(dict.fromkeys(account.session for account in accounts))


def why(call: Call, target: str) -> Result:
    found = targets.find(call.viewer, target, os.getcwd())
    return _told(call, found, answering.answer(call.viewer, found))


def why_changed(call: Call, repo: str, commit: str, path: str, number: int, is_removed: bool) -> Told:
    """The same for one line of a commit's diff. Where no edit explains it, whoever made the commit does."""
    found = targets.of_commit(call.viewer, repo, commit)
    answer = answering.answer(call.viewer, found)
    side = "removed" if is_removed else "wrote"
    accounts = [
        schema.replace(account, **{"wrote": {}, "removed": {}, side: {path: [number]}})
        for account in answer.accounts
        if number in getattr(account, side).get(path, [])
    ]
    committers = [
        schema.replace(account, wrote={}, removed={})
        for account in answer.accounts
        if account.made_the_commit
    ]
    return _told(call, found, answer._replace(accounts=accounts or committers, unknown={}))


def _told(call: Call, found: targets.Target, answer: Answer) -> Told:
    orders = _orders(call, answer)
    entries = _entries(call, answer, orders)
    result = Told(why_text.told(call.viewer, found, answer, orders, entries), answer.accounts)
    result.caveat = answer.caveat
    result.data = {
        "commit": answer.commit.id if answer.commit else None,
        "sessions": [vars(account) for account in answer.accounts],
        "unknown": answer.unknown,
        "orders": [{"id": order.id, "title": order.title, "state": order.state} for order in orders],
        "journal": [
            {"day": entry.day, "clock": entry.clock, "folder": entry.folder, "text": entry.text}
            for entry in entries
        ],
    }
    if not (answer.accounts or orders or entries):
        result.exit_code = UnknownError.exit_code
    return result


def _orders(call: Call, answer: Answer) -> list[Order]:
    """The orders that were handed in at the commit, or that a session was working on at the time."""
    ledger = Ledger.read(call.hub)
    orders = ledger.with_receipts_for([answer.commit.id]) if answer.commit and answer.commit.id else []
    for account in answer.accounts[:MOST_ACCOUNTS]:
        if account.is_certain:
            ends = [
                (_end_of_work(call, answer, account, order), order)
                for order in ledger.under_way_at(account.time)
            ]
            # Of several, the edit went into the one that was handed in first.
            first = min((end for end, _ in ends if end), default=None)
            orders += [order for end, order in ends if end == first]
    return list({order.id: order for order in orders if call.viewer.sees(order.folder)}.values())


def _end_of_work(call: Call, answer: Answer, account: Account, order: Order) -> float:
    """When the session handed in the order that it was then working on. 0 if it was not working on it."""
    address, when = registry.address_of(call.hub, account.host, account.session), account.time * 1000
    for event in order.history:
        if event["kind"] == "receipt" and event["at"] >= when:
            # A team's member has the address of its seat, so it is known by its commit.
            is_own = event["by"] == address or answer.session_that_made(event["commit"]) == account.session
            if is_own:
                return event["at"]
    return math.inf if order.holder == address and order.worked <= when else 0


def _entries(call: Call, answer: Answer, orders: list[Order]) -> list[Entry]:
    """The first write-up after each session's step, and the entries that name the commit or an order."""
    accounts, commit = answer.accounts[:MOST_ACCOUNTS], answer.commit
    names = [order.id for order in orders] + ([commit.id[:7]] if commit and commit.id else [])
    times = [account.time for account in accounts] + ([commit.authored] if commit else [])
    write_ups: dict[str, Entry] = {}
    notes = []
    for entry in journal.entries_since(
        journal.newest_first(call.viewer, []), min(times, default=time.time())
    ):
        when, session = f"{entry.day} {entry.clock}", journal_parser.session_of(entry.text)
        later = [account for account in accounts if minute_of(account.time) <= when]
        if any(account.session == session for account in later):
            write_ups[session] = entry
        elif any(name in entry.text for name in names) or any(
            _is_during(entry, account) for account in later
        ):
            notes.append(entry)
    return [*notes[::-1][:MOST_ENTRIES], *list(write_ups.values())[:MOST_ENTRIES]]


def _is_during(entry: Entry, account: Account) -> bool:
    """Whether it is a note in the session's folder from before the session ended."""
    is_in_time = f"{entry.day} {entry.clock}" <= minute_of(account.ended)
    return is_in_time and not entry.is_write_up and entry.folder == (account.folder or folders.ROOT)
