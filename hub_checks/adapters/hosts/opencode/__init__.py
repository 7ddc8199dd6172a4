"""opencode. It runs no hook commands by itself, so a plugin of the hub's does that."""

import os

from hub_checks.adapters.hosts import Host

HOMES = {
    "XDG_CONFIG_HOME": "~/.config",
    "XDG_DATA_HOME": "~/.local/share",
    "XDG_STATE_HOME": "~/.local/state",
}


class Opencode(Host):
    name = title = "opencode"
    install_folders = r"node_modules/opencode-(?:ai|linux|darwin)[\w-]*"
    # The plugin sets the id.
    id_variable = "OPENCODE_SESSION_ID"
    marker_variables = (id_variable, "OPENCODE")
    inherited_variables = ("OPENCODE_PID",)
    place_variable, is_place_a_home = "XDG_CONFIG_HOME", True
    settings_paths = (
        "/.config/opencode/",
        "/opencode/plugins/",
        "/.opencode/",
        "/opencode.json/",
        "/opencode.jsonc/",
    )
    headless_words = ("run",)
    bypass_arguments = ("--auto",)
    # --pure leaves out the plugin, and with it the guard.
    bypass_words = (*bypass_arguments, "--yolo", "--dangerously-skip-permissions", "--pure")
    takes_effort = False
    # The session's title and its folder may stand to the right of the box.
    empty_prompt = (
        r"^ {2}┃(?: {40}.*)?\n {2}┃(?: {40}.*)?\n {2}┃(?: {40}.*)?\n {2}┃  \S.*\n {2}╹▀{20,}.*\n"
        r"(?P<status>.*(?:\n.*){0,2})\Z"
    )
    has_reader = True
    shared_transcripts = ("opencode*.db*",)

    def own_store(self, name: str) -> dict[str, str]:
        return {"OPENCODE_DB": f"opencode-{name}.db"}

    def state(self, variables: dict[str, str]) -> list[str]:
        return [
            os.path.expanduser(f"{variables.get(name) or usual}/opencode") for name, usual in HOMES.items()
        ]


HOST = Opencode()
