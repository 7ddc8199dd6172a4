"""From what a monitor printed, and how it ended, to a reading that holds no secret."""

import re
import signal

from hub_checks.adapters.keyring.masker import Masker
from hub_checks.model.monitor_table import ALERT, OK, UNKNOWN
from hub_checks.model.notes.markdown import plain
from hub_checks.scanner.display import safe

from .monitor import Monitor, Reading
from .supervisor import Ended

MAX_LINES = 20
LINE_CHARACTERS = 300
CLOCK = r"\d{1,2}:\d\d(?::\d\d(?:[.,]\d+)?)?(?: ?[AP]M)?(?: ?(?:Z|[+-]\d\d(?::?\d\d)?))?"
DATE = r"(?:[^\W\d]{2,4}[.,]* +|(?:\d{1,4}[-/.]\d\d?[-/.]\d{1,4}|\d\d?|20\d\d)[.,]?[ T] *){0,4}"
ZONE = r"(?: (?:UTC|GMT|[A-Z]{1,3}[SD]?T|[+-]\d{2,4})\b)?(?: \d{4}\b)?"
NAMES = r"(?i:mon|tue|wed|thu|fri|sat|sun|jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)"
STAMP = re.compile(rf"\[?(?P<date>{DATE}){CLOCK}{ZONE}\]?(?P<bar> *\|)?[\s:,–—-]*")
DAY_STAMP = re.compile(r"\[?\d{4}-\d\d-\d\d\]? *\| *")
# tput and progress bars print more than colours, and Windows tools start with a byte order mark.
UNSEEN = re.compile(r"\x1b\[[\d;?]*[A-Za-z]|\x1b\(B|[\x0f\ufeff]")
MARKS = {ALERT: re.compile("ALERT"), UNKNOWN: re.compile(r"UNKNOWN\b")}
KNOWN_DATE = re.compile(rf"(?:{NAMES}|[\d\s.,/T-])*")


def read(monitor: Monitor, ended: Ended, secrets: dict[str, str]) -> Reading:
    """A Python monitor's reply holds its `state` and `reason`; a script has only its output."""
    verdict = ended.reply or {}
    lines, errors, told = (
        _lines(text, secrets | verdict.get("secrets", {}))
        for text in (ended.output, ended.errors, verdict.get("reason", ""))
    )
    marked = {
        state: list(filter(mark.match, map(without_stamp, lines + errors))) for state, mark in MARKS.items()
    }
    state, reason = verdict.get("state", OK), " ".join(told)
    if ended.stopped:
        state, reason = ALERT, ended.stopped
    elif marked[ALERT] and state != ALERT:
        state, reason = ALERT, _summary(marked[ALERT], ALERT)
    elif marked[UNKNOWN] and state == OK:
        state, reason = UNKNOWN, _summary(marked[UNKNOWN], UNKNOWN)
    elif ended.code or (monitor.is_python and not verdict):
        state, reason = ALERT, ": ".join([_ending(ended.code), *errors[-1:]])
    elif not (lines or monitor.is_python):
        state, reason = ALERT, ": ".join(["it printed nothing", *errors[-1:]])
    output = list(map(_cut, lines[:MAX_LINES]))
    status = without_stamp(output[0]) if output else state
    if len(lines) > MAX_LINES:
        output.append(f"({len(lines) - MAX_LINES} more lines)")
    return Reading(monitor, state, status, _cut(reason), output, verdict.get("may_be_offline", True))


def without_stamp(line: str) -> str:
    """A leading date and time is no part of the status. Other words before a time are, unless a | follows."""
    if day := DAY_STAMP.match(line):
        return line[day.end() :]
    match = STAMP.match(line[:100])
    if not match or line.startswith("ALERT"):
        return line
    has_date = KNOWN_DATE.fullmatch(match["date"]) or (match["bar"] and not match["date"].isupper())
    return line[match.end() :].lstrip() if has_date else line


def _lines(text: str, secrets: dict[str, str]) -> list[str]:
    """The lines of some output, masked whole before any cut could make a secret unrecognisable."""
    text = UNSEEN.sub("", text)
    if secrets:
        masker = Masker(secrets)
        text = (masker.feed(text.encode(errors="replace")) + masker.finish()).decode(errors="replace")
    text = safe(plain(text).replace("\r\n", "\n").replace("\r", "\n"))
    return [" ".join(words) for line in text.split("\n") if (words := line.split())]


def _summary(lines: list[str], state: str) -> str:
    mark = re.compile(rf"^{state.upper()}\b(?:[ :!]|-(?!\d))*")
    return "; ".join(mark.sub("", line) or line for line in lines[:MAX_LINES])


def _ending(code: int) -> str:
    if code < 0:
        return f"it crashed ({signal.strsignal(-code)})"
    return f"it exited with code {code}" if code else "it exited before its test ended"


def _cut(line: str) -> str:
    return line[:LINE_CHARACTERS] + "…" if len(line) > LINE_CHARACTERS else line
