"""`usage --all`: each hub's own figures, from its own runtime, and their total."""

import argparse
from collections import Counter

import msgspec

from hub_checks.adapters.system import known_hubs
from hub_checks.base.errors import UnknownError, UsageError
from hub_checks.base.hub import Hub
from hub_checks.features.usage import rows, spreadsheet
from hub_checks.features.usage.hours import sheets
from hub_checks.features.usage.hours.other_hubs import id_of
from hub_checks.features.usage.totals import Use
from hub_checks.flows import totals
from hub_checks.model.sessions.dirty_files import changed_at

from . import every_hub
from .every_hub import Outcome
from .list_hubs import require_person
from .output import aside, show, write

Data = dict[str, str | int | float | None]
NOT_UPDATED = "unknown, since this hub's version cannot tell; run bin/hub update there"


def run(args: argparse.Namespace, words: list[str], by: tuple[str, ...]) -> int:
    """`words` are the options that choose the days and the groups."""
    require_person()
    hubs = _one_clone_each()
    if args.hours:
        words = [*words, "--hours", "--alone"]
        # A hub that fails here fails below too, and says why.
        totals.catch_up_in([hub["root"] for hub in known_hubs.present()])
    outcomes = list(map(_explained, every_hub.outcomes(hubs, ["usage", *words, "--json"])))
    found = list(map(_rows, outcomes))
    if args.json:
        show(args, list(map(every_hub.as_data, outcomes)), "")
    elif args.csv:
        columns = sheets.Data.__struct_fields__ if args.hours else (*by, *rows.Row._fields[1:])
        named = [{"hub": one.name, **row} for one, data in zip(outcomes, found, strict=True) for row in data]
        write(spreadsheet.as_csv(["hub", *columns], named), end="")
        for outcome in (outcome for outcome in outcomes if outcome.error):
            aside(every_hub.as_text(outcome._replace(output="")))
    else:
        for outcome, data in zip(outcomes, found, strict=True):
            empty = "" if outcome.exit_code else "nothing is recorded"
            write(every_hub.as_text(outcome._replace(output=_table(args, data, by) if data else empty)))
        label = (
            "All hubs, as far as is known" if any(outcome.exit_code for outcome in outcomes) else "All hubs"
        )
        write(f"{label}: {_total(args, [row for data in found for row in data])}")
    return every_hub.exit_code(outcomes)


def _one_clone_each() -> list[dict[str, str]]:
    """Each clone shows its whole hub's figures. The one that last counted anything is the freshest."""

    def last_counted(hub: dict[str, str]) -> float:
        return changed_at(Hub(hub["root"]).records("usage.sqlite"))

    present = known_hubs.present()
    chosen = {id_of(Hub(hub["root"])): hub for hub in sorted(present, key=last_counted)}
    return [hub for hub in present if hub in chosen.values()]


def _explained(outcome: Outcome) -> Outcome:
    """The options were checked here, so a hub that refuses them is an older one."""
    if outcome.exit_code == UsageError.exit_code:
        return outcome._replace(exit_code=UnknownError.exit_code, error=NOT_UPDATED)
    return outcome


def _rows(outcome: Outcome) -> list[Data]:
    try:
        return msgspec.json.decode(outcome.output, type=list[Data])
    except ValueError:
        return []


def _table(args: argparse.Namespace, data: list[Data], by: tuple[str, ...]) -> str:
    if args.hours:
        return sheets.table(list(map(sheets.from_data, data)))
    return rows.table(_uses(data), by).removesuffix(rows.ESTIMATE).rstrip()


def _total(args: argparse.Namespace, data: list[Data]) -> str:
    if args.hours:
        minutes = Counter[str]()
        for row in map(sheets.from_data, data):
            minutes[row.person] += row.minutes
        people = ", ".join(f"{person} {sheets.as_clock(count)}" for person, count in sorted(minutes.items()))
        return f"{people or 'nothing is recorded'}\n\n{sheets.FOOTNOTE}"
    return f"{rows.summed(_uses(data)).in_words()}\n\n{rows.ESTIMATE}" if data else "nothing is recorded"


def _uses(data: list[Data]) -> list[Use]:
    """Rows that another runtime has printed. One from before there were prices has none."""
    found = []
    for row in data:
        place = [0, *(row.get(name, "") for name in rows.GROUPS), ""]
        counts = [row.get(name) or 0 for name in ("input", "cached", "output")]
        unpriced = row.get("unpriced", "a hub that is not updated has no prices")
        found += [[*place, *counts, row.get("cost_usd"), unpriced]] if any(counts) else []
        found += [[*place, 0, 0, 0, None, row["unknown"]]] if row.get("unknown") else []
    return msgspec.convert(found, list[Use])
