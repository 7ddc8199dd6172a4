"""`bin/monitor snooze`."""

import argparse

from hub_checks.base import config
from hub_checks.base.errors import UsageError
from hub_checks.base.hub import Hub
from hub_checks.features.monitors import snooze
from hub_checks.model.monitor_table import Table
from hub_checks.model.notes import typed_times
from hub_checks.model.notes.privacy import Viewer

from .output import show


def run(hub: Hub, args: argparse.Namespace) -> int:
    words = args.pytest_args[1:]
    if args.dry_run:
        raise UsageError("--dry-run is only for running monitors")
    if len(words) < 2:
        raise UsageError("say which monitor and until when, such as: bin/monitor snooze staging.sh 4h")
    config.require(hub)
    monitor, when = snooze.choose(Table(hub).states(Viewer.of_caller(hub)), words[0]), " ".join(words[1:])
    until = None if when == "off" else typed_times.parse(when)
    show(args, {"monitor": monitor.name, "until": until}, snooze.snooze(hub, monitor, until))
    return 0
