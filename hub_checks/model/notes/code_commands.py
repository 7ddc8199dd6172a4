"""The Test, Prepare and Bring cells of a repo's row in a Code table."""

import re
from typing import NamedTuple

from . import code_cells

CODE_SPAN = re.compile(r"(?<!`)(`+)(?!`)(.+?)(?<!`)\1(?!`)")


class Commands(NamedTuple):
    test: str = ""
    prepare: str = ""
    # Files, folders or patterns that git ignores and the tests need.
    bring: tuple[str, ...] = ()


def read(text: str, repo: str) -> Commands:
    """What the row of a repo says. It is named as `code_table.parse` names it."""
    cells = code_cells.read(text, repo)
    words = (name for name in re.split(r"[,\s]+", cells["Bring"]) if not code_cells.BLANK.fullmatch(name))
    names = _spans(cells["Bring"]) or words
    return Commands(_command(cells["Test"]), _command(cells["Prepare"]), tuple(names))


def with_commands(text: str, repo: str, commands: Commands) -> str:
    """The text with a row's Test and Prepare filled in, and with any column that its table lacked.

    It is returned as it was if the repo is in no table, or if the result would not read back.
    """
    test, prepare = (f"`{command}`" if command else "" for command in (commands.test, commands.prepare))
    result = code_cells.with_cells(text, repo, {"Test": test, "Prepare": prepare, "Bring": ""})
    return result if read(result, repo) == commands else text


def _spans(cell: str) -> list[str]:
    return [span.strip() for _, span in CODE_SPAN.findall(cell[:2000])]


def _command(cell: str) -> str:
    return next(iter(_spans(cell)), cell)
