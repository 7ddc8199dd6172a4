"""`bin/brain index` and `bin/brain status`."""

import argparse
import os

from hub_checks.base.hub import Hub
from hub_checks.features.search import index, models
from hub_checks.features.search.tables import NOTES

from . import output


def run(hub: Hub, args: argparse.Namespace) -> int:
    if args.action == "index":
        if args.full:
            NOTES.discard(hub)
        if args.background:
            os.nice(10)
        try:
            # The status below refreshes the keywords too, which is all that --keyword asks for.
            if not args.keyword:
                index.index_keywords(hub)
                index.embed_missing(hub, wait=not args.background)
        except models.Unavailable as error:
            output.warn(f"indexed by keyword only: {error}")
    status = index.status(hub, refresh=args.action == "index")
    counts = ", ".join(f"{status[key]} {key}" for key in ("files", "sections", "embedded", "stale"))
    lines = [
        f"{counts}; model {status['model']}; {status['db']}",
        *(f"not indexed: {problem}" for problem in status["unreadable"]),
        *(f"nothing matches {pattern} in brain.paths" for pattern in status["unmatched"]),
    ]
    output.show(args, status, "\n".join(lines))
    return 0
