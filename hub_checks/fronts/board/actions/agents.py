"""Talking to agents, and starting and stopping teams."""

from hub_checks.base.errors import HubError, UsageError
from hub_checks.features.orders.ledger import Ledger
from hub_checks.features.peers.messages import to_owner
from hub_checks.flows.operations import messages, teams
from hub_checks.flows.teams import dialogs, manifest, members, starting, terminals
from hub_checks.flows.walls import choosing
from hub_checks.model.approvals import Approval

from .. import changed_lines
from ..visit import Visit
from .approvals import ask


def send(visit: Visit) -> str:
    return messages.send(visit, visit.field("to"), visit.field("text"), is_from_person=True).text


def mark_read(visit: Visit) -> str:
    to_owner.mark_read(visit.viewer, visit.field("id"))
    return "Marked as read. It stays under Agents."


def comment(visit: Visit) -> str:
    if not (text := visit.field("text").strip()):
        raise UsageError("the comment is empty")
    found = changed_lines.find(visit)
    line = found.line
    place = f"On {line.path}:{line.number} in commit {line.commit} of {found.subject}:"
    words = f"{place}\n    {line.text.unescape()[:300]}\n{text}"
    return messages.send(visit, found.reader, words, is_from_person=True).text


def answer(visit: Visit) -> str:
    address = visit.field("to")
    if not (terminal := terminals.find(visit.viewer, [address]).get(address)):
        raise HubError(f"{address} has no terminal any more")
    return dialogs.press(visit.hub, address, terminal, [visit.field("key")], visit.field("seen"))


def start(visit: Visit) -> str:
    """Start a team, on a task or on an order."""
    folder: str | None
    if visit.field("order"):
        order = Ledger.read(visit.hub).get(visit.field("order"), visit.viewer)
        task = f"Have a worker do the order {order.id}, have it reviewed, and land it. Issue no other order."
        folder, repo, branch = order.folder, order.repo, order.branch
    else:
        folder, task, repo, branch = (
            visit.folder(visit.field("folder")),
            visit.field("task"),
            visit.field("repo"),
            "",
        )
    if folder is None:
        raise UsageError("a team works in a folder, not at the hub's root")
    lead = members.Wanted(manifest.LEAD, task=task, host=visit.field("host"))
    team = starting.start(
        visit.hub, starting.request(visit.hub, visit.caller, folder, lead, repo, branch, []).action
    )
    return f"Started team {team.id}. {choosing.caveat(visit.hub)}".strip()


def stop(visit: Visit) -> str:
    return teams.stop(visit, visit.field("id")).summary


def resume(visit: Visit) -> str:
    outcome = teams.resume(visit, visit.field("id"))
    return ask(visit, outcome) if isinstance(outcome, Approval) else outcome.summary
