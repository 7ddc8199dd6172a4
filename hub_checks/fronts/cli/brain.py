from __future__ import annotations

import argparse
import json
import os
import sys
from collections.abc import Iterator

from hub_checks.base.errors import UsageError
from hub_checks.base.hub import Hub
from hub_checks.features.search import database, models
from hub_checks.model.notes import folders
from hub_checks.model.notes.folder_lookup import resolve_folder
from hub_checks.model.notes.privacy import Viewer

from .output import add_json_option, show

EXAMPLE = 'bin/brain search --since 2027-01-01 "what did the client decide about SMS"'
VALUE_OPTIONS = ("-n", "--in", "--folder", "--since", "--until")
FLAGS = ("--keyword", "--stdin", "--explain", "--json", "--full", "--background", "-h", "--help")


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("action", choices=["search", "index", "status"])
    add("query", nargs="*", help="any text")
    add("-n", type=int, default=8, metavar="N", help="how many hits (default: 8)")
    add("--in", dest="directory", default="", metavar="DIR", help="only files in that directory")
    add("--folder", default="", help="only that folder's notes and journal entries")
    add("--since", default="", metavar="YYYY-MM-DD", help="only notes of that day or later")
    add("--until", default="", metavar="YYYY-MM-DD", help="only notes of that day or earlier")
    add("--keyword", action="store_true", help="skip the model: much faster")
    add("--explain", action="store_true", help="show why each hit ranked")
    add("--stdin", action="store_true", help="a query per line in, a JSON list per line out")
    add("--full", action="store_true", help="index: start from nothing")
    add("--background", action="store_true", help=argparse.SUPPRESS)
    add_json_option(parser)


def parse(parser: argparse.ArgumentParser, words: list[str]) -> argparse.Namespace:
    """Whatever is not one of our options is query text, even if it starts with a dash."""
    options, text, remaining = [], list[str](), iter(words)
    for word in remaining:
        if word == "--":
            text += remaining
        elif word in VALUE_OPTIONS:
            options.append(f"{word}={next(remaining, '')}")
        elif (
            word in FLAGS
            or word.partition("=")[0] in VALUE_OPTIONS
            or (word[:2] == "-n" and word[2:].isdecimal())
        ):
            options.append(word)
        else:
            text.append(word)
    args = parser.parse_args([*options, *text[:1]])
    args.query = text[1:]
    if args.query and (args.action != "search" or args.stdin):
        parser.error("a query is only for search, and not with --stdin")
    return args


def run(hub: Hub, args: argparse.Namespace) -> int:
    if args.action == "search":
        return _search(hub, args)
    from hub_checks.features.search import index

    if args.action == "index":
        if args.full:
            database.discard(hub)
        if args.background:
            os.nice(10)
        try:
            # The status below refreshes the keywords too, which is all that --keyword asks for.
            if not args.keyword:
                index.index_keywords(hub)
                index.embed_missing(hub, wait=not args.background)
        except models.Unavailable as error:
            print(f"hub: indexed by keyword only: {error}", file=sys.stderr)
    status = index.status(hub, refresh=args.action == "index")
    counts = ", ".join(f"{status[key]} {key}" for key in ("files", "sections", "embedded", "stale"))
    lines = [
        f"{counts}; model {status['model']}; {status['db']}",
        *(f"not indexed: {problem}" for problem in status["unreadable"]),
        *(f"nothing matches {pattern} in brain.paths" for pattern in status["unmatched"]),
    ]
    show(args, status, "\n".join(lines))
    return 0


def _search(hub: Hub, args: argparse.Namespace) -> int:
    from hub_checks.features.search.scope import Scope
    from hub_checks.features.search.search import Searcher
    from hub_checks.features.search.snippets import as_text

    if not (args.query or args.stdin) or not 0 < args.n <= 1000:
        raise UsageError("give a query, and with -n a number from 1 to 1000")
    folder = args.folder and (
        folders.archived(hub, args.folder) or resolve_folder(hub, args.folder) or folders.ROOT
    )
    viewer = Viewer.of_caller(hub)
    searcher = Searcher(
        hub, Scope(viewer, _directory(hub, args.directory), folder, args.since, args.until), args.keyword
    )
    for text in _piped_queries() if args.stdin else [" ".join(args.query)]:
        hits = searcher.search(text, args.n, args.explain)
        if args.stdin:
            print(json.dumps(hits), flush=True)
        else:
            show(args, hits, "\n".join(map(as_text, hits)) or "No match.")
    if searcher.caveat:
        print(f"hub: {searcher.caveat}", file=sys.stderr)
    return 0


def _piped_queries() -> Iterator[str]:
    from hub_checks.base import streams
    from hub_checks.features.search.query import MAX_CHARACTERS

    for line, is_whole in streams.lines(sys.stdin.buffer, 4 * MAX_CHARACTERS):
        text = line.decode(errors="replace")
        if not is_whole or len(text) > MAX_CHARACTERS:
            print(f"hub: skipped a query of over {MAX_CHARACTERS} characters", file=sys.stderr)
            text = ""
        yield text


def _directory(hub: Hub, typed: str) -> str:
    """As the index spells it. It may be given from the hub's root, from here, or as a folder's name."""
    if not typed:
        return ""
    here = os.path.realpath(os.path.expanduser(typed))
    for path in (here, hub.path(typed)) if here.startswith(hub.root) else (hub.path(typed), here):
        if os.path.exists(path):
            return f"{os.path.realpath(path)}/".removeprefix(f"{hub.root}/").rstrip("/")
    return resolve_folder(hub, typed) or ""
