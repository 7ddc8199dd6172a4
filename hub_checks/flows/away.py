"""Going away, and coming back."""

import json
import os
import re
import time

from hub_checks.base import config, files
from hub_checks.base.errors import UsageError
from hub_checks.base.hub import Hub
from hub_checks.features.guard import grant
from hub_checks.features.orders import display
from hub_checks.features.orders.ledger import Ledger
from hub_checks.features.usage import report as usage
from hub_checks.model import approvals
from hub_checks.model.notes import journal
from hub_checks.model.notes.privacy import Viewer
from hub_checks.scanner.display import one_line, safe

SHOWN = 30


def sudo_line(hub: Hub, until: float, allows_bypass: bool, servers: list[str]) -> str:
    """The line that grants away mode. Nothing is granted until the owner runs it."""
    if not 0 < until - time.time() <= grant.MOST_SECONDS:
        raise UsageError("away mode must end in the future, and within 7 days")
    if not all(re.fullmatch(r"[\w.-]{1,100}", name) for name in servers):
        raise UsageError("name a tool server as its client does, such as --server linear")
    hub_id, switch = config.require(hub).id, os.path.join(grant.switch_directory(hub), os.urandom(8).hex())
    files.touch(switch)
    record = {"hub": hub_id, "until": int(until), "bypass": allows_bypass, "servers": servers}
    text = json.dumps({**record, "switch": files.signature(switch)})
    return grant.sudo_line(text, grant.path(hub_id))


def turn_off(hub: Hub) -> grant.Grant | None:
    """End away mode. Returns the grant that ends. A sudo line that was printed and never run is void too."""
    ended = grant.latest(hub)
    for name in files.list_names(grant.switch_directory(hub)):
        files.remove(os.path.join(grant.switch_directory(hub), name))
    return ended


def report(hub: Hub, viewer: Viewer, since: float) -> dict[str, list[str]]:
    ledger, problems = Ledger.read(hub), list[str]()
    records = ledger.records(viewer, since)
    entries = journal.entries_since(journal.newest_first(viewer, problems), since)
    written = [
        f"{entry.day} {entry.clock} UTC {entry.folder}: {one_line(entry.text, 160)}" for entry in entries
    ]
    return {
        "ledger": [
            safe(display.record_line(record, ("order", "title", "what", "branch"))) for record in records
        ],
        "journal": written[::-1],
        "tokens": usage.lines(hub, since),
        "problems": [*ledger.problems, *problems],
    }


def waiting(hub: Hub, viewer: Viewer) -> list[str]:
    return [f"{approval.id}  {approval.summary}" for approval in approvals.visible(viewer)]


def as_text(sections: dict[str, list[str]]) -> list[str]:
    lines = []
    for title, items in sections.items():
        shown = items if title == "waiting" else items[-SHOWN:]
        more = f", the last {SHOWN} of {len(items)}" if shown != items else ""
        if items:
            lines += ["", f"{title.title()}{more}:", *(f"  {item}" for item in shown)]
    return [*lines, "", "Settle them with: bin/hub approve" if sections["waiting"] else "Nothing is waiting."]
