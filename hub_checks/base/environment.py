"""The variables of a hub's sessions, and keeping another hub's out."""

import os

from . import config
from .hub import Hub

HUB = "AGENT_HUB"
FOLDER = "AGENT_FOLDER"
# What `work` started, and where.
HOST, DIRECTORY = "AGENT_HOST", "AGENT_DIRECTORY"
# A team member's address, and whether its client was started without permission prompts.
MEMBER, BYPASS = "AGENT_MEMBER", "AGENT_BYPASS"
# The name of what `work --continue` hands to the session.
HANDOFF = "AGENT_HANDOFF"
PINNED = "AGENT_HUB_PINNED"
# For a command that was asked for inside walls: their door, and the process above the one that asked.
DOOR, CALLER = "AGENT_DOOR", "AGENT_CALLER"
SWITCHES = (
    "WORK_DRY",
    "SCHEDULE_DRY",
    "DOCTOR_OFFLINE",
    "MONITOR_TIMEOUT",
    "MONITOR_QUIET",
    "AGENT_AUTO_SYNC",
    "AGENT_SYNC_LOG",
    "AGENT_BRAIN_PATHS",
)
# gh prefers these to the login in its config folder.
GH_TOKENS = ("GH_TOKEN", "GITHUB_TOKEN", "GH_ENTERPRISE_TOKEN", "GITHUB_ENTERPRISE_TOKEN")


def drop_foreign(hub: Hub) -> list[str]:
    """Forget what a session of another hub put into this process's environment. Returns the names."""
    if os.environ.get(HUB, hub.root) == hub.root:
        return []
    names = [
        HUB,
        FOLDER,
        HOST,
        DIRECTORY,
        MEMBER,
        HANDOFF,
        DOOR,
        CALLER,
        PINNED,
        *os.environ.get(PINNED, "").split(),
        *config.OVERRIDES,
        *SWITCHES,
    ]
    return [name for name in names if os.environ.pop(name, None) is not None]


def pins(hub: Hub) -> dict[str, str]:
    """The identities and variables that hub.yml fixes. An empty value means unset."""
    values = config.load(hub).values
    if values is None:
        return {}
    who = values.identity
    named = {
        "GIT_AUTHOR_NAME": who.git_name,
        "GIT_COMMITTER_NAME": who.git_name,
        "GIT_AUTHOR_EMAIL": who.git_email,
        "GIT_COMMITTER_EMAIL": who.git_email,
        "GH_CONFIG_DIR": who.gh_config_dir,
        "CLAUDE_CONFIG_DIR": values.agent.config_dir,
    }
    pinned = dict.fromkeys(GH_TOKENS if who.gh_config_dir else (), "")
    pinned |= {name: value for name, value in named.items() if value} | values.env
    return {name: os.path.expanduser(value) for name, value in pinned.items()}


def for_session(hub: Hub, folder: str | None, set_by_wrapper: list[str]) -> dict[str, str]:
    pinned = pins(hub)
    names = dict.fromkeys([*os.environ.get(PINNED, "").split(), *pinned, *set_by_wrapper])
    return {**pinned, HUB: hub.root, FOLDER: folder or "", PINNED: " ".join(names)}


def apply(variables: dict[str, str]) -> None:
    for name, value in variables.items():
        if value:
            os.environ[name] = value
        else:
            os.environ.pop(name, None)


def session_folder() -> str | None:
    """The folder of the session that runs this command, if one does."""
    return os.environ.get(FOLDER) or None if HUB in os.environ else None


def parent_pid() -> int:
    """The process that started this command, even from inside walls."""
    return int(os.environ[CALLER]) if os.environ.get(CALLER, "").isdecimal() else os.getppid()


def may_act_for(folder: str | None) -> bool:
    """Whether this command may take itself for a session of that folder. Walls hold it to their own."""
    return DOOR not in os.environ or folder == session_folder()


def base_directory(variable: str, default: str) -> str:
    """A variable's directory or the default, by the XDG rule, under which a relative path counts as unset."""
    base = os.environ.get(variable, "")
    return base.rstrip("/") if os.path.isabs(base) else os.path.expanduser(default)
