"""The agent clients. Each has a folder here, whose `HOST` holds all that the hub knows of it."""

from __future__ import annotations

import os

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable
    from types import ModuleType

    from hub_checks.base.config_schema import Briefing
    from hub_checks.base.hub import Hub

    from .dialect import Dialect
    from .history import History
    from .records import Reader
    from .wiring import Wiring

# Each host's folder, and the programs that start it. The hub runs the first. They are listed here so that
# the guard can pass an everyday command without loading any host.
PROGRAMS = {
    "claude": ("claude", "claude-code"),
    "codex": ("codex",),
    "gemini": ("gemini", "gemini-cli"),
    "copilot": ("copilot",),
    "cursor": ("cursor-agent", "agent"),
    "opencode": ("opencode", "opencode-ai"),
}
NAMES = tuple(PROGRAMS)
DEFAULT = NAMES[0]
NAME_BY_PROGRAM = {program: name for name, programs in PROGRAMS.items() for program in programs}


class Host:
    """One client's traits. The defaults describe a program that the hub knows nothing about.

    Hooks load it, so its larger parts are modules beside it, which are imported on use.
    """

    name: str
    title: str

    # A pattern for the folders that it is installed in, where its process may have any name.
    install_folders = ""
    # The variables that show a shell to be this client's, and the one of them with the session's id.
    marker_variables: tuple[str, ...] = ()
    id_variable = ""
    # The other variables of a session. A client that inherited them would act as that session's child.
    inherited_variables: tuple[str, ...] = ()

    # The variable that moves its config. It names the config folder, or a home folder that holds it.
    place_variable = ""
    is_place_a_home = False
    # What else in its config folder holds the words of all its sessions, as patterns.
    shared_transcripts: tuple[str, ...] = ()
    # What its own sandbox mounts over in a hub, and cannot make there inside walls.
    sandbox_folders: tuple[str, ...] = ()
    # Parts of the paths of its hooks and settings, which no agent may change while the owner is away.
    settings_paths: tuple[str, ...] = ()
    # Its settings files in a hub, which wire the guard there. Their paths start with a dot.
    hub_settings: tuple[str, ...] = ()
    # Whether it has hooks only after `bin/hub connect`.
    needs_connecting = True
    # The variable with the directory in which a session started. Its hooks may run elsewhere, and if it
    # `starts_servers_elsewhere`, so do its tool servers.
    project_variable = ""
    starts_servers_elsewhere = False
    # Whether it takes a tool server that offers nothing for a broken one.
    rejects_empty_server = False
    # The other hosts whose hooks it runs too, and the variable that shows it to be the one running them.
    runs_hooks_of: tuple[str, ...] = ()
    hook_variable = ""
    # The arguments of a command that fails unless it is signed in.
    sign_in_check = ""

    # The arguments with which a team starts it without permission prompts.
    bypass_arguments: tuple[str, ...] = ()
    # Every option or value that does so, and the letter of a short option that does.
    bypass_words: tuple[str, ...] = ()
    bypass_letter = ""
    # The option that takes the id of a session to go on with.
    resume_option = ""
    takes_effort = True
    # The options, or the subcommands, with which it runs one task with no person in the session.
    headless_words: tuple[str, ...] = ()

    # How long one nudge to an idle session stands for further ones. 0 if only typing can wake it.
    nudge_seconds = 0
    # Whether its start hook has it watch a file, whose change wakes it. Otherwise see `wake_command`.
    watches_wake_file = False
    # Patterns for the end of its screen: an empty input box, with the group `status`, and a dialog of
    # which no hook tells.
    empty_prompt = ""
    unreported_dialog = ""
    # A pattern for a dialog about a failed request. Its group is the key that ends the turn.
    error_dialog = ""
    # A pattern for the status line of a client that repeats a failed request by itself.
    retry_status = ""

    # Whether its folder has records.py, read_only.py and shared_server.py.
    has_reader = False
    has_read_only_run = False
    has_shared_server = False

    @property
    def program(self) -> str:
        return PROGRAMS[self.name][0]

    @property
    def command_setting(self) -> str:
        """The key in hub.yml that replaces its program."""
        return f"hosts.{self.name}"

    @property
    def can_be_woken(self) -> bool:
        return self.nudge_seconds > 0

    def skips_prompts(self, args: list[str]) -> bool:
        """Whether these arguments start it without permission prompts."""
        parts = {part.strip("\"'") for word in args for part in word.split("=")}
        letters = {letter for part in parts if part[:1] == "-" and part[1:].isalpha() for letter in part}
        return self.bypass_letter in letters or not parts.isdisjoint(self.bypass_words)

    def state(self, variables: dict[str, str]) -> list[str]:
        """The folders and files that it writes for itself, when it is started with these variables."""
        place = os.path.expanduser(variables.get(self.place_variable, ""))
        if place and not self.is_place_a_home:
            return [place]
        return [f"{place or os.path.expanduser('~')}/.{self.name}"]

    def own_store(self, name: str) -> dict[str, str]:
        """If it keeps all sessions in one file, the variable that gives some a file of their own, by name."""
        return {}

    def next_transcripts(self, folder: str) -> list[str]:
        """Where in a folder of its state a new session joins older ones."""
        return []

    def wake_command(self, session_id: str, message: str) -> list[str]:
        """The command that queues a message for an idle session, if it has one."""
        return []

    def idle_since(self, variables: dict[str, str], pid: int) -> float:
        """When a session fell idle without running a hook. 0 if it is at work, or if that is unknown."""
        return 0

    def dialect(self) -> Dialect:
        """What its hooks are sent, and what they answer."""
        found: Dialect = _load(f"{self.name}.hooks").DIALECT
        return found

    def wiring(self) -> Wiring:
        """How it is connected and started."""
        found: Wiring = _load(f"{self.name}.wiring").WIRING
        return found

    def reader(self) -> Reader | None:
        """The reader of its transcripts."""
        return _load(f"{self.name}.records").READER if self.has_reader else None

    def history(self) -> History | None:
        """How it keeps its past sessions."""
        return _load(f"{self.name}.history").HISTORY if self.name in PROGRAMS else None

    def ask_read_only(self, hub: Hub, request: str, directory: str, limits: Briefing) -> str:
        """Its answer to one question, from a run that can change nothing."""
        answer: str = _load(f"{self.name}.read_only").ask(hub, request, directory, limits)
        return answer

    def terminals(self, pid: int, directory: str) -> list[float] | None:
        """When each terminal started that may show a session of its shared server. None if unknown."""
        started: list[float] | None = _load(f"{self.name}.shared_server").terminals(pid, directory)
        return started


def named(name: str) -> Host:
    """The host of that name, loading no other. Any other name, such as a preset's, gets the defaults."""
    if name not in PROGRAMS:
        unknown = Host()
        unknown.name = unknown.title = name
        return unknown
    found: Host = _load(name).HOST
    return found


def every() -> list[Host]:
    return [named(name) for name in NAMES]


def started_by(programs: Iterable[str]) -> list[Host]:
    """The hosts that any of these programs start. A version may follow a name, as npx allows."""
    names = (NAME_BY_PROGRAM.get(program.partition("@")[0]) for program in programs)
    return [named(name) for name in names if name]


def _load(module: str) -> ModuleType:
    # A hook would pay for importing importlib.
    return __import__(f"{__name__}.{module}", fromlist=["__name__"])
