"""Types that a hook can afford, and checking JSON against them.

A schema is a type as it is written in an annotation: `str`, `int`, `bool`, `float`, `Timestamp`, `object`,
an enum, `list[X]`, `tuple[X, Y]`, `dict[str, X]`, `X | None`, a `TypedDict`, a `Struct`, or a class whose
`accepts(value)` decides. A field that a schema does not name may come from a newer version, and is kept.

Importing typing or dataclasses would double a hook's time, so only the type checker sees those.
"""

from __future__ import annotations

import sys

LATEST_TIMESTAMP = 10**11

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, TypeVar, dataclass_transform
    from typing import NotRequired as NotRequired
    from typing import TypedDict as TypedDict

    Value = TypeVar("Value")
    Timestamp = float
else:

    def dataclass_transform():
        return lambda cls: cls

    class Timestamp:
        """Seconds since 1970, and few enough to show as a date."""

    class NotRequired:
        def __class_getitem__(cls, schema):
            return type(list[int])(cls, schema)

    class TypedDict:
        def __init_subclass__(cls, total=True):
            cls.__total__ = total

        def __new__(cls, *args, **fields):
            return dict(*args, **fields)


class Mismatch(ValueError):
    """A value does not fit its schema."""


@dataclass_transform()
class Struct:
    """A class with annotated fields and defaults, like a dataclass. A list or dict as a default is copied."""

    # False for what strangers may write, of which nothing unchecked must be passed on.
    keeps_unknown_fields = True

    def __init__(self, *in_order: Any, **by_name: Any) -> None:
        names, values = field_names(type(self)), self.__dict__
        values.update(zip(names, in_order, strict=False), **by_name)
        if len(in_order) == len(names) and not by_name:
            return
        if len(values) < len(in_order) + len(by_name) or not names.keys() >= values.keys():
            raise TypeError(f"{type(self).__name__} takes each of {', '.join(names)} once")
        for name in names.keys() - values.keys():
            if not hasattr(self, name):
                raise TypeError(f"{type(self).__name__} needs {name}")
            default = getattr(self, name)
            values[name] = default.copy() if isinstance(default, (list, dict)) else default

    def __eq__(self, other: object) -> bool:
        return type(other) is type(self) and vars(other) == vars(self)

    def __repr__(self) -> str:
        fields = (f"{name}={getattr(self, name)!r}" for name in field_names(type(self)))
        return f"{type(self).__name__}({', '.join(fields)})"


# Where a Struct keeps the fields that it does not know. No attribute can have this name.
_UNKNOWN = "unknown fields"
_names: dict[type, dict[str, type]] = {}
_schemas: dict[type, list[tuple[str, Any, bool]]] = {}
_PLAIN = {"str": str, "int": int, "bool": bool, "float": float}


def field_names(cls: type) -> dict[str, type]:
    """The fields of a Struct or TypedDict in order, each with the class that declares it."""
    if cls not in _names:
        owners = reversed(cls.__mro__[:-1])
        _names[cls] = {name: owner for owner in owners for name in owner.__annotations__}
    return _names[cls]


def decode(value: object, schema: type[Value]) -> Value:
    """Check parsed JSON against a schema, and build its Structs, tuples and enums. Raises Mismatch."""
    decoded: Value = _decode(value, schema)
    return decoded


def encode(value: Any) -> Any:
    """The JSON value of a Struct or an enum. It suits `default=` of `json.dumps`."""
    if isinstance(value, Struct):
        known = {name: getattr(value, name) for name in field_names(type(value))}
        return vars(value).get(_UNKNOWN, {}) | known
    if hasattr(type(value), "__members__"):
        return value.value
    raise TypeError(f"{type(value).__name__} has no JSON form")


def replace(struct: Value, **changes: object) -> Value:
    """A copy of a Struct with some fields changed."""
    copy = object.__new__(type(struct))
    vars(copy).update(vars(struct), **changes)
    return copy


def _decode(value: Any, schema: Any) -> Any:
    kind = type(value)
    if kind is schema or schema is object or (schema is float and kind is int):
        return value
    if schema is Timestamp:
        if kind in (int, float) and abs(value) < LATEST_TIMESTAMP:
            return value
    elif accepts := getattr(schema, "accepts", None):
        if accepts(value):
            return value
    elif inner := getattr(schema, "__args__", None):
        origin = getattr(schema, "__origin__", None)
        if origin not in (list, dict, tuple):
            return _decode_union(value, inner)
        if origin is kind is list:
            return [_decode(item, inner[0]) for item in value]
        if origin is kind is dict:
            return {key: _decode(item, inner[1]) for key, item in value.items()}
        if origin is tuple and kind is list and len(value) == len(inner):
            return tuple(map(_decode, value, inner))
    elif hasattr(schema, "__members__"):
        for member in schema:
            if member.value == value:
                return member
    elif kind is dict and (hasattr(schema, "__total__") or issubclass(schema, Struct)):
        return _decode_fields(value, schema)
    raise Mismatch(f"expected {getattr(schema, '__name__', schema)}, found {kind.__name__}")


def _decode_union(value: Any, choices: tuple[Any, ...]) -> Any:
    if type(value) in choices:
        return value
    for choice in choices[:-1]:
        try:
            return _decode(value, choice)
        except Mismatch:
            pass
    return _decode(value, choices[-1])


def _decode_fields(value: dict[str, object], cls: type) -> object:
    known = {}
    fields = _fields(cls)
    for name, schema, is_required in fields:
        if name in value:
            item = value[name]
            known[name] = item if type(item) is schema else _decode(item, schema)
        elif is_required:
            raise Mismatch(f"{cls.__name__} lacks {name}")
    if not issubclass(cls, Struct):
        return value | known
    made = cls(*known.values()) if len(known) == len(fields) else cls(**known)
    if len(known) < len(value) and cls.keeps_unknown_fields:
        vars(made)[_UNKNOWN] = {name: item for name, item in value.items() if name not in known}
    return made


def _fields(cls: type) -> list[tuple[str, Any, bool]]:
    """Each field's name, its schema, and whether a value must have it."""
    if cls not in _schemas:
        fields = []
        for name, owner in field_names(cls).items():
            schema = owner.__annotations__[name]
            if isinstance(schema, str):
                schema = _PLAIN.get(schema) or eval(schema, vars(sys.modules[owner.__module__]))
            if getattr(schema, "__origin__", None) is NotRequired:
                fields.append((name, schema.__args__[0], False))
            else:
                fields.append((name, schema, getattr(owner, "__total__", not hasattr(cls, name))))
        _schemas[cls] = fields
    return _schemas[cls]
