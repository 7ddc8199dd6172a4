"""The output of each verification, in a file of its own. A folder beside it has more of each command's."""

import contextlib
import os
import shutil
import time

from hub_checks.base import files
from hub_checks.base.hub import Hub
from hub_checks.scanner.display import safe

MOST_KEPT = 20


def start(hub: Hub, order_id: str) -> str:
    """Make an empty log, which the order's own log, a link, then leads to."""
    link = hub.local("logs", "orders", f"{os.path.basename(order_id)}.log")
    directory = link.removesuffix(".log")
    for old in sorted(name for name in files.list_names(directory) if name.endswith(".log"))[: 1 - MOST_KEPT]:
        files.remove(f"{directory}/{old}")
        shutil.rmtree(f"{directory}/{old.removesuffix('.log')}", ignore_errors=True)
    path = f"{directory}/{time.strftime('%Y%m%dT%H%M%SZ', time.gmtime())}-{os.urandom(2).hex()}.log"
    files.touch(path)
    files.remove(link)
    with contextlib.suppress(FileExistsError):  # Another run has started meanwhile.
        os.symlink(os.path.relpath(path, os.path.dirname(link)), link)
    return path


def name_of(log: str) -> str:
    """Its path from the folder of all orders' logs."""
    return "/".join(log.split("/")[-2:])


def note(log: str, text: str) -> None:
    files.append(log, safe(f"{text}\n"))
