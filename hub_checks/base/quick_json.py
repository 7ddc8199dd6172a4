"""JSON for the hook path, through the C core of the `json` module.

Importing `json` itself compiles patterns with `re`, which is over a third of a hook's work. Whatever the core
does not settle, every error included, is handed to `json`, so the answers are always those of `json`.
"""

from __future__ import annotations

import _json

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from types import ModuleType
    from typing import Any

WHITESPACE = " \t\n\r"


class _Options:
    strict = True
    object_hook = object_pairs_hook = None
    parse_int, parse_float, parse_constant = int, float, float


def loads(data: str | bytes) -> Any:
    """As `json.loads`."""
    try:
        text = (data if isinstance(data, str) else data.decode()).strip(WHITESPACE)
        value, end = _json.make_scanner(_Options)(text, 0)  # type: ignore[arg-type]
        if end == len(text):
            return value
    except Exception:
        pass
    return _library().loads(data)


def dumps(
    value: object,
    *,
    ensure_ascii: bool = True,
    separators: tuple[str, str] = (", ", ": "),
    default: Callable[[Any], object] | None = None,
) -> str:
    """As `json.dumps`."""
    encode = _json.encode_basestring_ascii if ensure_ascii else _json.encode_basestring
    comma, colon = separators
    try:
        write = _json.make_encoder({}, default or _refuse, encode, None, colon, comma, False, False, True)
        return "".join(write(value, 0))
    except Exception:
        return str(_library().dumps(value, ensure_ascii=ensure_ascii, separators=separators, default=default))


def _library() -> ModuleType:
    import json

    return json


def _refuse(value: object) -> object:
    raise TypeError
