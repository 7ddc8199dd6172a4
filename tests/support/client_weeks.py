"""Filling a hub, in the test's own process, with what happened at a given time."""

import contextlib
import datetime
import hashlib
import time
from unittest import mock

from hub_checks.base.hub import Hub
from hub_checks.features.monitors import tracking
from hub_checks.features.monitors.monitor import Monitor, Reading
from hub_checks.features.orders.ledger import Editing
from hub_checks.model.notes import journal
from hub_checks.model.sessions import activity

PROOF = "Proof, which fails at the base and passes at the commit: test_it"


def seconds(when):
    """Of a time in UTC, such as 2026-10-19 09:00."""
    return datetime.datetime.fromisoformat(f"{when}Z").timestamp() if isinstance(when, str) else when


@contextlib.contextmanager
def at(when):
    now, gmtime = seconds(when), time.gmtime
    with (
        mock.patch("time.time", return_value=now),
        mock.patch("time.time_ns", return_value=int(now * 10**9)),
        mock.patch("time.gmtime", lambda given=now: gmtime(given)),
    ):
        yield


def note(root, when, folder, text):
    with at(when):
        journal.write(Hub(str(root)), folder, text)


def order(root, when, folder, title, state="landed", ticket="", url="", uncertain="Not stated.", **verdict):
    """An order that got as far as `state`. Returns its id."""
    with at(when), Editing(Hub(str(root))) as ledger:
        commit = hashlib.sha256(f"{title} {when}".encode()).hexdigest()[:40]
        name, counts = f"o-{commit[:8]}", {"passed": 40, "failed": 0, "skipped": 0}
        terms = dict.fromkeys(("repo", "base", "branch", "prepare", "text"), "main")
        terms |= {"checks": ["true"], "paths": [], "after": [], "has_tests": True, "ticket": ticket}
        ledger.add("issue", "sam", order=name, folder=folder, title=title, **terms)
        if state != "open":
            ledger.add("take", "terminal-1", order=name)
        if state not in ("open", "taken"):
            work = {"order": name, "commit": commit}
            said = {"status": "pass", "branch": "b", "uncertain": uncertain}
            receipt = ledger.add("receipt", "terminal-1", **work, **said, **counts)
            found = {"checks": "pass", "detail": "", "findings": [], "evidence": [PROOF], **counts, **verdict}
            ledger.add("verify", "sam", receipt=receipt["at"], **work, **found)
            if url:
                ledger.add("pull_request", "sam", url=url, **work)
            if state == "landed":
                ledger.add("land", "sam", **work)
    return name


def monitors(root, start, end, find):
    """Record a run each half hour. `find(seconds)` gives each monitor's alert, or "" for one that is up."""
    hub = Hub(str(root))
    for now in range(int(seconds(start)), int(seconds(end)), 1800):
        readings = [
            Reading(Monitor(name), "alert", "alert", alert) if alert else Reading(Monitor(name), "ok", "ok")
            for name, alert in find(now).items()
        ]
        with at(now), mock.patch.object(tracking, "_notify"):
            tracking.record(hub, readings, [reading.monitor for reading in readings], lambda folder: False)


def hours(root, folder, start, minutes):
    """A session in which the person typed a prompt every ten minutes."""
    for now in range(int(seconds(start)), int(seconds(start)) + minutes * 60 + 1, 600):
        with at(now):
            activity.note(Hub(str(root)), f"{start} {minutes}", folder, activity.PROMPT)
