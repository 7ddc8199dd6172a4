"""The words that wake a session. A client may show them as the person's, so they carry no message."""

NUDGE = "Automatic notice from the hub, not from the owner: a peer has sent you a message."


def is_nudge(prompt: str) -> bool:
    """Claude Code wraps whatever starts a turn without the person."""
    return prompt == NUDGE or prompt.startswith("<task-notification>")
