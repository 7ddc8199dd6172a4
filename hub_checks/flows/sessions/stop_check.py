"""At the end of a turn: has the work in a client repo been written down?"""

import time

from hub_checks.base.clock import day_of
from hub_checks.base.hub import Hub
from hub_checks.base.records.sessions import ASKED
from hub_checks.base.text import clip, shell_word
from hub_checks.model.notes import access, folders, repo_activity, state
from hub_checks.model.notes.privacy import Viewer
from hub_checks.model.sessions import registry
from hub_checks.model.sessions.registry import Session

REMINDED = "reminded"
REMEMBERED_COMMITS = 200


def watched_checkouts(hub: Hub, session: Session, until: float = float("inf")) -> dict[str, list[str]]:
    """Each checkout whose commits a session answers for, and the folders that list it.

    Sessions that started after `until` take none from it.
    """
    is_shown = Viewer(hub, session.folder or folders.ROOT).sees
    present = [*registry.live(hub), *registry.not_written_up(hub)]
    live = {other.folder for other in present if other.folder and other.started < until}
    # The main session leaves a repo to the session that works in it, and every session to a private one.
    is_private = session.folder is not None and not Viewer(hub, folders.ROOT).sees(session.folder)
    ahead = (
        [] if is_private else [folder for folder in live if session.folder is None or not is_shown(folder)]
    )
    taken = {path for folder in ahead for path in access.checkouts(hub, folder).values()}
    listed: dict[str, list[str]] = {}
    for folder in [session.folder] if session.folder else sorted(folders.list_folders(hub), key=is_shown):
        for path in set(access.checkouts(hub, folder).values()) - taken:
            listed.setdefault(path, []).append(folder)
    return dict(sorted(listed.items()))


def unrecorded_work(hub: Hub, session: Session) -> str:
    """What the agent must write down before it stops. Each commit is raised once."""
    if session.has_seat:
        return ""  # Every teammate's commit would count. A team's work is on record as orders.
    checkouts = watched_checkouts(hub, session)
    listed = list(dict.fromkeys(folder for listers in checkouts.values() for folder in listers))
    updated = {note.folder: note.updated for note in state.read_states(Viewer.of_owner(hub), listed)}
    requests = []
    for path, listers in checkouts.items():
        activity = repo_activity.read_activity(hub, path)
        if not activity or activity.newest in session.asked:
            continue
        if activity.count_after(max(updated[folder] for folder in listers)) and _is_due(
            hub, session, activity
        ):
            session.asked.append(activity.newest)
            requests.append(
                f"{path} has a commit ({activity.newest[:7]} {clip(activity.subject(hub), 80)}) newer than "
                f"{hub.path(listers[0], state.FILE)}. Update STATE.md and the journal, then finish: "
                f'{hub.command("journal")} {shell_word(listers[0])} "what changed and what is next"'
            )
    return "\n".join(requests[:10])


def reminder(hub: Hub, session: Session) -> str:
    """Say, once per session, that STATE.md has not been updated today.

    It is for a folder without a repo, which has no commits to go by.
    """
    if session.folder is None or REMINDED in session.asked or access.checkouts(hub, session.folder):
        return ""
    (own,) = state.read_states(Viewer(hub, session.folder), [session.folder])
    if day_of(own.updated) >= day_of(time.time()):
        return ""
    session.asked.append(REMINDED)
    return f"{session.folder}/{state.FILE} has not been updated today."


def _is_due(hub: Hub, session: Session, activity: repo_activity.Activity) -> bool:
    """Whether to ask about a commit: a folder's session always if it is of its time, else only once."""
    is_during_session = activity.count_after(session.started) > 0
    if session.folder is None and not is_during_session:
        return False
    with ASKED.at(hub).edit() as asked:
        if activity.newest in asked.commits:
            return is_during_session and session.folder is not None
        asked.commits = [activity.newest, *asked.commits][:REMEMBERED_COMMITS]
    return True
