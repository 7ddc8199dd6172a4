"""Which files the journal has. Every prompt asks this, and few go on to read one."""

import os
import time

from hub_checks.base import files
from hub_checks.base.clock import day_of
from hub_checks.base.hub import Hub

# A folder that changed this lately can change again without getting a new time.
UNSETTLED_SECONDS = 3
# The last listing, under its folder's signature. A brief asks three times, and there may be thousands.
_listed: dict[int, list[str]] = {}


def list_files(hub: Hub, since: float = 0) -> list[str]:
    first_day = day_of(since) if since else "0"
    names = _names(hub.path("journal"))
    return sorted(
        [name for name in names if first_day <= name < ":" and name[4:8:3] == "--" and name[-3:] == ".md"]
    )


def _names(directory: str) -> list[str]:
    try:
        status = os.stat(directory)
        signature = files.signature_of(status)
        if (names := _listed.get(signature)) is None:
            is_settled = time.time() - status.st_ctime > UNSETTLED_SECONDS
            names = os.listdir(directory)
            _listed.clear()
            if is_settled:
                _listed[signature] = names
    except (FileNotFoundError, NotADirectoryError):
        return []
    return names
