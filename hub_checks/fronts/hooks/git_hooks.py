"""`bin/hub gate HOOK ARGS`, which git's hooks run. Whatever goes wrong, the answer is no."""

from __future__ import annotations

import os
import sys

from hub_checks.base import files, objects, venv
from hub_checks.base.errors import HubError, UsageError, explain
from hub_checks.base.hub import Hub
from hub_checks.base.logs import log_crash


def main(root: str, args: list[str]) -> int:
    if args == ["pulled"]:
        return _look_at_pull(root)
    try:
        hub = Hub(root)
        venv.require(hub)
        refused = _check(hub, args[0] if args else "", args[1:])
    except (HubError, OSError) as error:
        refused = f"the gate could not run: {explain(error)}"
    except Exception:
        refused = f"the gate could not run: {log_crash(root, 'errors.log')}"
    sys.stdout.flush()
    if refused:
        print("\n".join(f"REFUSED: {line}" for line in refused.split("\n")), file=sys.stderr, flush=True)
    return 1 if refused else 0


def _look_at_pull(root: str) -> int:
    """Nothing can be refused any more, so it only tells. The next sync makes up for a failure."""
    try:
        hub = Hub(root)
        venv.require(hub)
        from hub_checks.features.sync import arrivals

        lines = arrivals.look_at_last_fetch(hub)
    except (HubError, OSError) as error:
        lines = [f"what arrived is not checked for secrets yet: {explain(error)}"]
    except Exception:
        lines = [f"what arrived is not checked for secrets yet: {log_crash(root, 'errors.log')}"]
    for line in lines:
        print(f"hub: {line}", file=sys.stderr, flush=True)
    return 0


def _check(hub: Hub, hook: str, args: list[str]) -> str:
    from hub_checks.features.sync.gates import content
    from hub_checks.scanner.allow_list import AllowList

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
