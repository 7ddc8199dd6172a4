"""SQLite for the hook path, from the C core. The package around it would cost a hook a fifth of its time."""

import sys

from . import quick_functools

TYPE_CHECKING = False
if TYPE_CHECKING:
    import sqlite3 as sqlite3
else:
    # The core imports `functools` only to take `lru_cache` from it.
    sys.modules.setdefault("functools", quick_functools)
    try:
        import _sqlite3 as sqlite3  # noqa: F401
    finally:
        if sys.modules["functools"] is quick_functools:
            del sys.modules["functools"]
