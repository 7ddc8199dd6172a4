"""Resolving the threads on my pull requests that their authors are done with."""

import json
from collections.abc import Iterator
from dataclasses import dataclass

from hub_checks.base.errors import HubError
from hub_checks.base.hub import Hub

from . import finding, marks, names, reading
from .api import Api, Blocked, Gap, Incomplete
from .names import Ref
from .pulls import APPROVED, Pull, Thread

RESOLVE, RESOLVED, SKIP = "resolve", "resolved", "skip"


@dataclass
class Step:
    action: str
    pull_request: str
    thread: str
    url: str
    why: str

    def line(self) -> str:
        return f"{self.action.upper()} {self.url}: {self.why}"


def dry_run(hub: Hub, only: Ref | None) -> list[Step]:
    api, owners = Api(hub), names.listed_owners(hub)
    if only:
        pulls = [reading.require(api, only, with_talk=True)]
        names.require_listed(hub, only, api.me)
    else:
        pulls = reading.by_ids(api, finding.mine(api, owners), with_talk=True)
    steps = [
        _judge(pull, thread, api.me)
        for pull in pulls
        for thread in pull.review_threads
        if thread.published and not thread.is_resolved
    ]
    with marks.editing(hub, marks.DRY_RUN) as listed:
        listed.clear()
        listed |= {step.thread: step.pull_request for step in steps if step.action == RESOLVE}
    return api.whole(steps)


def apply(hub: Hub, only: Ref | None) -> list[Step]:
    """Resolve review threads.

    Only what the last dry run listed, and only if it still holds when read again.
    """
    listed = marks.read(hub, marks.DRY_RUN)
    listed = {thread: name for thread, name in listed.items() if only in (None, names.parse(name))}
    if not listed:
        raise HubError("no dry run has listed a thread to resolve; run bin/hub comms resolve first")
    steps: list[Step] = []
    gaps = []
    for thread_id, name in listed.items():
        try:
            steps += _apply_to(hub, names.parse(name), thread_id)
        except HubError as error:
            gaps.append(Gap(name, f"{name}: {error.reason}"))
            continue
        with marks.editing(hub, marks.DRY_RUN) as left:
            left.pop(thread_id, None)
    if gaps:
        raise Incomplete(gaps, steps)
    return steps


def _apply_to(hub: Hub, ref: Ref, thread_id: str) -> Iterator[Step]:
    api = Api(hub)
    pull = reading.require(api, ref, with_talk=True)
    if thread := next((each for each in pull.review_threads if each.id == thread_id), None):
        step = _judge(pull, thread, api.me)
        if step.action == RESOLVE:
            _resolve(api, step)
            marks.log(hub, step.line())
        yield step


def _judge(pull: Pull, thread: Thread, me: str) -> Step:
    first, last = thread.published[0], thread.published[-1]
    review = pull.standings().get(first.by)
    obstacles = {
        "it is resolved already": thread.is_resolved,
        "the pull request is not yours": pull.by != me,
        f"the pull request is {pull.status}": pull.state != "OPEN",
        "you opened the thread": first.by == me,
        f"the last word is {last.by}'s": last.by != me,
        f"{first.by} has not approved since your reply": not (
            review and review.state == APPROVED and review.time > last.time
        ),
    }
    obstacle = next((text for text, holds in obstacles.items() if holds), "")
    why = obstacle or f"{first.by} approved after your reply"
    return Step(SKIP if obstacle else RESOLVE, str(pull.ref), thread.id, first.url, why)


def _resolve(api: Api, step: Step) -> None:
    change = f"resolveReviewThread(input: {{threadId: {json.dumps(step.thread)}}})"
    answer = api.graphql(f"mutation {{ done: {change} {{ thread {{ isResolved }} }} }}")
    if answer != {"done": {"thread": {"isResolved": True}}}:
        raise Blocked(f"GitHub does not say that {step.url} is resolved")
    step.action = RESOLVED
