"""`bin/hub sessions search`."""

import argparse

from hub_checks.base.errors import UsageError
from hub_checks.base.hub import Hub
from hub_checks.features.history import display, queries, search
from hub_checks.flows.operations.past_sessions import scope_of
from hub_checks.model.index.query import MAX_CHARACTERS

from . import commands, output
from .calls import call_from_shell
from .query_arguments import piped_queries

HITS = 8


def run(hub: Hub, args: argparse.Namespace) -> int:
    if len(typed := " ".join(args.query)) > MAX_CHARACTERS:
        raise UsageError(f"a query has at most {MAX_CHARACTERS} characters")
    scope = scope_of(call_from_shell(hub), args.folder, args.host, args.since, args.until)
    if not args.keyword:
        # Loading the hosts' readers and the scanner takes longer than a search.
        commands.module("sessions_archive").catch_up(hub)
    for query in piped_queries(MAX_CHARACTERS) if args.stdin else [typed]:
        hits = search.search(scope, query, args.n or HITS)
        if args.stdin or args.json:
            output.write_json(list(map(display.hit_data, hits)))
        else:
            output.write("\n".join(map(display.hit_text, hits)) or queries.why_none(hub) or "No match.")
    return 0
