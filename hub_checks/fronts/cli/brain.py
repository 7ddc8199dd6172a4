import argparse

from .output import add_json_option
from .query_arguments import parse_around_query

EXAMPLE = 'bin/brain search --since 2027-01-01 "what did the client decide about SMS"'
RUN_IN = {
    "search": "brain_search",
    "index": "brain_index",
    "status": "brain_index",
    "recalled": "brain_recalled",
}


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("action", choices=["search", "index", "status", "recalled"])
    add("query", nargs="*", help="any text")
    add("-n", type=int, default=8, metavar="N", help="how many hits or recalled items (default: 8)")
    add("--in", dest="directory", default="", metavar="DIR", help="only files in that directory")
    add("--folder", default="", help="only that folder's notes and journal entries")
    add("--since", default="", metavar="DAY", help="only notes from that day on: 2027-01-01, yesterday, 7d")
    add("--until", default="", metavar="DAY", help="only notes up to that day")
    add("--keyword", action="store_true", help="skip the model: much faster")
    add("--explain", action="store_true", help="show why each hit ranked")
    add("--stdin", action="store_true", help="a query per line in, a JSON list per line out")
    add("--full", action="store_true", help="index: start from nothing")
    add("--background", action="store_true", help=argparse.SUPPRESS)
    add_json_option(parser)


def parse(parser: argparse.ArgumentParser, words: list[str]) -> argparse.Namespace:
    args = parse_around_query(parser, words)
    if args.query and (args.action != "search" or args.stdin):
        parser.error("a query is only for search, and not with --stdin")
    return args
