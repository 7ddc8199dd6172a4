"""Claiming files, and releasing them."""

from collections.abc import Sequence
from typing import Annotated, Literal, TypedDict

from hub_checks.features.peers import claiming
from hub_checks.features.peers.claims import notices
from hub_checks.features.peers.claims.holders import DEFAULT_MINUTES
from hub_checks.features.peers.exchange import rounds
from hub_checks.features.peers.presence import roster
from hub_checks.model import subjects

from .call import About, Call, Result

Path = Annotated[str, About(least=1, most=subjects.LONGEST)]


class Claimed(Result):
    def __init__(self, holder: str, detail: str) -> None:
        super().__init__(detail)
        self.data: dict[str, str] = {"holder": holder, "detail": detail}


class ClaimRow(TypedDict):
    subject: str
    holder: str
    since: float
    until: float
    exclusive: bool


class Claims(Result):
    def __init__(self, rows: list[ClaimRow], lines: list[str], caveat: str) -> None:
        super().__init__("\n".join(lines) or "No claims.")
        self.data: list[ClaimRow] = rows
        self.caveat = caveat


def claim(
    call: Call,
    paths: Annotated[
        Sequence[Path], About("Files or directories, from your working directory", most=claiming.MOST_PATHS)
    ] = (),
    why: Annotated[str, About(most=1000)] = "",
    minutes: int = DEFAULT_MINUTES,
    mode: Annotated[
        Literal["exclusive", "intent", "release"],
        About("Default: exclusive. intent only warns. release with no paths frees all"),
    ] = "exclusive",
) -> Result:
    """Keep other sessions from editing files, for 60 minutes by default, or release them."""
    if mode == "release":
        return Result(claiming.release(call.hub, call.caller, call.paths(paths)))
    detail = claiming.claim(call.hub, call.caller, call.paths(paths), why, mode == "exclusive", minutes)
    return Claimed(call.caller.address, detail)


def list_claims(call: Call) -> Claims:
    rounds.refresh(call.hub)
    rows, lines = [], []
    for subject, holder, held in claiming.listing(call.hub, call.viewer):
        since, until, _, is_exclusive = held
        rows.append(
            ClaimRow(subject=subject, holder=holder.address, since=since, until=until, exclusive=is_exclusive)
        )
        lines.append(notices.describe(call.hub, call.caller.folder, subject, holder, held))
    return Claims(rows, lines, roster.caveat(call.hub))
