"""Deciding which step wrote each line of a change, and whether that is certain."""

import functools
import os
from typing import NamedTuple

from . import matching
from .edits import SLACK, Edit
from .matching import HINT, Alphabet, Match, Text
from .repo import Change, Repo

# So many characters in a row do not agree by chance. Fewer do if they are all of a recent edit.
ENOUGH = 30
# A part of an older edit needs more, since someone may have typed a common line again.
ENOUGH_IF_OLDER = 100

REWROTE = "it wrote the whole file anew, so the text may be older"
SHORT = "too little text agrees"
PARTLY = "its edit fits only in part, or also fits elsewhere"
SCRIPT = "the text is in a script that it ran"
COPIED = "it wrote the same text in another file"
RIVALS = "another session wrote the same text"


class Claim(NamedTuple):
    """That a step is behind a line or a commit. `doubt` is empty if that is certain."""

    step: int
    session: int
    doubt: str = ""


class Sides:
    """A file before and after a change, and how well edits explain the difference."""

    def __init__(self, repo: Repo, change: Change, alphabet: Alphabet) -> None:
        self.repo, self.change, self.is_reversed = repo, change, False
        self.after = Text(repo.after(change), alphabet)
        self.before = Text(repo.text(change.commit.parent, change.old_path), alphabet)
        # The steps that came after the file's commit before this one.
        self.fresh: set[int] = set()

    @functools.cached_property
    def since(self) -> float:
        return self.repo.last_changed_before(self.change)

    def reverse(self) -> None:
        """From now on, trace the removed lines."""
        self.before, self.after, self.is_reversed = self.after, self.before, True

    def has_words(self, line: int) -> bool:
        return matching.has_words("".join(self.after.lines[line : line + 1]))

    def is_fresh(self, claims: list[Claim]) -> bool:
        return any(not claim.doubt and claim.step in self.fresh for claim in claims)

    def matched(self, edits: list[Edit], lines: set[int]) -> dict[int, list[tuple[Edit, Match]]]:
        found: dict[int, list[tuple[Edit, Match]]] = {}
        for edit in edits:
            texts = (edit.removed, edit.added) if self.is_reversed else (edit.added, edit.removed)
            for match in matching.matches(*texts, self.after, self.before):
                if match.line in lines and self._counts(edit, match):
                    found.setdefault(match.line, []).append((edit, match))
        return found

    def judged(
        self, line: int, evidence: list[tuple[Edit, Match]], removals: dict[str, float], committer: int | None
    ) -> list[Claim]:
        """One claim for each session, the likeliest first."""
        if len({edit.session for edit, _ in evidence}) > 1:
            undone = removals.get("".join(self.after.lines[line].split()), 0)
            evidence = [(edit, match) for edit, match in evidence if edit.time >= undone] or evidence
        claims: dict[int, Claim] = {}
        # Whoever writes a whole file again repeats the lines of the first to write them.
        doubts = [(self._doubt(edit, match, committer), edit) for edit, match in evidence]
        for doubt, edit in sorted(doubts, key=lambda pair: (bool(pair[0]), pair[1].time)):
            claims.setdefault(edit.session, Claim(edit.step, edit.session, doubt))
        certain = [claim for claim in claims.values() if not claim.doubt]
        if len(certain) > 1:
            return [claim._replace(doubt=RIVALS) for claim in certain]
        return certain or list(claims.values())

    def _counts(self, edit: Edit, match: Match) -> bool:
        """Whether a match is worth a mention."""
        if edit.time >= self.since - SLACK:
            self.fresh.add(edit.step)
        if edit.is_guess or edit.is_elsewhere or edit.step not in self.fresh or match.is_doubtful:
            return match.size >= HINT or (
                match.is_whole_edit and edit.step in self.fresh and not edit.is_guess
            )
        return True

    def _doubt(self, edit: Edit, match: Match, committer: int | None) -> str:
        if edit.is_guess:
            return SCRIPT
        if match.is_doubtful:
            return PARTLY
        if self._is_copy(edit):
            return COPIED
        is_late = (
            not edit.removed and bool(self.before.tokens) and edit.time > self.change.commit.authored + SLACK
        )
        if edit.session != committer and (edit.is_rewrite or is_late):
            return REWROTE
        # An edit of a file that is gone was of this one, if it is all that this one holds.
        is_here = not edit.is_elsewhere or self._is_all(match)
        is_plain = edit.step in self.fresh and (
            edit.session == committer or (match.is_whole_edit and is_here)
        )
        enough = ENOUGH if edit.step in self.fresh or match.is_whole_edit else ENOUGH_IF_OLDER
        return "" if is_plain or match.size >= enough else SHORT

    def _is_all(self, match: Match) -> bool:
        """Whether a match that is too short to count by itself is the whole file."""
        tokens = self.after.tokens
        return len(tokens) <= match.size < ENOUGH and match.size == self.after.alphabet.size(tokens)

    def _is_copy(self, edit: Edit) -> bool:
        """Whether the edit is of another file, which was not renamed to this one."""
        is_ours = edit.path.endswith((f"/{self.change.path}", f"/{self.change.old_path}"))
        return edit.is_elsewhere and not is_ours and os.path.exists(edit.path)


def last_removals(edits: list[Edit]) -> dict[str, float]:
    """When an edit last took out each line, which is given without its spaces."""
    return {
        line: edit.time
        for edit in edits
        for line in set(matching.squeezed(edit.removed)).difference(matching.squeezed(edit.added))
    }
