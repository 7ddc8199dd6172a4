"""Resolving the threads on my pull requests that their authors are done with."""

import enum
from collections.abc import Iterator
from dataclasses import dataclass

from hub_checks.adapters.forges.gaps import Gaps, as_far_as
from hub_checks.adapters.forges.values import PullRequest, Ref, ReviewState, Thread
from hub_checks.base.errors import HubError
from hub_checks.base.hub import Hub
from hub_checks.base.records.reviews import DRY_RUN

from . import audit_log, names, sources
from .sources import Source


class Action(enum.StrEnum):
    RESOLVE = "resolve"
    RESOLVED = "resolved"
    SKIP = "skip"


@dataclass
class Step:
    action: Action
    pull_request: str
    thread: str
    url: str
    why: str

    def line(self) -> str:
        return f"{self.action.upper()} {self.url}: {self.why}"


def dry_run(hub: Hub, only: Ref | None, among: list[Source] | None = None) -> list[Step]:
    """Judge each open thread, on every followed forge by default, and keep those that `apply` may resolve."""
    among = [sources.of(hub, only)] if only else among or sources.followed(hub)
    steps, incomplete = as_far_as(lambda: sources.gather(among, lambda source: _judge_all(hub, source, only)))
    with DRY_RUN.at(hub).edit() as listed:
        listed.clear()
        listed |= {step.thread: step.pull_request for step in steps if step.action == Action.RESOLVE}
    if incomplete:
        raise incomplete
    return steps


def _judge_all(hub: Hub, source: Source, only: Ref | None) -> list[Step]:
    connection, owners = source.connect(hub), names.listed_owners(source)
    if only:
        pulls = [names.require(connection, only, with_talk=True)]
        names.require_listed(hub, only, connection.me)
    else:
        pulls = connection.mine(owners)
    steps = [
        _judge(pull, thread, connection.me)
        for pull in pulls
        for thread in pull.threads
        if not thread.is_resolved
    ]
    return connection.gaps.whole(steps)


def apply(hub: Hub, only: Ref | None) -> list[Step]:
    """Resolve the threads that the last dry run listed, if that still holds when they are read again."""
    listed = DRY_RUN.at(hub).read_or_empty()
    listed = {thread: name for thread, name in listed.items() if only in (None, names.parse(name))}
    if not listed:
        raise HubError(
            "no dry run has listed a thread to resolve", next_step="run bin/hub comms resolve first"
        )
    steps: list[Step] = []
    gaps = Gaps()
    for thread_id, name in listed.items():
        try:
            steps += _apply_to(hub, names.parse(name), thread_id)
        except HubError as error:
            gaps.add(name, f"{name}: {error.reason}")
            continue
        with DRY_RUN.at(hub).edit() as left:
            left.pop(thread_id, None)
    return gaps.whole(steps)


def _apply_to(hub: Hub, ref: Ref, thread_id: str) -> Iterator[Step]:
    connection = sources.of(hub, ref).connect(hub)
    pull = names.require(connection, ref, with_talk=True)
    if thread := next((thread for thread in pull.threads if thread.id == thread_id), None):
        step = _judge(pull, thread, connection.me)
        if step.action == Action.RESOLVE:
            connection.resolve(step.thread, step.url)
            step.action = Action.RESOLVED
            audit_log.add(hub, step.line())
        yield step


def _judge(pull: PullRequest, thread: Thread, me: str) -> Step:
    first, last = thread.comments[0], thread.comments[-1]
    review = pull.verdicts().get(first.author)
    obstacles = {
        "it is resolved already": thread.is_resolved,
        "the pull request is not yours": pull.author != me,
        f"the pull request is {pull.state}": not pull.is_open,
        "you opened the thread": first.author == me,
        f"the last word is {last.author}'s": last.author != me,
        f"{first.author} has not approved since your reply": not (
            review and review.state == ReviewState.APPROVED and review.time > last.time
        ),
    }
    obstacle = next((text for text, holds in obstacles.items() if holds), "")
    why = obstacle or f"{first.author} approved after your reply"
    return Step(Action.SKIP if obstacle else Action.RESOLVE, str(pull.ref), thread.id, first.url, why)
