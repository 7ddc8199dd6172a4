"""The lines of a write-up. Each text is cleaned whole and then cut, so that no half of a secret is left."""

import os
import re
from collections.abc import Callable

from hub_checks.base.clock import HOUR, utc
from hub_checks.base.records.sessions import SessionRecord
from hub_checks.base.text import clip, named
from hub_checks.model.notes.journal_parser import CRASHED, DOT, ENDED
from hub_checks.model.sessions.registry import file_name
from hub_checks.model.sessions.typed_text import GAP

from .account import Account, Failure, telling_line
from .work import LISTED_COMMITS, Work

Clean = Callable[[str], str]
MOST_UNCOMMITTED, MOST_CHANGED = 10, 6
WORDS, COMMAND, ERROR = 500, 160, 200
# A shorter last answer, such as "Committed.", does not say where things stand.
FULL_ANSWER = 100
SHORT_CODE = 120
LONGEST_READ = 50_000
CODE_BLOCK = re.compile(r"^ *```[^\n]*(.*?)(?:^ *```[^\n]*|\Z)", re.MULTILINE | re.DOTALL)
MARKUP = re.compile(r"^ *(?:#+|[-*>]|\d+\.) +|\*\*|^[-|: ]+$|^\||\|$|\A\w{4,9}! ", re.MULTILINE)


def first_line(session: SessionRecord, seconds: float, last_active: float) -> str:
    hours, minutes = divmod(int(seconds) // 60, HOUR // 60)
    duration = f"{hours} h {minutes} min" if hours else f"{minutes} min" if minutes else f"{int(seconds)} s"
    name = session.id if re.fullmatch(r"[\w-]{1,100}", session.id) else file_name(session.id)
    parts = [CRASHED if session.crashed else ENDED, f"{file_name(session.host)} {name}", duration]
    if session.crashed:
        parts.append(f"last active {utc(last_active)}")
    return DOT.join(parts)


def work_lines(work: Work, clean: Clean) -> list[str]:
    def listed(paths: list[str], most: int) -> str:
        shown = [clip(clean(os.path.relpath(path, work.top)), 120) for path in paths[:most]]
        return named([*shown, *paths[most:]], most)

    name, lines = clean(work.name), []
    if work.uncommitted is None:
        lines.append(f"Uncommitted work in {name} is unknown, since git could not list it.")
    elif work.uncommitted:
        branch = f", on {clip(clean(work.branch), 80)}" if work.branch else ""
        lines.append(f"Left uncommitted in {name}{branch}: {listed(work.uncommitted, MOST_UNCOMMITTED)}")
    if work.others_uncommitted:
        lines.append(f"Uncommitted in {name}, and not by this session: {work.others_uncommitted} file(s)")
    left = set(work.uncommitted or [])
    if rest := [path for path in work.changed if path not in left]:
        lines.append(f"{'Also changed' if left else 'Changed'} in {name}: {listed(rest, MOST_CHANGED)}")
    if work.commits:
        count = len(work.commits)
        title = f"The last {LISTED_COMMITS} of {count} commits" if count > LISTED_COMMITS else "Commits"
        lines.append(f"{title} in {name}:")
        latest = list(work.commits.items())[-LISTED_COMMITS:]
        lines += [f"- {commit[:9]} {clip(clean(subject), 200)}" for commit, subject in latest]
    if work.pushed:
        lines.append(f"Pushed from {name}: {clip(clean(', '.join(work.pushed)), 1000)}")
    return lines


def said_lines(told: Account, clean: Clean) -> list[str]:
    """The last failing command and the closing words."""
    lines = []
    if told.failures and (failure := failure_line(told.failures[-1], clean)):
        lines.append(f"Last failing command: {failure}")
    if not told.answers:
        return lines
    *earlier, last = told.answers
    # One that ends in a colon only announced a step, which matters if the session was cut off.
    earlier = [answer for answer in earlier if last.endswith(":") or not answer.endswith(":")]
    if earlier and len(last) < FULL_ANSWER:
        full = [answer for answer in earlier if len(answer) >= FULL_ANSWER]
        before = full[-1] if full else max(earlier[-3:], key=len)
        if len(before) > len(last):
            lines.append(f"Said before: {gist(before, clean, WORDS - len(last))}")
    return [*lines, f"Closing words: {gist(last, clean, WORDS)}"]


def failure_line(failure: Failure, clean: Clean) -> str:
    """The command, why it failed, and what has happened since. Empty if that tells nothing."""
    command = command_line(failure.command, clean)
    if failure.has_passed_since:
        return "" if command == f"`{GAP}`" else f"{command} (it passed later)"
    error = clip(telling_line(clean(failure.error)), ERROR)
    line = f"{command} → {error}" if error else command
    return f"{line} (files were edited since)" if failure.has_edits_since else line


def command_line(command: str, clean: Clean) -> str:
    bare = re.sub(r"^cd \W?\.\W? && ", "", clean(_start(command))).replace(" 2>&1", "")
    return f"`{clip(bare, COMMAND)}`"


def gist(answer: str, clean: Clean, limit: int) -> str:
    """An answer on one line, without long code. A long one keeps its end, which says what is next."""
    cleaned = clean(_start(answer))
    short = CODE_BLOCK.sub(lambda block: block[1] if len(block[1]) <= SHORT_CODE else "", cleaned)
    prose = MARKUP.sub("", short).strip() or cleaned
    lines = [" ".join(line.split()) for line in prose.split("\n") if line.strip()]
    text = " ".join([*(line if line[-1] in ".:;,!?" else f"{line};" for line in lines[:-1]), *lines[-1:]])
    if len(text) <= limit:
        return text
    tail = text[-limit // 3 :]
    ending = re.search(r"[.:;!?] (.+)", tail)
    end = ending[1] if ending else tail.partition(" ")[2]
    start = text[: limit - len(end) - 3]
    return f"{start.rpartition(' ')[0] or start} … {end}".rstrip()


def _start(text: str) -> str:
    return text if len(text) <= LONGEST_READ else text[:LONGEST_READ].rpartition(" ")[0]
