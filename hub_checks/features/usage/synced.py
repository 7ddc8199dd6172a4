"""Tokens and dollars as daily totals that every clone has.

Two clones may have read one transcript. So for each session and day in UTC, only the fullest account counts.
"""

import datetime
from collections import defaultdict
from collections.abc import Iterable
from typing import Annotated

import msgspec

from hub_checks.base.clock import DAY
from hub_checks.base.hub import Hub
from hub_checks.model.sessions.activity import month_of

from . import clone_files
from .clone_files import Table
from .totals import Use

Count = Annotated[int, msgspec.Meta(ge=0)]


class Total(msgspec.Struct, kw_only=True):
    """What one session used of one model in a day. `session` is the key of its id, and `start` is in UTC."""

    day: datetime.date
    start: Annotated[datetime.datetime, msgspec.Meta(tz=True)]
    session: str
    folder: str
    order: str = ""
    team: str = ""
    model: str = ""
    host: str = ""
    input: Count
    cached: Count
    output: Count
    cost_usd: Annotated[float, msgspec.Meta(ge=0, le=1e12)] | None = None
    unknown: str | None = None


TOKENS = Table("tokens", Total, lambda row: row.start.date())


def with_other_clones(hub: Hub, own: list[Use], first_day: str, last_day: str = "9999-01-01") -> list[Use]:
    """Every clone's use on those days, the same on each clone. `own` must reach two days further each way.

    A row is a day's total, and its `at` is when that began. Raises UnknownError if a file is damaged.
    """
    fresh, found = _by_month(hub, own), list[Total]()
    for month in clone_files.around([*clone_files.months(hub), *fresh], first_day, last_day):
        found += _of_every_clone(hub, month, fresh[month])
    return [_as_use(total) for total in found if first_day <= str(total.day) <= last_day]


def write(hub: Hub, month: str, own: list[Use]) -> None:
    """Bring this clone's files of a month in UTC up to date with what it used then."""
    TOKENS.write(hub, month, _own(hub, month, _by_month(hub, own)[month]))


def of_month(hub: Hub, own: list[Use], month: str) -> list[Use]:
    """Every clone's use in a month in UTC, given this clone's."""
    return list(map(_as_use, _of_every_clone(hub, month, _by_month(hub, own)[month])))


def _of_every_clone(hub: Hub, month: str, fresh: list[Total]) -> list[Total]:
    own_id = hub.clone_id()
    return _fullest(
        _own(hub, month, fresh) if clone == own_id else TOKENS.read(hub, month, clone)
        for clone in sorted({*TOKENS.clones(hub, month), own_id})
    )


def _own(hub: Hub, month: str, fresh: list[Total]) -> list[Total]:
    """This clone's month, with what it has written down earlier and since lost the counts for."""
    nameless = clone_files.key(hub.clone_id())
    earlier = [total for total in TOKENS.read_own(hub, month) if total.session != nameless and _tokens(total)]
    return _fullest([fresh, earlier])


def _fullest(accounts: Iterable[list[Total]]) -> list[Total]:
    """Among equals, the first account counts."""
    best: dict[tuple[datetime.date, str], list[Total]] = {}
    for account in accounts:
        parts = defaultdict(list)
        for total in account:
            parts[total.start.date(), total.session].append(total)
        for name, totals in parts.items():
            if name not in best or _fullness(totals) > _fullness(best[name]):
                best[name] = totals
    return [total for name in sorted(best) for total in best[name]]


def _fullness(totals: list[Total]) -> tuple[int, int]:
    priced = [total for total in totals if total.cost_usd is not None]
    return sum(map(_tokens, totals)), sum(map(_tokens, priced))


def _tokens(total: Total) -> int:
    return total.input + total.cached + total.output


def _by_month(hub: Hub, own: list[Use]) -> dict[str, list[Total]]:
    groups: dict[tuple[object, ...], list[Use]] = defaultdict(list)
    for use in sorted(own, key=lambda use: use[:8]):
        groups[use.at // DAY, *use[1:8], use.cost_usd is None, use.unknown].append(use)
    months: dict[str, list[Total]] = defaultdict(list)
    own_id = hub.clone_id()
    for uses in groups.values():
        first = uses[0]
        total = Total(
            day=datetime.date.fromisoformat(first.day),
            start=datetime.datetime.fromtimestamp(int(first.at), datetime.UTC),
            # Counts from before sessions were told apart can be in no other clone.
            session=clone_files.key(first.session or own_id),
            folder=first.folder,
            order=first.order,
            team=first.team,
            model=first.model,
            host=first.host,
            input=sum(use.input for use in uses),
            cached=sum(use.cached for use in uses),
            output=sum(use.output for use in uses),
            cost_usd=None if first.cost_usd is None else round(sum(use.cost_usd or 0 for use in uses), 6),
            unknown=first.unknown,
        )
        months[month_of(first.at)].append(total)
    return months


def _as_use(total: Total) -> Use:
    fields = msgspec.structs.asdict(total)
    fields["at"], fields["day"] = int(fields.pop("start").timestamp()), str(total.day)
    return Use(**fields)
