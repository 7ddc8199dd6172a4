"""Asking a tmux server by its socket."""

from hub_checks.base import processes
from hub_checks.base.errors import HubError


def ask(socket: str, *words: str, stdin: bytes = b"") -> str | None:
    """What the command printed. None if it failed, as when the server has gone."""
    if not socket:
        return None
    result = processes.run(["tmux", "-u", "-S", socket, *words], stdin=stdin)
    # Or every agent would pass for dead.
    if b"Operation not permitted" in result.stderr:
        raise HubError(
            "a sandbox keeps this command from the team's tmux", next_step="run it outside the sandbox"
        )
    return None if result.returncode else result.stdout.decode(errors="replace")
