"""The log of what was done about pull requests on this clone."""

import time

from hub_checks.adapters import forges
from hub_checks.base import config, logs
from hub_checks.base.hub import Hub
from hub_checks.scanner.display import one_line


def add(hub: Hub, text: str) -> None:
    path = hub.records("logs", f"{forges.followed(config.require(hub))[0]}.log")
    logs.append(path, f"{time.strftime('%Y-%m-%d %H:%M:%S')} {one_line(text, 500)}\n")
