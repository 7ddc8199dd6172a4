"""Making the changes that mend stale notes."""

from hub_checks.base import config
from hub_checks.base.errors import HubError
from hub_checks.base.text import named
from hub_checks.model.notes.tidying import Finding

from .call import Call


def accept(call: Call, found: list[Finding], ids: list[str]) -> list[Finding]:
    """Make the changes with these ids, or with none all. Returns those that were made."""
    config.refuse_newer_format(call.hub)
    if unknown := sorted(set(ids) - {finding.id for finding in found if finding.diff}):
        raise HubError(f"no change has the id {named(unknown)} now", next_step="run bin/hub tidy again")
    chosen = [finding for finding in found if finding.diff and (not ids or finding.id in ids)]
    for finding in chosen:
        assert finding.accept
        finding.accept()
    return chosen


def in_words(done: list[Finding]) -> str:
    lines = [f"Mended the {finding.kind}: {finding.path}" for finding in done]
    return "\n".join(lines) or "There is no change to make."
