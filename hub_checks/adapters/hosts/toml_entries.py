"""Putting our entries into the text of a TOML file, and taking them out. Its comments and layout stay."""

import re
from typing import Any

import tomlkit
from tomlkit.exceptions import TOMLKitError
from tomlkit.items import Table

from .entries import BOM, Edited, Entry, JsonEditor, bom_of, find, is_marked, remove, unchanged


class TomlEditor(JsonEditor):
    """Each of our entries is a table."""

    def put(self, text: str, wanted: list[Entry], added: list[Entry]) -> Edited:
        places = [entry.keys for entry in wanted]
        text = self.take_out(text, [entry for entry in added if entry.keys not in places], [])
        return super().put(text, wanted, added)

    def take_out(self, text: str, added: list[Entry], containers: list[list[str]]) -> str:
        """Take our tables out by emptying them: to tomlkit, the comments above the next are part of ours."""
        data, headers = self.parse(text), []
        for entry in added:
            if is_marked(table := find(data, entry.keys)):
                name = re.escape(".".join(entry.keys))
                header = re.compile(rf"(?m)(^\r?\n)?^\[{name}(\.[^\]\n]+)?\]\r?\n")
                if header.search(text):
                    headers.append(header)
                    _empty(table)
                else:
                    remove(data, entry)
        rest = self.dump(data, text)
        for header in headers:
            rest = header.sub("", rest)
        return bom_of(text) + rest

    def parse(self, text: str) -> Any:
        try:
            return tomlkit.parse(text.removeprefix(BOM))
        except (ValueError, RecursionError, TOMLKitError) as error:
            raise unchanged(f"{self.path}:{getattr(error, 'line', 1)}: not valid TOML") from None

    def dump(self, data: Any, like: str) -> str:
        return str(data.as_string())

    def new_container(self, shape: type) -> object:
        return tomlkit.table(is_super_table=True)


def _empty(table: Any) -> None:
    for key in list(table):
        if isinstance(table[key], Table):
            _empty(table[key])
        else:
            del table[key]
