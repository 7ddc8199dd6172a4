"""Cursor. It follows the documentation, and has not been run against the real client."""

from hub_checks.adapters.hosts import Host


class Cursor(Host):
    name, title = "cursor", "Cursor"
    install_folders = "cursor-agent/versions"
    marker_variables = ("CURSOR_AGENT",)
    project_variable, starts_servers_elsewhere = "CURSOR_PROJECT_DIR", True
    runs_hooks_of, hook_variable = ("claude",), "CURSOR_VERSION"
    inherited_variables = (project_variable, hook_variable)
    settings_paths = ("/.cursor/hooks.json/", "/.cursor/mcp.json/")
    headless_words = ("-p", "--print")
    bypass_arguments = ("--force",)
    bypass_words, bypass_letter = (*bypass_arguments, "--yolo"), "f"
    takes_effort = False


HOST = Cursor()
