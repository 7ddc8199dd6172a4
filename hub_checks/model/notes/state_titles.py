"""Which section of a STATE.md a title names, however it is decorated, numbered, linked or qualified."""

from .markdown import without_markup
from .state_sections import BROKEN, LIVE, NEXT, OPEN, STAGED, WAITING

# In each, a longer name comes before its own beginning.
NAMES = {
    BROKEN: ("broken", "not working", "failing", "outages", "outage", "down"),
    LIVE: ("live",),
    STAGED: ("staged",),
    OPEN: (
        "open items",
        "open tasks",
        "open questions",
        "open issues",
        "open",
        "todos",
        "todo",
        "to dos",
        "to do",
        "in progress",
    ),
    WAITING: ("waiting on", "waiting for", "waiting", "blocked on", "blocked by", "blocked", "blockers"),
    NEXT: ("next session starts with", "next session start", "next session", "next steps", "next up", "next"),
}
OPENINGS = ("what's ", "what’s ", "what is ", "currently ", "still ", "known ", "up ")
ENDINGS = ("now", "right now", "currently", "things", "items", "stuff")
NO_ALARMS = (
    "broken link",
    "broken fixed",
    "broken resolved",
    "not broken",
    "nothing broken",
    "nothing is broken",
    "no longer broken",
    "previously broken",
    "was broken",
)
DECORATION = "*_:()[]-–—…. "
SEPARATORS = (":", " - ", "–", "—", "(", "[", "/", "|", "·", ",")
# How a title's other words stand to the section's name.
ALONE, SET_OFF, STATEMENT, RUN_ON = range(4)


class Title:
    """A heading, read as a section.

    `Live (prod)` is SET_OFF, `Live: build 41` a STATEMENT, and `Live migration` is RUN_ON.
    """

    def __init__(self, section: str, qualifier: str = "", form: int = ALONE) -> None:
        self.section, self.qualifier, self.form = section, qualifier, form


def read_title(typed: str) -> Title | None:
    text = _from_first_word(without_markup(typed[:300]))
    words = "".join(letter if letter.isalnum() else " " for letter in text.lower()).split()
    if " ".join(words).startswith(NO_ALARMS):
        return None
    title = _by_its_start(text) or _by_its_end(text)
    if "broken" in words and "broken-" not in text.lower() and not (title and title.section == BROKEN):
        return Title(BROKEN, text.strip(": "), RUN_ON)
    return title


def known_section(typed: str) -> tuple[str, str] | None:
    """The section that a title names, and the title's other words: "Waiting on Sam" has "Sam"."""
    title = read_title(typed)
    return (title.section, title.qualifier) if title else None


def _by_its_start(text: str) -> Title | None:
    for opening in OPENINGS:
        if text.lower().startswith(opening):
            text = text[len(opening) :]
    words = text[:40].lower().replace("_", " ").replace("-", " ")
    for section, names in NAMES.items():
        for name in names if words.startswith(names) else ():
            rest = text[len(name) :]
            # "Openings", "Live-streams" and "Next.js" are other words.
            if words.startswith(name) and not rest[:2].lstrip("/-.")[:1].isalnum():
                title = _qualified(section, rest)
                # "Down the road" is no alarm.
                return None if section == BROKEN and name != "broken" and title.form == RUN_ON else title
    return None


def _by_its_end(text: str) -> Title | None:
    """Read a title by its last words. As in "Prod: live" and "Billing (blocked)"."""
    for separator in SEPARATORS:
        qualifier, _, end = text.rpartition(separator)
        title = _by_its_start(end.strip()) if qualifier and (separator != "/" or end[:1] == " ") else None
        if title and title.form == ALONE:
            return Title(title.section, qualifier.strip(DECORATION), SET_OFF)
    return None


def _qualified(section: str, rest: str) -> Title:
    start = next((at for at, letter in enumerate(rest) if letter.isalnum()), 0)
    marks, qualifier = rest[:start], rest[start:].rstrip("*_: ")
    for opening, closing in ("()", "[]", "（）"):
        if opening in marks:
            qualifier = qualifier.replace(closing, "", 1)
    if not any(map(str.isalpha, qualifier)) or qualifier.lower().strip("?!. ") in ENDINGS:
        return Title(section)
    if marks.strip()[-1:] in (":", "-", "–", "—"):
        return Title(section, qualifier, STATEMENT)
    return Title(section, qualifier, SET_OFF if marks.strip() else RUN_ON)


def _from_first_word(text: str) -> str:
    """A title without emoji, or a number such as 1.2, IV. or b)."""
    number, _, rest = text.partition(" ")
    letters = number.strip("(.)")
    if number.endswith((".", ")")) and (len(letters) == 1 or not letters.strip("IVXivx")):
        text = rest
    start = next((at for at, letter in enumerate(text[:24]) if letter.isalpha() and letter != "ℹ"), 0)
    return text[start:].strip()
