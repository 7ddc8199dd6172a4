"""A past session's steps, for a viewer."""

from hub_checks.base.errors import UnknownError
from hub_checks.model.index.sessions import archive_path
from hub_checks.model.notes.privacy import Viewer

from . import archive, queries
from .archive import Archived


def session(viewer: Viewer, typed: str) -> Archived:
    """The session with that id, or that start of one. Raises HubError if the viewer is shown none."""
    summary = queries.find(viewer, typed)
    name = archive.file_name(summary.host, summary.session)
    if (found := archive.read(viewer.hub, name)) is None:
        path = archive_path(viewer.hub, name)
        raise UnknownError(f"{path} is damaged", next_step="bin/hub sessions import reads it again")
    return found


def with_originals(viewer: Viewer, typed: str) -> list[Archived]:
    """A session after those that it was resumed or forked from, as far as the viewer is shown them."""
    shown = {summary.session for summary in queries.listed(queries.Scope(viewer))}
    chain = [session(viewer, typed)]
    shown.discard(chain[0].summary.session)
    while (earlier := chain[0].summary.continues) in shown:
        shown.remove(earlier)
        chain.insert(0, session(viewer, earlier))
    return chain
