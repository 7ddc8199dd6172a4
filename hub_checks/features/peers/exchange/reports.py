"""Each clone's report of its sessions, intents and messages, in refs/hub/clones/<clone>."""

import contextlib
import re
import time
from collections import Counter
from typing import Any, TypeVar

import msgspec

from hub_checks.base import config, files, git
from hub_checks.base.clock import DAY, is_within
from hub_checks.base.hub import Hub
from hub_checks.base.machine import machine_name
from hub_checks.features.peers import mirror
from hub_checks.features.peers.claims import edits
from hub_checks.features.peers.messages import post
from hub_checks.features.peers.presence import roster
from hub_checks.features.peers.wire import DAMAGED, Claim, Report
from hub_checks.model.notes.privacy import PrivateFolders
from hub_checks.scanner.display import one_line

from . import exclusive, membership
from .refs import Refs, may_leave

NAME = re.compile(r"clones/([0-9a-f]{8})")
# Together they stay under the size that a ref may have.
INTENT_BYTES, MESSAGE_BYTES = 250_000, 450_000
Item = TypeVar("Item")


def own_ref(hub: Hub) -> str:
    return f"clones/{hub.clone_id()}"


def hear(hub: Hub, refs: Refs, tips: dict[str, str]) -> dict[str, Report]:
    """Every other clone's report. Only those that changed are fetched. A stranger's is empty."""
    path, was_listening = mirror.path(hub, "clones.json"), mirror.is_trusted(hub)
    before = files.read_record(path)
    listed = {m[1]: tip for name, tip in tips.items() if name != own_ref(hub) and (m := NAME.fullmatch(name))}
    changed = {
        f"clones/{clone}": tip for clone, tip in listed.items() if before.get(clone, {}).get("tip") != tip
    }
    fetched, heard = refs.read(changed), {}
    now: dict[str, Any] = {}
    for clone, tip in listed.items():
        copy = mirror.path(hub, f"{clone}.report")
        if (data := fetched.get(f"clones/{clone}")) is not None:
            files.write_atomic(copy, data)
        # A damaged or newer report must not stop the others'.
        if data is not None:
            now[clone] = {"tip": tip, "at": time.time(), "machine": "", "sessions": [], "is_unreadable": True}
        elif clone in before:
            now[clone] = before[clone]
        with contextlib.suppress(*DAMAGED, FileNotFoundError), open(copy, "rb") as file:
            report = msgspec.json.decode(file.read(), type=Report)
            is_stranger, last = not membership.is_member(hub, clone, report), before.get(clone, {})
            heard[clone] = report = Report(report.at, "") if is_stranger else report
            if data or last.get("is_unreadable") or last.get("is_stranger") != is_stranger:
                dated = _dated(report, was_listening and bool(data))
                now[clone] = {"tip": tip, "is_stranger": is_stranger, **dated}
    # Nothing in an older report is still shown, not even a claim.
    recent = [report for clone, report in heard.items() if is_within(now[clone]["at"], DAY)]
    _keep(hub, now, {folder for report in recent for folder in report.private})
    return heard


def forget(hub: Hub) -> list[str]:
    """Drop all that was heard. Returns the clones that it came from."""
    clones = list(files.read_record(mirror.path(hub, "clones.json")))
    _keep(hub, {}, set())
    return clones


def heard_intents(hub: Hub, heard: dict[str, Report]) -> list[Claim]:
    """Other clones' intents, each with the time that it had left when its report was heard."""
    dates, found = files.read_record(mirror.path(hub, "clones.json")), []
    for clone, report in heard.items():
        at = int(dates[clone]["at"])
        found += [
            msgspec.structs.replace(claim, since=min(claim.since, at), until=at + claim.until - report.at)
            for claim in report.intents
        ]
    return found


def _dated(report: Report, was_listening: bool) -> dict[str, Any]:
    """A new report, with its times on this clone's clock.

    One that changed while we listened is fresh, whatever its date. Otherwise an odd date means an old report
    or a wrong clock, so its sessions are unknown, and are left out only when it is over a day old.
    """
    now = time.time()
    is_fresh = was_listening or is_within(report.at, mirror.TRUSTED_SECONDS)
    shift = now - report.at if was_listening else 0
    sessions = [
        msgspec.structs.replace(
            peer,
            task="",
            state=peer.state if is_fresh else roster.UNKNOWN,
            active=int(min(max(peer.active + shift, 0), now)),
        )
        for peer in report.sessions
    ]
    at = now if is_fresh or report.at > now - DAY else report.at
    return {"at": at, "machine": report.machine, "sessions": msgspec.to_builtins(sessions)}


def _keep(hub: Hub, clones: dict[str, Any], private: set[str]) -> None:
    # First, so that nothing of such a folder is ever shown.
    files.write_record(mirror.path(hub, "private.json"), {"names": sorted(private)})
    files.write_record(mirror.path(hub, "clones.json"), clones)
    for name in files.list_names(hub.records("peers")):
        if name.endswith(".report") and name.removesuffix(".report") not in clones:
            files.remove(mirror.path(hub, name))


def tell(hub: Hub, refs: Refs, tips: dict[str, str]) -> bool:
    """Replace this clone's report if it has changed, or a sign of life is due. Returns whether it pushed."""
    held, sessions = exclusive.own_claims(hub), roster.to_report(hub)
    intents = [claim for claim in held if not claim.is_exclusive]
    named = {peer.folder for peer in sessions} | {claim.folder for claim in held}
    named |= {edits.hub_folder(claim.subject) for claim in held}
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
    path, tip = mirror.path(hub, "told.json"), tips.get(own_ref(hub))
    last, content = files.read_record(path), msgspec.to_builtins(report)
    is_due = report.sessions and not is_within(last.get("at", 0), roster.HEARTBEAT_SECONDS)
    if (last.get("tip"), last.get("content")) == (tip, content) and not is_due:
        return False
    if has_news := bool(tip) or report != Report(0, report.machine, hub=report.hub):
        report.at = int(time.time())
        tip = refs.replace(own_ref(hub), tip, msgspec.json.encode(report))
    files.write_record(path, {"tip": tip, "content": content, "at": report.at})
    return has_news


def _private_among(hub: Hub, named: set[str | None]) -> list[str]:
    """The folders that are private by this clone's own files. Repeated hearsay would never die out."""
    private = PrivateFolders(hub)
    hearsay = files.read_record(mirror.path(hub, "private.json")).get("names", [])
    private.names = list(Counter(private.names) - Counter(hearsay))
    return sorted(folder for folder in named if folder and private.holds(folder))


def _shareable(hub: Hub, items: list[Item], most_bytes: int = 100_000) -> list[Item]:
    """The first that fit. One that the gate would refuse, such as a file named after a key, stays here."""
    kept = []
    for item in items:
        if (most_bytes := most_bytes - len(msgspec.json.encode(item)) - 1) < 0:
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
