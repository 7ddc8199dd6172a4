import argparse
import time

from hub_checks.base.errors import UsageError
from hub_checks.base.hub import Hub
from hub_checks.flows.reports import drafts
from hub_checks.flows.reports.document import client_viewer
from hub_checks.flows.reports.handover import Handover
from hub_checks.model.notes.privacy import Viewer

from . import documents

EXAMPLE = "bin/hub handover -o ~/acme-handover.md"


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--entries", type=int, default=10, metavar="N", help="journal entries per folder (default: 10)")
    add(
        "--with-private",
        action="store_true",
        help="include the private folders; needs an --output outside the hub",
    )
    documents.configure(parser, "reports/handover-DATE.md")


def run(hub: Hub, args: argparse.Namespace) -> int:
    if args.entries < 0:
        raise UsageError("--entries takes a number from 0 up")
    viewer = Viewer.of_caller(hub) if args.with_private else client_viewer(hub)
    path = documents.output_path(
        hub, args, hub.path(drafts.DIRECTORY, f"handover-{time.strftime('%Y-%m-%d')}.md")
    )
    if args.with_private and path and drafts.is_in_hub(hub, path):
        raise UsageError(
            "every session can read the hub, so with --with-private name a file outside it with -o"
        )
    made = documents.make(hub, args, lambda: Handover(viewer, min(args.entries, 10**9)))
    if path:
        documents.write_one(hub, path, made.text)
    return documents.finish(args, made, [path] if path else [])
