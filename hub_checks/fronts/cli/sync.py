import argparse

from hub_checks.base import git, objects
from hub_checks.base.hub import Hub
from hub_checks.base.text import named
from hub_checks.features.orders import queries
from hub_checks.features.sync import commit, remote, syncing
from hub_checks.features.sync.outcome import Outcome
from hub_checks.features.usage import due
from hub_checks.model import open_alerts
from hub_checks.model.notes import folders
from hub_checks.model.notes.privacy import Viewer
from hub_checks.model.sessions import registry
from hub_checks.scanner.display import safe

from . import commands
from .output import add_json_option, show, write

EXAMPLE = "bin/sync --yes"
RUN_IN = {"accept": "sync_as_owner", "restore": "sync_as_owner"}


def configure(parser: argparse.ArgumentParser) -> None:
    mode = parser.add_mutually_exclusive_group()
    mode.add_argument("--yes", action="store_true", help="commit, merge and push now")
    mode.add_argument("--auto", action="store_true", help="the same, unless it is turned off or git is busy")
    mode.add_argument(
        "--accept",
        dest="action",
        action="store_const",
        const="accept",
        help="review and install incoming code (owner only)",
    )
    mode.add_argument(
        "--restore",
        dest="action",
        action="store_const",
        const="restore",
        help="send back what a force-push dropped from the remote (owner only)",
    )
    mode.add_argument(
        "--undo-removal", action="store_true", help="bring back notes that were deleted by accident"
    )
    mode.add_argument("--confirm-removal", action="store_true", help="let that deletion reach every clone")
    add_json_option(parser)


def run(hub: Hub, args: argparse.Namespace) -> int:
    if args.undo_removal or args.confirm_removal:
        paths = commit.settle_removal(hub, is_meant=args.confirm_removal)
        viewer = Viewer.of_caller(hub)
        shown = [path for path in paths if viewer.sees(folders.owning(path))]
        if shown and not args.json:
            done = "Confirmed the removal of" if args.confirm_removal else "Restored"
            write(safe(f"{done} {named(shown)}."))
        return show_outcome(hub, args, syncing.sync(hub, wait=True))
    if args.yes or args.auto:
        # So that other clones hear of it in this sync.
        queries.release_abandoned(hub)
        if due.is_due(hub, is_automatic=args.auto):
            commands.module("sync_totals").publish(hub)
        outcome = syncing.sync_if_automatic(hub, wait=False) if args.auto else syncing.sync(hub, wait=True)
        # A session that has long been idle fires no hook that would fetch its messages.
        if not outcome.error and registry.live(hub):
            from hub_checks.features.peers.exchange.rounds import run_if_needed

            run_if_needed(hub)
        return show_outcome(hub, args, outcome)
    return _review(hub, args)


def show_outcome(hub: Hub, args: argparse.Namespace, outcome: Outcome) -> int:
    viewer = Viewer.of_caller(hub)
    shown = outcome.seen_by(viewer)
    details = shown.details()
    text = outcome.line(viewer) if len(details) < 2 else "\n  ".join([f"{outcome.status}:", *details])
    data = {"status": outcome.status, "details": details, "waiting": list(map(safe, shown.waiting))}
    show(args, data, text)
    return int(outcome.status in ("refused", "failed") or (outcome.status == "skipped" and not args.auto))


def _review(hub: Hub, args: argparse.Namespace) -> int:
    """Show what a sync would send. It changes nothing, and does not use the network."""
    head, pending, target = git.head(hub.root), commit.list_pending(hub, []), remote.find(hub)
    changes = commit.vet(hub, head, pending)
    shown = Outcome(pending=pending, has_no_remote=target is None).seen_by(Viewer.of_caller(hub))
    tree = objects.edit_tree(hub.root, head, {path: changes[path][1] for path in shown.pending.changed})
    stat = git.run(hub.root, "diff-tree", "-r", "--stat=110", head or objects.empty_tree(hub.root), tree)
    tip = target.tip() if target else None
    unpushed = (
        int(git.run(hub.root, "rev-list", "--count", head, *([f"^{tip}"] if tip else []))) if head else 0
    )
    notes = shown.details()
    notes += [alert.text for alert in open_alerts.by_feature(Viewer.of_caller(hub)).get("incoming", [])]
    lines = [
        safe(stat) or "Nothing to commit.",
        f"{unpushed} commit(s) not pushed.",
        *notes,
        "To sync: bin/sync --yes",
    ]
    show(args, {"changed": shown.pending.changed, "unpushed": unpushed, "details": notes}, "\n".join(lines))
    return 0
