import argparse
import contextlib
import os

from hub_checks.base.hub import Hub
from hub_checks.features.history import intake
from hub_checks.features.peers.exchange.rounds import run_if_needed
from hub_checks.features.peers.messages import post
from hub_checks.features.peers.presence import abandoned, roster
from hub_checks.features.search import index, models
from hub_checks.features.sync import syncing
from hub_checks.features.undo import upkeep
from hub_checks.flows.sessions import finish
from hub_checks.model.sessions import registry

from .output import warn, write

EXAMPLE = "bin/hub finish"
EMBEDDING_SECONDS = 120


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--started", metavar="ID", help="for hooks: first end the session that it replaced")


def run(hub: Hub, args: argparse.Namespace) -> int:
    registry.retire_dead(hub)
    if args.started and (session := registry.find(hub, args.started)):
        abandoned.end_replaced(hub, session)
    roster.live_here(hub)
    # An ended session's messages pass to another in its folder.
    post.wake_takers(hub)
    finish.finish_ended(hub)
    write("Every ended session is written up.")
    run_if_needed(hub)
    if os.environ.get("AGENT_AUTO_SYNC", "").strip().lower() not in ("0", "false", "no", "off"):
        write(syncing.sync_if_automatic(hub, wait=True).line())
    if caveat := intake.catch_up(hub):
        warn(caveat)
    upkeep.prune(hub)
    index.index_keywords(hub)
    with contextlib.suppress(models.Unavailable):  # The doctor and the next search say so.
        index.embed_missing(hub, wait=False, seconds=EMBEDDING_SECONDS)
    return 0
