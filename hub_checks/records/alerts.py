"""Things that are broken until the feature that raised them clears them. They lead the brief."""

from __future__ import annotations

from ..core import files
from ..core.hub import Hub


class Alert:
    def __init__(self, text: str, folder: str | None = None) -> None:
        self.text = text
        self.folder = folder


def raise_alert(hub: Hub, key: str, text: str, folder: str | None = None) -> None:
    files.write_record(_path(hub, key), {"text": text, "folder": folder})


def clear(hub: Hub, key: str) -> None:
    files.remove(_path(hub, key))


def open_alerts(hub: Hub) -> list[Alert]:
    names = [name for name in files.list_names(hub.kept("alerts")) if name.endswith(".json")]
    records = (files.read_record(hub.kept("alerts", name)) for name in names)
    return [Alert(record["text"], record.get("folder")) for record in records if "text" in record]


def _path(hub: Hub, key: str) -> str:
    return hub.kept("alerts", f"{key}.json")
