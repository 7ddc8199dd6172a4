"""What a session's transcript says that it did. Nothing here is masked yet."""

import itertools
import os
import re
from collections.abc import Iterable
from dataclasses import dataclass, field

from hub_checks.adapters.hosts import history, traffic
from hub_checks.adapters.hosts.steps import Kind, Step
from hub_checks.base.hub import Hub
from hub_checks.base.logs import log_crash
from hub_checks.base.records.sessions import SessionRecord

from . import commands

# The lines of an error that most likely say why, best first.
TELLING = (
    re.compile(r"^E {2,}\S|\b\w+(?:Error|Exception): \S"),
    re.compile(r"\.\w{1,10}[:(]\d+(?:[:,]\d+)?\)?:? +[^\s+]"),
    re.compile(r"(?i)\b(?:error|fatal|panic|fail(?:ed|ure)?|denied|refused|not found)\b"),
)
EXIT_CODE = re.compile(r"(?i)\W*(?:process |command )?exit(?:ed with)?(?: exit)? (?:code|status):? -?\d+\W*")


@dataclass
class Failure:
    command: str
    error: str = ""
    has_passed_since: bool = False
    has_edits_since: bool = False


@dataclass
class Account:
    # Whether there was a transcript to read.
    is_known: bool = False
    # Whether it has any command or edit, even one that only looks.
    has_calls: bool = False
    # All of them, also those from before it was resumed.
    prompts: list[str] = field(default_factory=list)
    replies: list[str] = field(default_factory=list)
    answers: list[str] = field(default_factory=list)
    # Those that may have changed something.
    commands: list[str] = field(default_factory=list)
    failures: list[Failure] = field(default_factory=list)
    # Real paths, the latest last.
    edited: list[str] = field(default_factory=list)
    read: list[str] = field(default_factory=list)
    last_time: float = 0


def read(hub: Hub, session: SessionRecord, since: float = 0) -> Account:
    return of_steps(_steps(hub, session), since)


def _steps(hub: Hub, session: SessionRecord) -> list[Step]:
    """The steps in its host's own record, without the text of edits. Empty if that cannot be read."""
    steps = []
    try:
        found = history.locate(hub, session.host, session.id, session.transcript)
        for step in history.steps(found) if found else ():
            step.added = step.removed = ""
            steps.append(step)
    except Exception:
        # No format is promised, and an odd one must not keep every later session's notes uncommitted.
        log_crash(hub.root, traffic.LOG)
        return []
    return steps


def of_steps(steps: list[Step], since: float = 0) -> Account:
    """The account of the steps from `since` on."""
    account = Account(is_known=bool(steps), prompts=[step.text for step in steps if step.kind is Kind.PROMPT])
    account.replies = [step.text for step in steps if step.kind is Kind.REPLY]
    errors = {id(step): after for step, after in itertools.pairwise(steps) if step.failed}
    # A subagent's steps come last, whenever they were taken.
    own = sorted((step for step in steps if not _is_before(step, since)), key=lambda step: step.time)
    for step in own:
        account.last_time = step.time
        account.has_calls |= step.kind in (Kind.COMMAND, Kind.EDIT)
        if step.kind is Kind.ANSWER and not step.by_subagent:
            account.answers.append(step.text)
        elif step.kind is Kind.EDIT and account.failures:
            account.failures[-1].has_edits_since = True
        elif step.kind is Kind.COMMAND and not commands.only_looks(step.text):
            after = errors.get(id(step))
            _add_command(account, step, after.text if after and after.kind is Kind.ERROR else "")
    account.edited = _paths(step for step in own if step.kind is Kind.EDIT)
    account.read = _paths(step for step in own if step.kind is Kind.READ)
    return account


def telling_line(error: str) -> str:
    """The line of an error that most likely says why."""
    lines = [line.strip() for line in error.split("\n") if line.strip() and not EXIT_CODE.fullmatch(line)]
    for pattern in TELLING:
        if found := next((line for line in lines if pattern.search(line)), ""):
            return found
    return lines[-1] if lines else ""


def _is_before(step: Step, time: float) -> bool:
    # Cursor tells only the minute.
    return 0 < step.time < (time // 60 * 60 if step.time % 60 == 0 else time)


def _add_command(account: Account, step: Step, error: str) -> None:
    account.commands.append(step.text)
    if step.failed:
        account.failures.append(Failure(step.text, error))
        return
    for failure in account.failures[-20:]:
        failure.has_passed_since |= commands.is_repeated_by(failure.command, step.text)


def _paths(steps: Iterable[Step]) -> list[str]:
    latest_first = dict.fromkeys(reversed([step.path for step in steps if os.path.isabs(step.path)]))
    return [os.path.realpath(path) for path in reversed(latest_first) if "\0" not in path]
