"""Reading environments out of an ACCESS.md: its sections, tables and lists say which one a name is in."""

from __future__ import annotations

from hub_checks.base import quick_re as re

from . import code_table, markdown
from .environments import OTHER, PRODUCTION, SAYS_OTHER, SAYS_PRODUCTION, said_by
from .production_phrases import NO_TARGET, Row, kind_in, names_in

MOST_CHARACTERS = 2000
ITEM = r"(\s*)(?:[-*+]|\d+[.)])\s+(?:\[.\]\s+)?(.*)"
# Deeper than any heading: a line in bold, a line that ends in a colon, and the items of a list.
BOLD, LEAD_IN, LISTED = 7, 8, 9
LIVE = r"live(?: (?:env\w*|systems?|sites?|servers?|hosts?))?"
BOTH = r"\b(?:and|vs|or)\b|[&/]"
YES, NO = r"(?:yes|y|true|x|[✓✔✅☑])\W*", r"(?:no|n|false|[✗✘❌])\W*"


def parse(text: str) -> list[Row]:
    """Each name with its kind, and whether it is production."""
    rows = [(markdown.without_tags(markdown.unquoted(row)), kind) for _, row, kind in markdown.rows(text)]
    lines = [re.sub(r"~~[^~]*~~", "…", line[:MOST_CHARACTERS]) for line, _ in rows] + [""]
    found: list[Row] = []
    # The headings and items above a line: each one's depth, environment and kind.
    above, titles = [(0, "", "")], list[str]()
    for at, (_, form) in enumerate(rows):
        line, following = lines[at], lines[at + 1]
        if form == markdown.FENCE or not line.strip() or markdown.is_rule(line):
            continue
        if markdown.is_table_rule(following):
            titles = code_table.titles_of(line)
        elif titles and "|" in line:
            found += _table_row(titles, markdown.cells(line), *above[-1][1:])
        else:
            titles = []
            depth, words = _depth(line.lstrip("#") if form == markdown.CODE else line, following)
            # Running text belongs to a lead-in, unless the lead-in's list has come and gone.
            is_after_list = above[-1][0] >= LISTED and form == markdown.TEXT
            text_depth = LISTED + 1 if line[0] == " " else LEAD_IN if is_after_list else LISTED
            above = [scope for scope in above if scope[0] < (depth or text_depth)]
            _, environment, kind = above[-1]
            if depth and depth < LEAD_IN:
                environment, kind = _of_label(words) or environment, ""
            found += names_in(words, environment, kind, is_value=depth >= LISTED)
            if environment == PRODUCTION and depth >= LISTED and words in ("prod", "production"):
                found.append((words, kind, True))
            label = words.partition(":")[0]
            if depth and len(label.split()) < 9:
                above.append((depth, _of_label(label) or environment, kind_in(label) or kind))
    return _without_shared(found)


def _depth(line: str, following: str) -> tuple[int, str]:
    """How deep a line is, and its words. Running text has no depth."""
    if heading := re.match(r" {0,3}(#{1,6}) *(.*)", line):
        return len(heading[1]), heading[2]
    if item := re.match(ITEM, line):
        return LISTED + len(item[1]), item[2]
    if markdown.is_rule(following) and following[0] in "=-":
        return 1 + following.startswith("-"), line
    if called := markdown.callout(line):
        return BOLD, called[1]
    if re.fullmatch(r"\*\*[^*]+\*\*:?", line.strip()):
        return BOLD, line
    return LEAD_IN if line.rstrip("*").endswith(":") else 0, line


def _of_label(label: str) -> str:
    """The environment that a heading or a cell stands for. In "Staging (a copy of prod)" the first counts."""
    label = markdown.without_markup(label).lower()
    production, other = re.search(SAYS_PRODUCTION, label), re.search(SAYS_OTHER, label)
    if production and other:
        between = label[min(production.end(), other.end()) : max(production.start(), other.start())]
        if re.search(BOTH, between):
            return ""
        return PRODUCTION if production.start() < other.start() and " " in between else said_by(label)
    return PRODUCTION if re.fullmatch(rf"\W*{LIVE}\W*", label) else said_by(label)


def _table_row(titles: list[str], cells: list[str], environment: str, kind: str) -> list[Row]:
    if markdown.is_table_rule("|".join(cells) + "|") or "checkout" in titles:
        return []
    pairs = list(zip(titles, cells, strict=False))
    environment = _of_row(pairs) or environment
    kinds = [cell for title, cell in pairs if title in ("kind", "type")] or cells[:1]
    row_kind, found = kind_in(kinds[0]) or kind, []
    for at, (title, cell) in enumerate(pairs):
        own = kind_in(title)
        if title in ("kind", "type") or re.fullmatch(f"{YES}|{NO}", cell.lower()):
            continue
        # A first cell such as "Production DB" or "Grafana" says what the row is about.
        is_first = not at and len(pairs) > 1 and {"kind", "type"}.isdisjoint(titles)
        is_label = own == "environment" or (is_first and own in ("", NO_TARGET))
        if own == NO_TARGET and at:
            found += [row for row in names_in(cell, environment, "", is_value=False) if row[1]]
        elif is_label:
            found += names_in(cell, environment, "", is_value="-" in cell and bool(said_by(cell)))
        else:
            found += names_in(cell, _of_label(title) or environment, own or row_kind, is_value=True)
    return found


def _of_row(pairs: list[tuple[str, str]]) -> str:
    """The environment that a cell gives to its whole row."""
    said = []
    for at, (title, cell) in enumerate(pairs):
        words = markdown.without_markup(cell).lower()
        if _of_label(title) == PRODUCTION and re.fullmatch(f"{YES}|{NO}", words):
            return PRODUCTION if re.fullmatch(YES, words) else OTHER
        if kind_in(title) == "environment" or title == "tier":
            return _of_label(cell)
        is_label = re.fullmatch(rf"\W*(?:{SAYS_PRODUCTION}|{SAYS_OTHER}|live)(?: [^.]{{0,20}})?\W*", words)
        if not _of_label(title) and ((not at and len(words.split()) < 5) or is_label):
            said.append(_of_label(cell))
    return next(filter(None, said), "")


def _without_shared(rows: list[Row]) -> list[Row]:
    """Without the production names that another environment has too, such as a namespace in two clusters.

    One stays if nothing else would tell production apart, as for a single host that runs both.
    """
    rows = list(dict.fromkeys(rows))
    others = {(name, kind) for name, kind, is_production in rows if not is_production}
    own = [row for row in rows if not row[2] or row[:2] not in others or said_by(row[0]) == PRODUCTION]
    return own if any(row[2] for row in own) else rows
