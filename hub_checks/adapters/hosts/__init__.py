"""One small adapter for each agent client."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .dialect import Dialect

NAMES = ("claude", "codex", "gemini", "copilot", "cursor")


def named(name: str) -> Dialect:
    """Imported by name, so that a hook loads only its own host."""
    found: Dialect = __import__(f"{__name__}.{name}.hooks", fromlist=["DIALECT"]).DIALECT
    return found
