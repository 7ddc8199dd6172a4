"""Putting back what plain `copier update` lost. A template runs no code there, so the next command does it.

Copier deletes an edited file that the template has dropped. It overwrites one that is not text, or that the
user's global gitignore lists. It drops every byte that is not UTF-8 from the lines that the user added.
The commit before it ran has them all.
"""

import contextlib
import glob
import os
import shutil
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from hub_checks.base import config_parser, files, git, objects
from hub_checks.base.errors import HubError
from hub_checks.base.hub import ANSWERS, Hub
from hub_checks.base.objects import Entry
from hub_checks.base.template_files import EDITABLE, UPDATE_MARK, is_templates
from hub_checks.features.sync import three_way
from hub_checks.features.sync.concurrent_updates import DEPTH, SUBJECT
from hub_checks.model.notes import journal

from . import copier_runs, ignored_files, short_rules


def follow(hub: Hub) -> list[str]:
    """Mend the hub if Copier has run since the last command. Returns what the user must hear of."""
    repairs: list[str] = []
    with hub.lock("plain-update", to_read=True):
        if os.path.exists(mark := hub.path(UPDATE_MARK)):
            if _is_copier_running(hub):
                return []
            before = _commit_before(hub, int(os.path.getmtime(mark)))
            repairs += [*_restore_files(hub, before), *_restore_lines(hub, before), *_restore_ignored(hub)]
            repairs += short_rules.bring_in(hub, before)
            shutil.rmtree(os.path.dirname(mark))
        elif (message := _last_move(hub)).startswith(SUBJECT):
            # Without the depth, it was by a runtime whose `bin/hub update` left the merge to Copier.
            repairs += _restore_lines(hub, "HEAD^") if DEPTH not in message else ()
            repairs += short_rules.bring_in(hub, "HEAD^")
        ignored_files.link_all(hub)
    # The command may be one that runs unwatched, and the journal reaches the brief.
    if repairs:
        journal.write(hub, None, "\n".join(repairs))
    return repairs


def _last_move(hub: Hub) -> str:
    """Why this clone's HEAD last moved, and that commit's message."""
    return git.ask(hub.root, "log", "--walk-reflogs", "-1", "--format=%gs%n%B") or ""


def _is_copier_running(hub: Hub) -> bool:
    """Copier leaves the mark halfway. Until it ends, one of its scratch repos borrows our objects."""
    for copy in glob.glob(os.path.join(glob.escape(tempfile.gettempdir()), "copier.*.old_copy.*")):
        with contextlib.suppress(OSError, HubError):
            is_recent = time.time() - os.path.getmtime(copy) < copier_runs.SECONDS
            borrowed = files.read_text(os.path.join(copy, ".git/objects/info/alternates")).split("\n")
            if is_recent and os.path.realpath(hub.path(".git", "objects")) in map(os.path.realpath, borrowed):
                return True
    return False


def _commit_before(hub: Hub, moment: int) -> str:
    """What HEAD was when Copier ran. A script may have committed the update within the same second."""
    names = [f"HEAD@{{{second} +0000}}" for second in (moment, moment - 1)]
    commits = [git.ask(hub.root, "rev-parse", "--verify", "--quiet", name) or "HEAD" for name in names]
    return next((commit for commit in commits if _changed(hub, commit, "M", ANSWERS)), commits[0])


def _changed(hub: Hub, before: str, kind: str, *paths: str) -> dict[str, tuple[str, str]]:
    """The earlier entry of each plain file that the work tree has since modified (M) or deleted (D)."""
    output = git.run(hub.root, "diff", *objects.RAW, f"--diff-filter={kind}", before, "--", *paths)
    plain = (objects.PLAIN, objects.EXECUTABLE)
    return {path: old for path, old, _ in objects.parse_raw(output) if old and old[0] in plain}


def _content(hub: Hub, entry: tuple[str, str]) -> bytes:
    return objects.read(hub.root, [entry[1]])[entry[1]]


def _restore_lines(hub: Hub, before: str) -> Iterator[str]:
    changed = {path: entry for path, entry in _changed(hub, before, "M").items() if is_templates(path)}
    data = objects.read(hub.root, [oid for _, oid in changed.values()])
    for path, entry in changed.items():
        mine = data[entry[1]]
        as_copier_saw_it = mine.decode(errors="ignore").encode()
        now = Path(hub.path(path)).read_bytes()
        if as_copier_saw_it == mine or b"\0" in mine + now:
            continue
        mended, _ = three_way.merge_lines(mine, as_copier_saw_it, now, favour="both")
        if mended != now:
            _write(hub, path, entry, mended)
            yield f"Copier's update cut the lines of {path} that are not UTF-8. They are back."


def _restore_files(hub: Hub, before: str) -> Iterator[str]:
    removed = _changed(hub, before, "D")
    try:
        old, new = copier_runs.renders(hub, before, config_parser.read_answers(hub.path(ANSWERS)))
    except HubError:
        # With no template to tell which were edited, all come back that a user is meant to edit.
        old, new = {path: None for path in removed if path.startswith(EDITABLE)}, {}
    for path, entry in removed.items():
        if path in old and path not in new and not _is_same(old[path], entry):
            _write(hub, path, entry, _content(hub, entry))
            yield f"Copier's update removed {path}, which you may have edited. It is back, as your own."
    for path, entry in _changed(hub, before, "M").items():
        is_edited = path != ANSWERS and is_templates(path) and not _is_same(old.get(path), entry)
        if is_edited and _merge_back(hub, path, old.get(path), entry, new.get(path)):
            yield f"Copier's update overwrote your edits to {path}. They are back."


def _merge_back(hub: Hub, path: str, old: Entry, mine: Entry, new: Entry) -> bool:
    """Bring the user's edits into a file that is now just as the template makes it. Returns if it did."""
    if not new or Path(hub.path(path)).read_bytes() != _content(hub, new):
        return False
    merged = three_way.merge(hub.root, old, mine, new, prefer="both")
    # Copier shows a clash of lines unless the file is ignored, so the user has chosen the template's.
    if (
        not merged.entry
        or _is_same(new, merged.entry)
        or (merged.marked and not git.is_ignored(hub.root, path))
    ):
        return False
    _write(hub, path, merged.entry, _content(hub, merged.entry))
    return True


def _is_same(made: Entry, entry: tuple[str, str]) -> bool:
    return made is not None and made[1] == entry[1]


def _restore_ignored(hub: Hub) -> Iterator[str]:
    for path in ignored_files.linked(hub):
        ignored_files.put_back(hub, path)
        yield f"Git ignores {path}, so it is kept as it was before Copier's update."


def _write(hub: Hub, path: str, entry: tuple[str, str], content: bytes) -> None:
    files.write_atomic(hub.path(path), content, 0o777 if entry[0] == objects.EXECUTABLE else 0o666)
