"""Bringing up a note or a past session unasked: at a prompt, before an edit, and after a failure."""

from __future__ import annotations

import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import ModuleType


def load(module: str) -> ModuleType:
    """A module of this package. Most hooks recall nothing, so each loads only as far as it gets."""
    __import__(name := f"{__name__}.{module}")
    return sys.modules[name]
