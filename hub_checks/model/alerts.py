"""What a feature wants the brief and the doctor to raise, until it replaces its list."""

from __future__ import annotations

import os
import time

from hub_checks.base import files
from hub_checks.base.hub import Hub

from . import damage


class Alert:
    """A notice asks for attention; any other alert means that something is broken.

    One with a `path` can end without its feature running again: when that file is gone, when it no longer
    holds `while_text`, or once it holds `until_text`.
    """

    def __init__(
        self,
        text: str,
        folder: str | None = None,
        is_notice: bool = False,
        not_before: float = 0,
        path: str = "",
        while_text: str = "",
        until_text: str = "",
    ) -> None:
        self.text, self.folder, self.is_notice, self.not_before = text, folder, is_notice, not_before
        self.path, self.while_text, self.until_text = path, while_text, until_text

    def is_open(self, hub: Hub) -> bool:
        if self.not_before > time.time() or not os.path.lexists(hub.path(self.path)):
            return False
        try:
            text = files.read_text(hub.path(self.path)) if self.while_text or self.until_text else ""
        except (FileNotFoundError, files.Unreadable):
            return True
        return self.while_text in text and not (self.until_text and self.until_text in text)


def replace(hub: Hub, feature: str, alerts: list[Alert]) -> None:
    if alerts:
        files.write_record(hub.records("alerts", f"{feature}.json"), {"alerts": list(map(vars, alerts))})
    else:
        files.remove(hub.records("alerts", f"{feature}.json"))


def recorded(hub: Hub, feature: str) -> list[Alert]:
    """A list that is damaged gives one alert, which says so."""
    if found := stored(hub, feature):
        return found
    text = damage.problem(hub, f"alerts/{feature}.json")
    return [Alert(text)] if text else []


def stored(hub: Hub, feature: str) -> list[Alert]:
    """A feature's list, which is empty if it is missing or damaged."""
    record = files.read_record(hub.records("alerts", f"{feature}.json"))
    return [files.from_record(Alert, fields) for fields in record.get("alerts", [])]
