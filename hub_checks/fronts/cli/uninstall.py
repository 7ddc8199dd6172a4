import argparse

from hub_checks.adapters.system import owner
from hub_checks.base.hub import Hub
from hub_checks.flows.ending import purge
from hub_checks.flows.ending.uninstall import uninstall

from .output import write

EXAMPLE = "bin/hub uninstall --purge --dry-run"
PURGE = "purge this clone's data"
KEPT = "The hub's folder, with its notes, git gates and own Claude Code settings, stays; so do its secrets."


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--dry-run", action="store_true", help="say what would be removed")
    parser.add_argument(
        "--purge", action="store_true", help="also its teams, secrets and local data (owner only)"
    )


def run(hub: Hub, args: argparse.Namespace) -> int:
    if args.purge:
        return _purge(hub, args.dry_run)
    for line in uninstall(hub, args.dry_run):
        write(line)
    write(KEPT)
    return 0


def _purge(hub: Hub, dry_run: bool) -> int:
    if not dry_run:
        owner.require_terminal(PURGE)
    plan = purge.prepare(hub)
    write("\n".join([*plan.goes, "", "What stays:", *(f"  {line}" for line in plan.stays)]))
    if not dry_run:
        owner.confirm(PURGE, "\nThis cannot be undone.")
        for line in purge.carry_out(hub, plan):
            write(line)
    return 0
