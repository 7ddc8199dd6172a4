"""The guard's answer to a tool call, on any host."""

from __future__ import annotations

import os

from hub_checks.adapters.hosts.dialect import Dialect, Event, Reply
from hub_checks.adapters.hosts.edits import text_after
from hub_checks.base import environment, files
from hub_checks.base.hub import Hub
from hub_checks.model.notes import access
from hub_checks.model.sessions.registry import Session

from . import grant, writes
from .command import ASK, Verdict, strictest
from .situation import Situation

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    Protect = Callable[[list[str]], dict[str, str]]

OWN_SERVER = "hub"


def answer(hub: Hub, host: Dialect, event: Event, session: Session, protect: Protect) -> Reply | None:
    """The guard's reply to a tool call. None leaves the call to the client's own permissions.

    Unless it is denied, `protect` is called with the paths that the call would destroy. It takes a
    checkpoint, and returns what that lacks, with why.
    """
    is_main = session.folder is None and not event.is_subagent
    situation = situation_of(hub, event.directory(hub.root), session, is_main)
    is_command = event.tool in host.shell_tools
    if (is_command and not _is_everyday(situation, event)) or host.reading(event):
        verdict = _by_the_rules(situation, host, event, protect)
    else:
        verdict = None if is_command else _edit_or_other(situation, host, event)
        if verdict is None or verdict.level == ASK:
            protect([])
    if verdict is None:
        return None
    if verdict.level > ASK:
        return Reply(deny=str(verdict))
    if host.can_ask and not situation.is_away:
        # Only the person sees the question, so the agent is told of the other way apart.
        return Reply(
            verdict.instead, ask=f"The hub's guard asks, because {verdict.why}. {verdict.instead}".strip()
        )
    from . import holding

    refusal = holding.hold(situation, host, event, session, verdict)
    return Reply(deny=refusal) if refusal else None


def situation_of(hub: Hub, cwd: str, session: Session | None, is_main: bool) -> Situation:
    situation = Situation(hub, cwd, is_main, is_away=bool(grant.current(hub)) or grant.is_bypassed())
    situation.folder, situation.started_in = (session.folder, session.directory) if session else (None, cwd)
    if member := os.environ.get(environment.MEMBER):
        from hub_checks.model.sessions import seats

        situation.team_repo, situation.targets = seats.targets_of(hub, member)
    return situation


def _is_everyday(situation: Situation, event: Event) -> bool:
    from . import everyday

    return everyday.is_everyday(situation, event.argument("command"))


def _by_the_rules(situation: Situation, host: Dialect, event: Event, protect: Protect) -> Verdict | None:
    """The verdict on a command or a read that a glance cannot pass."""
    from . import deadline, policy, unprotected

    verdict = deadline.within(deadline.JUDGING, lambda: policy.judge_call(situation, host, event))
    if (verdict is None or verdict.level == ASK) and (unsaved := protect(situation.at_risk)):
        return deadline.within(deadline.JUDGING, lambda: unprotected.among(situation, unsaved)) or verdict
    return verdict


def judge_edit(situation: Situation, event: Event, paths: list[str]) -> Verdict | None:
    resolved = [os.path.realpath(os.path.join(situation.cwd, path)) for path in paths]
    own = situation.hub.path("hub.yml")
    keeps_rules = own in resolved and _keeps_rules(own, event)
    verdicts = [writes.judge_path(situation, path, not keeps_rules) for path in resolved]
    if listing := [path for path in resolved if path.lower().endswith(f"/{access.FILE.lower()}")]:
        from .production import edits

        verdicts += [edits.judge_edit(situation, event, path) for path in listing]
    return strictest(verdicts)


def _keeps_rules(path: str, event: Event) -> bool:
    """Whether the `guard` section of hub.yml is the same after the edit."""
    after = text_after(event, path, before := files.read_text(path))
    return after is not None and _rules(before) == _rules(after)


def _rules(text: str) -> list[str]:
    found, is_inside = [], False
    for line in text.split("\n"):
        is_inside = line.lstrip("'\"").startswith("guard") or (is_inside and not line[:1].isalnum())
        if is_inside:
            found.append(line)
    return found


def _edit_or_other(situation: Situation, host: Dialect, event: Event) -> Verdict | None:
    if paths := host.edited_paths(event):
        return judge_edit(situation, event, paths)
    if not situation.is_away or not host.is_served(event):
        return None
    granted = grant.current(situation.hub)
    if any(host.is_served_by(event, name) for name in (OWN_SERVER, *(granted.servers if granted else ()))):
        return None
    return Verdict(ASK, f"{event.tool} belongs to a tool server that the owner has not listed")
