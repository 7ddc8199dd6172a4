"""The edits and commits that the archive's sessions made in one repo.

Every session is looked at, shown or not. Otherwise a private session's line could pass for another's.
"""

import functools
import os
import re
from typing import Any, NamedTuple

from hub_checks.base.git_dirs import git_dir, work_tree
from hub_checks.base.hub import Hub
from hub_checks.model.subjects import repo_name

from .. import index
from . import shell_edits
from .repo import Change, Commit, Repo

# Git's times are whole seconds.
SLACK = 2
# How long a command may take to commit, if its session says nothing after it.
LONGEST_COMMAND = 600
EDITS = """
    SELECT id, session, time, path, added, removed, removed = '' AND EXISTS (
        SELECT 1 FROM steps AS earlier WHERE earlier.session = steps.session AND earlier.id < steps.id
        AND earlier.path = steps.path AND earlier.kind = 'read' AND earlier.id < (
            SELECT min(id) FROM steps AS own WHERE own.kind = 'edit' AND own.name = steps.name
            AND own.session = steps.session AND own.path = steps.path
        )
    ) FROM steps WHERE kind = 'edit' AND"""
COMMANDS = "SELECT id, session, time, text, directory FROM steps WHERE kind = 'command' AND instr(text, ?)"
COMMITTERS = f"""
    SELECT id, session, text, commits FROM steps WHERE kind = 'command'
    AND time BETWEEN ?1 - 86400 AND ?1 + {SLACK}
    AND (commits != '' OR instr(text, 'commit') AND NOT failed)
    AND ?1 - {SLACK} <= coalesce((
        SELECT time FROM steps AS later WHERE later.session = steps.session AND later.id > steps.id
        AND later.kind IN ('prompt', 'answer') AND later.by_subagent = steps.by_subagent ORDER BY id LIMIT 1
    ), time + {LONGEST_COMMAND}) ORDER BY time DESC"""


class Edit(NamedTuple):
    # Rows of the index.
    step: int
    session: int
    time: float
    path: str
    added: str
    removed: str
    # Whether it wrote out a whole file that the session had found there, with lines that others wrote.
    is_rewrite: bool = False
    is_guess: bool = False
    # Whether its path is not known to be this file's: one in a worktree that is gone, or by another name.
    is_elsewhere: bool = False


class Edits:
    def __init__(self, hub: Hub, repo: Repo) -> None:
        self.hub, self.repo = hub, repo
        self.name = repo_name(hub, repo.top) if git_dir(repo.top) else ""
        self.of_file = functools.cache(self._of_file)
        self.committer = functools.cache(self._committer)
        self._is_ours = functools.cache(self._is_top)
        [(self.earliest,)] = self._rows("SELECT coalesce(min(started), 9e99) FROM sessions WHERE steps")

    def may_be_behind(self, commit: Commit) -> bool:
        """Whether the archive goes back as far as a commit."""
        return bool(self.earliest <= commit.committed + SLACK)

    def before(self, change: Change) -> list[Edit]:
        """The edits of a file, in any worktree or clone, that were made in time to be part of a change."""
        edits = [edit for path in {change.path, change.old_path} for edit in self.of_file(path)]
        return sorted((edit for edit in edits if _in_time(edit, change)), key=lambda edit: edit.time)

    def of_moved_files(self, change: Change, lines: list[str]) -> list[Edit]:
        """Edits under other names that may hold these lines: a file may be renamed before any commit."""
        word = max(re.findall(r"\w+", "\n".join(lines)), key=len, default="")
        rows = self._rows(f"{EDITS} instr(added, ?)", word) if word else []
        edits = (Edit(*row)._replace(is_elsewhere=True) for row in rows)
        return [
            edit
            for edit in edits
            if _in_time(edit, change)
            and not edit.path.endswith((f"/{change.path}", f"/{change.old_path}"))
            and self._is_ours(work_tree(edit.path) or "")
        ]

    def session_id(self, row: int) -> str:
        return "".join(name for (name,) in self._rows("SELECT session FROM sessions WHERE id = ?", row))

    def _of_file(self, path: str) -> list[Edit]:
        name = os.path.basename(path)
        edits = [Edit(*row) for row in self._rows(f"{EDITS} name = ?", name)]
        for step, session, when, command, directory in self._rows(COMMANDS, name):
            for made in shell_edits.edits_of(command, name):
                target = _target(command, directory, made.path)
                edits.append(
                    Edit(step, session, when, target, made.added, made.removed, is_guess=made.is_guess)
                )
        placed = (self._placed(edit, path) for edit in edits)
        return [edit for edit in placed if edit]

    def _placed(self, edit: Edit, path: str) -> Edit | None:
        """The edit, if it may be of the file at `path` in this repo."""
        real = os.path.realpath(edit.path)
        if (top := real.removesuffix(f"/{path}")) == real:
            return None
        if not os.path.exists(top):
            return edit._replace(is_elsewhere=True)
        return edit if self._is_ours(top) else None

    def _is_top(self, directory: str) -> bool:
        """Whether a directory is the top of this repo, of a worktree or of another clone."""
        if directory == self.repo.top:
            return True
        return bool(directory and git_dir(directory)) and repo_name(self.hub, directory) == self.name

    def _committer(self, commit: Commit) -> tuple[int, int] | None:
        """The step and the session of the command that made a commit, or the one that it was rebased from."""
        if not commit.id:
            return None
        for when in dict.fromkeys((commit.authored, commit.committed)):
            for step, session, command, reported in self._rows(COMMITTERS, when):
                if _is_made_by(commit, command, reported):
                    return step, session
        return None

    def _rows(self, sql: str, *values: str | float) -> list[tuple[Any, ...]]:
        # A file's name need not be UTF-8.
        given = [
            value.encode(errors="replace").decode() if isinstance(value, str) else value for value in values
        ]
        return index.use(self.hub, lambda db: db.execute(sql, given).fetchall())


def _is_made_by(commit: Commit, command: str, reported: str) -> bool:
    """Whether a command that ran at the time of a commit has its hash or its subject."""
    if told := [line.partition(" ") for line in reported.splitlines()]:
        return any(commit.id.startswith(name) or subject == commit.subject for name, _, subject in told)
    quoted = rf"""(?:["'\n]|-\w*m ){re.escape(commit.subject)}(?:["'\n;]| &&|$)"""
    return bool(commit.subject and re.search(quoted, command))


def _in_time(edit: Edit, change: Change) -> bool:
    return edit.time <= change.commit.committed + SLACK


def _target(command: str, directory: str, path: str) -> str:
    """Where a path in a command leads, after a `cd` at its start."""
    moved = re.match(r"""\s*cd +(?:"([^"]*)"|'([^']*)'|([^\s;&]+))""", command)
    parts = (directory, moved[moved.lastindex or 0] if moved else "", path)
    return os.path.normpath(os.path.join(*map(os.path.expanduser, parts)))
