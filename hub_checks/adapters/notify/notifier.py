"""Telling the owner: on the desktop, and at each Apprise URL that a secret in `notify.apprise` holds."""

import contextlib
import os
import time
from collections.abc import Iterator
from typing import NamedTuple

from hub_checks.adapters.keyring import secret_store
from hub_checks.adapters.system import workers
from hub_checks.base import config
from hub_checks.base.clock import utc
from hub_checks.base.errors import HubError
from hub_checks.base.hub import Hub
from hub_checks.base.logs import log_crash
from hub_checks.base.records.notifications import Backlog
from hub_checks.scanner.display import safe
from hub_checks.scanner.scan import mask

from . import desktop, outbox

MAX_TITLE, MAX_TEXT, MAX_SCANNED = 100, 1000, 100_000
SEND_SECONDS = 20
RETRY_SECONDS = 60
# After a failure a channel is left alone this long, so that a burst of alerts waits for it only once.
REST_SECONDS = 60
PROBLEMS = {
    "bad-url": "Apprise does not accept the URL in the secret {name}; store a correct one",
    "refused": "the service answered {detail}; check it, and the URL in the secret {name}",
    "undelivered": "the delivery failed; check the network, and the URL in the secret {name}",
    "timeout": "the service gave no answer in time; check the network",
    "crashed": "Apprise failed; run bin/setup, and check the URL in the secret {name}",
}


class Outcome(NamedTuple):
    channel: str
    status: str  # sent, skipped, failed or unknown
    detail: str = ""


def call_owner(hub: Hub, what_waits: str) -> None:
    notify(hub, f"{config.require(hub).name}: needs your word", what_waits)


def notify(hub: Hub, title: str, text: str) -> None:
    """Send a notification to the desktop and to each channel.

    Never raises, and every wait has a limit. What Apprise cannot deliver is kept for `deliver_pending`.
    """
    if is_quiet():
        return
    with _never_raising(hub):
        title, text = _prepared(hub, title, text)
        _to_desktop(hub, title, text)
        for name in _channels(hub):
            is_resting = 0 <= time.time() - _backlog(hub, name).failed_at < REST_SECONDS
            cause = "" if is_resting else _to_apprise(hub, name, title, text)
            if is_resting or cause:
                with outbox.editing(hub) as backlogs:
                    backlog = backlogs.setdefault(name, Backlog())
                    backlog.waiting.append((time.time(), title, text))
                    if cause:
                        backlog.note_failure(cause)


def deliver_pending(hub: Hub) -> None:
    """Try what is waiting again, oldest first. Never raises."""
    with _never_raising(hub):
        if is_quiet() or not outbox.read(hub):
            return
        with contextlib.suppress(BlockingIOError), hub.lock("deliver", wait=False):
            with outbox.editing(hub):
                pass  # Drops what has grown too old.
            for name in outbox.read(hub):
                deadline = time.monotonic() + RETRY_SECONDS
                while time.monotonic() < deadline and _deliver_next(hub, name):
                    pass


def try_channels(hub: Hub, title: str, text: str) -> list[Outcome]:
    """Send once to every channel, and keep nothing."""
    title, text = _prepared(hub, title, text)
    outcomes = [_to_desktop(hub, title, text)]
    for name in _channels(hub):
        cause = _to_apprise(hub, name, title, text)
        outcomes.append(Outcome(name, "failed" if cause else "sent", cause))
    return outcomes


def is_quiet() -> bool:
    return os.environ.get("MONITOR_QUIET") == "1"


def _deliver_next(hub: Hub, name: str) -> bool:
    before = _backlog(hub, name)
    if before.waiting:
        when, title, text = before.waiting[0]
        text += f"\n(delayed since {utc(when)})"
    elif before.dropped:
        title, text = config.require(hub).name, f"{before.dropped} older notification(s) never reached you."
    else:
        return False
    cause = _to_apprise(hub, name, title, text)
    with outbox.editing(hub) as backlogs:
        backlog = backlogs.setdefault(name, Backlog())
        if cause:
            backlog.note_failure(cause)
        elif before.waiting:
            backlog.waiting = [queued for queued in backlog.waiting if queued != before.waiting[0]]
        else:
            backlog.dropped -= before.dropped
    return not cause


def _to_desktop(hub: Hub, title: str, text: str) -> Outcome:
    if not config.require(hub).notify.desktop:
        return Outcome("desktop", "skipped", f"notify.desktop is false in {config.FILE}")
    try:
        is_taken = desktop.show(title, text)
    except HubError as error:
        return Outcome("desktop", "skipped" if isinstance(error, desktop.NoDesktop) else "failed", str(error))
    return Outcome("desktop", "sent") if is_taken else Outcome("desktop", "unknown", desktop.UNCONFIRMED)


def _to_apprise(hub: Hub, name: str, title: str, text: str) -> str:
    """Why it failed, or nothing."""
    try:
        url = secret_store.get(hub, name).strip()
    except HubError as error:
        return str(error)
    reply = workers.ask(hub, "apprise_sender", {"url": url, "title": title, "text": text}, SEND_SECONDS)
    return PROBLEMS[reply["problem"]].format(name=name, **reply) if reply else ""


def _prepared(hub: Hub, title: str, text: str) -> tuple[str, str]:
    """The title and text, masked and then cut: half a secret would go unnoticed."""
    title, text = title[:MAX_SCANNED], text[:MAX_SCANNED]
    title, text = safe(title).strip(), safe(mask(text, labels=[title])[0]).strip()
    return _cut(" ".join(title.split()) or config.require(hub).name, MAX_TITLE), _cut(text, MAX_TEXT)


def _cut(text: str, limit: int) -> str:
    return text if len(text) <= limit else text[: limit - 1] + "…"


def _channels(hub: Hub) -> list[str]:
    return list(dict.fromkeys(config.require(hub).notify.apprise))


def _backlog(hub: Hub, name: str) -> Backlog:
    return outbox.read(hub).get(name, Backlog())


@contextlib.contextmanager
def _never_raising(hub: Hub) -> Iterator[None]:
    try:
        yield
    except Exception:
        log_crash(hub.root, "errors.log")
