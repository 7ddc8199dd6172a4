"""Turning a function and the Struct of its input into a tool."""

import inspect
from collections.abc import Callable
from typing import Annotated, Any

import msgspec
from msgspec import Meta

from hub_checks.base.errors import UsageError

from .call import Call

# Limits are enforced here, and would only cost every session tokens.
SHOWN_KEYS = ("type", "description", "enum")
Name = Annotated[str, Meta(max_length=200)]


class Input(msgspec.Struct, forbid_unknown_fields=True):
    pass


class Tool:
    """`function(call, given)` returns the reply. Its docstring is what the model is told."""

    def __init__(self, function: Callable[[Call, Any], str], is_read_only: bool = False) -> None:
        self.function, self.is_read_only = function, is_read_only
        self.name, self.description = function.__name__, " ".join(str(function.__doc__).split())
        self.input: type[Input] = inspect.get_annotations(function)["given"]

    def schema(self) -> dict[str, Any]:
        """With no $ref or anyOf, which Gemini refuses."""
        full = msgspec.json.schema(self.input)["$defs"][self.input.__name__]
        schema = {"type": "object", "properties": {k: _plain(v) for k, v in full["properties"].items()}}
        return schema | ({"required": full["required"]} if full.get("required") else {})

    def run(self, call: Call, arguments: dict[str, Any]) -> str:
        # Some models send null for what they mean to leave out.
        present = {name: value for name, value in arguments.items() if value is not None}
        try:
            given = msgspec.convert(present, self.input, strict=False)
        except msgspec.ValidationError as error:
            raise UsageError(f"bad input for {self.name}: {error}") from None
        return self.function(call, given)


def _plain(field: dict[str, Any]) -> dict[str, Any]:
    field = next((each for each in field.get("anyOf", []) if each["type"] != "null"), {}) | field
    plain = {"type": "string"} | {key: field[key] for key in SHOWN_KEYS if key in field}
    return plain | ({"items": _plain(field["items"])} if "items" in field else {})
