"""From the text of a ROUTINES.md to its routines. What is not understood is named, and never guessed."""

import datetime
import re
from dataclasses import dataclass, field

from . import markdown, typed_times
from .reminder_parser import BULLET

OPTIONS = ("repo", "branch", "check", "proof", "bounds")
PROOFS = ("none", "refactor", "change")
USUAL_TIME = datetime.time(6)
LONGEST_TITLE = 200
DAYS = {
    **{word: (at,) for at, day in enumerate(typed_times.WEEKDAYS) for word in (day, f"{day}s", day[:3])},
    **dict.fromkeys(("daily", "day"), tuple(range(7))),
    **dict.fromkeys(("weekdays", "weekday"), tuple(range(5))),
    "weekly": (0,),
}
# A colon ends the time, unless it is in a clock or in a test's name.
WHEN_AND_WHAT = re.compile(r"(.+?)(?:(?<!:):(?!:|\d\d)|\s[-–—]\s)\s*(.+)")
ALERT = re.compile(r"(?i)(?:when|if) (?:the )?(?:monitor )?(.+?) alerts")
TIMED = re.compile(rf"(?i)(.+?)(?:,? (?:at )?({typed_times.CLOCK})(?-i: ?({typed_times.ZONE}))?)?")
HOW = 'start it as in "Mondays:", "Weekdays at 7:30:", "Monthly:" or "When staging.sh alerts:"'


@dataclass
class Routine:
    line: int
    when: str = ""
    title: str = ""
    # Why it cannot be read. The other fields then mean nothing.
    problem: str = ""
    # It runs on these days, Monday being 0; or on each month's first; or when that monitor alerts.
    weekdays: frozenset[int] = frozenset()
    is_monthly: bool = False
    monitor: str = ""
    time: datetime.time = USUAL_TIME
    zone: datetime.tzinfo | None = None
    options: dict[str, str] = field(default_factory=dict)
    checks: list[str] = field(default_factory=list)
    # What stands under it, besides the options.
    why: list[str] = field(default_factory=list)

    def last_due(self, now: float) -> tuple[datetime.date, float]:
        """The last day on which its time has come, and when that was.

        A day counts once, whether daylight saving repeats that time or skips it.
        """
        today = datetime.datetime.fromtimestamp(now, self.zone).date()
        days = (today - datetime.timedelta(back) for back in range(33))
        fitting = (
            day for day in days if (day.day == 1 if self.is_monthly else day.weekday() in self.weekdays)
        )
        timed = ((day, datetime.datetime.combine(day, self.time, self.zone).timestamp()) for day in fitting)
        return next((day, at) for day, at in timed if at <= now)


def parse(text: str) -> list[Routine]:
    """Each list item is a routine, with its options and reasons indented under it. A ticked one is off."""
    body = markdown.split_front_matter(text := markdown.plain(text))[1]
    skipped = text.count("\n") - body.count("\n")
    found: list[Routine] = []
    current: Routine | None = None
    depth, last = 0, 0
    for number, row, kind in markdown.rows(body):
        line = markdown.unquoted(row)
        bullet, indent = re.match(BULLET, line), len(line) - len(line.lstrip())
        words, is_off = markdown.task(line[bullet.end() if bullet else 0 :].strip())
        if not words or markdown.is_rule(line):
            continue
        is_item = kind == markdown.TEXT and not words.startswith("#")
        routine = _routine(number + skipped + 1, words) if is_item else None
        is_sequel = number == last + 1 and not bullet and routine and not routine.when
        if current and (indent > depth + bool(bullet) or is_sequel):
            if kind != markdown.FENCE and not is_off:
                _add_detail(current, words)
        elif routine and (bullet or routine.when or words.startswith("|")):
            current, depth = routine, indent
            found += [] if is_off else [routine]
        else:
            current = None
        last = number
    for at, routine in enumerate(found):
        if not routine.problem and routine.title.casefold() in [
            other.title.casefold() for other in found[:at]
        ]:
            routine.problem = "another routine has this title; give each its own"
    return found


def _routine(number: int, words: str) -> Routine:
    routine = Routine(number, problem=f"it does not say when it runs; {HOW}")
    if not (parts := WHEN_AND_WHAT.fullmatch(words.replace("**", ""))):
        return routine
    when, title = " ".join(parts[1].replace("`", "").strip("*_ ").split()), " ".join(parts[2].split())
    if alert := ALERT.fullmatch(when):
        routine.monitor = alert[1]
    elif not _read_time(routine, when):
        routine.problem = f'"{when[:60]}" is no time that it can run at; {HOW}'
        return routine
    routine.when, routine.title = when, title
    routine.problem = f"its title is over {LONGEST_TITLE} characters" if len(title) > LONGEST_TITLE else ""
    return routine


def _read_time(routine: Routine, when: str) -> bool:
    if not (timed := TIMED.fullmatch(when)):
        return False
    words = [
        word for word in re.split(r"[\s,/&]+", timed[1].lower()) if word not in ("every", "each", "on", "and")
    ]
    routine.is_monthly = words in (["monthly"], ["month"])
    if not routine.is_monthly and not (words and all(word in DAYS for word in words)):
        return False
    if "weekly" in words and len(words) > 1:
        words.remove("weekly")
    routine.weekdays = frozenset(day for word in words for day in DAYS.get(word, ()))
    try:
        routine.time = typed_times.time_of_day(timed[2]) if timed[2] else USUAL_TIME
        routine.zone = typed_times.zone_of(timed[3])
    except ValueError:
        return False
    return True


def _add_detail(routine: Routine, words: str) -> None:
    option = re.fullmatch(r"[*_]*(\w+?)s?[*_]*:[*_]*\s*(.*)", words)
    name = next((name for name in OPTIONS if option and option[1].lower() == name.removesuffix("s")), "")
    if not (option and name):
        routine.why.append(words)
        return
    value = option[2][1:-1] if re.fullmatch(r"`[^`]+`", option[2]) else option[2]
    if not value or name in routine.options or (name == "proof" and value.lower() not in PROOFS):
        wanted = f"one of {', '.join(PROOFS)}" if name == "proof" else "one value"
        routine.problem = routine.problem or f"its {name} needs {wanted}"
    elif name == "check":
        routine.checks.append(value)
    else:
        routine.options[name] = value.lower() if name == "proof" else value
