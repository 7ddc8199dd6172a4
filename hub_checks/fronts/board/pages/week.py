"""Cost and hours by folder and week, the budgets, and a night's work."""

import datetime
from collections import defaultdict

from hub_checks.base.errors import HubError
from hub_checks.features.usage import budgets, report, rows, silent_clones
from hub_checks.features.usage.hours import sheets, timesheet
from hub_checks.features.usage.totals import Use
from hub_checks.flows import totals

from .. import charts, night
from ..visit import Visit

WEEKS = 8


def values(visit: Visit) -> dict[str, object]:
    hub, today = visit.hub, datetime.date.today()
    weeks = [str(today - datetime.timedelta(today.weekday() + 7 * back)) for back in reversed(range(WEEKS))]
    # It may be tomorrow already where another clone is.
    days = weeks[0], str(today + datetime.timedelta(1))
    problems = [*totals.catch_up(hub, with_other_hubs=False), *silent_clones.warnings(hub, *days)]
    costs, minutes = defaultdict[charts.Cell, float](float), defaultdict[charts.Cell, float](float)
    uses: list[Use] = []
    try:
        uses = report.visible(visit.viewer, report.of_all_clones(hub, *days))
    except HubError as error:
        problems.append(str(error))
    for use in uses:
        costs[_week_of(use.day, weeks), use.folder] += use.cost_usd or 0
    if unknown := sorted({use.unknown for use in uses if use.unknown}):
        problems.append(f"The cost is higher than shown: {'; '.join(unknown[:3])}.")
    for row in timesheet.between(visit.viewer, *days):
        minutes[_week_of(row.day, weeks), row.folder] += row.minutes
    shades = charts.shades([costs, minutes])
    return {
        "cost": charts.stacked(weeks, costs, shades, rows.dollars),
        "hours": charts.stacked(weeks, minutes, shades, lambda count: sheets.as_clock(round(count))),
        "notes": (rows.ESTIMATE, timesheet.METHOD),
        "budgets": budgets.visible(visit.viewer),
        "night": night.of(visit, visit.field("night")),
        "most_events": night.MOST_EVENTS,
        "problems": problems,
    }


def _week_of(day: str, weeks: list[str]) -> str:
    return max((week for week in weeks if week <= day), default=weeks[0])
