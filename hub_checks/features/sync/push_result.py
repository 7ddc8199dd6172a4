"""Why a `git push --porcelain` failed."""

import os
import re

from hub_checks.base.processes import Finished
from hub_checks.scanner.display import safe

MOST_CHARACTERS = 1500
# Git's own words for a ref that another push is changing.
LOCKED = re.compile(rb"cannot lock ref|failed to lock|Unable to create '[^\n]*\.lock'")
# The server's verdict on a ref is the only part of standard output that says anything.
VERDICT = re.compile(r"^!\t.*\t\[.*?\] \((.*)\)$", re.MULTILINE)
NOISE = ("hint:", "To ", "error: failed to push some refs")


def is_locked(result: Finished) -> bool:
    return LOCKED.search(result.stderr + result.stdout) is not None


def is_declined(result: Finished) -> bool:
    """Whether the server took the push and said no, which it would say again."""
    return b"[remote rejected]" in result.stdout and not is_locked(result)


def reason(result: Finished) -> str:
    """All that the server and the hooks said, on one line. Of a very long text, the start and the end."""
    said = [line for line in os.fsdecode(result.stderr).splitlines() if not line.startswith(NOISE)]
    said += [f"({verdict})" for verdict in VERDICT.findall(os.fsdecode(result.stdout))]
    words = safe("\n".join(line.removeprefix("remote:") for line in said))
    text, half = " ".join(words.split()), MOST_CHARACTERS // 2
    return text if len(text) <= MOST_CHARACTERS else f"{text[:half]} … {text[-half:]}"
