"""The sessions behind a target, as far as the viewer is shown them."""

import functools
from typing import NamedTuple

from hub_checks.base.errors import HubError
from hub_checks.model.notes.privacy import Viewer
from hub_checks.scanner.cached import masked

from .. import intake
from . import accounts
from .accounts import Account
from .edits import Edits
from .evidence import Claim
from .repo import Commit
from .targets import Target
from .tracing import Tracer

MOST_FILES = 1000


class Answer(NamedTuple):
    accounts: list[Account]
    # The commit that was asked about, or the one that brought all the lines. None if several did.
    commit: Commit | None
    # The lines that none of the accounts has, by path.
    unknown: dict[str, list[int]]
    edits: Edits
    # Why the latest sessions may be missing.
    caveat: str

    def session_that_made(self, revision: str) -> str:
        commit = self.edits.repo.commit(revision)
        found = self.edits.committer(commit) if commit else None
        return self.edits.session_id(found[1]) if found else ""


def answer(viewer: Viewer, target: Target) -> Answer:
    hub, repo, committer = viewer.hub, target.repo, None
    caveat = intake.catch_up(hub)
    tracer = Tracer(hub, repo)
    if commit := target.commit:
        if len(changes := repo.changes(commit)) > MOST_FILES:
            raise HubError(
                f"{commit.id[:9]} changes over {MOST_FILES} files", next_step="ask about one of them"
            )
        lines = [line for change in changes for line in tracer.changed_by(change)]
        committer = Claim(*found) if (found := tracer.edits.committer(commit)) else None
    else:
        lines = tracer.lines(target.path, target.lines)
        if not lines:
            raise HubError("that has no words to trace", next_step="ask about a line beside it")
        commits = {line.commit.id: line.commit for line in lines}
        commit = next(iter(commits.values())) if len(commits) == 1 else None
    # A file's name may hold a secret too.
    shown = functools.cache(lambda path: masked(hub, path))
    lines = [line._replace(path=shown(line.path)) for line in lines]
    told = accounts.of(viewer, lines, committer)
    known = {
        (path, number)
        for account in told
        for path, numbers in (*account.wrote.items(), *account.removed.items())
        for number in numbers
    }
    unknown: dict[str, list[int]] = {}
    for line in lines:
        if (line.path, line.number) not in known:
            unknown.setdefault(line.path, []).append(line.number)
    if commit:
        # A commit of the hub is named after the folders in it.
        is_shown = repo.top != hub.root or not viewer.is_limited()
        commit = commit._replace(subject=masked(hub, commit.subject) if is_shown else "")
    return Answer(told, commit, unknown, tracer.edits, caveat)
