"""Reading the settings of a forge's own program."""

import os
from typing import TypeVar

import msgspec
from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError

from hub_checks.base import files
from hub_checks.base.errors import HubError

from .gaps import Blocked

Shape = TypeVar("Shape")


def read(paths: list[str], shape: type[Shape]) -> Shape | None:
    """The first of these YAML files that exists."""
    if not (path := next(filter(os.path.exists, paths), None)):
        return None
    try:
        # As text throughout: a token may look like a number, and glab tags some as null.
        return msgspec.convert(
            _filled(YAML(typ="base").load(files.read_text(path))) or {}, shape, strict=False
        )
    except (OSError, HubError, YAMLError, msgspec.ValidationError, RecursionError):
        # The parser's own words would quote a token.
        raise Blocked(f"{path} cannot be read; repair it, or sign in again") from None


def _filled(value: object) -> object:
    """Without the keys that have no value."""
    if isinstance(value, dict):
        return {key: _filled(item) for key, item in value.items() if item not in ("", "null", "~", None)}
    return list(map(_filled, value)) if isinstance(value, list) else value
