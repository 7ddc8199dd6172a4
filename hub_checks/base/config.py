"""The settings in hub.yml. They are parsed when the file changes; every other run reads a JSON cache."""

from __future__ import annotations

import os
from types import SimpleNamespace

from . import files, venv
from .errors import NOT_SET_UP, HubError, UsageError
from .hub import ANSWERS, CONFIG, MAX_CONFIG_BYTES, Hub, is_runtime_replaced
from .records.settings import PARSED, Parsed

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

    def __init__(self, parsed: Parsed) -> None:
        self.error, self.is_newer, self.answers = parsed.error, parsed.is_newer, parsed.answers
        self.values: Config | None = _as_attributes(parsed.values) if parsed.values else None
        # What is wrong with a variable that should override a key. The key then keeps its value.
        self.bad_override = _override(self.values, parsed.override_rules) if self.values else ""


def load(hub: Hub) -> Loaded:
    if hub.config is None:
        parsed = PARSED.at(hub).read_or_empty()
        signatures = files.signature(hub.path(FILE)), files.signature(hub.path(ANSWERS))
        if parsed.signatures != signatures or not (parsed.values or parsed.error):
            parsed = _parse_again(hub, parsed, signatures)
        hub.config = Loaded(parsed)
    return hub.config


def _parse_again(hub: Hub, earlier: Parsed, signatures: tuple[int, int]) -> Parsed:
    parsed = _parse(hub)
    parsed.signatures = signatures
    # Last good values from another runtime may lack keys that this one reads.
    if parsed.error and earlier.signatures[1] == signatures[1]:
        parsed.values, parsed.override_rules = earlier.values, earlier.override_rules
    # What old code makes of the file would lack the new runtime's keys.
    if parsed.error != NOT_SET_UP and not is_runtime_replaced():
        try:
            PARSED.at(hub).write(parsed)
        except OSError:
            pass  # A read-only hub is slower, and still right.
    return parsed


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
    """A name that tells this hub's checkouts and tmux session from those of a hub with the same name."""
    values = require(hub)
    return f"{values.name}-{values.id[:8]}"


def refuse_newer_format(hub: Hub) -> None:
    loaded = load(hub)
    if loaded.is_newer:
        raise HubError(str(loaded.error))


def newer_format(text: str) -> int | None:
    """The format of a hub.yml, if it is too new. No YAML parser is used, so that it works before setup."""
    for line in text.splitlines():
        key, _, value = line.partition("#")[0].partition(":")
        number = value.strip(" \t\"'")
        if key.rstrip() == "format" and number.isdecimal() and len(number) < 100 and int(number) > FORMAT:
            return int(number)
    return None


def _parse(hub: Hub) -> Parsed:
    try:
        text = files.read_text(hub.path(FILE), limit=MAX_BYTES)
    except FileNotFoundError:
        return Parsed(error=f"{FILE} is missing; get it back with: git checkout -- {FILE}")
    except files.Unreadable as error:
        return Parsed(error=f"{FILE} {error.cause}")
    if number := newer_format(text):
        error_text = f"{FILE} has format {number}, newer than this runtime's {FORMAT}; run bin/hub update"
        return Parsed(error=error_text, is_newer=True)
    if not venv.is_built(hub):
        return Parsed(error=NOT_SET_UP)
    venv.load(hub)
    try:
        from . import config_parser
    except ImportError:
        return Parsed(error=NOT_SET_UP)
    answers = config_parser.read_answers(hub.path(ANSWERS))
    try:
        rules = {variable: config_parser.rule(*key) for variable, key in OVERRIDES.items()}
        return Parsed(values=config_parser.parse(text), answers=answers, override_rules=rules)
    except HubError as error:
        return Parsed(error=str(error), answers=answers)


def _as_attributes(values: dict[str, object]) -> Any:
    """The shape of `Config`, without the cost of importing msgspec."""
    config = SimpleNamespace(**values)
    for key, value in values.items():
        if isinstance(value, dict) and key not in ("env", "hosts", "prices"):
            setattr(config, key, SimpleNamespace(**value))
    return config


def _override(values: Config, rules: dict[str, tuple[str, str]]) -> str:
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
