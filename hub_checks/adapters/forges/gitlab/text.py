"""Keeping text from acting. GitLab runs a line such as /merge or /approve in any comment or description."""

import re

ACTION = r"(?=/[A-Za-z_]+(?:\s|\Z))"
LINE_START = r"(?m)(\A\s*|^ {0,3})"


def harmless(text: str) -> str:
    """With a backslash before each, which Markdown does not show. GitLab drops returns before it looks."""
    return re.sub(LINE_START + ACTION, r"\1\\", text.replace("\r", ""))


def as_written(text: str) -> str:
    return re.sub(rf"{LINE_START}\\{ACTION}", r"\1", text)
