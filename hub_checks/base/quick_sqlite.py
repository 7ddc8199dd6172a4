"""SQLite for the hook path, from the C core. The package around it would cost a hook a fifth of its time."""

from . import quick_functools
from .stand_ins import StandIn

TYPE_CHECKING = False
if TYPE_CHECKING:
    import sqlite3 as sqlite3
else:
    # The core imports `functools` only to take `lru_cache` from it.
    with StandIn("functools", quick_functools):
        import _sqlite3 as sqlite3  # noqa: F401
