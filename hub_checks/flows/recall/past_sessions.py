"""The steps of past sessions as items: what was said, what followed an error, and what was given up."""

from __future__ import annotations

import os

from hub_checks.base.clock import day_of
from hub_checks.base.text import clip
from hub_checks.features.history import retention
from hub_checks.model.index import sessions

from . import attempts
from .conversation import Conversation
from .fit import SURE, Cue, sentences
from .items import Item

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from sqlite3 import Connection

PASSAGES, STEPS_AFTER, EDITS = 4, 40, 60
# The answer to a longer prompt is seldom about one of its sentences.
SHORT_PROMPT = 600
# Further down, an answer sums up and lists, and "reverted" may only be the name of a case.
OPENING = 300
GAVE_UP = "a past session edited the file, and then gave that up"
UNDOING = ("git checkout ", "git restore ")
COLUMNS = "id, session, line, kind, time, substr(text, 1, 20000), name, failed, by_subagent"


class Step:
    def __init__(self, row: tuple[int, int, int, str, float, str, str, int, int]) -> None:
        self.id, self.session, self.line, self.kind, self.time, self.text, self.name = row[:7]
        self.failed, self.by_subagent = row[7:]


def read(conversation: Conversation, action: Callable[[Past], list[Item]]) -> list[Item]:
    """What `action` finds. Nothing while the index of sessions is missing or busy."""
    if not os.path.exists(sessions.SESSIONS.path(conversation.hub)):
        return []
    return sessions.SESSIONS.peek(conversation.hub, lambda db: action(Past(conversation, db))) or []


