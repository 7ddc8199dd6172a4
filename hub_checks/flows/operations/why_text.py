"""The answer of `why`, in words."""

from hub_checks.base.clock import minute_of
from hub_checks.base.text import clip, named
from hub_checks.features.history.why.accounts import Account
from hub_checks.features.history.why.answering import Answer
from hub_checks.features.history.why.repo import Commit
from hub_checks.features.history.why.targets import Target
from hub_checks.features.orders.order import Order
from hub_checks.model.notes import folders
from hub_checks.model.notes.journal_parser import Entry
from hub_checks.model.notes.privacy import Viewer

MOST_ACCOUNTS = 5


def told(viewer: Viewer, target: Target, answer: Answer, orders: list[Order], entries: list[Entry]) -> str:
    parts, turns = [_heading(target, answer.commit)], set()
    for account in answer.accounts[:MOST_ACCOUNTS]:
        turn = (account.session, account.request)
        parts.append(_account(account, target, is_repeat=turn in turns))
        turns.add(turn)
    if (more := len(answer.accounts) - MOST_ACCOUNTS) > 0:
        parts.append(f"{more} more; name a line, or add --json.")
    if not answer.accounts:
        parts.append(_why_unknown(viewer))
    elif answer.unknown:
        parts.append(f"No session is known for {_places(answer.unknown, target)}.")
    related = [_field("Order", f"{order.id} ({order.state}): {order.marked_title()}") for order in orders]
    for entry in entries:
        related.append(
            _field("Journal", f"{entry.day} {entry.clock} {entry.folder}: {clip(entry.text, 300)}")
        )
    return "\n\n".join(filter(None, [*parts, "\n".join(related)]))


def _heading(target: Target, commit: Commit | None) -> str:
    if commit is None:
        return target.path
    about = f"{commit.id[:9]} ({minute_of(commit.authored)} UTC) {clip(commit.subject, 200)}".strip()
    if target.commit:
        return about
    return f"{target.path} · {f'from {about}' if commit.id else 'not committed'}"


def _account(account: Account, target: Target, is_repeat: bool) -> str:
    folder = account.folder or folders.ROOT
    who = f"{account.host} session {account.session} · {folder} · {minute_of(account.time)} UTC"
    deeds = [
        f"{verb} {_places(lines, target)}"
        for verb, lines in (("wrote", account.wrote), ("removed", account.removed))
        if lines
    ]
    if account.made_the_commit:
        deeds.append("made the commit")
    fields = {
        "Did" if account.is_certain else "Maybe": "; ".join(deeds),
        "Doubt": account.doubt,
    }
    if not is_repeat:
        fields |= {"Request": account.request, "Before": account.remark, "After": account.explanation}
    lines = [_field(name, text) for name, text in fields.items() if text]
    return "\n".join([who if account.is_certain else f"Not certain: {who}", *lines])


def _why_unknown(viewer: Viewer) -> str:
    hidden = " Sessions of private folders are not shown here." if viewer.is_limited() else ""
    return (
        "No session is known to have written this. "
        f"It may have been typed, generated or written on another machine.{hidden}"
    )


def _places(lines: dict[str, list[int]], target: Target) -> str:
    if target.commit:
        return named([f"{_count(numbers)} of {path}" for path, numbers in lines.items()])
    [numbers] = lines.values()
    return f"{'line' if len(numbers) == 1 else 'lines'} {named(_ranges(numbers))}"


def _count(numbers: list[int]) -> str:
    return "1 line" if len(numbers) == 1 else f"{len(numbers)} lines"


def _ranges(numbers: list[int]) -> list[str]:
    runs: list[list[int]] = []
    for number in numbers:
        if runs and runs[-1][-1] == number - 1:
            runs[-1][1:] = [number]
        else:
            runs.append([number])
    return ["-".join(map(str, run)) for run in runs]


def _field(name: str, text: str) -> str:
    return f"  {name:<9}" + text.replace("\n", "\n" + " " * 11)
