"""`bin/sync --accept` and `--restore`, which only the owner may run."""

import argparse

from hub_checks.adapters.system import owner
from hub_checks.base.hub import Hub
from hub_checks.base.text import first
from hub_checks.features.sync import rewrites, syncing
from hub_checks.features.sync.gates import content, dropped
from hub_checks.scanner.display import safe

from . import incoming_code
from .new_runtime import hand_over_to_setup
from .output import write
from .sync import show_outcome

ACCEPT = "accept code from another clone"
RESTORE = "restore what the remote dropped"
SHOWN_COMMITS = 20


def run(hub: Hub, args: argparse.Namespace) -> int:
    return _accept(hub, args) if args.action == "accept" else _restore(hub, args)


def _accept(hub: Hub, args: argparse.Namespace) -> int:
    owner.require_terminal(ACCEPT)
    before = syncing.sync(hub, wait=True)
    if isinstance(before.error, rewrites.Rewritten) and before.error.theirs:
        following = rewrites.plan_to_follow(hub, before.error)
        incoming_code.show_diff(hub, before.error.ours, following.tree)
        owner.confirm(
            ACCEPT, "The remote's history was rewritten. Follow it, with these changes to your files?"
        )
        write(f"This clone's old history stays here as {rewrites.follow(hub, before.error, following)}.")
        show_outcome(hub, args, syncing.sync(hub, wait=True))
        hand_over_to_setup(hub)
    if not before.waiting:
        return show_outcome(hub, args, before)
    after = syncing.sync(hub, wait=True, accepted=incoming_code.confirm(hub, ACCEPT, before.waiting))
    received = after.received
    if after.too_big and content.BIG_FILES in before.waiting:
        after = syncing.sync(hub, wait=True)
        after.received += received
    code = show_outcome(hub, args, after)
    return hand_over_to_setup(hub) if received else code


def _restore(hub: Hub, args: argparse.Namespace) -> int:
    owner.require_terminal(RESTORE)
    before = syncing.sync(hub, wait=True)
    if not isinstance(before.error, rewrites.Rewritten):
        return show_outcome(hub, args, before)
    write(safe("\n".join(first(rewrites.describe(hub, before.error), SHOWN_COMMITS))))
    owner.confirm(RESTORE, "The remote dropped these commits. Send them back? That would undo a purge.")
    with dropped.restoring(hub, before.error.dropped):
        return show_outcome(hub, args, syncing.sync(hub, wait=True))