class Past:
    """The sessions that a conversation may be told of: all that its viewer is shown, but its own."""

    def __init__(self, conversation: Conversation, db: Connection) -> None:
        self.conversation, self.db = conversation, db
        self.oldest = retention.oldest_kept(conversation.hub)

    def said(self, cue: Cue, name: str, least_strength: float) -> list[Item]:
        """The first answer that fits a cue. Where a short prompt fits, the answer that it got."""
        items: list[Item] = []
        for first, text in self._passages(cue, sessions.TALK, PASSAGES, least_strength):
            if items:
                break
            if (fit := cue.fit(text)).strength < least_strength:
                continue
            sentence = text[fit.start : fit.end]
            where = "id >= ? AND session = ? AND kind IN ('prompt', 'answer') AND instr(text, ?) ORDER BY id"
            for step in self._steps(f"{where} LIMIT 1", first.id, first.session, sentence):
                if step.kind == "answer":
                    items += self._item(step, step.text[max(step.text.find(sentence), 0) :], fit.reason(name))
                elif len(step.text) <= SHORT_PROMPT and (answer := self._last_answer(step)):
                    items += self._item(
                        step, f"Asked: {clip(sentence, 100)} Answered: {answer}", fit.reason(name)
                    )
        return items

    def after_error(self, cue: Cue, name: str, least_share: float) -> list[Item]:
        """Where a line of an error was seen, and what followed. Those that ended well come first."""
        found = []
        for error, _ in self._passages(cue, sessions.FAILURE, 2 * PASSAGES, SURE):
            fit = cue.fit(error.text)
            before = self._steps("id = ? AND session = ? AND kind = 'command'", error.id - 1, error.session)
            if before and fit.share >= least_share and fit.strength >= SURE:
                has_passed, sequel = self._sequel(error, before[0].text)
                text = f"{clip(error.text[fit.start : fit.end], 110)} → {sequel}"
                for item in self._item(error, text, fit.reason(name)) if sequel else []:
                    found.append((has_passed, error.time, item))
        return [item for *_, item in sorted(found, key=lambda entry: entry[:2], reverse=True)]

    def given_up(self, path: str) -> list[Item]:
        """The edits of the file at an absolute path that were undone or given up, latest first."""
        sql = f"""SELECT steps.id, path, steps.directory, folders FROM steps
            JOIN sessions ON sessions.id = steps.session
            WHERE kind = 'edit' AND name = ? AND {self._shown("steps.session")}
            ORDER BY time DESC LIMIT {EDITS}"""
        folder, items = self.conversation.viewer.folder, dict[int, list[Item]]()
        for number, edited, directory, folders in self.db.execute(sql, (os.path.basename(path),)).fetchall():
            # Another worktree or checkout of the folder's repo has it under another path.
            is_copy = folder in folders.splitlines() and path.endswith(edited.removeprefix(directory))
            if edited == path or is_copy:
                (edit,) = self._steps("id = ?", number)
                items[edit.session] = items.get(edit.session) or self._if_given_up(edit, path)
        return [item for found in items.values() for item in found]

    def _if_given_up(self, edit: Step, path: str) -> list[Item]:
        following = self._after(edit)
        for at, step in enumerate(following):
            if step.kind == "edit":
                break
            if step.kind == "answer":
                for start, end in sentences(step.text[:OPENING]):
                    if attempts.says(step.text[start:end], attempts.GIVEN_UP):
                        return self._item(step, f"After an edit of {edit.name}: {step.text[start:]}", GAVE_UP)
            elif step.kind == "command" and not step.failed and _undoes(step.text, path):
                around = [*following[:at][::-1], *following[at:]]
                reason = next((other.text for other in around if other.kind == "answer"), "")
                return self._item(step, f"An edit was undone with `{clip(step.text, 80)}`. {reason}", GAVE_UP)
        return []

    def _sequel(self, error: Step, command: str) -> tuple[bool, str]:
        """Whether the command passed later, and in words what was done and said until then."""
        done, said, has_passed = list[str](), "", False
        for step in self._after(error):
            if step.kind == "command" and not step.failed:
                has_passed = command in step.text
                if step.text != command:
                    done.append(f"ran `{clip(step.text, 70)}`")
            elif step.kind == "edit":
                done.append(f"edited {step.name}")
            elif step.kind == "answer":
                said = said or step.text
            if has_passed or step.kind == "prompt":
                break
        # What cured it was done last. Before that, a session mostly looks around.
        cure = ", ".join(list(dict.fromkeys(done))[-3:]) or "ran it again"
        parts = [f"Then {cure}. The command then passed." if has_passed else "", said and f"Said: {said}"]
        return has_passed, " ".join(filter(None, parts))

    def _last_answer(self, prompt: Step) -> str:
        own = "session = ?1 AND by_subagent = ?2 AND id > ?3"
        end = f"coalesce((SELECT min(id) FROM steps WHERE {own} AND kind = 'prompt'), 1e18)"
        where = f"{own} AND kind = 'answer' AND id < {end} ORDER BY id DESC LIMIT 1"
        return "".join(
            step.text for step in self._steps(where, prompt.session, prompt.by_subagent, prompt.id)
        )

    def _passages(self, cue: Cue, kind: str, most: int, least_strength: float) -> list[tuple[Step, str]]:
        """The best passages of a kind that can be strong enough, each as its first step and its text."""
        best = list(cue.candidates(f"kind = '{kind}' AND {self._shown('passages.session')}"))[:most]
        best = [passage for passage in best if cue.best_case(passage) >= least_strength]
        sql = "SELECT step, text FROM passages JOIN texts USING (id) WHERE id = ?"
        rows = (self.db.execute(sql, (passage,)).fetchone() for passage in best)
        return [(self._steps("id = ?", step)[0], text) for step, text in rows]

    def _shown(self, column: str) -> str:
        own = self.db.execute("SELECT id FROM sessions WHERE session = ?", (self.conversation.session.id,))
        others = "".join(f" AND {column} != {number}" for (number,) in own)
        return sessions.shown(self.conversation.viewer, self.db, column) + others

    def _after(self, step: Step) -> list[Step]:
        where = "id BETWEEN ? AND ? AND +session = ? AND by_subagent = ? ORDER BY id"
        return self._steps(where, step.id + 1, step.id + STEPS_AFTER, step.session, step.by_subagent)

    def _steps(self, where: str, *values: object) -> list[Step]:
        return list(map(Step, self.db.execute(f"SELECT {COLUMNS} FROM steps WHERE {where}", values)))

    def _item(self, step: Step, text: str, why: str) -> list[Item]:
        """A step's item; none once its session has left the archive or is past its time."""
        hub, sql = self.conversation.hub, "SELECT file, folders, ended FROM sessions WHERE id = ?"
        file, folders, ended = self.db.execute(sql, (step.session,)).fetchone()
        if ended < self.oldest or not os.path.exists(path := sessions.archive_path(hub, file)):
            return []
        day, folder = day_of(step.time or ended), folders.partition("\n")[0] or None
        item = Item(
            path.removeprefix(f"{hub.root}/"), step.line, day, folder, clip(text, 2000), f"{file} {step.line}"
        )
        item.remark, item.why = "a past session", why
        return [item]


def _undoes(command: str, path: str) -> bool:
    parts = command.replace(";", "&").replace("\n", "&").split("&")
    return any(
        part.strip().startswith(UNDOING) and attempts.names(part, path) and not _only_picks(part)
        for part in parts
    )


def _only_picks(command: str) -> bool:
    """Whether it unstages, or picks a side in a merge."""
    return any(option in command for option in ("--staged", "--ours", "--theirs"))
