"""A folder's specialist agents: the Markdown files in <folder>/.claude/agents/."""

from hub_checks.base import config, defaults, files
from hub_checks.base.errors import HubError, UsageError
from hub_checks.base.hub import Hub
from hub_checks.model.notes import markdown
from hub_checks.model.notes.masking import read_note
from hub_checks.model.notes.privacy import Viewer


def load(
    hub: Hub, folder: str | None, models: list[str], efforts: list[str]
) -> dict[str, dict[str, str | list[str]]]:
    """Each specialist's options for the client, by name.

    `models` and `efforts` hold `VALUE` for all of them or `NAME=VALUE` for one, which wins.
    """
    directory = f"{folder}/.claude/agents"
    names = [name for name in files.list_names(hub.path(directory)) if name.endswith(".md")] if folder else []
    agents = dict(_read(hub, f"{directory}/{name}") for name in names)
    if not agents and (models or efforts):
        raise UsageError(
            f"{folder or 'the hub root'} has no specialist agents",
            next_step="add them in FOLDER/.claude/agents/",
        )
    for key, choices in (("model", models), ("effort", efforts)):
        for choice in sorted(choices, key=lambda choice: "=" in choice):
            name, _, value = choice.rpartition("=")
            if name and name not in agents:
                raise UsageError(f"no specialist agent {name}; {folder} has {', '.join(agents)}")
            if not value or (key == "effort" and value not in defaults.EFFORTS):
                raise UsageError(f"{choice} names no {key}; efforts are {', '.join(defaults.EFFORTS)}")
            for agent in [agents[name]] if name else agents.values():
                agent[key] = value
    return agents


def _read(hub: Hub, path: str) -> tuple[str, dict[str, str | list[str]]]:
    fields, body = markdown.split_front_matter(read_note(Viewer.of_owner(hub), path))
    if not fields.get("description") or not body.strip():
        raise HubError(f"{path} needs a description in its front matter, and a prompt below it")
    agent: dict[str, str | list[str]] = {
        "description": str(fields["description"]),
        "prompt": body.strip(),
        "model": str(fields.get("model") or config.require(hub).agent.agent_model),
    }
    if fields.get("effort"):
        agent["effort"] = str(fields["effort"])
    # The client refuses tools given as one string.
    for key, option in (("tools", "tools"), ("disallowedtools", "disallowedTools")):
        if key in fields and (tools := fields[key]) != "":
            agent[option] = markdown.split_list(tools) if isinstance(tools, str) else tools
    return str(fields.get("name") or path.rpartition("/")[2].removesuffix(".md")), agent
