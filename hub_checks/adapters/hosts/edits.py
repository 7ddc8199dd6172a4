"""What a file would hold after a client's edit tool has run."""

from __future__ import annotations

import os

from .dialect import Event


def text_after(event: Event, path: str, before: str) -> str | None:
    """The new text of the file at `path`. None if the edit does not fit, which a client may correct."""
    if patch := event.argument("patchText", "patch", "input", "command") or event.text("toolArgs"):
        return _patched(before, patch, os.path.join(event.cwd, ""), path)
    if old := event.argument("old_string", "old_str"):
        return before.replace(old, event.argument("new_string", "new_str")) if old in before else None
    return event.argument("content", "file_text") or None


def _patched(text: str, patch: str, cwd: str, path: str) -> str | None:
    text, is_found = f"\n{text}\n", False
    for part in (
        f"\n{patch}".replace("\n*** End of File", "").replace("\n*** Move to", "\n@@ moved").split("\n*** ")
    ):
        header, _, body = part.partition("\n")
        action, _, name = header.partition(": ")
        if not name or os.path.realpath(os.path.join(cwd, name.strip())) != path:
            continue
        if action != "Update File" or body.startswith("@@ moved"):
            return None
        is_found = True
        for hunk in f"\n{body}".split("\n@@"):
            lines = hunk.split("\n")[1:]
            old = "".join(f"\n{line[1:]}" for line in lines if line[:1] != "+")
            new = "".join(f"\n{line[1:]}" for line in lines if line[:1] != "-")
            if f"{old}\n" not in text:
                return None
            text = text.replace(f"{old}\n", f"{new}\n", 1) if old else f"{text[:-1]}{new}\n"
    return text[1:-1] if is_found else None
