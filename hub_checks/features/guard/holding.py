"""Turning a refused call into an approval, so that the agent can carry on."""

import contextlib
import itertools
import json
import re

from hub_checks.adapters.hosts.dialect import Dialect, Event
from hub_checks.base import venv
from hub_checks.base.errors import HubError
from hub_checks.base.hub import Hub
from hub_checks.features.orders import pushing, repos
from hub_checks.model import approvals
from hub_checks.model.approvals import Approval
from hub_checks.model.sessions.caller import Caller
from hub_checks.model.sessions.registry import Session
from hub_checks.scanner.allow_list import AllowList
from hub_checks.scanner.display import one_line
from hub_checks.scanner.records import scan_json

from . import deadline, git_rules, held_calls, held_commands, held_edits
from .command import UNKNOWN, Command, Verdict
from .situation import Situation

MOST_BYTES = 200_000
PLAIN_OPTIONS = ("-u", "--set-upstream", "-q", "--quiet", "-v", "--verbose")
# What may stand beside a push that is still just a push.
BYSTANDERS = ("", "cd", "tail", "head", "cat", "echo")


def hold(situation: Situation, host: Dialect, event: Event, session: Session, verdict: Verdict) -> str:
    """The refusal, or nothing when the owner has permitted this very call. No fault lets it through."""
    hub = situation.hub
    whom = "the owner, who is away" if situation.is_away else "the owner"
    reason = f"The hub's guard held this for {whom}: {verdict.why}."
    try:
        venv.load(hub)
        caller, push = Caller(hub, session), None
        # The remote is out of reach, say. Then the command itself is kept.
        with contextlib.suppress(HubError):
            push = deadline.within(deadline.ASKING_THE_REMOTE, lambda: _plain_push(hub, caller, verdict))
        approval = deadline.within(
            deadline.QUEUEING, lambda: _queue(hub, push or _approval(situation, host, event, caller, verdict))
        )
        if approval is None:
            return ""
    except Exception as error:
        cause = error if isinstance(error, (HubError, OSError)) else f"of an internal {type(error).__name__}"
        return f"{reason} Nothing ran, and it was not queued, because {cause}."
    return (
        f"{reason} Nothing ran. It is queued as {approval.id}, for bin/hub approve. "
        f"Do not retry it or work around it; carry on with other work. {verdict.instead}"
    ).strip()


def _queue(hub: Hub, approval: Approval) -> Approval | None:
    if approval.kind == held_calls.KIND and held_calls.use_permission(hub, approval.action):
        return None
    data = json.dumps(approval.action, ensure_ascii=False).encode(errors="replace")
    if len(data) > MOST_BYTES:
        raise HubError("it is too large to keep")
    if any(scan_json(text, AllowList(hub)) for text in (data, *_texts(approval.action))):
        raise HubError(
            "it holds what looks like a secret", next_step="pass that through bin/hub secret run instead"
        )
    approvals.add(hub, approval)
    for earlier in approvals.pending(hub) if approval.kind == pushing.KIND else []:
        # Approved first, it would move the remote's branch, and so make the newer push void.
        is_same_push = earlier.action | {"commit": approval.action["commit"]} == approval.action
        if is_same_push and earlier.by == approval.by and earlier.id != approval.id:
            approvals.withdraw(hub, earlier)
    return approval


def _approval(
    situation: Situation, host: Dialect, event: Event, caller: Caller, verdict: Verdict
) -> Approval:
    # What the owner's terminal prints never reaches the agent, so such a command is permitted and not run.
    if event.tool in host.shell_tools and verdict.rule != "credentials":
        text = event.argument("command")
        kind, action = held_commands.KIND, dict(held_commands.plan(text, situation.cwd, verdict))
        summary = f"run {_first_words(verdict.held[0])}"
    elif edit := held_edits.plan(situation.cwd, event, host.edited_paths(event)):
        kind, action, summary = held_edits.KIND, dict(edit), f"edit {_in_brief(edit['path'])}"
    else:
        kind, action = held_calls.KIND, dict(held_calls.plan(situation.cwd, event))
        summary = f"allow one call of {one_line(event.tool, 80)}"
    return Approval(kind, action, summary, caller.folder, caller.address)


def _plain_push(hub: Hub, caller: Caller, verdict: Verdict) -> Approval | None:
    commands = [command for command in verdict.commands if command.program not in BYSTANDERS]
    if len(commands) != 1 or commands[0].program != "git":
        return None
    call = git_rules.subcommand(commands[0])
    is_plain = all(word in PLAIN_OPTIONS for word in call.args if word.startswith("-"))
    if call.program != "push" or not is_plain or call.variables or UNKNOWN in "".join([call.cwd, *call.args]):
        return None
    (revision, branch), *others = git_rules.pushed(call)
    if others or not revision or UNKNOWN in branch or not git_rules.is_branch(call, revision):
        return None
    remote = "".join(call.operands()[:1]) or git_rules.push_remote(call)
    # From the main checkout, because a linked worktree may be gone by the morning.
    commit, repo = repos.require_commit(call.cwd, revision), next(iter(repos.worktrees(call.cwd)))
    return pushing.request(hub, caller, repo, commit, branch, remote)


def _first_words(command: Command) -> str:
    """A command's first plain words. They reach the ledger, and no scanner knows every password."""
    words = [command.program, *command.args[:2]]
    plain = itertools.takewhile(lambda word: re.fullmatch(r"[a-z][a-z0-9.:_-]{0,23}", word), words)
    return " ".join(plain) or "a command"


def _in_brief(text: str) -> str:
    """A text without its folders, for the ledger, which holds no path of this machine."""
    return re.sub(r"(?<![\w:/.~])/[^\s'\"]+/", "…/", one_line(text, 160))


def _texts(value: object) -> list[bytes]:
    """Each text as it was written, since JSON's escapes can hide a secret's shape."""
    if isinstance(value, (dict, list)):
        return [
            text for part in (value.values() if isinstance(value, dict) else value) for text in _texts(part)
        ]
    return [value.encode(errors="replace")] if isinstance(value, str) else []
