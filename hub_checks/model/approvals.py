"""Actions that wait for the owner. An id is the hash of the action, so it can stand for no other.

An approved action is kept until it is done, so that one which fails or is cut off can be tried again.
"""

import contextlib
import json
import os
import time
from collections.abc import Iterator
from hashlib import sha256
from typing import Any

from hub_checks.base import files, schema, store
from hub_checks.base.errors import HubError
from hub_checks.base.hub import Hub
from hub_checks.base.records.approvals import APPROVALS, APPROVED, FAILED, UNKNOWN, WITHDRAWN, Request
from hub_checks.scanner.cached import masked_all

from . import alerts, settled_approvals
from .notes.privacy import Viewer

MOST_PENDING = 500
LOCK = APPROVALS.lock
CUT_OFF = "it was cut off while it ran"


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

    @property
    def failure(self) -> str:
        """What went wrong after it was approved. Empty for one that has not been tried."""
        verb = "it failed" if self.outcome == FAILED else "it may or may not have been done"
        return self.outcome and f"{verb}: {self.problem}"


def add(hub: Hub, approval: Approval) -> bool:
    """Put an action before the owner. False when the same action is waiting already."""
    with hub.lock(LOCK):
        if waiting := _read(hub, approval.id):
            if approval.by not in (waiting.by, *waiting.also_by):
                waiting.also_by.append(approval.by)
                APPROVALS.at(hub, approval.id).write(waiting)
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


def undecided(viewer: Viewer) -> list[Approval]:
    """All that the viewer is shown and the owner can approve: the failed actions, then those that wait."""
    return [approval for approval in failed(viewer.hub) if viewer.sees(approval.folder)] + visible(viewer)


def pending(hub: Hub) -> list[Approval]:
    """Every folder's waiting actions, oldest first, with their summaries masked. An action itself is exact.

    One that was edited after it was asked for no longer matches its id, and so is not among them.
    """
    found = filter(None, (_read(hub, name) for name in files.list_names(hub.records("approvals"))))
    return _masked(hub, sorted(found, key=lambda approval: approval.asked))


def failed(hub: Hub) -> list[Approval]:
    """Every folder's approved actions that failed or were cut off, as `pending` gives them."""
    if not (names := files.list_names(hub.records("approved"))):
        return []
    with hub.lock(LOCK, to_read=True):
        found = [approval for name in names if not _read(hub, name) and (approval := _failed(hub, name))]
    return _masked(hub, sorted(found, key=lambda approval: approval.asked))


def get(hub: Hub, approval_id: str) -> Approval:
    """An action that waits, or that failed."""
    name = os.path.basename(approval_id)
    if approval := _read(hub, name) or _failed(hub, name):
        return _masked(hub, [approval])[0]
    if name and os.path.isfile(_path(hub, name)):
        raise HubError(f"{name} was changed after it was asked for, and is void", next_step="ask again")
    raise HubError(f"nothing called {name[:40]} is waiting", next_step="bin/hub approvals lists what is")


def take(hub: Hub, approval: Approval) -> None:
    """Remove an action from those that wait or have failed. Only one caller succeeds."""
    with hub.lock(LOCK):
        _stop_waiting(hub, get(hub, approval.id))
        if _failed(hub, approval.id):
            APPROVED.at(hub, approval.id).remove()


def withdraw(hub: Hub, approval: Approval) -> None:
    """Remove a waiting action that is no longer wanted."""
    take(hub, approval)
    settled_approvals.add(hub, approval.id, approval, WITHDRAWN)


@contextlib.contextmanager
def running(hub: Hub, approval: Approval) -> Iterator[None]:
    """Hold an action while it is carried out. Only one caller succeeds, so it cannot run twice at once.

    It counts as cut off unless `finish` or `fail` is called within.
    """
    with contextlib.ExitStack() as held:
        with hub.lock(LOCK):
            get(hub, approval.id)
            if _is_running(hub, approval.id):
                raise HubError(f"{approval.id} is being carried out already")
            held.enter_context(hub.lock(f"approved-{approval.id}"))
            approval.outcome = approval.problem = ""
            APPROVED.at(hub, approval.id).write(approval)
            _stop_waiting(hub, approval)
        yield


def finish(hub: Hub, approval: Approval) -> None:
    """Forget a running action that is done."""
    with hub.lock(LOCK):
        APPROVED.at(hub, approval.id).remove()
        files.remove(hub.records("locks", f"approved-{approval.id}"))


def fail(hub: Hub, approval: Approval, outcome: str, problem: str) -> None:
    """Keep a running action for another try."""
    approval.outcome, approval.problem = outcome, problem
    APPROVED.at(hub, approval.id).write(approval)


def newly_cut_off(hub: Hub) -> list[Approval]:
    """The actions whose process died while it carried them out. Each is given to one caller only."""
    found = []
    for name in files.list_names(hub.records("approved")):
        with hub.lock(LOCK):
            if (approval := _read(hub, name, APPROVED)) and not approval.outcome and _failed(hub, name):
                fail(hub, approval, UNKNOWN, CUT_OFF)
                found.append(approval)
    return found


def _stop_waiting(hub: Hub, approval: Approval) -> None:
    files.remove(_path(hub, approval.id))
    files.sync_directory(hub.records("approvals"))
    _announce(hub)


def _failed(hub: Hub, name: str) -> Approval | None:
    approval = _read(hub, name, APPROVED)
    if approval and not approval.outcome:
        if _is_running(hub, name):
            return None
        approval.outcome, approval.problem = UNKNOWN, CUT_OFF
    return approval


def _is_running(hub: Hub, name: str) -> bool:
    try:
        with hub.lock(f"approved-{name}", wait=False, to_read=True):
            return False
    except BlockingIOError:
        return True


def _read(hub: Hub, name: str, kind: store.Record[Request] = APPROVALS) -> Approval | None:
    request = kind.at(hub, name).read() if name.startswith("a-") and "." not in name else None
    if request is None:
        return None
    approval = Approval(**{field: getattr(request, field) for field in schema.field_names(Request)})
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


def failures(hub: Hub) -> list[alerts.Alert]:
    """An alert for each approved action that is not done."""
    return [
        alerts.new_alert(
            "approval-failed",
            approval.id,
            f"The owner approved {approval.summary}, but {approval.failure}",
            f"{approval.command} tries again, and bin/hub reject {approval.id} drops it",
            folder=approval.folder,
        )
        for approval in failed(hub)
    ]


def _announce(hub: Hub) -> None:
    alerts.replace(hub, "approvals", notices(hub))


def _path(hub: Hub, approval_id: str) -> str:
    return hub.records("approvals", approval_id)
