"""The settings in hub.yml. They are parsed when the file changes; every other run reads a JSON cache."""

from __future__ import annotations

import os
from types import SimpleNamespace

from . import files
from .errors import NOT_SET_UP, HubError, UsageError
from .hub import ANSWERS, CONFIG, MAX_CONFIG_BYTES, Hub, is_runtime_replaced

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from .config_schema import Config

FILE = CONFIG
FORMAT = 1
MAX_BYTES = MAX_CONFIG_BYTES

OVERRIDES = {
    "AGENT_CLAUDE": ("agent", "command"),
    "AGENT_TERMINAL": ("agent", "terminal"),
    "AGENT_CODE_OWNER": ("code", "owner"),
    "AGENT_CODE_DIR": ("code", "dir"),
    "AGENT_EMBED_MODEL": ("brain", "embed_model"),
    "AGENT_OLLAMA_URL": ("brain", "ollama_url"),
    "AGENT_BRIEFING_MODEL": ("briefing", "model"),
    "AGENT_KEYCHAIN_SERVICE": ("keyring", "service"),
    "AGENT_STAGING_URL": ("", "staging_url"),
    **{f"AGENT_REMOTE_{key.upper()}": ("remote", key) for key in ("host", "user", "port", "key", "dir")},
}


class Loaded:
    """The result of reading hub.yml.

    When there is an `error`, `values` are the last good ones, if there ever were any.
    """

    def __init__(self, record: dict[str, Any]) -> None:
        self.error: str | None = record.get("error")
        self.is_newer: bool = record.get("is_newer", False)
        self.answers: dict[str, str] = record.get("answers", {})
        self.values: Config | None = _as_attributes(record["values"]) if record.get("values") else None
        # What is wrong with a variable that should override a key. The key then keeps its value.
        self.bad_override = _override(self.values, record.get("override_rules", {})) if self.values else ""


def load(hub: Hub) -> Loaded:
    if hub.config is None:
        # Not in .local/, where deleting it would end away mode and the guard's own rules.
        path = hub.records("config.json")
        record = files.read_record(path)
        signatures = [files.signature(hub.path(name)) for name in (FILE, ANSWERS)]
        if record.get("signatures") != signatures:
            # Last good values from another runtime may lack keys that this one reads.
            same_runtime = record.get("signatures", [0, 0])[1] == signatures[1]
            last_good = {key: record[key] for key in ("values", "override_rules") if key in record}
            record = (last_good if same_runtime else {}) | _parse(hub)
            # What old code makes of the file would lack the new runtime's keys.
            if record.get("error") != NOT_SET_UP and not is_runtime_replaced():
                try:
                    files.write_record(path, {**record, "signatures": signatures})
                except OSError:
                    pass  # A read-only hub is slower, and still right.
        hub.config = Loaded(record)
    return hub.config


def require(hub: Hub) -> Config:
    loaded = load(hub)
    if loaded.error or loaded.values is None:
        raise HubError(loaded.error or NOT_SET_UP)
    if loaded.bad_override:
        raise UsageError(loaded.bad_override)
    return loaded.values


def syncs_by_itself(hub: Hub) -> bool:
    """Whether sync.auto is on. Not with a broken hub.yml, in which the owner may just have turned it off."""
    loaded = load(hub)
    return bool(loaded.values and loaded.values.sync.auto and not loaded.error)


def unique_name(hub: Hub) -> str:
    """Tells this hub's checkouts and tmux session from those of another hub with the same name."""
    values = require(hub)
    return f"{values.name}-{values.id[:8]}"


def refuse_newer_format(hub: Hub) -> None:
    loaded = load(hub)
    if loaded.is_newer:
        raise HubError(str(loaded.error))


def newer_format(text: str) -> int | None:
    """Found without a YAML parser, because it must hold before setup too."""
    for line in text.splitlines():
        key, _, value = line.partition("#")[0].partition(":")
        number = value.strip(" \t\"'")
        if key.rstrip() == "format" and number.isdecimal() and len(number) < 100 and int(number) > FORMAT:
            return int(number)
    return None


def _parse(hub: Hub) -> dict[str, Any]:
    try:
        text = files.read_text(hub.path(FILE), limit=MAX_BYTES)
    except FileNotFoundError:
        return {"error": f"{FILE} is missing; get it back with: git checkout -- {FILE}"}
    except files.Unreadable as error:
        return {"error": f"{FILE} {error.cause}"}
    if number := newer_format(text):
        error_text = f"{FILE} has format {number}, newer than this runtime's {FORMAT}; run bin/hub update"
        return {"error": error_text, "is_newer": True}
    from . import venv

    if not venv.is_built(hub):
        return {"error": NOT_SET_UP}
    venv.load(hub)
    try:
        from . import config_parser
    except ImportError:
        return {"error": NOT_SET_UP}
    answers = config_parser.read_answers(hub.path(ANSWERS))
    try:
        rules = {variable: config_parser.rule(*key) for variable, key in OVERRIDES.items()}
        return {"values": config_parser.parse(text), "answers": answers, "override_rules": rules}
    except HubError as error:
        return {"error": str(error), "answers": answers}


def _as_attributes(values: dict[str, Any]) -> Any:
    """The shape of `Config`, without the cost of importing msgspec."""
    config = SimpleNamespace(**values)
    for key, value in values.items():
        if isinstance(value, dict) and key not in ("env", "hosts"):
            setattr(config, key, SimpleNamespace(**value))
    return config


def _override(values: Config, rules: dict[str, list[str]]) -> str:
    """Set each key whose variable holds a valid value. Returns what is wrong with any other."""
    problems = []
    for variable, (pattern, description) in rules.items():
        if not (text := os.environ.get(variable, "").strip()):
            continue
        import re

        section, key = OVERRIDES[variable]
        if re.search(pattern, text):
            setattr(
                getattr(values, section) if section else values, key, int(text) if key == "port" else text
            )
        else:
            problems.append(f"{variable} must be {description}; correct or unset it")
    return "\n".join(problems)
