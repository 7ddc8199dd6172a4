"""`bin/brain search`."""

import argparse
import os

from hub_checks.base.errors import UsageError
from hub_checks.base.hub import Hub
from hub_checks.features.search.search import Warm
from hub_checks.flows.operations.search import search
from hub_checks.model.index.query import MAX_CHARACTERS
from hub_checks.model.notes.folder_lookup import resolve_folder

from . import output
from .calls import call_from_shell
from .query_arguments import piped_queries


def run(hub: Hub, args: argparse.Namespace) -> int:
    if not (args.query or args.stdin) or not 0 < args.n <= 1000:
        raise UsageError("give a query, and with -n a number from 1 to 1000")
    call, directory = call_from_shell(hub), _directory(hub, args.directory)
    call.warm, by_keyword, caveat = Warm(), args.keyword, ""
    for query in piped_queries(MAX_CHARACTERS) if args.stdin else [" ".join(args.query)]:
        found = search(
            call,
            query,
            args.folder,
            args.since,
            args.until,
            args.n,
            directory=directory,
            by_keyword=by_keyword,
            explain=args.explain,
            names_root=False,
        )
        # A model that could not be loaded is not tried again for each query.
        by_keyword, caveat = found.is_by_keyword, found.caveat or caveat
        if args.stdin:
            output.write_json(found.hits)
        else:
            output.show(args, found.hits, found.text)
    if caveat:
        output.warn(caveat)
    return 0


def _directory(hub: Hub, typed: str) -> str:
    """Spell a directory as the index does. It may start at the root or here, or name a folder."""
    if not typed:
        return ""
    here = os.path.realpath(os.path.expanduser(typed))
    for path in (here, hub.path(typed)) if here.startswith(hub.root) else (hub.path(typed), here):
        if os.path.exists(path):
            return f"{os.path.realpath(path)}/".removeprefix(f"{hub.root}/").rstrip("/")
    return resolve_folder(hub, typed) or ""
