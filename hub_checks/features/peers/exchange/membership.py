"""Whether a report comes from a clone of this hub.

A hub of the oldest release writes to any remote that it is given, and does not say which hub it is.
"""

import contextlib

from hub_checks.adapters.system import known_hubs
from hub_checks.base import config, files, git
from hub_checks.base.hub import Hub
from hub_checks.base.records.wire import Report
from hub_checks.features.sync.gates.destination import HUB_ID


def is_member(hub: Hub, clone: str, report: Report) -> bool:
    own_id = config.require(hub).id
    if report.hub is not None:
        return report.hub == own_id
    for known in known_hubs.present():
        if known["id"] == clone:
            with contextlib.suppress(OSError, files.Unreadable):
                return own_id in HUB_ID.findall(files.read_text(f"{known['root']}/{config.FILE}"))
    # A clone's journal and ledger files are named after it.
    return any(clone in path for path in git.paths(hub.root, "ls-files"))
