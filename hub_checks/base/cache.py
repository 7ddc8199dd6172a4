"""What was worked out from a file, kept until the file changes."""

from __future__ import annotations

import marshal
import sys

from . import files
from .hub import ANSWERS, FALSE_ALARMS, Hub, is_runtime_replaced

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


class Cache:
    def __init__(self, hub: Hub, name: str) -> None:
        self.path = hub.local("cache", f"{name}.{sys.implementation.cache_tag}")
        # Every update rewrites the answers, and may change what the runtime stores here.
        # The false alarms decide what is stored masked.
        self.runtime = [files.signature(hub.path(name)) for name in (ANSWERS, FALSE_ALARMS)]
        self.entries: dict[str, list[Any]] = {}
        try:
            # marshal is several times faster than JSON, and all of this can be rebuilt.
            with open(self.path, "rb") as file:
                runtime, entries = marshal.loads(file.read())
            self.entries = entries if runtime == self.runtime else {}
        except (OSError, EOFError, ValueError, TypeError):
            pass
        self.changed = False

    def get(self, key: str, signature: int) -> Any:
        entry = self.entries.get(key)
        return entry[1] if entry and entry[0] == signature else None

    def earlier(self, key: str) -> Any:
        """The last value, even if its file has changed since."""
        entry = self.entries.get(key)
        return entry[1] if entry else None

    def put(self, key: str, signature: int, value: Any) -> Any:
        self.entries[key] = [signature, value]
        self.changed = True
        return value


def open_cache(hub: Hub, name: str) -> Cache:
    if name not in hub.caches:
        hub.caches[name] = Cache(hub, name)
    return hub.caches[name]


def save_caches(hub: Hub) -> None:
    for cache in hub.caches.values():
        if cache.changed and not is_runtime_replaced():
            try:
                # Renaming over a file makes ext4 flush it, which takes ten times as long as the write.
                files.remove(cache.path)
                files.write_atomic(cache.path, marshal.dumps((cache.runtime, cache.entries)))
            except OSError:
                return  # A read-only hub is slower, and still right.
            cache.changed = False
