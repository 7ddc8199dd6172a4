"""Sparing a compiled module a slow import, of which it takes only what a quick module has too."""

import sys


class StandIn:
    """In a `with` block, importing that name gives this module, unless the real one is loaded already."""

    def __init__(self, name: str, module: object) -> None:
        self.name, self.module = name, module

    def __enter__(self) -> None:
        sys.modules.setdefault(self.name, self.module)  # type: ignore[arg-type]

    def __exit__(self, *_: object) -> None:
        if sys.modules[self.name] is self.module:
            del sys.modules[self.name]
