import argparse

from hub_checks.adapters.system import ssh
from hub_checks.base.hub import Hub

EXAMPLE = "bin/remote grep -c 'timed out' logs/app.log\n         bin/remote 'df -h | tail -1'"


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "command",
        nargs="+",
        metavar="CMD",
        help="several words arrive as they are; a single one is a line for the box's shell",
    )


def parse(parser: argparse.ArgumentParser, words: list[str]) -> argparse.Namespace:
    """Parse the arguments. From the command's first word on, everything is the command's."""
    command = words[1:] if words[:1] == ["--"] else words
    if not "".join(command).strip():
        parser.error("give a command to run")
    if words[0].startswith("-") and words[0] != "--":
        parser.parse_args([words[0], "CMD"])
    return argparse.Namespace(command=command)


def run(hub: Hub, args: argparse.Namespace) -> int:
    ssh.hand_over(hub, args.command)
