"""Looking for others' claims when a session reads or edits a file. Only a find loads the `notices`."""

from hub_checks.base.hub import Hub
from hub_checks.model import subjects
from hub_checks.model.sessions.registry import Session

from . import holders


def before_edit(hub: Hub, session: Session, paths: list[str], can_tell: bool) -> tuple[str, str]:
    """A reason to deny the edit, and otherwise a warning. Either may be empty."""
    edited, warning = _subjects(hub, paths), ""
    if found := holders.covering(hub, session.address, edited):
        from . import notices

        found = notices.without_abandoned(hub, found)
        if refusal := notices.refusal(hub, session, found):
            return refusal, ""
    if edited:
        holders.note_edits(hub, session, edited)
    if found and can_tell:
        warning = notices.warning(hub, session, found)
    return "", warning


def after_tool(hub: Hub, session: Session, paths: list[str]) -> str:
    """A warning about files that a tool has read. That is the earliest that one can come."""
    if not (found := holders.covering(hub, session.address, _subjects(hub, paths))):
        return ""
    from . import notices

    return notices.warning(hub, session, found)


def _subjects(hub: Hub, paths: list[str]) -> list[str]:
    return list(filter(None, dict.fromkeys(subjects.subject_of(hub, path) for path in paths)))
