"""Keeping a pull request out of the scan until it asks something new."""

import time

from hub_checks.adapters.forges.values import Ref
from hub_checks.base.errors import HubError
from hub_checks.base.hub import Hub
from hub_checks.base.records.reviews import PARKED, Parked
from hub_checks.scanner.display import one_line

from . import audit_log


def parked(hub: Hub) -> dict[str, Parked]:
    return PARKED.at(hub).read_or_empty()


def park(hub: Hub, ref: Ref, why: str) -> None:
    with PARKED.at(hub).edit() as rows:
        rows[str(ref)] = Parked(time.strftime("%Y-%m-%d"), one_line(why, 200))
    audit_log.add(hub, f"parked {ref}")


def unpark(hub: Hub, ref: Ref) -> None:
    with PARKED.at(hub).edit() as rows:
        if not rows.pop(str(ref), None):
            raise HubError(f"{ref} is not parked", next_step="bin/hub comms park lists what is")
    audit_log.add(hub, f"unparked {ref}")
