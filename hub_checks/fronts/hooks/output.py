"""The one way out for what the hooks say.

The model's readers and the gates mask their own text. Scanning it again would double the time of a hook, so
only the text of an error, which can hold anything, is masked here.
"""

import sys

from hub_checks.base.errors import HubError, explain
from hub_checks.base.logs import log_crash

LONGEST_CAUSE = 400


def send(text: str, *, to_stderr: bool = False, end: str = "\n") -> None:
    """Write a line at once, since a hook's process ends without flushing."""
    sys.stdout.flush()
    stream = sys.stderr if to_stderr else sys.stdout
    stream.buffer.write((text + end).encode(errors="replace"))
    stream.flush()


def cause(error: Exception, root: str, log_name: str) -> str:
    """What to say of the error that is being handled. A bug's details go to a log."""
    if not isinstance(error, (HubError, OSError)):
        return log_crash(root, log_name)
    try:
        from hub_checks.scanner.display import safe

        return safe(explain(error))[:LONGEST_CAUSE]
    except Exception:
        return log_crash(root, log_name)
