"""Claude Code."""

import os

from hub_checks.adapters.hosts import Host
from hub_checks.base import files

LOCAL_SETTINGS = ".claude/settings.local.json"


class Claude(Host):
    name, title = "claude", "Claude Code"
    install_folders = r"claude/versions|claude-code[\w-]*"
    id_variable = "CLAUDE_CODE_SESSION_ID"
    marker_variables = ("CLAUDECODE", id_variable)
    inherited_variables = (
        "CLAUDE_PID",
        "CLAUDE_EFFORT",
        "CLAUDE_ENV_FILE",
        "CLAUDE_PROJECT_DIR",
        "CLAUDE_CODE_CHILD_SESSION",
        "CLAUDE_CODE_CHILD_NOTES_DIR",
        "CLAUDE_CODE_ENTRYPOINT",
        "CLAUDE_CODE_SESSION_ATTENDED",
        "CLAUDE_CODE_MESSAGING_SOCKET",
        "CLAUDE_CODE_MESSAGING_TOKEN",
    )
    place_variable = "CLAUDE_CONFIG_DIR"
    settings_paths = (
        "/.claude/settings.json/",
        f"/{LOCAL_SETTINGS}/",
        "/.claude/hooks/",
        "/.claude.json/",
    )
    # bin/work gives it everything by flag, so its config is left alone.
    needs_connecting = False
    command_setting = "agent.command"
    sign_in_check = "auth status"
    bypass_arguments = ("--permission-mode", "bypassPermissions")
    bypass_words = ("bypassPermissions", "--dangerously-skip-permissions")
    resume_option = "--resume"
    nudge_seconds, watches_wake_file = 60, True
    has_reader = has_read_only_run = True

    def idle_since(self, variables: dict[str, str], pid: int) -> float:
        """It has no hook for Esc, but it keeps each running session's status in a file."""
        folder = variables.get(self.place_variable) or os.path.expanduser("~/.claude")
        record = files.read_record(f"{folder}/sessions/{pid}.json")
        changed = record.get("statusUpdatedAt")
        return changed / 1000 if record.get("status") == "idle" and isinstance(changed, int) else 0


HOST = Claude()
