"""The hub's rules as one session needs them: only what applies, with commands that work where it runs."""

import os

from hub_checks.adapters.hosts.dialect import Reply
from hub_checks.base import config, files
from hub_checks.base.git_dirs import in_main_tree
from hub_checks.base.hub import Hub
from hub_checks.base.text import cut, length
from hub_checks.model.notes import instructions

from .hook_call import HookCall


def answer(call: HookCall) -> Reply:
    """The reply of the hook that gives only the rules."""
    return Reply(for_hook(call))


def for_hook(call: HookCall) -> str:
    """The hub's rules for this session. Where the client loads AGENTS.md itself, only where bin/ is."""
    is_inside = f"{in_main_tree(os.path.realpath(call.event.project_dir))}/".startswith(f"{call.hub.root}/")
    place = "root" if call.folder is None else "folders" if is_inside else "checkout"
    if place in call.host.reads_rules:
        return "" if call.is_at_root else f"Where the rules say bin/hub, run {call.hub.command('hub')}"
    return rules(call.hub, call.folder, call.cap, call.is_at_root)


def of_features(hub: Hub, from_root: bool) -> list[str]:
    """A rule for each feature that is on. They are in no file, so that they follow hub.yml."""
    values = config.load(hub).values
    if values is None:
        return []
    run, found = hub.command("hub", from_root), []
    if values.slack.user:
        found.append(f"Send to Slack only through `{run} comms draft`.")
    if values.teams.machines or values.teams.keep_awake or files.list_names(hub.records("teams")):
        found.append(
            f'`{run} team start FOLDER "task"` gives a team a large task. Carry its questions to the owner.'
        )
    if values.secrets:
        found.append(f"`{run} secret run NAME=VAR -- CMD` gives a command a secret.")
    if values.remote.host:
        found.append(f"`{run} remote CMD` runs on the remote box.")
    if values.bmad:
        found.append(
            "BMAD skills write to the hub's _bmad-output/, never to a client repo. The hub's rules win."
        )
    return found


def rules(hub: Hub, folder: str | None, cap: int | None, from_root: bool) -> str:
    """The text of the hub's and the folder's instruction files, cut to `cap`."""
    paths = instructions.paths(hub, folder)
    shared, *own = instructions.read(hub, folder)
    # A folder's own rules are about its repos, which may have a bin/ too.
    text = "\n\n".join(
        filter(None, [shared if from_root else instructions.with_full_commands(hub, shared), *own])
    )
    if cap is None or length(text) <= cap:
        return text
    rest = f"\n\nThe rules are cut here. Read them whole in: {', '.join(paths)}"
    return cut(text, cap - length(rest)).rpartition("\n")[0] + rest
