"""`bin/hub gate HOOK ARGS`, which git's hooks run. Whatever goes wrong, the answer is no."""

import os
import sys

from hub_checks.base import files, objects, venv
from hub_checks.base.errors import UsageError
from hub_checks.base.hub import Hub
from hub_checks.features.sync.gates import content
from hub_checks.scanner.allow_list import AllowList

from . import output

LOG = "errors.log"


def main(root: str, args: list[str]) -> int:
    if args == ["pulled"]:
        return _look_at_pull(root)
    try:
        hub = Hub(root)
        venv.require(hub)
        refused = _check(hub, args[0] if args else "", args[1:])
    except Exception as error:
        refused = f"the gate could not run: {output.cause(error, root, LOG)}"
    if refused:
        output.send("\n".join(f"REFUSED: {line}" for line in refused.split("\n")), to_stderr=True)
    sys.stdout.flush()
    return 1 if refused else 0


def _look_at_pull(root: str) -> int:
    """Tell of secrets in what a pull brought. It is too late to refuse. The next sync looks again."""
    try:
        hub = Hub(root)
        venv.require(hub)
        from hub_checks.features.sync import arrivals

        lines = arrivals.look_at_last_fetch(hub)
    except Exception as error:
        lines = [f"what arrived is not checked for secrets yet: {output.cause(error, root, LOG)}"]
    for line in lines:
        output.send(f"hub: {line}", to_stderr=True)
    return 0


def _check(hub: Hub, hook: str, args: list[str]) -> str:
    if hook in ("pre-commit", "pre-merge-commit"):
        # `git commit -a` and `git commit PATH` build their commit in an index of their own.
        index = os.environ.get("GIT_INDEX_FILE")
        return content.summary(
            content.check_changes(hub, objects.staged(os.getcwd(), None, index and os.path.abspath(index)))
        )
    if hook == "commit-msg" and args:
        message = files.read_bytes(args[0], limit=content.MAX_SCANNED_BYTES)
        # Below the scissors, `git commit -v` shows the diff, with the lines that it removes.
        message = message.partition(b" ------------------------ >8 ------------------------")[0]
        return content.summary(content.check_text(message, "the commit message", AllowList(hub)))
    if hook == "pre-push" and len(args) == 2:
        from hub_checks.checks.runner import run_gates

        code, _ = run_gates(
            hub, [f"--hub-push-url={args[1]}", f"--hub-push-refs={sys.stdin.read()}"], is_push=True
        )
        return (
            "nothing was pushed. bin/sync --yes leaves out what is refused, even in unpushed commits"
            if code
            else ""
        )
    raise UsageError("git runs this as: gate pre-commit|pre-merge-commit|commit-msg FILE|pre-push REMOTE URL")
