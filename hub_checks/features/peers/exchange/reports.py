"""Each clone's report of its sessions, intents and messages, in refs/hub/clones/<clone>."""

import contextlib
import re
import time
from collections import Counter
from hashlib import sha256
from typing import TypeVar

from hub_checks.base import config, files, git, schema
from hub_checks.base.clock import DAY, is_within
from hub_checks.base.hub import Hub
from hub_checks.base.machine import machine_name
from hub_checks.base.records import wire
from hub_checks.base.records.hearsay import PRIVATE, Private
from hub_checks.base.records.peers import CLONES, LAST_REPORT, Clone, LastReport
from hub_checks.base.records.wire import DAMAGED, Claim, Report
from hub_checks.features.peers import heard, mirror
from hub_checks.features.peers.claims import notices
from hub_checks.features.peers.messages import post
from hub_checks.features.peers.presence import roster
from hub_checks.model.notes.privacy import PrivateFolders
from hub_checks.scanner.display import one_line

from . import membership
from .refs import Refs, may_leave

NAME = re.compile(r"clones/([0-9a-f]{8})")
# Together they stay under the size that a ref may have.
INTENT_BYTES, MESSAGE_BYTES = 250_000, 450_000
Item = TypeVar("Item")


def own_ref(hub: Hub) -> str:
    return f"clones/{hub.clone_id()}"


def hear(hub: Hub, refs: Refs, tips: dict[str, str]) -> dict[str, Report]:
    """Every other clone's report. Only those that changed are fetched. A stranger's is empty."""
    before, was_listening = heard.clones(hub), heard.is_trusted(hub)
    listed = {m[1]: tip for name, tip in tips.items() if name != own_ref(hub) and (m := NAME.fullmatch(name))}
    known = {clone: last.tip for clone, last in before.items()}
    fetched = refs.read({f"clones/{clone}": tip for clone, tip in listed.items() if known.get(clone) != tip})
    now, reports = dict[str, Clone](), dict[str, Report]()
    for clone, tip in listed.items():
        copy, last = mirror.path(hub, f"{clone}.report"), before.get(clone)
        if (data := fetched.get(f"clones/{clone}")) is not None:
            files.write_atomic(copy, data)
            now[clone] = Clone(time.time(), "", [], tip, is_unreadable=True)
        elif last:
            now[clone] = last
        # A damaged or newer report must not stop the others'.
        with contextlib.suppress(*DAMAGED, FileNotFoundError), open(copy, "rb") as file:
            report = wire.decode(file.read(), Report)
            is_stranger = not membership.is_member(hub, clone, report)
            reports[clone] = report = Report(report.at, "") if is_stranger else report
            if data or not last or last.is_unreadable or last.is_stranger != is_stranger:
                now[clone] = _dated(report, was_listening and bool(data))
                now[clone].tip, now[clone].is_stranger = tip, is_stranger
    # Nothing in an older report is still shown, not even a claim.
    recent = [report for clone, report in reports.items() if is_within(now[clone].at, DAY)]
    _keep(hub, now, {folder for report in recent for folder in report.private})
    return reports


def forget(hub: Hub) -> list[str]:
    """Drop all that was heard. Returns the clones that it came from."""
    clones = list(heard.clones(hub))
    _keep(hub, {}, set())
    return clones


def heard_intents(hub: Hub, reports: dict[str, Report]) -> list[Claim]:
    """Other clones' intents, each with the time that it had left when its report was heard."""
    dates, found = heard.clones(hub), []
    for clone, report in reports.items():
        at = int(dates[clone].at)
        found += [
            schema.replace(claim, since=min(claim.since, at), until=at + claim.until - report.at)
            for claim in report.intents
        ]
    return found


def _dated(report: Report, was_listening: bool) -> Clone:
    """A new report, with its times on this clone's clock.

    One that changed while we listened is fresh, whatever its date. Otherwise an odd date means an old report
    or a wrong clock, so its sessions are unknown, and are left out only when it is over a day old.
    """
    now = time.time()
    is_fresh = was_listening or is_within(report.at, heard.TRUSTED_SECONDS)
    shift = now - report.at if was_listening else 0
    sessions = [
        schema.replace(
            peer,
            task="",
            state=peer.state if is_fresh else roster.UNKNOWN,
            active=int(min(max(peer.active + shift, 0), now)),
        )
        for peer in report.sessions
    ]
    at = now if is_fresh or report.at > now - DAY else report.at
    return Clone(at, report.machine, sessions)


def _keep(hub: Hub, clones: dict[str, Clone], private: set[str]) -> None:
    # First, so that nothing of such a folder is ever shown.
    PRIVATE.at(hub).write(Private(sorted(private)))
    CLONES.at(hub).write(clones)
    for name in files.list_names(hub.records("peers")):
        if name.endswith(".report") and name.removesuffix(".report") not in clones:
            files.remove(mirror.path(hub, name))


def tell(hub: Hub, refs: Refs, tips: dict[str, str], held: list[Claim]) -> bool:
    """Replace this clone's report if it has changed, or a sign of life is due. Returns whether it pushed."""
    sessions = roster.to_report(hub)
    intents = [claim for claim in held if not claim.is_exclusive]
    named = {peer.folder for peer in sessions} | {claim.folder for claim in held}
    named |= {notices.hub_folder(claim.subject) for claim in held}
    report = Report(
        0,
        _machine(hub),
        _shareable(hub, sessions),
        _shareable(hub, sorted(intents, key=lambda claim: -claim.until), INTENT_BYTES),
        _shareable(hub, post.outgoing(hub), MESSAGE_BYTES),
        post.receipts(hub),
        _shareable(hub, _private_among(hub, named)),
        config.require(hub).id,
    )
    stored, tip = LAST_REPORT.at(hub), tips.get(own_ref(hub))
    last, digest = stored.read_or_empty(), sha256(wire.encode(report)).hexdigest()
    is_due = report.sessions and not is_within(last.at, roster.HEARTBEAT_SECONDS)
    if (last.tip, last.digest) == (tip, digest) and not is_due:
        return False
    if has_news := bool(tip) or report != Report(0, report.machine, hub=report.hub):
        report.at = int(time.time())
        tip = refs.replace(own_ref(hub), tip, wire.encode(report))
    stored.write(LastReport(report.at, tip, digest))
    return has_news


def _private_among(hub: Hub, named: set[str | None]) -> list[str]:
    """The folders that are private by this clone's own files. Repeated hearsay would never die out."""
    private = PrivateFolders(hub)
    hearsay = (PRIVATE.at(hub).read() or Private([])).names
    private.names = list(Counter(private.names) - Counter(hearsay))
    return sorted(folder for folder in named if folder and private.holds(folder))


def _shareable(hub: Hub, items: list[Item], most_bytes: int = 100_000) -> list[Item]:
    """The first that fit. One that the gate would refuse, such as a file named after a key, stays here."""
    kept = []
    for item in items:
        if (most_bytes := most_bytes - len(wire.encode(item)) - 1) < 0:
            break
        kept.append(item)
    if not may_leave(hub, kept):
        kept = [item for item in kept if may_leave(hub, item)]
        # Harmless alone, they can look like a secret side by side. The later ones go in a later round.
        while not may_leave(hub, kept):
            kept = kept[: len(kept) // 2]
    return kept


def _machine(hub: Hub) -> str:
    person = config.require(hub).identity.git_name or git.ask(hub.root, "config", "user.name")
    return one_line(f"{person} on {machine_name()}" if person else machine_name(), 80)
