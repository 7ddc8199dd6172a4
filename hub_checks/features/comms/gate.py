"""The check that every draft passes, each time that it is about to move on. It needs no chat."""

from dataclasses import dataclass, field

from hub_checks.base.errors import HubError
from hub_checks.base.hub import Hub
from hub_checks.base.records.comms import Draft, DraftKind

from . import fact_check, lint

LONG_REPLY_WORDS = 60


@dataclass
class Verdict:
    problems: list[str] = field(default_factory=list)
    # Why it cannot be told.
    unknown: str = ""
    # Whether that is because nothing can check some claim, so that the owner must judge it.
    needs_owner: bool = False
    is_reaction: bool = False
    warnings: list[str] = field(default_factory=list)


def check(hub: Hub, draft: Draft) -> Verdict:
    # Other problems quote the draft, so a secret is reported alone.
    if problems := lint.secrets(hub, draft) or lint.problems(hub, draft):
        return Verdict(problems)
    try:
        live = fact_check.Live(hub, draft)
        if problems := list(dict.fromkeys(live.contradictions())):
            return Verdict(problems)
        if draft.kind == DraftKind.REACT and not live.is_answered_by_my_review():
            return Verdict(["a react needs a claim that links a pull request with your review at its head"])
        is_reaction = draft.kind == DraftKind.REACT or live.only_restates()
    except HubError as error:
        return Verdict(unknown=error.reason)
    if is_reaction and not draft.thread:
        return Verdict(["it only restates your review; address it to the request as a reply, or drop it"])
    is_long = draft.thread and len(draft.text.split()) > LONG_REPLY_WORDS
    warnings = [f"a reply reads better under {LONG_REPLY_WORDS} words"] if is_long else []
    verdict = Verdict(is_reaction=is_reaction, warnings=warnings)
    if unchecked := ", or ".join(dict.fromkeys(live.unchecked())):
        verdict.unknown = f"the desk cannot check {unchecked}; the owner must judge that"
        verdict.needs_owner = True
    return verdict
