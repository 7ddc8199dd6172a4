"""Keeping the output of each run of an order's checks."""

import os
import re
import time

from hub_checks.base import files
from hub_checks.scanner.display import safe

KEPT_RUNS, KEPT_BYTES = 20, 200_000


def keep(folder: str, label: str, heading: str, output: str) -> str:
    """Save the end of a run's output with secrets masked, and return its path. The oldest logs go."""
    now = time.time()
    name = re.sub(r"\W+", "-", label)[:60]
    path = f"{folder}/{time.strftime('%Y%m%d-%H%M%S', time.gmtime(now))}.{int(now % 1 * 1000):03}-{name}.log"
    files.write_atomic(path, safe(f"== {heading}\n{end_of(output, KEPT_BYTES)}"), mode=0o600)
    for old in sorted(files.list_names(folder))[:-KEPT_RUNS]:
        files.remove(f"{folder}/{old}")
    return path


def end_of(path: str, size: int) -> str:
    return files.read_bytes(path, max(os.path.getsize(path) - size, 0)).decode(errors="replace")
