"""What this clone remembers of pull requests, each kind in a table by `OWNER/REPO#NUMBER`."""

import contextlib
import time
from collections.abc import Iterator
from typing import Any

from hub_checks.base import files, logs
from hub_checks.base.errors import HubError
from hub_checks.base.hub import Hub
from hub_checks.scanner.display import one_line

from .names import Ref

PARKED, READ, RELOOKED, VERDICTS, POSTING, DRY_RUN = (
    "parked",
    "read",
    "relooked",
    "verdicts",
    "posting",
    "dry-run",
)


def read(hub: Hub, table: str) -> dict[str, Any]:
    return files.read_record(hub.records("github", f"{table}.json"))


@contextlib.contextmanager
def editing(hub: Hub, table: str) -> Iterator[dict[str, Any]]:
    with hub.lock(f"github-{table}"):
        rows = read(hub, table)
        yield rows
        if rows != read(hub, table):
            files.write_record(hub.records("github", f"{table}.json"), rows, durable=True)


def log(hub: Hub, text: str) -> None:
    logs.append(
        hub.records("logs", "github.log"), f"{time.strftime('%Y-%m-%d %H:%M:%S')} {one_line(text, 500)}\n"
    )


def park(hub: Hub, ref: Ref, why: str) -> None:
    with editing(hub, PARKED) as parked:
        parked[str(ref)] = {"since": time.strftime("%Y-%m-%d"), "why": one_line(why, 200)}
    log(hub, f"parked {ref}")


def unpark(hub: Hub, ref: Ref) -> None:
    with editing(hub, PARKED) as parked:
        if not parked.pop(str(ref), None):
            raise HubError(f"{ref} is not parked; bin/hub comms park lists what is")
    log(hub, f"unparked {ref}")
