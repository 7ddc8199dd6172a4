"""Claude Code has no hook for Esc, but it keeps each running session's status in a file."""

import os

from hub_checks.base import files


def idle_since(variables: dict[str, str], pid: int) -> float:
    """0 when it is at work, or when the file says nothing that we know."""
    folder = variables.get("CLAUDE_CONFIG_DIR") or os.path.expanduser("~/.claude")
    record = files.read_record(f"{folder}/sessions/{pid}.json")
    changed = record.get("statusUpdatedAt")
    return changed / 1000 if record.get("status") == "idle" and isinstance(changed, int) else 0
