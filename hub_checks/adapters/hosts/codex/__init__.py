"""Codex."""

import time

from hub_checks.adapters.hosts import Host
from hub_checks.base.clock import DAY


class Codex(Host):
    name, title = "codex", "Codex"
    install_folders = r"@openai/codex[\w-]*"
    id_variable = "CODEX_SESSION_ID"
    marker_variables = (id_variable, "CODEX_SANDBOX")
    inherited_variables = ("CODEX_THREAD_ID", "CODEX_CI", "CODEX_SANDBOX_NETWORK_DISABLED")
    place_variable = "CODEX_HOME"
    shared_transcripts = ("history.jsonl", "session_index.jsonl")
    sandbox_folders = (".agents", ".aws", ".codex")
    settings_paths = ("/.codex/",)
    headless_words = ("exec", "e")
    bypass_arguments = ("--dangerously-bypass-approvals-and-sandbox",)
    bypass_words = (*bypass_arguments, "--yolo", "danger-full-access")
    # It keeps a nudge until it can act on it, so another would only cause an empty turn.
    nudge_seconds = 3600
    has_reader = has_read_only_run = has_shared_server = True

    def next_transcripts(self, folder: str) -> list[str]:
        days = (time.localtime(time.time() + ahead * DAY) for ahead in (0, 1))
        return [f"{folder}/sessions/{time.strftime('%Y/%m/%d', day)}" for day in days]

    def wake_command(self, session_id: str, message: str) -> list[str]:
        return [self.program, "queue", "--thread", session_id, "--message", message]


HOST = Codex()
