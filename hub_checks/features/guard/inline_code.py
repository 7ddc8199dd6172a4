"""Code that is written on the command line, in Python, JavaScript, Ruby, PHP or Perl."""

from __future__ import annotations

from hub_checks.base import quick_re as re

from . import queries, reach, verbs, web
from .command import Command

CODE_OPTIONS = ("-c", "-e", "-E", "-r", "-p", "--eval", "--print", "--command", "--execute", "eval", "runner")
# A string or a comment. One that never ends runs to the end, which keeps the search linear.
STRING = (
    r"""(?s)("{3}|'{3})(.*?)(?:\1|\Z)|(["'`])((?:\\.|(?!\3)[^\\])*)\3?"""
    r"|(?<!\S)(?:#|//) [^\n]*"
)
CLIENTS = (
    r"(?i:requests|httpx|axios|got|ky|superagent|httparty|faraday|restclient|http|session|client|api|ua)"
)
HTTP_DELETE = rf"\b{CLIENTS}(\(\))?(\.|->|::)[dD]elete\b"
RUNS_SQL = r"(?i)(\b|_)(execute\w*|exec|query\w*|raw\w*|sql|run|do|statement|command|prepare|unsafe) ?[(\"]"
CALL = r"(?:\.|->|::|\bnew )(\w+)"
# In code, these are more often part of a structure in memory.
IN_MEMORY = ("node", "key")
# Methods that destroy although their names hold no noun.
SWEEPING = r"(?i)(delete|destroy|drop|flush|purge|remove)_?(all|many|objects?)|drop(Database|Indexes)"
ON_A_STORE = (
    r"\b(?:objects|db|query)\b[^\n;]{0,200}?(?:\.|->)(delete|drop(?=\(\))|remove|truncate)\(|::(truncate)\("
)
# A service's library names the thing first, as in `stripe.Customer.delete(` and `client.buckets.delete(`.
ON_A_THING = r"(?:\.|->|::)(\w{1,40})(?:\(\))?(?:\.|->|::)(delete|destroy|del|purge|terminate)\("
STARTS_PROGRAM = (
    r"\b(?:system|popen|exec|execSync|execFileSync|spawn|spawnSync|shell_exec|subprocess\.\w+) ?\(?"
    r"((?:[\s,\[f]{0,20}\"\d+\"){1,50})"
)


def of(command: Command) -> str:
    """The code that it is given to run."""
    is_console = (
        any(word in reach.APP_CONSOLES for word in command.args[:2]) and command.program not in reach.LOCAL
    )
    if not (reach.is_interpreter(command.program) or is_console or command.program.startswith("mongo")):
        return ""
    pairs = zip(["", *command.args], command.args, strict=False)
    given = [word for before, word in pairs if before in CODE_OPTIONS]
    joined = [word.partition("=")[2] for word in command.args if word.partition("=")[0] in CODE_OPTIONS]
    return "\n".join([*given, *joined, command.stdin]).strip()


def destructive(code: str) -> tuple[str, str] | None:
    """The rule that the code meets, and what meets it. Quoted code, as in an edit, meets none."""
    bare, strings = _apart(code)
    urls = [text for text in strings if re.match(r"https?://", text)]
    methods = re.findall(r"(?i)(?:method ?(?:[:=]|=>)|request ?[(,]|\b(?:open|new)\() ?\"(\d+)\"", bare)
    is_delete = any(strings[int(number)].upper() == "DELETE" for number in methods)
    is_called = any(
        strings[int(number)][:4] == "http" for number in re.findall(r"\.delete\(f?\"(\d+)\"", bare)
    )
    is_request = is_delete or is_called or re.search(HTTP_DELETE, bare)
    if is_request and not web.is_for_development(urls) and "TestClient" not in bare:
        return "http-delete", "an HTTP DELETE"
    if any(":memory:" in text or re.fullmatch(r"/tmp/\S+\.(db|sqlite3?)", text) for text in strings):
        return None
    for text in strings if re.search(RUNS_SQL, bare) else []:
        if statement := queries.destructive_within(text):
            return "query", statement
    for name in re.findall(CALL, bare):
        words = verbs.parts(name)
        is_removal = words[:1] and words[0] in verbs.STORE_METHODS and verbs.is_at_stake(words[1:])
        if (is_removal and words[-1].rstrip("s") not in IN_MEMORY) or re.fullmatch(SWEEPING, name):
            return "query", name
    for thing, method in re.findall(ON_A_THING, bare):
        if verbs.is_at_stake([thing.lower()]) and thing.lower().rstrip("s") not in IN_MEMORY:
            return "query", f"{thing}.{method}()"
    found = re.search(ON_A_STORE, bare)
    return ("query", f"{found[1] or found[2]}()") if found else None


def shell_lines(code: str) -> list[str]:
    """The commands that it starts, where they are written out."""
    bare, strings = _apart(code)
    lines = []
    for call in re.findall(STARTS_PROGRAM, bare):
        words = [strings[int(number)] for number in re.findall(r"\d+", call)]
        quoted = ("'" + word.replace("'", "'\\''") + "'" for word in words)
        lines.append(" ".join(quoted) if "[" in call else words[0])
    return lines


def _apart(code: str) -> tuple[str, list[str]]:
    """The code with each string as its number in quotes, and the strings."""
    strings: list[str] = []

    def number(found: re.Match[str]) -> str:
        if not (found[1] or found[3]):
            return ""
        if found[4] == "method":
            return "method"  # A key, which may as well be written without quotes.
        strings.append(found[2] or found[4] or "")
        return f'"{len(strings) - 1}"'

    return re.sub(STRING, number, code), strings
