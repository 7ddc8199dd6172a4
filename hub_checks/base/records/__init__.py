"""Every kind of JSON record that the hub keeps, a module for each subject. `store` reads and writes them.

These modules import no library and nothing above `base`, so a hook can check any record at little cost.
"""

from __future__ import annotations

from ..files import list_names
from ..store import Record


def declared() -> dict[str, Record[object]]:
    """Every record, by its place, such as "clone.IDENTITY"."""
    subjects = [name.removesuffix(".py") for name in list_names(__path__[0]) if not name.startswith("_")]
    return {
        f"{subject}.{name}": value
        for subject in subjects
        if subject.isidentifier()
        for name, value in vars(_load(subject)).items()
        if isinstance(value, Record)
    }


def declared_at(place: str) -> Record[object]:
    """The record at a place that `declared` gave. Only its own module is loaded."""
    subject, _, name = place.partition(".")
    record: Record[object] = getattr(_load(subject), name)
    return record


def _load(subject: str) -> object:
    return __import__(f"{__name__}.{subject}", fromlist=["*"])
