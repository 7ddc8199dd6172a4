"""The times in a session at which the person acted, and the stretches in which its agents worked."""

import time
from collections.abc import Iterable

from hub_checks.adapters import hosts
from hub_checks.adapters.hosts import history
from hub_checks.adapters.hosts.steps import Kind, Step
from hub_checks.base.clock import DAY
from hub_checks.base.hub import Hub
from hub_checks.model.notes import folders
from hub_checks.model.sessions import activity, registry

from .archive import Archived


def record(hub: Hub, session: Archived) -> None:
    """Keep a session's times for counting hours. They outlast its transcript and its place in the archive."""
    summary = session.summary
    activity.replace(hub, summary.session, summary.folders, _marks(summary.host, session.steps, 1))


def record_live(hub: Hub) -> None:
    """The same for the open sessions, which the archive does not hold yet."""
    for session in registry.live(hub):
        if past := history.locate(hub, session.host, session.id, session.transcript):
            since = int(session.started)
            marks = _marks(session.host, history.steps(past), since)
            activity.replace(hub, session.id, [session.folder or folders.ROOT], marks, since)


def _marks(host: str, found: Iterable[Step], since: float) -> list[tuple[str, int, int]]:
    latest = time.time() + DAY
    steps = sorted((step for step in found if since <= step.time < latest), key=lambda step: step.time)
    spoken, reader = _spoken(steps), hosts.named(host).history()
    # One prompt and nothing more is all that a headless run leaves. Only a hook can vouch for it.
    if reader and not reader.tells_tasks and len(spoken) == 1:
        spoken = []
    return [*spoken, *_worked(steps)]


def _spoken(steps: list[Step]) -> list[tuple[str, int, int]]:
    marks = [(activity.APPROVAL, step.decided) for step in steps if 0 < step.decided < step.time + 7 * DAY]
    for step in steps:
        if step.kind is Kind.PROMPT or (step.kind is Kind.REPLY and not step.decided):
            is_task = step.is_task or step.text.startswith(activity.TEAM_PROMPT)
            marks.append((activity.TASK if is_task else activity.PROMPT, step.time))
    return [(kind, int(at), int(at)) for kind, at in marks]


def _worked(steps: list[Step]) -> list[tuple[str, int, int]]:
    """A stretch starts with a prompt, a decision or the first step after a long pause."""
    stretches: list[list[int]] = []
    for step in steps:
        at, has_waited = int(step.time), step.kind is Kind.PROMPT or 0 < step.decided <= step.time
        if stretches and not has_waited and at - stretches[-1][1] <= activity.LONGEST_PAUSE:
            stretches[-1][1] = at
        else:
            stretches.append([at, at])
    return [(activity.AGENT, start, end) for start, end in stretches]
