import argparse
import getpass
import re
import sys
from typing import NoReturn

from hub_checks.adapters.keyring import audience, masked_run, secret_store
from hub_checks.base.errors import HubError, UsageError
from hub_checks.base.hub import Hub
from hub_checks.features.guard.credentials import view

from .output import add_json_option, show, write, write_exactly

EXAMPLE = """bin/secret --set grafana-token
         bin/secret run grafana-token=TOKEN -- sh -c 'curl -H "Authorization: Bearer $TOKEN" ...'"""
USAGE = """bin/secret NAME | --set NAME | --has NAME | --forget NAME | --list | --keys FILE
       bin/secret run NAME=VAR [NAME=VAR ...] -- CMD [ARG ...]"""
ACTIONS = {
    "set": "store a value from a hidden prompt, or from standard input",
    "has": "exit with 0 if it can be read, 1 if it is not set, 3 if that cannot be told",
    "forget": "delete it from the keyring",
    "list": "print the names",
    "keys": "show a credential file's keys and structure, without any value; - reads standard input",
}
GRANT = re.compile(rf"({secret_store.NAME.pattern})=([A-Za-z_][A-Za-z0-9_]*)")


def configure(parser: argparse.ArgumentParser) -> None:
    parser.usage = USAGE
    parser.add_argument("name", nargs="?", metavar="NAME", help="alone, prints the value for $(...)")
    group = parser.add_mutually_exclusive_group()
    for action, summary in ACTIONS.items():
        group.add_argument(f"--{action}", dest="action", action="store_const", const=action, help=summary)
    add_json_option(parser)


def parse(parser: argparse.ArgumentParser, words: list[str]) -> argparse.Namespace:
    """Parse the arguments. No error quotes an argument, as argparse's own would: it may be a value."""
    if words[:1] == ["run"]:
        return parser.parse_args(["--help"]) if words[1:2] in (["-h"], ["--help"]) else _parse_run(words[1:])
    parser.error = _refuse  # type: ignore[method-assign]
    args = parser.parse_args(words)
    if (args.name is None) != (args.action == "list"):
        _refuse()
    if args.json and args.action not in ("has", "list"):
        raise UsageError("--json goes with --has or --list")
    return args


def run(hub: Hub, args: argparse.Namespace) -> int:
    if args.action == "run":
        values = {name: secret_store.get(hub, name) for name in dict.fromkeys(args.grants.values())}
        return masked_run.run(args.command, args.grants, values)
    if args.action == "list":
        names = secret_store.names(hub)
        if names or args.json:
            show(args, names, "\n".join(names))
        return 0
    if args.action == "keys":
        write(view.of_file(args.name))
        return 0
    secret_store.check_name(args.name)
    if args.action == "set":
        secret_store.require_writable(hub)
        secret_store.store(hub, args.name, _read_value(hub, args.name))
        write(f"Stored {args.name}.")
    elif args.action == "forget":
        write(f"Forgot {args.name}." if secret_store.forget(hub, args.name) else f"{args.name} was not set.")
    elif args.action == "has" and args.json:
        is_set = secret_store.has(hub, args.name)
        show(args, {"name": args.name, "is_set": is_set}, "")
        return int(not is_set)
    elif args.action == "has":
        secret_store.get(hub, args.name)
    else:
        _print_value(hub, args.name)
    return 0


def _refuse(message: str = "") -> NoReturn:
    raise UsageError(
        "give one NAME, or --list; a value is never an argument, since --set NAME asks for it. "
        "See bin/secret --help"
    )


def _parse_run(words: list[str]) -> argparse.Namespace:
    end = words.index("--") if "--" in words else len(words)
    grants = {match[2]: match[1] for match in map(GRANT.fullmatch, words[:end]) if match}
    if not grants or len(grants) != end or not words[end + 1 :]:
        raise UsageError(
            "the form is: bin/secret run NAME=VAR [NAME=VAR ...] -- CMD, "
            "with the secret's name first and each variable once"
        )
    return argparse.Namespace(action="run", grants=grants, command=words[end + 1 :])


def _read_value(hub: Hub, name: str) -> str:
    if not sys.stdin.isatty():
        return secret_store.from_bytes(sys.stdin.buffer.read(secret_store.MAX_BYTES + 3))
    secret_store.has(hub, name)  # An unusable keyring is reported before the value is typed.
    try:
        return getpass.getpass(f"Value for {name} (hidden, one line): ")
    except EOFError:
        return ""


def _print_value(hub: Hub, name: str) -> None:
    if audience.reaches_agent(1):
        raise HubError(
            "the value could land in an agent's transcript",
            next_step=f"use: bin/secret run {name}=VAR -- CMD",
        )
    if sys.stdout.isatty():
        raise HubError(f"the value is for $(bin/secret {name}); to see it on the screen, add: | cat")
    write_exactly(secret_store.get(hub, name) + "\n")
