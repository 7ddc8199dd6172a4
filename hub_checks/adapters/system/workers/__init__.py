"""Library calls that can wait for ever, each run as a script in a process of its own.

That gives them a time limit, and makes them safe after a fork, which the macOS Keychain is not.
A request and its reply are JSON on pipes, so that no secret is ever an argument.
"""

import json
import os
from typing import Any

from hub_checks.adapters.system import session_bus
from hub_checks.base import processes, venv
from hub_checks.base.errors import HubError, UnknownError
from hub_checks.base.hub import Hub


def ask(hub: Hub, worker: str, request: object, timeout: int) -> dict[str, Any]:
    """Run a worker, and return its reply.

    One with a `problem` has failed, and `timeout` is that of one that never came.
    """
    script = os.path.join(os.path.dirname(__file__), f"{worker}.py")
    # The worker ends itself a little later, in case this process is killed first.
    argv = [venv.interpreter(hub), "-I", script, str(timeout + 5)]
    try:
        result = processes.run(
            argv, env=session_bus.environment(), stdin=json.dumps(request).encode(), timeout=timeout
        )
        reply: dict[str, Any] = json.loads(result.stdout.rpartition(b"\n")[2])
    except UnknownError:
        return {"problem": "timeout"}
    except (HubError, ValueError):
        # What it printed may hold a secret.
        return {"problem": "crashed", "detail": "its library did not run"}
    return reply
