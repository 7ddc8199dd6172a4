"""The hub.conf of a Bash hub: a shell script, read here as text and never run."""

import re
import shlex
import sys
from collections import ChainMap

from hub_checks.adapters.keyring import secret_store
from hub_checks.base.home import with_tilde

TEXTS = {
    "HUB_CLAUDE": "agent.command",
    "HUB_CLAUDE_CONFIG_DIR": "agent.config_dir",
    "HUB_MODEL": "agent.model",
    "HUB_EFFORT": "agent.effort",
    "HUB_AGENT_MODEL": "agent.agent_model",
    "HUB_CODE_OWNER": "code.owner",
    "HUB_STAGING_URL": "staging_url",
    "HUB_BRIEFING_MODEL": "briefing.model",
    "HUB_BRIEFING_FOCUS": "briefing.focus",
    "HUB_EMBED_MODEL": "brain.embed_model",
    "HUB_OLLAMA_URL": "brain.ollama_url",
    **{f"HUB_REMOTE_{key.upper()}": f"remote.{key}" for key in ("host", "user", "port", "key", "dir")},
}
LISTS = {
    "HUB_REPOS": "code.repos",
    "HUB_SECRETS": "secrets",
    "HUB_TOOLS": "tools",
    "HUB_BRAIN_PATHS": "brain.paths",
}
COMBINED = ("HUB_BRIEFING_HOUR", "HUB_BRIEFING_MINUTE", "HUB_AUTO_SYNC", "HUB_KEYCHAIN_SERVICE")
# The new hub has its own, from when it was made.
IDENTITY = ("HUB_NAME", "HUB_PERSONA", "HUB_PERSONA_TITLE", "HUB_CLIENT", "HUB_OWNER")
LONGEST_VALUE = 10_000
ASSIGNMENT = re.compile(r"\s*(?:export\s+|readonly\s+)?(\w+)=(.*)")
REFERENCE = re.compile(r"\$\{(\w+)(?::?[-=]([^{}]*))?\}|\$([A-Za-z_]\w*)")
QUOTED_OR_COMMENT = re.compile(r"""('[^']*'|"(?:\\.|[^"\\])*"|\\.)|\s#.*""")


def read_variables(text: str) -> tuple[dict[str, str], list[str]]:
    """Plain assignments, and a note for each line that only a shell could work out."""
    variables: dict[str, str] = {}
    skipped = []
    for number, line in enumerate(text.split("\n"), 1):
        if line.strip() and not line.lstrip().startswith("#"):
            match = ASSIGNMENT.fullmatch(line)
            value = _value(match[2], variables) if match else None
            if match and value is not None:
                variables[match[1]] = value
            else:
                skipped.append(f"hub.conf:{number} ({match[1] if match else 'a command'}) needs a shell")
    return variables, skipped


def settings(variables: dict[str, str]) -> tuple[dict[str, str | bool | list[str]], list[str]]:
    """Keys of hub.yml with their values, and a note for each variable that has no place there."""
    given = {name: value for name, value in variables.items() if value}
    texts = {key: given[name] for name, key in TEXTS.items() if name in given}
    for key in texts.keys() & {"agent.command", "agent.config_dir", "remote.key"}:
        texts[key] = with_tilde(texts[key])
    lists = {key: list(map(with_tilde, given[name].split())) for name, key in LISTS.items() if name in given}
    misnamed = [name for name in lists.get("secrets", []) if not secret_store.NAME.fullmatch(name)]
    if misnamed:
        lists["secrets"] = [name for name in lists["secrets"] if name not in misnamed]
    changes: dict[str, str | bool | list[str]] = {**texts, **lists}
    if "HUB_BRIEFING_HOUR" in given:
        changes["briefing.time"] = (
            f"{given['HUB_BRIEFING_HOUR']:0>2}:{given.get('HUB_BRIEFING_MINUTE', ''):0>2}"
        )
    if "HUB_AUTO_SYNC" in given:
        changes["sync.auto"] = given["HUB_AUTO_SYNC"].lower() not in ("0", "off", "false", "no")
    unknown = given.keys() - {*TEXTS, *LISTS, *COMBINED, *IDENTITY}
    notes = [f"{name} has no counterpart in hub.yml" for name in sorted(unknown)]
    notes += [f"the secret {name} needs a new name of a-z, 0-9 and -" for name in misnamed]
    service = given.get("HUB_KEYCHAIN_SERVICE") or given.get("HUB_NAME")
    # A Bash hub's secrets are in the macOS Keychain, so only there can its service name find them.
    if service and sys.platform == "darwin":
        changes["keyring.service"] = service
    elif "HUB_SECRETS" in given:
        notes.append("the secrets' values stay in the old Keychain; set each again: bin/secret --set NAME")
    return changes, notes


def _value(source: str, variables: dict[str, str]) -> str | None:
    if len(source) > LONGEST_VALUE:
        return None
    is_literal = source.startswith("'")
    if not is_literal and re.search(r"(?<!\\)(\$\(|`)", source):
        return None
    try:
        words = shlex.split(QUOTED_OR_COMMENT.sub(r"\1", source))
    except ValueError:
        return None
    if source.startswith("("):
        words = [" ".join(words).strip("() ")]
    if len(words) > 1:
        return None
    value = words[0] if words else ""
    if is_literal:
        return value
    known = ChainMap(variables, {"HOME": "~"})
    # Twice, for a default that itself names a variable.
    for _ in range(2):
        if any(
            match[2] is None and (match[1] or match[3]) not in known for match in REFERENCE.finditer(value)
        ):
            return None
        # A few lines of A=$A$A would fill the memory.
        if sum(len(known.get(each[1] or each[3], "")) for each in REFERENCE.finditer(value)) > LONGEST_VALUE:
            return None
        value = REFERENCE.sub(lambda match: known.get(match[1] or match[3]) or match[2] or "", value)
    return value
