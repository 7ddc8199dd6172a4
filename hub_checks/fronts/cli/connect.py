import argparse

from hub_checks.adapters import hosts
from hub_checks.adapters.hosts import connections, ties
from hub_checks.base import config
from hub_checks.base.errors import UsageError
from hub_checks.base.hub import Hub
from hub_checks.model.notes.folder_lookup import resolve_folder

from .output import add_json_option, show, write

EXAMPLE = "bin/hub connect codex gemini --checkout ~/code/infra"


def configure(parser: argparse.ArgumentParser) -> None:
    add_targets(parser)
    parser.add_argument("--folder", help="the checkout's folder, when several Code tables list it")
    parser.add_argument("--list", action="store_true", help="show the hosts and checkouts that are connected")
    add_json_option(parser)


def add_targets(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("hosts", nargs="*", metavar="HOST", help=", ".join(hosts.NAMES))
    parser.add_argument("--checkout", metavar="DIR", help="a client's checkout, with its linked worktrees")
    parser.add_argument("--browser", action="store_true", help="those hosts' browser tools, from Playwright")


def named_hosts(args: argparse.Namespace) -> list[str]:
    choices = ", ".join(hosts.NAMES)
    if args.browser and not args.hosts:
        raise UsageError(f"--browser goes with a host: {choices}")
    if not (args.hosts or args.checkout):
        raise UsageError(f"name a host ({choices}), or a checkout with --checkout DIR")
    for name in args.hosts:
        if name not in hosts.NAMES:
            raise UsageError(
                f"no host {name}",
                next_step=f"choose from {choices}. Any other CLI needs only bin/work --host",
            )
    return list(dict.fromkeys(args.hosts))


def run(hub: Hub, args: argparse.Namespace) -> int:
    if args.list or args.json:
        return _list(hub, args)
    names = named_hosts(args)
    folder = resolve_folder(hub, args.folder) if args.folder else None
    if args.folder and not (folder and args.checkout):
        raise UsageError("--folder takes a folder under projects/ or ops/, and goes with --checkout DIR")
    write(connect(hub, names, args.checkout, folder, args.browser))
    return 0


def connect(hub: Hub, names: list[str], checkout: str, folder: str | None, with_browser: bool = False) -> str:
    """Connect hosts, by default the hub's own, and tie a checkout. Returns what to say."""
    default = config.require(hub).agent.host
    row = ties.choose(hub, checkout, folder) if checkout else None
    if not (names or connections.connected(hub)) and default in hosts.NAMES:
        names = [default]
    lines = connections.connect(hub, names, with_browser) if names else []
    if row:
        lines.append(ties.tie(hub, checkout, *row))
        served = ", ".join(connections.connected(hub)) or "no host yet"
        lines.append(f"  Connected: {served}. To add one: bin/hub connect HOST")
    lines.append("Sessions that are open need a restart. bin/doctor shows when a host is ready.")
    return "\n".join(lines)


def _list(hub: Hub, args: argparse.Namespace) -> int:
    if args.hosts or args.checkout:
        raise UsageError("--list and --json only show what is connected", next_step="leave out the rest")
    names = connections.connected(hub)
    tied = [{key: tie[key] for key in ("path", "folder")} for tie in ties.tied(hub)]
    lines = [
        f"Hosts: {', '.join(names) or 'none'}",
        *("{path} is tied to {folder}".format(**tie) for tie in tied),
    ]
    show(args, {"hosts": names, "checkouts": tied}, "\n".join(lines))
    return 0
