"""The client's report as it would be written now. Nothing is saved or sent."""

from hub_checks.flows.reports import page, period, screen
from hub_checks.flows.reports.document import client_viewer
from hub_checks.flows.reports.report import Report

from ..visit import Visit


def values(visit: Visit) -> dict[str, object]:
    hub = visit.hub
    days = period.chosen(hub, None, visit.field("week") or None, None, None)
    made = Report(client_viewer(hub), days, with_hours=bool(visit.field("hours")))
    return {
        "html": page.render(hub, made.text),
        "held": screen.held_for(visit.viewer, made.screen),
        "problems": [*dict.fromkeys(made.screen.problems), *made.notices],
    }
