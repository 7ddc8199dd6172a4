"""Claude Code."""

import os

from hub_checks.adapters.hosts import Host
from hub_checks.base.store import Record

SHARED_SETTINGS, LOCAL_SETTINGS = ".claude/settings.json", ".claude/settings.local.json"


class Claude(Host):
    name, title = "claude", "Claude Code"
    install_folders = r"claude/versions|claude-code[\w-]*"
    id_variable = "CLAUDE_CODE_SESSION_ID"
    project_variable = "CLAUDE_PROJECT_DIR"
    marker_variables = ("CLAUDECODE", id_variable)
    inherited_variables = (
        "CLAUDE_PID",
        "CLAUDE_EFFORT",
        "CLAUDE_ENV_FILE",
        project_variable,
        "CLAUDE_CODE_CHILD_SESSION",
        "CLAUDE_CODE_CHILD_NOTES_DIR",
        "CLAUDE_CODE_ENTRYPOINT",
        "CLAUDE_CODE_SESSION_ATTENDED",
        "CLAUDE_CODE_MESSAGING_SOCKET",
        "CLAUDE_CODE_MESSAGING_TOKEN",
    )
    place_variable = "CLAUDE_CONFIG_DIR"
    shared_transcripts = ("history.jsonl",)
    settings_paths = (
        f"/{SHARED_SETTINGS}/",
        f"/{LOCAL_SETTINGS}/",
        "/.claude/hooks/",
        "/.claude.json/",
    )
    hub_settings = (SHARED_SETTINGS, LOCAL_SETTINGS)
    # bin/work gives it everything by flag, so its config is left alone.
    needs_connecting = False
    command_setting = "agent.command"
    sign_in_check = "auth status"
    bypass_arguments = ("--permission-mode", "bypassPermissions")
    bypass_words = ("bypassPermissions", "--dangerously-skip-permissions")
    resume_option = "--resume"
    nudge_seconds, watches_wake_file = 60, True
    has_reader = has_read_only_run = True

    def state(self, variables: dict[str, str]) -> list[str]:
        beside = [] if variables.get(self.place_variable) else [os.path.expanduser("~/.claude.json")]
        return [*super().state(variables), *beside]

    def idle_since(self, variables: dict[str, str], pid: int) -> float:
        """Read the file in which it keeps a running session's status, since it has no hook for Esc."""
        folder = variables.get(self.place_variable) or os.path.expanduser("~/.claude")
        record = Record("", dict[str, object]).at_path(f"{folder}/sessions/{pid}.json").read_or_empty()
        changed = record.get("statusUpdatedAt")
        return changed / 1000 if record.get("status") == "idle" and isinstance(changed, int) else 0


HOST = Claude()
