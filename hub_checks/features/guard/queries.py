"""Statements that destroy a database's data: SQL, and its kin for Redis, Cypher and the like."""

from __future__ import annotations

from hub_checks.base import quick_re as re

# Comments, quoted text, and the bodies of functions that are being defined. An open one runs to the end.
INERT = (
    r"(?ism)--[^\n]*|^#[^\n]*|/\*.*?(?:\*/|\Z)|'[^']*'?|\"[^\"\n']*'[^\"\n]*\"|\bas\s+(\$\w*\$).*?(?:\1|\Z)"
)
# A client's own commands end a statement too.
BREAKS = r"(?m);|^go$|^\\[^\n]*"
# A statement that is put together in a string, and then run.
BUILT = r"(?i)'\s*(drop (?:table|schema|database)|truncate)\b"
HOLDING_DATA = (
    "table|database|schema|keyspace|collection|measurement|series|partition|user|role|owned|tablespace"
    "|warehouse|stage|stream|catalog|dataset|sequence|extension|subscription|publication|materialized view"
)
DEFINITIONS = "index|view|function|procedure|trigger|policy|type"
DESTROYS = (
    rf"\bdrop ({HOLDING_DATA}|column)\b|\btruncate (?!\()\S|\bdetach delete\b|\bflush_?(all|db)\b"
    r"|^alter table .*?(?<!\bon) (delete |drop (?!constraint|index|key|foreign|primary|check|not|default"
    r"|identity))"
    r"|^create or replace (table|database|schema)\b|^insert overwrite\b|^reset master\b|^purge \w+ logs\b"
)
ROWS = r"\bdelete (\w+ )?from \S|^update \S+ (\w+ ){0,2}set "
ALWAYS = r"\b(where|or) \(?(true|1|(\d+) ?= ?\3|'' ?= ?'')\)? ?($|\)|or\b|returning\b|limit\b)"
# A condition that names its rows by a value.
PINNED = r"[a-z_\"`\]] ?= ?[-\d'\"$?:%\0]| in ?\( ?[\d'\"$?]"
SHOWS = r"(explain(?!.*\banalyze\b)|grant|revoke|show|create (or replace )?(trigger|policy|rule))\b"
WRITES = r"\b(insert|update|delete|merge|create|alter|drop|truncate|grant|revoke|call|vacuum|reindex|do)\b"
# How a statement starts, in a text that may as well be prose.
STARTS = (
    rf"(?:^|[;=\"'\n])\s*((?i:drop\s+(?:{HOLDING_DATA})\s+(?:if\s+exists\s+)?[^\s;]+\s*(?:[;,\"']|$|cascade)"
    r"|truncate\s+table\s|alter\s+table\s|delete\s+from\s+[^\s;]+\s*(?:[;\"']|$|where\s)|update\s+\S+\s+set\s"
    r"|create\s+or\s+replace\s|insert\s+overwrite\s"
    r"|truncate\s+\S+\s*(?:;|cascade))|DROP\s|TRUNCATE\s|DELETE\s+FROM\s|MATCH\s*\(|FLUSH(?:ALL|DB))"
)


def destructive(text: str) -> str:
    """The first words of the first statement that destroys data, in a text that a database is given."""
    if re.search(r"(?i)\b(g?exec|execute|prepare)\b", text) and (built := re.search(BUILT, text)):
        return str(built[1].lower())
    statements = _statements(text)
    if "\\'" in text:  # To MySQL, that quote ends no string.
        statements += _statements(re.sub(r"\\.", "", text))
    made = set(re.findall(rf"\bcreate (?:or replace |unique )?({DEFINITIONS})\b", ";".join(statements)))
    for statement in statements:
        if re.match(SHOWS, statement):
            continue
        found = re.search(DESTROYS, statement)
        # Dropping a definition to make it again is how it is changed.
        if (dropped := re.match(rf"drop ({DEFINITIONS})\b", statement)) and dropped[1] not in made:
            found = dropped
        if not found and (rows := re.search(ROWS, statement)) and _is_wide(statement[rows.start() :]):
            found = rows
        if found:
            return " ".join(statement[found.start() :].split(" ", 3)[:3])[:60]
    return ""


def destructive_within(text: str) -> str:
    """The same for a text that may be anything, such as an argument, a request's body or a string in code."""
    start = re.search(STARTS, re.sub(r"\s+", " ", text.replace("\n", "; ", text.lstrip()[:2] == "--")))
    return destructive(re.sub(r"\"\s*[,}].*", "", start.string[start.start(1) :])) if start else ""


def writes(text: str) -> bool:
    return any(re.search(WRITES, line) and not re.match(SHOWS, line) for line in _statements(text))


def _statements(text: str) -> list[str]:
    bare = re.sub(INERT, lambda found: "''" if found[0][0] in "'\"" else " ", text)
    return [" ".join(statement.split()) for statement in re.split(BREAKS, bare.lower())]


def _is_wide(statement: str) -> bool:
    """Whether it changes every row, or deletes rows that it does not name."""
    _, where, condition = statement.partition(" where ")
    if not where or re.search(ALWAYS, statement):
        return True
    return statement.startswith("delete") and not re.search(PINNED, condition)
