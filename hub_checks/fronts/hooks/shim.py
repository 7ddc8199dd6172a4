"""What a shim asks before it starts the real program."""

import os
import sys

from hub_checks.base.hub import Hub
from hub_checks.base.logs import log_crash
from hub_checks.features.guard import shims


def main(root: str, words: list[str]) -> int:
    try:
        cwd = os.getcwd()
    except FileNotFoundError:
        cwd = os.devnull  # No relative path leads anywhere from a folder that is gone.
    try:
        refusal = str(shims.judge(Hub(root), words, cwd) or "")
    except Exception:
        refusal = f"The hub's guard failed: {log_crash(root, 'hooks.log')}"
    if refusal:
        print(f"{words[0]}: {refusal}", file=sys.stderr, flush=True)
    return 1 if refusal else 0
