"""Actions that wait for the owner. An id is the hash of the action, so it can stand for no other."""

import json
import os
import time
from hashlib import sha256
from typing import Any

from hub_checks.base import files
from hub_checks.base.errors import HubError
from hub_checks.base.hub import Hub
from hub_checks.base.records.approvals import APPROVALS, Request
from hub_checks.scanner.cached import masked_all

from . import alerts
from .notes.privacy import Viewer

MOST_PENDING = 500
LOCK = APPROVALS.lock


class Approval(Request):
    # Each kind knows the fields of its own action.
    action: dict[str, Any]

    @property
    def id(self) -> str:
        return "a-" + sha256(json.dumps([self.kind, self.action], sort_keys=True).encode()).hexdigest()[:10]

    @property
    def command(self) -> str:
        """What the owner types to approve it."""
        return f"bin/hub approve {self.id}"


def add(hub: Hub, approval: Approval) -> bool:
    """Put an action before the owner. False when the same action is waiting already."""
    with hub.lock(LOCK):
        if _read(hub, approval.id):
            return False
        if len(files.list_names(hub.records("approvals"))) >= MOST_PENDING:
            raise HubError(
                f"{MOST_PENDING} actions already wait for the owner", next_step="see bin/hub approvals"
            )
        approval.asked = int(time.time())
        APPROVALS.at(hub, approval.id).write(approval)
        _announce(hub)
    return True


def visible(viewer: Viewer) -> list[Approval]:
    """Those of `pending` that the viewer is shown."""
    return [approval for approval in pending(viewer.hub) if viewer.sees(approval.folder)]


def pending(hub: Hub) -> list[Approval]:
    """Every folder's waiting actions, oldest first, with their summaries masked. An action itself is exact.

    One that was edited after it was asked for no longer matches its id, and so is not among them.
    """
    found = filter(None, (_read(hub, name) for name in files.list_names(hub.records("approvals"))))
    return _masked(hub, sorted(found, key=lambda approval: approval.asked))


def get(hub: Hub, approval_id: str) -> Approval:
    name = os.path.basename(approval_id)
    if approval := _read(hub, name):
        return _masked(hub, [approval])[0]
    if name and os.path.isfile(_path(hub, name)):
        raise HubError(f"{name} was changed after it was asked for, and is void", next_step="ask again")
    raise HubError(f"nothing called {name[:40]} is waiting", next_step="bin/hub approvals lists what is")


def take(hub: Hub, approval: Approval) -> None:
    """Remove an action from those that wait. Only one caller succeeds, so an action cannot run twice."""
    with hub.lock(LOCK):
        files.remove(_path(hub, get(hub, approval.id).id))
        files.sync_directory(hub.records("approvals"))
        _announce(hub)


def _read(hub: Hub, name: str) -> Approval | None:
    request = APPROVALS.at(hub, name).read() if name.startswith("a-") and "." not in name else None
    if request is None:
        return None
    approval = Approval(
        request.kind, request.action, request.summary, request.folder, request.by, request.asked
    )
    return approval if approval.id == name else None


def _masked(hub: Hub, found: list[Approval]) -> list[Approval]:
    for approval, summary in zip(found, masked_all(hub, [one.summary for one in found]), strict=True):
        approval.summary = summary
    return found


def notices(hub: Hub) -> list[alerts.Alert]:
    """A notice for each action that waits, which ends when its record is gone."""
    return [
        alerts.new_alert(
            "approval",
            approval.id,
            f"Waiting for the owner: {approval.summary} ({approval.command})",
            folder=approval.folder,
            is_notice=True,
            path=os.path.relpath(_path(hub, approval.id), hub.root),
        )
        for approval in pending(hub)
    ]


def _announce(hub: Hub) -> None:
    alerts.replace(hub, "approvals", notices(hub))


def _path(hub: Hub, approval_id: str) -> str:
    return hub.records("approvals", approval_id)
