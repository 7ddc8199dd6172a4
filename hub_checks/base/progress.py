"""Telling of a slow step from deep in the code. The front that runs chooses where the words go."""

from collections.abc import Callable

listeners: list[Callable[[str], None]] = []


def say(line: str) -> None:
    for listener in listeners:
        listener(line)
