"""Cursor. It follows the documentation, and has not been run against the real client."""

from hub_checks.adapters.hosts import Host


class Cursor(Host):
    name, title = "cursor", "Cursor"
    install_folders = "cursor-agent/versions"
    marker_variables = ("CURSOR_AGENT",)
    inherited_variables = ("CURSOR_PROJECT_DIR", "CURSOR_VERSION")
    settings_paths = ("/.cursor/hooks.json/", "/.cursor/mcp.json/")
    bypass_arguments = ("--force",)
    bypass_words, bypass_letter = (*bypass_arguments, "--yolo"), "f"
    takes_effort = False


HOST = Cursor()
