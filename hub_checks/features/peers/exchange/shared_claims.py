"""This clone's copy of refs/hub/claims, and when each claim in it runs out.

Another clone's clock may be wrong by any amount, so only a claim's length is believed. It counts from when
this clone first saw the claim, which is never before the claim began.
"""

import contextlib
import time
from typing import Any

import msgspec

from hub_checks.base import files
from hub_checks.base.errors import UnknownError
from hub_checks.base.hub import Hub
from hub_checks.features.peers import mirror
from hub_checks.features.peers.claims.holders import LONGEST_MINUTES
from hub_checks.features.peers.wire import DAMAGED, Claim

from .refs import Refs

REF = "claims"


def read(hub: Hub, refs: Refs, tip: str | None) -> list[Claim]:
    """Bring the copy up to date, and return every claim as it is written.

    A damaged ref is replaced by the copy, which may lack the latest claims, so that raises UnknownError.
    """
    if tip is None:
        forget(hub)
        return []
    cached = _load(hub)
    try:
        shared = _claims(cached) if cached.get("tip") == tip else decode(refs.read_one(REF, tip))
    except DAMAGED:
        write(hub, refs, tip, _claims(cached))
        raise UnknownError(
            f"refs/hub/{REF} was damaged, and each clone now puts its claims back; try again in a minute"
        ) from None
    _save(hub, tip, shared)
    return shared


def write(hub: Hub, refs: Refs, tip: str | None, shared: list[Claim]) -> None:
    _save(hub, refs.replace(REF, tip, msgspec.json.encode(shared)), shared)


def forget(hub: Hub) -> None:
    files.remove(_path(hub))


def has_own(hub: Hub) -> bool:
    return hub.clone_id() in {claim.clone for claim in _claims(_load(hub))}


def of_others(hub: Hub) -> list[tuple[Claim, Claim]]:
    """Other clones' claims that still run: each as it is written, and on this clone's clock."""
    cached, own, found = _load(hub), hub.clone_id(), []
    for claim in _claims(cached):
        seen = cached.get("seen", {}).get(_key(claim), int(time.time()))
        until = seen + min(claim.until - claim.since, 60 * LONGEST_MINUTES)
        if claim.clone != own and until > time.time():
            found.append((claim, msgspec.structs.replace(claim, since=min(claim.since, seen), until=until)))
    return found


def decode(data: bytes) -> list[Claim]:
    """The claims that can be read. The holder of a damaged one writes it again."""
    found = []
    for entry in msgspec.json.decode(data, type=list[msgspec.Raw]):
        with contextlib.suppress(*DAMAGED):
            found.append(msgspec.json.decode(entry, type=Claim))
    return found


def _save(hub: Hub, tip: str | None, shared: list[Claim]) -> None:
    cached, now = _load(hub), int(time.time()) + 1
    # A time in the future was noted before this clock was set back.
    seen = {key: min(cached.get("seen", {}).get(key, now), now) for key in map(_key, shared)}
    if (record := {"tip": tip, "claims": msgspec.to_builtins(shared), "seen": seen}) != cached:
        files.write_record(_path(hub), record)


def _key(claim: Claim) -> str:
    return f"{claim.holder} {claim.until} {claim.subject}"


def _claims(cached: dict[str, Any]) -> list[Claim]:
    return msgspec.convert(cached.get("claims", []), list[Claim])


def _load(hub: Hub) -> dict[str, Any]:
    return files.read_record(_path(hub))


def _path(hub: Hub) -> str:
    return mirror.path(hub, "claims.json")
