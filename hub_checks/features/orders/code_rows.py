"""A repo's test and prepare commands, which are detected once and then kept in its Code row."""

from hub_checks.base import files
from hub_checks.base.hub import Hub
from hub_checks.model.notes import access, code_commands, code_table, writable
from hub_checks.model.notes.code_commands import Commands

from . import detecting


def commands(hub: Hub, folder: str, repo: str, checkout: str) -> Commands:
    """What the repo's row says. While it has no test command, one is detected and written there.

    A repo with no row is looked at each time.
    """
    with writable.lock(hub):
        names = [row.name for row in access.read_repos(hub, folder)]
        if repo not in names:
            return detecting.commands(checkout)
        text = writable.read_exactly(hub.path(f"{folder}/{access.FILE}"))
        # The row may hold a login that the name is shown without.
        written = code_table.parse(code_table.as_read(text))[names.index(repo)][0]
        if (kept := code_commands.read(text, written)).test:
            return kept
        detected = detecting.commands(checkout)
        found = Commands(detected.test, kept.prepare or detected.prepare, kept.bring)
        if found.test and (edited := code_commands.with_commands(text, written, found)) != text:
            files.write_atomic(writable.own_path(hub, f"{folder}/{access.FILE}"), edited)
        return found
