"""This clone's copy of refs/hub/claims, and when each claim in it runs out.

Another clone's clock may be wrong by any amount, so only a claim's length is believed. It counts from when
this clone first saw the claim, which is never before the claim began.
"""

import contextlib
import time

from hub_checks.base import schema
from hub_checks.base.errors import UnknownError
from hub_checks.base.hub import Hub
from hub_checks.base.records import wire
from hub_checks.base.records.peers import SHARED_CLAIMS, SharedClaims
from hub_checks.base.records.wire import Claim
from hub_checks.features.peers.claims.holders import LONGEST_MINUTES

from .refs import Refs

REF = "claims"


class Copy:
    """The copy, read once for a whole exchange. Change it only in the exchange's turn."""

    def __init__(self, hub: Hub) -> None:
        self.hub, self.stored = hub, SHARED_CLAIMS.at(hub)
        self.known = self.stored.read_or_empty()

    def read(self, refs: Refs, tip: str | None) -> list[Claim]:
        """Bring the copy up to date, and return every claim as it is written.

        A damaged ref is replaced by the copy, which may lack the latest claims, so that raises UnknownError.
        """
        if tip is None:
            self.known = SharedClaims()
            forget(self.hub)
            return []
        try:
            shared = self.known.claims if self.known.tip == tip else decode(refs.read_one(REF, tip))
        except wire.DAMAGED:
            self.write(refs, tip, self.known.claims)
            raise UnknownError(
                f"refs/hub/{REF} was damaged, and each clone now puts its claims back",
                next_step="try again in a minute",
            ) from None
        self._save(tip, shared)
        return shared

    def write(self, refs: Refs, tip: str | None, shared: list[Claim]) -> None:
        self._save(refs.replace(REF, tip, wire.encode(shared)), shared)

    def has_own(self) -> bool:
        return self.hub.clone_id() in {claim.clone for claim in self.known.claims}

    def of_others(self) -> list[tuple[Claim, Claim]]:
        """Other clones' claims that still run: each as it is written, and on this clone's clock."""
        own, now, found = self.hub.clone_id(), time.time(), []
        for claim in self.known.claims:
            if claim.clone != own:
                seen = self.known.seen.get(_key(claim), int(now))
                until = seen + min(claim.until - claim.since, 60 * LONGEST_MINUTES)
                if until > now:
                    found.append((claim, schema.replace(claim, since=min(claim.since, seen), until=until)))
        return found

    def _save(self, tip: str | None, shared: list[Claim]) -> None:
        before, now = self.known, int(time.time()) + 1
        # A time in the future was noted before this clock was set back.
        seen = {key: min(before.seen.get(key, now), now) for key in map(_key, shared)}
        self.known = SharedClaims(tip, shared, seen)
        if self.known != before:
            self.stored.write(self.known)


def forget(hub: Hub) -> None:
    SHARED_CLAIMS.at(hub).remove()


def decode(data: bytes) -> list[Claim]:
    """The claims that can be read. The holder of a damaged one writes it again."""
    found = []
    for entry in wire.decode(data, list[object]):
        with contextlib.suppress(schema.Mismatch):
            found.append(schema.decode(entry, Claim))
    return found


def _key(claim: Claim) -> str:
    return f"{claim.holder} {claim.until} {claim.subject}"
