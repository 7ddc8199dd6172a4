"""Exclusive claims. All clones' stand in one ref, whose replacement is what decides the winner."""

from collections.abc import Sequence

from hub_checks.base import schema
from hub_checks.base.errors import HubError
from hub_checks.base.hub import Hub
from hub_checks.base.records.claims import Holder
from hub_checks.base.records.wire import Claim
from hub_checks.features.peers.claims import holders
from hub_checks.model import subjects

from . import shared_claims
from .refs import Refs, may_leave
from .shared_claims import Copy


class Taken(HubError):
    def __init__(self, subject: str, rival: Claim) -> None:
        super().__init__(subject, subject=subject)
        self.rival = rival


def own_claims(hub: Hub) -> list[Claim]:
    """The claims and intents of this clone's live holders."""
    own = hub.clone_id()
    return [
        Claim(holder.address, own, holder.folder, subject, int(since), int(until), why, is_exclusive)
        for holder in holders.load_all(hub)
        if not holder.machine and holder.clone == own and holders.is_current(hub, holder)
        for subject, (since, until, why, is_exclusive) in holder.unexpired().items()
    ]


def refuse_overlap(wanted: Sequence[Claim], held: Sequence[Claim]) -> None:
    for claim in wanted:
        if rival := _rival(claim, held):
            raise Taken(claim.subject, rival)


def settle(
    copy: Copy, refs: Refs, tips: dict[str, str], own: list[Claim], wanted: Sequence[Claim] = ()
) -> None:
    """Make the ref hold the exclusive ones of this clone's `own` claims, and `wanted`.

    One that has lost to another clone's becomes an intent, in `own` too.
    """
    refs.insist(shared_claims.REF, tips, lambda tip: _settle_once(copy, refs, tip, own, wanted))


def _settle_once(copy: Copy, refs: Refs, tip: str | None, own: list[Claim], wanted: Sequence[Claim]) -> None:
    hub, clone = copy.hub, copy.hub.clone_id()
    shared, others = copy.read(refs, tip), copy.of_others()
    settled = [claim for claim in shared if claim.clone == clone]
    theirs = [written for written, _ in others]
    refuse_overlap(wanted, [timed for _, timed in others])
    renewed, won = {(claim.holder, claim.subject) for claim in wanted}, _terms(settled)
    held = []
    for claim in own:
        if claim.is_exclusive and (claim.holder, claim.subject) not in renewed:
            if (claim.holder, claim.subject, claim.until) not in won and _rival(claim, theirs):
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
    copy.write(refs, tip, told)


def _says_the_same(settled: list[Claim], current: list[Claim]) -> bool:
    """Whether the ref can stay. It may lack a reason, but not hold one that no claim here gives."""
    reasons = {"", *(claim.why for claim in current)}
    return _terms(settled) == _terms(current) and all(claim.why in reasons for claim in settled)


def _without_why(claim: Claim) -> Claim:
    return schema.replace(claim, why="")


def _terms(found: list[Claim]) -> set[tuple[str, str, int]]:
    return {(claim.holder, claim.subject, claim.until) for claim in found}


def _rival(claim: Claim, held: Sequence[Claim]) -> Claim | None:
    others = (other for other in held if other.is_exclusive and other.holder != claim.holder)
    return next((other for other in others if subjects.overlap(other.subject, claim.subject)), None)


def _demote(hub: Hub, claim: Claim) -> None:
    """Make it an intent: it was made without the remote, and another clone has the file."""
    claim.is_exclusive = False
    with hub.lock(holders.LOCK):
        holder = holders.load(hub, claim.holder)
        if terms := holder.claims.get(claim.subject):
            holder.claims[claim.subject] = *terms[:3], False
            holders.save(hub, holder)


def mirror_others(hub: Hub, theirs: list[Claim], machines: dict[str, str], own: Sequence[Claim] = ()) -> None:
    """Store other clones' claims as this clone's own are, where the hooks look.

    No holder of this clone is replaced. Those of `own` need not be read again to know that.
    """
    found: dict[str, Holder] = {}
    for claim in sorted(theirs, key=lambda claim: claim.is_exclusive):
        if claim.holder not in found:
            machine = machines.get(claim.clone) or claim.clone
            found[claim.holder] = Holder(claim.holder, claim.clone, claim.folder, machine=machine)
        found[claim.holder].claims[claim.subject] = claim.since, claim.until, claim.why, claim.is_exclusive
    local = {claim.holder for claim in own}
    with hub.lock(holders.LOCK):
        before = {holder.address: holder for holder in holders.load_all(hub, besides=local)}
        for address in (before.keys() | found.keys()) - {"", *local}:
            old, new = before.get(address), found.get(address) or Holder(address)
            if old is None or (old.machine and old != new):
                holders.save(hub, new)
