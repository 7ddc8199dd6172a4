"""Gemini CLI."""

from hub_checks.adapters.hosts import Host


class Gemini(Host):
    name, title = "gemini", "Gemini CLI"
    install_folders = "gemini-cli"
    marker_variables = ("GEMINI_CLI",)
    inherited_variables = ("GEMINI_SESSION_ID", "GEMINI_PROJECT_DIR", "GEMINI_CWD")
    place_variable, is_place_a_home = "GEMINI_CLI_HOME", True
    rejects_empty_server = True
    settings_paths = ("/.gemini/",)
    headless_words = ("-p", "--prompt")
    bypass_arguments = ("--approval-mode", "yolo")
    bypass_words, bypass_letter = ("yolo", "--yolo"), "y"
    takes_effort = False
    # The placeholder shows only while the box is empty; `*` is the prompt of the mode that approves all.
    empty_prompt = (
        r"^(?P<status>.*)\n─{20,}\n(?:.*\n){0,8} [>*] {2,}Type your message or @path/to/file(?:\n.*){0,4}\Z"
    )
    # Such as those about its quota, or about trusting the hub.
    unreported_dialog = r"^ *│ +● +\d\. .*\n(?: *│.*\n)* *╰─+╯(?:\n.*){0,3}\Z"
    error_dialog = r"^ *│ +(?:● +)?(\d)\. Stop *│\n(?: *│ *│\n)* *╰─+╯(?:\n.*){0,3}\Z"
    # It starts over after its last attempt, without end.
    retry_status = (
        r"This is taking a bit longer|Trying to reach .* \(Attempt|Rate limit reached\. Cooling down"
    )
    has_reader = True


HOST = Gemini()
