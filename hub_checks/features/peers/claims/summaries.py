"""Cutting a prompt or a reason down to what may be shown beside a claim."""

import json

from hub_checks.base import venv
from hub_checks.base.hub import Hub
from hub_checks.scanner.display import one_line, safe
from hub_checks.scanner.scan import scan

WHY_CHARACTERS = 120


def summary(hub: Hub, text: str) -> str:
    """One masked line that the secret gate will pass."""
    venv.load(hub)
    # Joining and cutting lines can bring a value within reach of the word that announces it.
    line = safe(one_line(text, WHY_CHARACTERS))
    # So can the escapes of the JSON that it travels in.
    return "" if "\\" in line and scan(json.dumps(line, ensure_ascii=False).encode()) else line
