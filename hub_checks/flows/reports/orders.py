"""Orders as the client reads them: what landed, with its proof and links, and what has not yet."""

import re
from typing import NamedTuple

from hub_checks.features.orders import listing
from hub_checks.features.orders.events import NOTHING_SAID, REFACTOR, Event
from hub_checks.features.orders.ledger import Ledger
from hub_checks.features.orders.order import Order

from .screen import Screen

ADDRESS = re.compile(r"https?://[^\s@/]+(?:/\S*)?")
# The lines of a verdict's evidence that name its proof.
BY_TEST, BY_CHECK = "Proof, which ", "Proof by exit code"


class Link(NamedTuple):
    name: str
    url: str


class Delivery(NamedTuple):
    id: str
    folder: str
    at: float
    title: str
    proof: str
    uncertain: str
    commit: str
    links: list[Link]


def delivered(screen: Screen, ledger: Ledger, start: float = 0, end: float = float("inf")) -> list[Delivery]:
    """The orders that landed in that time, oldest first. One whose title is held back goes by its id."""
    found = []
    for row in ledger.rows(screen.viewer, (listing.LANDED,)):
        if row["active"] + 1 >= start:
            order = ledger.order(row["id"])
            landing = next(event for event in order.history if event["kind"] == "land")
            if start <= landing["at"] / 1000 < end and screen.is_open(order.title, order.id):
                found.append(_delivery(screen, order, landing))
    return sorted(found, key=lambda delivery: (delivery.at, delivery.id))


def links(screen: Screen, order: Order) -> list[Link]:
    pull_request = next((event["url"] for event in reversed(order.history) if event.get("url")), "")
    return [
        Link(f"{name} {_number(url)}".strip(), url)
        for name, url in (("Ticket", order.ticket), ("Pull request", str(pull_request)))
        if ADDRESS.fullmatch(url) and "[masked" not in url and screen.shows(url, order.id)
    ]


def _delivery(screen: Screen, order: Order, landing: Event) -> Delivery:
    title, said = screen.passed(order.title, order.id), order.receipt.get("uncertain", "")
    is_doubt = title and said != NOTHING_SAID and not re.match(r"(?i)\W*(?:nothing|none|n/a|no|$)\W*$", said)
    return Delivery(
        order.id,
        order.folder,
        landing["at"] / 1000,
        title or f"Order {order.id}",
        _proof(order, landing),
        screen.passed(said, order.id) if is_doubt else "",
        str(landing.get("merged") or landing["commit"])[:7],
        links(screen, order),
    )


def _proof(order: Order, landing: Event) -> str:
    """What the hub's own run of the checks showed. It claims no more than the verdict does."""
    verdict = order.verdict
    if not verdict or verdict["commit"] != landing["commit"]:
        return "No verification of the merged version is on record."
    evidence = [str(line) for line in verdict.get("evidence", [])]
    passed, failed = (verdict.get(name) for name in ("passed", "failed"))
    result = "its checks pass" if not passed else "1 test passes" if passed == 1 else f"{passed} tests pass"
    if failed:
        result += f", and {failed} that failed before still {'fails' if failed == 1 else 'fail'}"
    if any(line.startswith(BY_TEST) for line in evidence):
        proof = f"Proved by a test that failed before the change; {result}."
    elif any(line.startswith(BY_CHECK) for line in evidence):
        proof = f"Proved by a check that failed before the change; {result}."
    elif order.proof == REFACTOR:
        proof = f"Meant to change no behaviour; {result}."
    else:
        proof = f"{result.capitalize()}; no test shows the change itself."
    if waived := len(verdict["findings"]):
        proof += f" Accepted with {waived} finding{'s' if waived > 1 else ''} waived."
    return proof


def _number(url: str) -> str:
    """What people call a ticket or a pull request, such as #12 or PAY-7, if its link tells."""
    if key := re.search(r"/([A-Z][A-Z0-9]+-\d+)(?![\w-])", url):
        return key[1]
    number = re.search(r"/(\d{1,9})/?(?:[?#].*)?$", url)
    return f"#{number[1]}" if number else ""
