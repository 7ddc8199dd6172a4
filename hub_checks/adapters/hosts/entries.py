"""Putting our entries into the text of a JSON or TOML file, and taking them out."""

import json
import re
from typing import Any, NamedTuple

from hub_checks.base.errors import HubError

from .router import MARK

# An item of the list at its keys; the value at its keys; or a value there only if the user has none.
ITEM, VALUE, DEFAULT = "item", "value", "default"
BOM = "\ufeff"


class Entry(NamedTuple):
    keys: list[str]
    value: Any
    kind: str = ITEM


def put(
    path: str, text: str, wanted: list[Entry], added: list[Entry]
) -> tuple[str, list[Entry], list[list[str]]]:
    """Put the wanted entries in, in place of those `added` before.

    Returns the text, what is now ours, and the containers made.
    """
    places = [entry.keys for entry in wanted]
    if path.endswith(".toml"):
        text = take_out(path, text, [entry for entry in added if entry.keys not in places], [])
    data, made, ours = parse(path, text), list[list[str]](), []
    for entry in wanted:
        is_item = entry.kind == ITEM
        holder = _reach(path, data, entry.keys if is_item else entry.keys[:-1], is_item, made)
        is_new = _put_item(holder, entry.value) if is_item else _put_value(path, holder, entry)
        if is_new or entry in added or _is_marked(entry.value):
            ours.append(entry)
    for entry in added:
        if entry not in wanted and not (_is_marked(entry.value) and entry.keys in places):
            _remove(data, entry)
    return _dump(path, text, data), ours, made


def take_out(path: str, text: str, added: list[Entry], containers: list[list[str]]) -> str:
    data = parse(path, text)
    if path.endswith(".toml"):
        return _take_out_tables(data, text, added)
    for entry in added:
        if entry.kind != DEFAULT:
            _remove(data, entry)
    for keys in sorted(containers, key=len, reverse=True):
        if _find(data, keys) in ({}, []):
            del _find(data, keys[:-1])[keys[-1]]
    # The user's own entries may have come to rely on a default.
    defaults = {entry.keys[0]: entry.value for entry in added if entry.kind == DEFAULT}
    return _dump(path, text, {} if data == defaults else data)


def parse(path: str, text: str) -> Any:
    import tomlkit

    body, is_toml = text.removeprefix(BOM), path.endswith(".toml")
    try:
        data = tomlkit.parse(body) if is_toml else json.loads(body.rstrip() or "{}")
    except (ValueError, RecursionError, tomlkit.exceptions.TOMLKitError) as error:
        line = getattr(error, "lineno", None) or getattr(error, "line", 1)
        form = "valid TOML" if is_toml else "plain JSON, with no comments"
        raise HubError(f"{path}:{line}: not {form}; nothing was changed. Correct it, then repeat") from None
    if not isinstance(data, dict):
        raise HubError(f"{path} does not hold a JSON object; nothing was changed. Correct it, then repeat")
    return data


def name_taken(path: str, keys: list[str]) -> HubError:
    return HubError(f"{path} has another {'.'.join(keys)}; nothing was changed. Rename it, then repeat")


def _put_item(items: list[Any], value: Any) -> bool:
    """Add an item, or replace its older form where that stands: a client may trust a hook by position."""
    if value in items:
        return False
    if not _is_marked(value):
        items.append(value)
        return True
    position = next((at for at, item in enumerate(items) if _user_part(item) is None), len(items))
    items[:] = [*_user_parts(items[:position]), value, *_user_parts(items[position:])]
    return True


def _put_value(path: str, holder: Any, entry: Entry) -> bool:
    key = entry.keys[-1]
    if key not in holder:
        holder[key] = entry.value
        return True
    if entry.kind == VALUE:
        if not isinstance(holder[key], dict) or not _is_marked(holder[key]):
            raise name_taken(path, entry.keys)
        # The client may have added settings of its own to it.
        holder[key].update(
            {name: value for name, value in entry.value.items() if holder[key].get(name) != value}
        )
    return False


def _remove(data: Any, entry: Entry) -> None:
    found = _find(data, entry.keys)
    if entry.kind == VALUE and _is_marked(found):
        del _find(data, entry.keys[:-1])[entry.keys[-1]]
    elif entry.kind == ITEM and isinstance(found, list):
        found[:] = _user_parts([item for item in found if item != entry.value])


def _take_out_tables(data: Any, text: str, added: list[Entry]) -> str:
    """Take our tables out by emptying them: to tomlkit, the comments above the next are part of ours."""
    headers = []
    for entry in added:
        if _is_marked(table := _find(data, entry.keys)):
            header = re.compile(rf"(?m)(^\r?\n)?^\[{re.escape('.'.join(entry.keys))}(\.[^\]\n]+)?\]\r?\n")
            if header.search(text):
                headers.append(header)
                _empty(table)
            else:
                _remove(data, entry)
    rest: str = data.as_string()
    for header in headers:
        rest = header.sub("", rest)
    return _bom_of(text) + rest


def _empty(table: Any) -> None:
    from tomlkit.items import Table

    for key in list(table):
        if isinstance(table[key], Table):
            _empty(table[key])
        else:
            del table[key]


def _user_parts(items: list[Any]) -> list[Any]:
    return [part for item in items if (part := _user_part(item)) is not None]


def _user_part(item: Any) -> Any:
    """What is the user's of an item, such as a hook that they put into a group of ours. None if nothing."""
    if not _is_marked(item):
        return item
    hooks = item.get("hooks") if isinstance(item, dict) else None
    own = [hook for hook in hooks if not _is_marked(hook)] if isinstance(hooks, list) else []
    return {**item, "hooks": own} if own else None


def _is_marked(value: Any) -> bool:
    return MARK in str(value)


def _find(data: Any, keys: list[str]) -> Any:
    for key in keys:
        data = data.get(key) if isinstance(data, dict) else None
    return data


def _reach(path: str, data: Any, keys: list[str], ends_in_list: bool, made: list[list[str]]) -> Any:
    for depth, key in enumerate(keys, 1):
        shape = list if ends_in_list and depth == len(keys) else dict
        if key not in data:
            data[key] = _new_table() if hasattr(data, "as_string") else shape()
            made.append(keys[:depth])
        data = data[key]
        if not isinstance(data, shape):
            place = ".".join(keys[:depth])
            raise HubError(
                f"{place} in {path} has the wrong type; nothing was changed. Correct it, then repeat"
            )
    return data


def _new_table() -> Any:
    import tomlkit

    return tomlkit.table(is_super_table=True)


def _bom_of(text: str) -> str:
    return BOM if text.startswith(BOM) else ""


def _dump(path: str, text: str, data: Any) -> str:
    if data == parse(path, text):
        return text
    if path.endswith(".toml"):
        return _bom_of(text) + str(data.as_string())
    indent = re.search(r"(?m)^[ \t]+", text)
    body = json.dumps(data, indent=indent[0] if indent else 2, ensure_ascii=False)
    # Half of a surrogate pair can be written only as an escape.
    body = body.encode(errors="backslashreplace").decode()
    if text.endswith("\n") or not text:
        body += "\n"
    return _bom_of(text) + (body.replace("\n", "\r\n") if "\r\n" in text else body)
