import argparse
import os

from hub_checks.adapters.walls import reach
from hub_checks.base.errors import UsageError
from hub_checks.base.hub import Hub
from hub_checks.flows.reports import drafts, page, period, template
from hub_checks.flows.reports.document import client_viewer
from hub_checks.flows.reports.report import Report

from . import documents
from .output import aside, show

EXAMPLE = "bin/hub report --week last --hours"


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--days", type=int, metavar="N", help="the last N days, with today (default: 7)")
    add(
        "--week",
        nargs="?",
        const="this",
        metavar="WHICH",
        help="Monday to Sunday: this, last, or a day in it",
    )
    add("--since", metavar="DAY", help="the first day: 2027-01-04, yesterday, 2026-12")
    add("--until", metavar="DAY", help="the last day (default: today)")
    add("--hours", action="store_true", help="add the hours worked")
    add("--page", metavar="FILE", help="only make the page again, from a draft that you have edited")
    add("--template", action="store_true", help=f"only copy the template to {template.OWN_TEMPLATE}, to edit")
    documents.configure(parser, "both, in reports/")


def run(hub: Hub, args: argparse.Namespace) -> int:
    if args.template:
        state = "Wrote" if template.copy_into(hub) else "This hub has"
        path = hub.path(template.OWN_TEMPLATE)
        show(args, {"files": [path]}, f"{state} {path}. Reports follow it, and updates leave it alone.")
        return 0
    if args.page:
        return _make_page(hub, args)
    days, viewer = period.chosen(hub, args.days, args.week, args.since, args.until), client_viewer(hub)
    path = args.output and documents.output_path(hub, args)
    made = documents.make(hub, args, lambda: Report(viewer, days, args.hours))
    if args.output:
        if path:
            documents.write_one(hub, path, made.text)
        return documents.finish(args, made, [path] if path else [])
    stem = hub.path(drafts.DIRECTORY, f"report-{days.first}-to-{days.last}")
    paths = _save(hub, args, stem, {".md": made.text, ".html": page.render(hub, made.text)})
    return documents.finish(args, made, paths)


def _make_page(hub: Hub, args: argparse.Namespace) -> int:
    stem, suffix = os.path.splitext(draft := os.path.abspath(os.path.expanduser(args.page)))
    if suffix.lower() != ".md" or args.output:
        raise UsageError("--page takes a draft's .md file and no --output; the page goes beside the draft")
    text, notices = drafts.read(hub, draft)
    reach.require_writable(f"{stem}.html")
    paths = _save(hub, args, stem, {".html": page.render(hub, text)})
    show(args, {"files": paths}, f"Wrote {paths[0]}.")
    for notice in notices:
        aside(notice)
    return 0


def _save(hub: Hub, args: argparse.Namespace, stem: str, texts: dict[str, str]) -> list[str]:
    used = drafts.save(hub, stem, texts, args.force)
    if used != stem:
        aside(f"Kept {os.path.basename(stem)} as it is, since it was edited or not written here.")
    return [used + suffix for suffix in texts]
