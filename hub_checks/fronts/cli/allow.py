import argparse

from hub_checks.base.hub import Hub
from hub_checks.features.sync.gates import false_alarms
from hub_checks.scanner import allow_list

from .output import write

EXAMPLE = "bin/hub allow ops/ci-cd/STATE.md:12"


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "place", metavar="PATH:LINE", help="as the refusal gave it; line 0 is the file's name"
    )


def run(hub: Hub, args: argparse.Namespace) -> int:
    count = false_alarms.allow(hub, args.place)
    write(f"Allowed {count} value(s), by hash, in {allow_list.FILE}. The next sync sends what was held back.")
    return 0
