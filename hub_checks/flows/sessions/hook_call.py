"""One call of a hook: its event, and what its handlers share."""

from __future__ import annotations

import os

from hub_checks.adapters.hosts.dialect import Dialect, Event
from hub_checks.base import files
from hub_checks.base.hub import Hub
from hub_checks.model.sessions.registry import IDLE, Session

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from hub_checks.features.peers.messages.delivery import Delivery


class HookCall:
    """A hook that is being answered.

    `foreign` names the variables that a session of another hub had left in the environment.
    """

    def __init__(self, hub: Hub, host: Dialect, event: Event, folder: str | None, foreign: list[str]) -> None:
        self.hub, self.host, self.event, self.folder, self.foreign = hub, host, event, folder, foreign
        self.cap = host.cap - 20
        self.delivery: Delivery | None = None
        # What is left to do once the reply has gone out.
        self.afterwards: Callable[[], None] | None = None
        self.has_lost_track = self.has_passed_guard = False

    @property
    def is_at_root(self) -> bool:
        """Whether `bin/hub` works as it is typed."""
        return (
            self.folder is None and os.path.realpath(self.event.project_dir or self.hub.root) == self.hub.root
        )

    def set_state(self, session: Session, state: str) -> None:
        try:
            # A background subagent goes on working while its session is idle.
            if self.event.is_subagent and session.state == IDLE:
                session.touch()
            else:
                session.state = state
                session.save()
        except OSError:
            pass  # On a full disk, claims and messages matter more than the state.

    def has_mail(self) -> bool:
        return bool(files.list_names(self.hub.records("mail", "queued")))

    def mail(self, session: Session, room: int) -> str:
        """The session's messages that fit. They count as delivered once the reply has gone out."""
        if not self.has_mail():
            return ""
        from hub_checks.features.peers.messages.delivery import Delivery

        self.delivery = Delivery(self.hub, session.address, session.folder)
        return self.delivery.take(room)

    def absolute(self, paths: list[str]) -> list[str]:
        return [os.path.join(self.event.cwd or self.hub.root, path) for path in paths if path]
