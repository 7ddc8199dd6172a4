"""What a shim asks before it starts the real program."""

import os

from hub_checks.base.hub import Hub
from hub_checks.features.guard import shim_calls

from . import output


def main(root: str, words: list[str]) -> int:
    try:
        cwd = os.getcwd()
    except FileNotFoundError:
        cwd = os.devnull  # No relative path leads anywhere from a folder that is gone.
    try:
        refusal = str(shim_calls.judge(Hub(root), words, cwd) or "")
    except Exception as error:
        refusal = f"The hub's guard failed: {output.cause(error, root, 'hooks.log')}"
    if refusal:
        output.send(f"{words[0]}: {refusal}", to_stderr=True)
    return 1 if refusal else 0
