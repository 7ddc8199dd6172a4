"""Exclusive claims. All clones' stand in one ref, whose replacement is what decides the winner."""

from collections.abc import Sequence

import msgspec

from hub_checks.base import files
from hub_checks.base.errors import HubError
from hub_checks.base.hub import Hub
from hub_checks.features.peers.claims import holders
from hub_checks.features.peers.claims.holders import Holder
from hub_checks.features.peers.wire import Claim
from hub_checks.model import subjects

from . import shared_claims
from .refs import Refs, may_leave


class Taken(HubError):
    def __init__(self, subject: str, rival: Claim) -> None:
        super().__init__(subject)
        self.subject, self.rival = subject, rival


def own_claims(hub: Hub) -> list[Claim]:
    """The claims and intents of this clone's live holders."""
    return [
        Claim(holder.address, holder.clone, holder.folder, subject, *terms)
        for holder in holders.load_all(hub)
        if not holder.machine and holder.clone == hub.clone_id() and holder.is_current(hub)
        for subject, terms in holder.unexpired().items()
    ]


def refuse_overlap(wanted: Sequence[Claim], held: Sequence[Claim]) -> None:
    for claim in wanted:
        if rival := _rival(claim, held):
            raise Taken(claim.subject, rival)


def settle(hub: Hub, refs: Refs, tips: dict[str, str], wanted: Sequence[Claim] = ()) -> None:
    """Make the ref hold this clone's exclusive claims, and `wanted`."""
    refs.insist(shared_claims.REF, tips, lambda tip: _settle_once(hub, refs, tip, wanted))


def _settle_once(hub: Hub, refs: Refs, tip: str | None, wanted: Sequence[Claim]) -> None:
    shared, others = shared_claims.read(hub, refs, tip), shared_claims.of_others(hub)
    settled = [claim for claim in shared if claim.clone == hub.clone_id()]
    theirs = [written for written, _ in others]
    refuse_overlap(wanted, [timed for _, timed in others])
    renewed, won = {(claim.holder, claim.subject) for claim in wanted}, _terms(settled)
    held = []
    for claim in own_claims(hub):
        if claim.is_exclusive and (claim.holder, claim.subject) not in renewed:
            if not _terms([claim]) <= won and _rival(claim, theirs):
                _demote(hub, claim)
            else:
                held.append(claim)
    # A claim that has run out goes at once, or a clone that first sees it later would time it anew.
    has_expired = len(settled) + len(theirs) < len(shared)
    if _says_the_same(settled, [*wanted, *held]) and not has_expired:
        return
    if not may_leave(hub, told := [*theirs, *wanted, *held]):
        # One that the gate would refuse, such as a file named after a key, holds on this clone only.
        held = [claim for claim in held if may_leave(hub, _without_why(claim))]
        if _says_the_same(settled, [*wanted, *held]) and not has_expired:
            return
        told = [*theirs, *wanted, *held]
        told = told if may_leave(hub, told) else [*map(_without_why, told)]
    shared_claims.write(hub, refs, tip, told)


def _says_the_same(settled: list[Claim], current: list[Claim]) -> bool:
    """Whether the ref can stay. It may lack a reason, but not hold one that no claim here gives."""
    reasons = {"", *(claim.why for claim in current)}
    return _terms(settled) == _terms(current) and all(claim.why in reasons for claim in settled)


def _without_why(claim: Claim) -> Claim:
    return msgspec.structs.replace(claim, why="")


def _terms(found: list[Claim]) -> set[tuple[str, str, int]]:
    return {(claim.holder, claim.subject, claim.until) for claim in found}


def _rival(claim: Claim, held: Sequence[Claim]) -> Claim | None:
    others = (each for each in held if each.is_exclusive and each.holder != claim.holder)
    return next((each for each in others if subjects.overlap(each.subject, claim.subject)), None)


def _demote(hub: Hub, claim: Claim) -> None:
    """Make it an intent: it was made without the remote, and another clone has the file."""
    with hub.lock(holders.LOCK):
        holder = Holder(claim.holder, files.read_record(hub.records("claims", claim.holder)))
        holder.claims[claim.subject] = [claim.since, claim.until, claim.why, False]
        holder.save(hub)


def mirror_others(hub: Hub, theirs: list[Claim], machines: dict[str, str]) -> None:
    """Store other clones' claims as this clone's own are, where the hooks look."""
    found: dict[str, Holder] = {}
    for claim in sorted(theirs, key=lambda claim: claim.is_exclusive):
        record = {
            "clone": claim.clone,
            "folder": claim.folder,
            "machine": machines.get(claim.clone) or claim.clone,
        }
        holder = found.setdefault(claim.holder, Holder(claim.holder, record))
        holder.claims[claim.subject] = [claim.since, claim.until, claim.why, claim.is_exclusive]
    with hub.lock(holders.LOCK):
        before = {holder.address: holder for holder in holders.load_all(hub)}
        for address in before.keys() | found.keys() - {""}:
            old, new = before.get(address), found.get(address) or Holder(address, {})
            if (old is None or old.machine) and (old is None or vars(old) != vars(new)):
                new.save(hub)
