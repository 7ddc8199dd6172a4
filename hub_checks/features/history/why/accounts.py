"""What a session was asked and what it said, around the step that wrote something."""

import functools
import sqlite3

from hub_checks.base.schema import Struct
from hub_checks.base.text import clip
from hub_checks.model.index import sessions
from hub_checks.model.notes.privacy import Viewer

from .. import index, queries
from .evidence import Claim
from .tracing import Line

LONGEST_TEXT = 500
# A shorter prompt, such as "yes, do it", needs the one before it.
FEWEST_WORDS, MOST_PROMPTS = 5, 4
LAST_STEP = 2**62


class Account(Struct):
    """One turn of a session, and its part in what was asked about."""

    host: str
    session: str
    folder: str
    time: float
    ended: float
    is_certain: bool
    doubt: str
    request: str
    # What the agent said just before the step, and at the end of the turn.
    remark: str
    explanation: str
    # Line numbers by path.
    wrote: dict[str, list[int]] = {}
    removed: dict[str, list[int]] = {}
    made_the_commit: bool = False


def of(viewer: Viewer, lines: list[Line], committer: Claim | None) -> list[Account]:
    """An account of each turn that has a claim and is shown. The certain and the larger are first."""

    def read(db: sqlite3.Connection) -> list[Account]:
        reader = Reader(viewer, db)
        for line in lines:
            for claim in line.claims:
                if account := reader.account(claim):
                    numbers = account.removed if line.is_removed else account.wrote
                    numbers.setdefault(line.path, []).append(line.number)
        if committer and (account := reader.account(committer)):
            account.made_the_commit = True
        return list(reader.accounts.values())

    found = index.use(viewer.hub, read)
    return sorted(found, key=lambda account: (not account.is_certain, -sum(map(len, account.wrote.values()))))


class Reader:
    def __init__(self, viewer: Viewer, db: sqlite3.Connection) -> None:
        self.db, self.shown = db, sessions.shown(viewer, db, "sessions.id")
        self.accounts: dict[tuple[int, int, bool], Account] = {}
        self.account = functools.cache(self._account)

    def _account(self, claim: Claim) -> Account | None:
        sql = f"""SELECT time, {queries.COLUMNS} FROM steps JOIN sessions ON sessions.id = steps.session
            WHERE steps.id = ? AND sessions.id = ? AND {self.shown}"""
        if not (row := self.db.execute(sql, (claim.step, claim.session)).fetchone()):
            return None
        summary, prompts = queries.summary_of(row[1:]), self._said(claim.session, "prompt", 0, claim.step)
        start = prompts[0][0] if prompts else 0
        key = (claim.session, start, not claim.doubt)
        if key not in self.accounts:
            sql = "SELECT min(id) FROM steps WHERE session = ? AND kind = 'prompt' AND id > ?"
            end = self.db.execute(sql, (claim.session, claim.step)).fetchone()[0] or LAST_STEP
            remarks = self._said(claim.session, "answer", start, claim.step)
            closing = self._said(claim.session, "answer", claim.step, end)
            self.accounts[key] = Account(
                summary.host,
                summary.session,
                summary.folder or "",
                row[0],
                summary.ended,
                not claim.doubt,
                claim.doubt,
                _request([text for _, text in prompts + self._inherited(summary.continues)]),
                remark=clip(remarks[0][1], LONGEST_TEXT) if remarks else "",
                explanation=clip(closing[0][1], LONGEST_TEXT) if closing else "",
            )
        return self.accounts[key]

    def _said(self, session: int, kind: str, after: int, before: int) -> list[tuple[int, str]]:
        """The last prompts or answers between two steps, latest first."""
        sql = """SELECT id, text FROM steps WHERE session = ? AND kind = ? AND id > ? AND id < ?
            AND NOT by_subagent ORDER BY id DESC LIMIT ?"""
        return self.db.execute(sql, (session, kind, after, before, MOST_PROMPTS)).fetchall()

    def _inherited(self, original: str) -> list[tuple[int, str]]:
        row = self.db.execute(
            f"SELECT id FROM sessions WHERE session = ? AND {self.shown}", [original]
        ).fetchone()
        return self._said(row[0], "prompt", 0, LAST_STEP) if row else []


def _request(latest_first: list[str]) -> str:
    chosen = []
    for text in latest_first[:MOST_PROMPTS]:
        chosen.append(clip(text, LONGEST_TEXT))
        if len(text.split()) >= FEWEST_WORDS:
            break
    return "\n".join(reversed(chosen))
