"""The words that wake a session. A client may show them as the person's, so they carry no message."""

from hub_checks.adapters.hosts.dialect import FROM_THE_HUB

NUDGE = f"{FROM_THE_HUB} a peer has sent you a message."


def is_nudge(prompt: str) -> bool:
    """Whether a prompt came without the person. Claude Code wraps whatever starts such a turn."""
    return prompt == NUDGE or prompt.startswith("<task-notification>")
