"""The alerts that each feature has raised."""

import os
import time

from .. import files
from ..schema import Struct, Timestamp
from ..store import REPORTED, Home, Record


class Alert(Struct):
    """Something that is broken or, as a notice, asks for attention.

    Code goes by `kind` and `subject`; `text`, which ends with the `next_step`, is only for people.
    One with a `path` can end without its feature running again: when that file is gone, when it no longer
    holds `while_text`, or once it holds `until_text`.
    """

    text: str
    folder: str | None = None
    is_notice: bool = False
    not_before: Timestamp = 0
    path: str = ""
    while_text: str = ""
    until_text: str = ""
    kind: str = ""
    subject: str = ""
    next_step: str = ""

    def is_open(self, hub: Home) -> bool:
        """Whether it has begun, and its file has not been mended since."""
        if self.not_before > time.time() or not os.path.lexists(hub.path(self.path)):
            return False
        try:
            text = files.read_text(hub.path(self.path)) if self.while_text or self.until_text else ""
        except (FileNotFoundError, files.Unreadable):
            return True
        return self.while_text in text and not (self.until_text and self.until_text in text)


def new_alert(
    kind: str,
    subject: str,
    problem: str,
    next_step: str = "",
    *,
    folder: str | None = None,
    is_notice: bool = False,
    not_before: float = 0,
    path: str = "",
    while_text: str = "",
    until_text: str = "",
) -> Alert:
    """An alert of a `kind`, such as "sync-skipped", about a `subject`, such as a path, an id or a job."""
    text = f"{problem}; {next_step}" if next_step else problem
    return Alert(text, folder, is_notice, not_before, path, while_text, until_text, kind, subject, next_step)


class Raised(Struct):
    alerts: list[Alert]


ALERTS = Record("alerts/*.json", Raised, REPORTED, "the alerts in it")
