"""Claiming files on purpose, and letting them go."""

import contextlib
import time

from hub_checks.base import config
from hub_checks.base.errors import HubError, UnknownError, UsageError
from hub_checks.base.hub import Hub
from hub_checks.base.records.claims import Holder
from hub_checks.base.records.wire import Claim
from hub_checks.model import subjects
from hub_checks.model.notes.privacy import Viewer
from hub_checks.model.sessions.caller import Caller
from hub_checks.scanner.display import safe
from hub_checks.scanner.file_labels import of_file
from hub_checks.scanner.scan import mask

from . import heard, mirror
from .claims import holders, notices, summaries
from .claims.holders import DEFAULT_MINUTES, LONGEST_MINUTES, Held
from .exchange import exclusive, rounds, shared_claims
from .exchange.refs import Declined
from .presence import roster

MOST_PATHS = 200


def claim(
    hub: Hub, caller: Caller, paths: list[str], why: str, is_exclusive: bool, minutes: int = DEFAULT_MINUTES
) -> str:
    """Claim all of the absolute `paths`, or none. A refusal names the holder."""
    config.refuse_newer_format(hub)
    if not 1 <= minutes <= LONGEST_MINUTES:
        raise UsageError(f"a claim lasts from 1 to {LONGEST_MINUTES} minutes; claim again to extend it")
    claimed, now = _subjects(hub, paths), int(time.time())
    # The name of a file such as db-password.txt says what a bare value beside it is.
    labels = [label for subject in claimed for label in of_file(subject.partition(":")[2], why)]
    why = summaries.summary(hub, mask(why, labels=labels)[0])
    wanted = [
        Claim(
            caller.address, hub.clone_id(), caller.folder, subject, now, now + 60 * minutes, why, is_exclusive
        )
        for subject in claimed
    ]
    for subject in claimed:
        if not caller.viewer.sees(owner := notices.hub_folder(subject)):
            raise HubError(caller.viewer.why_hidden(owner))
    roster.live_here(hub)  # Ends the sessions that no hook will, and so their claims.
    try:
        # An intent needs no winner, and so does not wait for the remote.
        with rounds.turn(hub) if is_exclusive else contextlib.nullcontext():
            exclusive.refuse_overlap(wanted, exclusive.own_claims(hub))
            if is_exclusive and mirror.has_remote(hub):
                _win(hub, caller, wanted)
            _store(hub, caller, wanted, is_exclusive)
    except exclusive.Taken as error:
        raise HubError(f"not claimed; {_describe_rival(hub, caller, error)}") from None
    except Declined as error:
        raise UnknownError(f"claimed on this clone only, since the others cannot be told: {error}") from None
    except UnknownError as error:
        _store(hub, caller, wanted, is_exclusive=False)
        raise UnknownError(
            f"unknown whether another clone has it ({error}); noted as an intent only"
        ) from None
    others = holders.covering(hub, caller.address, claimed)
    kind = "Claimed" if is_exclusive else "Noted"
    lines = [f"{kind} for {minutes} min: {', '.join(claimed)}"]
    return "\n".join(
        lines + [f"But {notices.describe(hub, caller.folder, *held)}" for held in others[: notices.SHOWN]]
    )


def release(hub: Hub, caller: Caller, paths: list[str]) -> str:
    """Give up claims. With no paths, everything that the caller holds."""
    wanted = _subjects(hub, paths) if paths else []
    with hub.lock(holders.LOCK):
        holder = holders.own(hub, caller.address, caller.session)
        gone = [
            subject
            for subject in holder.unexpired()
            if not wanted or not set(wanted).isdisjoint(subjects.with_parents(subject))
        ]
        holder.claims = {subject: terms for subject, terms in holder.claims.items() if subject not in gone}
        holders.save(hub, holder)
    text = f"Released {len(gone)} claim(s)." if gone else f"{caller.address} holds no such claim."
    if gone and shared_claims.Copy(hub).has_own():
        try:
            rounds.run(hub)
        except HubError as error:
            return f"{text} Other clones have not been told: {error}"
    return text


def listing(hub: Hub, viewer: Viewer) -> list[Held]:
    """The live claims that the viewer may see, the exclusive ones first."""
    roster.live_here(hub)
    found = [
        (subject, holder, terms)
        for holder in holders.load_all(hub)
        if holders.is_current(hub, holder) and viewer.sees(holder.folder)
        for subject, terms in holder.unexpired().items()
        if viewer.sees(notices.hub_folder(subject))
    ]
    return sorted(found, key=lambda held: (not held[2][3], held[0]))


def _subjects(hub: Hub, paths: list[str]) -> list[str]:
    if not 0 < len(paths) <= MOST_PATHS:
        raise UsageError(f"name from 1 to {MOST_PATHS} files; a directory covers all that is in it")
    found = {path: subjects.subject_of(hub, path) for path in paths}
    for path, subject in found.items():
        if subject is None or safe(subject) != subject:
            raise UsageError(safe(f"{path[:300]} is not in a git repo, or its name cannot be shared"))
    return list(filter(None, dict.fromkeys(found.values())))


def _win(hub: Hub, caller: Caller, wanted: list[Claim]) -> None:
    """Win the claims at the remote. If it takes no claims, they still hold on this clone."""
    try:
        rounds.run_locked(hub, wanted)
    except Declined:
        _store(hub, caller, wanted, is_exclusive=True)
        raise


def _store(hub: Hub, caller: Caller, wanted: list[Claim], is_exclusive: bool) -> None:
    with hub.lock(holders.LOCK):
        holder = holders.own(hub, caller.address, caller.session)
        held = holder.unexpired()
        for new in wanted:
            since, _, _, was_exclusive = held.get(new.subject, (new.since, 0, "", False))
            # A renewal that could not be shared leaves the claim as it was.
            if is_exclusive or not was_exclusive:
                holder.claims[new.subject] = since, new.until, new.why, is_exclusive
        holders.save(hub, holder)


def _describe_rival(hub: Hub, caller: Caller, error: exclusive.Taken) -> str:
    rival = error.rival
    if rival.clone in heard.strangers(hub):
        return f"{error.subject} is held by clone {rival.clone}, which is not known to be this hub's"
    holder = holders.load(hub, rival.holder) if rival.clone == hub.clone_id() else Holder(rival.holder)
    holder.folder = rival.folder
    return notices.describe(
        hub, caller.folder, rival.subject, holder, (rival.since, rival.until, rival.why, True)
    )
