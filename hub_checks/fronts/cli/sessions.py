import argparse

from .output import add_json_option
from .query_arguments import parse_around_query

EXAMPLE = 'bin/hub sessions search --folder app "why the retry test is flaky"'
RUN_IN = dict.fromkeys(("import", "list", "show"), "sessions_archive") | {"search": "sessions_search"}


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("action", choices=["import", "list", "show", "search"])
    add("query", nargs="*", metavar="TEXT", help="show: a session's id, or its start; search: any text")
    add("-n", type=int, metavar="N", help="how many sessions (default: 8 hits, or a list of 30)")
    add("--folder", default="", help="only that folder's sessions; `hub` means the main ones")
    add("--host", default="", help="only that client's sessions")
    add("--since", default="", metavar="DAY", help="only sessions from that day on: 2027-01-01, 7d")
    add("--until", default="", metavar="DAY", help="only sessions up to that day")
    add("--keyword", action="store_true", help="search: only ask the index, and look for no new sessions")
    add("--stdin", action="store_true", help="search: a query per line in, a JSON list per line out")
    add("--line", type=int, default=0, metavar="N", help="show: start at that line of the session")
    add("--full", action="store_true", help="show: leave nothing out")
    add_json_option(parser)


def parse(parser: argparse.ArgumentParser, words: list[str]) -> argparse.Namespace:
    args = parse_around_query(parser, words)
    if args.action == "show" and len(args.query) != 1:
        parser.error("show takes one session's id")
    if args.action == "search" and bool(args.query) == args.stdin:
        parser.error("search takes a query, or else --stdin")
    if args.action in ("import", "list") and args.query:
        parser.error(f"{args.action} does not take {args.query[0]}")
    if args.action in ("import", "show") and (args.folder or args.host or args.since or args.until):
        parser.error("--folder, --host, --since and --until are for list and search")
    if args.n is not None and args.n < 1:
        parser.error("-n takes a number from 1 up")
    return args
