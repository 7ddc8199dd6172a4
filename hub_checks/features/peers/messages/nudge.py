"""The words that wake a session. A client may show them as the person's, so they carry no message."""

NUDGE = "Automatic notice from the hub, not from the owner: a peer has sent you a message."


def is_nudge(prompt: str) -> bool:
    """Whether a prompt came without the person. Claude Code wraps whatever starts such a turn."""
    return prompt == NUDGE or prompt.startswith("<task-notification>")
