"""Finishing ended sessions: write them up, commit their notes and archive them. Safe to repeat."""

import contextlib

from hub_checks.base import files
from hub_checks.base.errors import HubError, explain
from hub_checks.base.hub import Hub
from hub_checks.features.history import intake
from hub_checks.features.orders import abandoning, taking
from hub_checks.features.peers.claims import holders
from hub_checks.features.peers.messages import mailbox
from hub_checks.features.sync import branch, commit
from hub_checks.features.usage import report
from hub_checks.flows import totals
from hub_checks.model import alerts
from hub_checks.model.notes import folders
from hub_checks.model.sessions import heard, past, registry, shown
from hub_checks.model.sessions.registry import Session

from . import transcripts
from .write_ups import writing

ALERT = "session-end"


def finish_ended(hub: Hub) -> None:
    abandoning.release_abandoned(hub)
    taking.take_back(hub)
    with hub.lock("finish"):
        try:
            ended = registry.list_sessions(hub, registry.ENDED)
            writing.write_up_ended(hub)
            # While their records still say where their transcripts are.
            report.update(hub)
            # A copied folder brings the original's sessions with it.
            _finish(hub, [session for session in ended if session.clone == hub.clone_id()])
            for session in ended:
                files.remove(heard.path_of(hub, session))
                files.remove(session.path)
            registry.remove_damaged_ended(hub)
        except (HubError, OSError) as error:
            problem = f"a session's notes are not committed yet: {explain(error)}"
            alerts.replace(hub, ALERT, [alerts.new_alert("write-up-failed", "", problem)])
            raise
        alerts.replace(hub, ALERT, [])
        past.prune(hub, transcripts.days_kept(hub))
        shown.prune(hub)
        holders.sweep(hub)
        mailbox.prune(hub)


def _finish(hub: Hub, ended: list[Session]) -> None:
    """Archive and count first, so that the totals need no commit of their own."""
    try:
        for session in ended:
            # The next import takes what fails here.
            with contextlib.suppress(HubError, OSError):
                intake.take(hub, session)
        if ended:
            totals.publish(hub)
    finally:
        for folder in (session.folder for session in ended):
            paths = [folder, "journal", "usage", folders.agent_file(folder)] if folder else []
            with branch.exclusive(hub):
                commit.commit(hub, paths, f"Session notes for {folder or 'the hub'}")
