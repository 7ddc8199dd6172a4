"""Writing up ended sessions: journal their commits, then commit their notes. Safe to repeat after a crash."""

import os

from hub_checks.base import files
from hub_checks.base.errors import HubError, explain
from hub_checks.base.hub import Hub
from hub_checks.base.text import clip
from hub_checks.features.orders import abandoning, taking
from hub_checks.features.peers.claims import holders
from hub_checks.features.peers.messages import mailbox
from hub_checks.features.sync import branch, commit
from hub_checks.features.usage import report
from hub_checks.model import alerts
from hub_checks.model.notes import folders, journal, repo_activity
from hub_checks.model.notes.privacy import Viewer
from hub_checks.model.sessions import registry
from hub_checks.model.sessions.registry import Session

from . import stop_check

ALERT = "session-end"
LISTED_COMMITS = 100


def finish_ended(hub: Hub) -> None:
    abandoning.release_abandoned(hub)
    taking.take_back(hub)
    with hub.lock("finish"):
        try:
            ended = registry.list_sessions(hub, registry.ENDED)
            # While their records still say where their transcripts are.
            report.update(hub)
            for session in ended:
                # A copied folder brings the original's sessions with it.
                if session.clone == hub.clone_id():
                    _finish(hub, session)
                files.remove(session.path)
            registry.remove_damaged_ended(hub)
        except (HubError, OSError) as error:
            problem = f"a session's notes are not committed yet: {explain(error)}"
            alerts.replace(hub, ALERT, [alerts.new_alert("write-up-failed", "", problem)])
            raise
        alerts.replace(hub, ALERT, [])
        holders.sweep(hub)
        mailbox.prune(hub)


def _finish(hub: Hub, session: Session) -> None:
    written = _written_since(hub, session.started)
    for checkout, listers in stop_check.watched_checkouts(hub, session).items():
        if lines := _describe(hub, checkout, session.started, written):
            opening = (
                "Session ended without closing; written up later." if session.crashed else "Session ended."
            )
            journal.write(hub, listers[0], "\n".join([opening, *lines]))
    paths = [session.folder, "journal", folders.agent_file(session.folder)] if session.folder else []
    with branch.exclusive(hub):
        commit.commit(hub, paths, f"Session notes for {session.folder or 'the hub'}")


def _describe(hub: Hub, checkout: str, started: float, written: str) -> list[str]:
    made, pushed = repo_activity.made_since(hub, checkout, started)
    commits = [
        f"- {sha[:9]} {clip(subject, 200)}" for sha, subject in made.items() if f"- {sha[:9]} " not in written
    ]
    name = os.path.basename(checkout)
    lines = [f"Commits in {name}:", *commits[-LISTED_COMMITS:]] if commits else []
    if len(commits) > LISTED_COMMITS:
        lines[0] = f"The last {LISTED_COMMITS} of {len(commits)} commits in {name}:"
    push_line = f"Pushed from {name}: {clip(', '.join(pushed), 1000)}"
    return [*lines, push_line] if pushed and (commits or push_line not in written) else lines


def _written_since(hub: Hub, started: float) -> str:
    """The journal's text since then. It says what an earlier attempt or another session has written up."""
    texts = []
    for name in journal.list_files(hub, since=started):
        try:
            texts += [entry.text for entry in journal.read_file(Viewer.of_owner(hub), name)]
        except files.Unreadable:
            continue
    return "\n".join(texts)
