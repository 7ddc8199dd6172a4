"""Turning an operation into a tool. Its signature gives both the schema and the validation."""

import inspect
from collections.abc import Callable, Sequence
from typing import Annotated, NotRequired, TypedDict, get_args, get_origin, get_type_hints

import msgspec

from hub_checks.base.errors import UsageError
from hub_checks.flows.operations.call import About, Call, Result


class Field(TypedDict):
    """Limits are left out: they are enforced here, and would only cost every session tokens."""

    type: str
    description: NotRequired[str]
    enum: NotRequired[list[str]]
    items: NotRequired["Field"]


class Schema(TypedDict):
    type: str
    properties: dict[str, Field]
    required: NotRequired[list[str]]


class _Described(msgspec.Struct, rename="camel"):
    """What is used of msgspec's own schema for a field."""

    type: str = "string"
    description: str = ""
    enum: list[str] = []
    items: "_Described | None" = None
    any_of: "list[_Described]" = []


class Tool:
    """An operation as a tool. With `asks_first`, the hosts' allow lists leave it out."""

    def __init__(
        self, operation: Callable[..., Result], is_read_only: bool = False, asks_first: bool = False
    ) -> None:
        self.operation, self.is_read_only, self.asks_first = operation, is_read_only, asks_first
        self.name = operation.__name__
        self.description = " ".join(str(inspect.getdoc(operation)).partition("\n\n")[0].split())
        self.input = _input_of(operation)

    def schema(self) -> Schema:
        """The input's JSON Schema, with no $ref or anyOf, which Gemini refuses."""
        full = msgspec.json.schema(self.input)["$defs"][self.input.__name__]
        fields = msgspec.convert(full["properties"], dict[str, _Described])
        schema = Schema(type="object", properties={name: _plain(field) for name, field in fields.items()})
        if full.get("required"):
            schema["required"] = full["required"]
        return schema

    def run(self, call: Call, arguments: dict[str, object]) -> str:
        # Some models send null for what they mean to leave out.
        present = {name: value for name, value in arguments.items() if value is not None}
        try:
            given = msgspec.convert(present, self.input, strict=False)
        except msgspec.ValidationError as error:
            raise UsageError(f"bad input for {self.name}: {error}") from None
        result = self.operation(call, **msgspec.structs.asdict(given))
        return f"{result.text}\n{result.caveat}" if result.caveat else result.text


def _input_of(operation: Callable[..., Result]) -> type[msgspec.Struct]:
    """A Struct of the parameters between the call and the `*`."""
    hints = get_type_hints(operation, include_extras=True)
    _, *parameters = inspect.signature(operation).parameters.values()
    fields = [
        (
            parameter.name,
            _with_limits(hints[parameter.name]),
            msgspec.NODEFAULT if parameter.default is parameter.empty else parameter.default,
        )
        for parameter in parameters
        if parameter.kind is not parameter.KEYWORD_ONLY
    ]
    return msgspec.defstruct(operation.__name__, fields, forbid_unknown_fields=True)


def _with_limits(hint: type) -> type:
    """The same type, with each `About` as msgspec's `Meta`. Importing msgspec would slow every command."""
    if get_origin(hint) in (list, Sequence):
        return list[_with_limits(get_args(hint)[0])]  # type: ignore[misc,return-value]
    if get_origin(hint) is not Annotated:
        return hint
    inner, *abouts = get_args(hint)
    metas = (_meta(about, is_number=inner is int) for about in abouts)
    return Annotated[_with_limits(inner), *metas]  # type: ignore[no-any-return]


def _meta(about: About, is_number: bool) -> msgspec.Meta:
    description = about.description or None
    if is_number:
        return msgspec.Meta(description=description, ge=about.least, le=about.most)
    return msgspec.Meta(description=description, min_length=about.least, max_length=about.most)


def _plain(field: _Described) -> Field:
    shape = next((option for option in field.any_of if option.type != "null"), field)
    plain = Field(type=shape.type)
    if field.description:
        plain["description"] = field.description
    if shape.enum:
        plain["enum"] = shape.enum
    if shape.items:
        plain["items"] = _plain(shape.items)
    return plain
