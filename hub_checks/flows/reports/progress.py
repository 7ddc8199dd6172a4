"""What the notes say of progress: what was done and decided, what is under way, and who is waited on."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from hub_checks.base.text import clip
from hub_checks.model.notes import state_parser
from hub_checks.model.notes.state_sections import BROKEN, DRAFT, FILE, OPEN, STAGED, WAITING

from . import excerpt, writing
from .entries import Entry
from .screen import Screen

ITEM_CHARACTERS = 300
DECIDED = re.compile(
    r"(?i)\b(?:decided|agreed|chose|opted|settled on|signed off|approved|ruled out|go(?:ing)? with"
    r"|went with)\b"
    r"|^\W*(?:decision|adr[ -]?\d*)\b[^:\n]{0,30}:"
)
UNDECIDED = re.compile(
    r"(?i)(?:\b(?:not|never|nobody|nothing|once|until|if|whether|when|unless|be|maybe|could|might)|n't) "
    r"(?:\S+ ){0,3}(?:decided|agreed|chose|opted|settled|signed|approved|go(?:ing)? with)|\?\s*$"
)
# Finished work is told in the past tense, or as now being live.
DONE = re.compile(
    r"(?i)\W*(?:[\w/.-]+: )?(?:(?:we|i) )?(?:\w{2,}ed|built|rebuilt|set up"
    r"|wrote|rewrote|ran|made|cut|put|split|sent|took|held"
    r"|brought|done)\b|.{0,80}\b(?:(?:is|are|went) (?:now )?(?:live|done|fixed|finished|in production)"
    r"|(?:is|are|was|were) (?:now )?(?:deployed|released|shipped|migrated|rotated|upgraded|restored))\b"
)
# In the past tense too, but no result.
NOT_DONE = re.compile(
    r"(?i)\W*(?:[\w/.-]+: )?(?:(?:we|i) )?(?:need|started|tried|looked"
    r"|asked|noticed|checked|waited|blocked|failed|wondered"
    r"|talked|called|chatted|discussed|emailed|messaged|pinged|chased|learned|realised|realized|continued|worked|paused"
    r"|attempted|investigated|planned|speed|\w+ed (?:is|are|was|were))\b"
    r"|.{0,80}\b(?:not|nothing|never|once|when|until) (?:\w+ ){0,3}(?:live|done)"
)
THIRD_PARTY = re.compile(
    r"(?i)(?:\S+ ){0,2}(?:support|vendor|upstream|provider|registrar|maintainers?"
    r"|aws|amazon|azure|microsoft|google|gcp"
    r"|apple|github|gitlab|cloudflare|stripe|datadog|ci|dns)\b(?! (?:team|lead))"
)
SHOWN_SECTIONS = (BROKEN, WAITING, STAGED, OPEN)


class Item(NamedTuple):
    """One line of the report. `area` is empty where the report has only one."""

    text: str
    area: str
    label: str = ""
    day: str = ""
    links: Sequence[str] = ()
    proof: str = ""
    uncertain: str = ""
    commit: str = ""


def news_in(screen: Screen, entry: Entry) -> tuple[str, str]:
    """What a journal entry says was done, or else what it says was decided. Other entries are not quoted."""
    if entry.text.startswith("monitor ") or not (DECIDED.search(entry.text) or DONE.match(entry.text)):
        return "", ""
    # An entry is screened whole, since a harmless line may be about a remark in another.
    lines = re.split(r"\n\s*(?:\n|[-*+] )|(?<=[.:])\n", screen.passed(entry.text, entry.place))
    if decided := [line for line in lines if DECIDED.search(line) and not UNDECIDED.search(line)]:
        return "", _short(" ".join(decided))
    first = f"{lines[0]} {'; '.join(lines[1:])}" if lines[0].endswith(":") else lines[0]
    return _short(first) if DONE.match(first) and not NOT_DONE.match(first) else "", ""


def state_items(screen: Screen, folder: str) -> list[tuple[str, str]]:
    """The section and text of each item of a folder's state that a report shows."""

    def read(path: str) -> list[tuple[str, str]]:
        sections = state_parser.parse(_open_parts(screen, path))[0]
        items = (
            (name, text) for name in SHOWN_SECTIONS for text in sections.get(name, []) if DRAFT not in text
        )
        return [(name, _short(text)) for name, text in items if screen.shows(text, path)]

    return screen.kept_for(f"{folder}/{FILE}", read)


def is_open_item(screen: Screen, folder: str, section: str, item: str) -> bool:
    """Whether an item of a folder's state may be shown, given the headings and marks around it."""
    return item in state_parser.parse(_open_parts(screen, f"{folder}/{FILE}"))[0].get(section, [])


def is_on_owner(item: str, owner: str) -> bool:
    """Whether a Waiting item, which starts with who is waited on, is for the owner."""
    names = "|".join(map(re.escape, ["me", "owner", "the owner", owner, *owner.split()[:1]]))
    # With another surname it is someone else.
    return re.match(rf"\W*(?i:{names})\b(?! [A-Z][a-z])", item) is not None


def _open_parts(screen: Screen, path: str) -> str:
    """A state without what is marked, or stands under a heading that may not be shown."""
    body = screen.read(path).body
    titles = re.findall(r"(?m)^(?:#.*|.*:[*_ ]*|.*(?=\n(?:===|---)))$", body)
    if screen.is_plainly_open(body, titles):
        return body
    parts = excerpt.blocks(
        body, lambda text: screen.is_open(text, path), lambda text: screen.shows(text, path)
    )
    return "\n\n".join(f"{'#' * level} {text}" if level else text for level, text in parts)


def _short(text: str) -> str:
    return clip(writing.plain(text.lstrip("-*+ ") if text[1:2] == " " else text), ITEM_CHARACTERS)
