"""Copilot CLI."""

from hub_checks.adapters.hosts import Host


class Copilot(Host):
    name, title = "copilot", "Copilot CLI"
    install_folders = r"@github/copilot[\w-]*"
    id_variable = "COPILOT_AGENT_SESSION_ID"
    marker_variables = (id_variable, "COPILOT_CLI")
    inherited_variables = ("COPILOT_PROJECT_DIR",)
    place_variable = "COPILOT_HOME"
    settings_paths = ("/.copilot/", "/.github/hooks/")
    headless_words = ("-p", "--prompt")
    bypass_arguments = ("--allow-all",)
    bypass_words = (*bypass_arguments, "--allow-all-tools", "--yolo")
    # The hint for commands shows only while the box is empty and no turn runs. True colour changes the box.
    empty_prompt = r"^(?:─{20,}\n❯\n─{20,}|╻▄{20,}\n┃\n╹▀{20,})\n(?P<status>.* / commands.*(?:\n.*){0,2})\Z"
    has_reader = True


HOST = Copilot()
