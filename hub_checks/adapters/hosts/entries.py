"""Putting our entries into the text of a JSON file, and taking them out."""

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


class Edited(NamedTuple):
    text: str
    ours: list[Entry]
    # The tables and lists that were made to hold the entries.
    containers: list[list[str]]


class JsonEditor:
    """Edits the text of one file. Each method leaves alone all that is the user's."""

    def __init__(self, path: str) -> None:
        self.path = path

    def put(self, text: str, wanted: list[Entry], added: list[Entry]) -> Edited:
        """Put the wanted entries in, in place of those `added` before."""
        places = [entry.keys for entry in wanted]
        data, made, ours = self.parse(text), list[list[str]](), []
        for entry in wanted:
            is_item = entry.kind == ITEM
            holder = self._reach(data, entry.keys if is_item else entry.keys[:-1], is_item, made)
            is_new = _put_item(holder, entry.value) if is_item else _put_value(self.path, holder, entry)
            if is_new or entry in added or is_marked(entry.value):
                ours.append(entry)
        for entry in added:
            if entry not in wanted and not (is_marked(entry.value) and entry.keys in places):
                remove(data, entry)
        return Edited(self._rewritten(text, data), ours, made)

    def take_out(self, text: str, added: list[Entry], containers: list[list[str]]) -> str:
        data = self.parse(text)
        for entry in added:
            if entry.kind != DEFAULT:
                remove(data, entry)
        for keys in sorted(containers, key=len, reverse=True):
            if find(data, keys) in ({}, []):
                del find(data, keys[:-1])[keys[-1]]
        # The user's own entries may have come to rely on a default.
        defaults = {entry.keys[0]: entry.value for entry in added if entry.kind == DEFAULT}
        return self._rewritten(text, {} if data == defaults else data)

    def parse(self, text: str) -> Any:
        try:
            data = json.loads(text.removeprefix(BOM).rstrip() or "{}")
        except (ValueError, RecursionError) as error:
            line = getattr(error, "lineno", 1)
            raise unchanged(f"{self.path}:{line}: not plain JSON, with no comments") from None
        if not isinstance(data, dict):
            raise unchanged(f"{self.path} does not hold a JSON object")
        return data

    def dump(self, data: Any, like: str) -> str:
        """The text of the data, with the indent and the line ends of the text that it was read from."""
        indent = re.search(r"(?m)^[ \t]+", like)
        body = json.dumps(data, indent=indent[0] if indent else 2, ensure_ascii=False)
        # Half of a surrogate pair can be written only as an escape.
        body = body.encode(errors="backslashreplace").decode()
        if like.endswith("\n") or not like:
            body += "\n"
        return body.replace("\n", "\r\n") if "\r\n" in like else body

    def new_container(self, shape: type) -> object:
        return shape()

    def _rewritten(self, text: str, data: Any) -> str:
        return text if data == self.parse(text) else bom_of(text) + self.dump(data, text)

    def _reach(self, data: Any, keys: list[str], ends_in_list: bool, made: list[list[str]]) -> Any:
        """The container at those keys. What is missing on the way is made, and noted in `made`."""
        for depth, key in enumerate(keys, 1):
            shape = list if ends_in_list and depth == len(keys) else dict
            if key not in data:
                data[key] = self.new_container(shape)
                made.append(keys[:depth])
            data = data[key]
            if not isinstance(data, shape):
                raise unchanged(f"{'.'.join(keys[:depth])} in {self.path} has the wrong type")
        return data


def unchanged(problem: str) -> HubError:
    return HubError(problem, next_step="nothing was changed. Correct it, then repeat")


def name_taken(path: str, keys: list[str]) -> HubError:
    return HubError(f"{path} has another {'.'.join(keys)}; nothing was changed. Rename it, then repeat")


def _put_item(items: list[Any], value: Any) -> bool:
    """Add an item, or replace its older form where that stands: a client may trust a hook by position."""
    if value in items:
        return False
    if not is_marked(value):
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
        if not isinstance(holder[key], dict) or not is_marked(holder[key]):
            raise name_taken(path, entry.keys)
        # The client may have added settings of its own to it.
        holder[key].update(
            {name: value for name, value in entry.value.items() if holder[key].get(name) != value}
        )
    return False


def remove(data: Any, entry: Entry) -> None:
    found = find(data, entry.keys)
    if entry.kind == VALUE and is_marked(found):
        del find(data, entry.keys[:-1])[entry.keys[-1]]
    elif entry.kind == ITEM and isinstance(found, list):
        found[:] = _user_parts([item for item in found if item != entry.value])


def _user_parts(items: list[Any]) -> list[Any]:
    return [part for item in items if (part := _user_part(item)) is not None]


def _user_part(item: Any) -> Any:
    """What is the user's of an item, such as a hook that they put into a group of ours. None if nothing."""
    if not is_marked(item):
        return item
    hooks = item.get("hooks") if isinstance(item, dict) else None
    own = [hook for hook in hooks if not is_marked(hook)] if isinstance(hooks, list) else []
    return {**item, "hooks": own} if own else None


def is_marked(value: Any) -> bool:
    return MARK in str(value)


def find(data: Any, keys: list[str]) -> Any:
    for key in keys:
        data = data.get(key) if isinstance(data, dict) else None
    return data


def bom_of(text: str) -> str:
    return BOM if text.startswith(BOM) else ""
