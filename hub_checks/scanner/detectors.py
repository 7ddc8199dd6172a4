"""The bridge to detect-secrets. Its import is slow, so only a likely token gets here."""

from __future__ import annotations

from functools import cache
from importlib import import_module

TYPE_CHECKING = False
if TYPE_CHECKING:
    from detect_secrets.plugins.base import BasePlugin


def confirms(detector: str, candidate: bytes) -> bool:
    # analyze_string is the bare detector: no filters, no pragmas, and no verification over the network.
    try:
        matches = _plugin(detector).analyze_string(candidate.decode("latin-1"))
    except ImportError:
        return True  # Before setup the journal must still keep the entry, and mask the value.
    return next(iter(matches), None) is not None


@cache
def _plugin(detector: str) -> BasePlugin:
    module, name = detector.split(".")
    plugin: BasePlugin = getattr(import_module(f"detect_secrets.plugins.{module}"), name)()
    return plugin
