"""HTTP requests, by any client."""

from __future__ import annotations

from hub_checks.base import quick_re as re

from . import programs, verbs
from .command import Command

METHODS = ("POST", "PUT", "PATCH", "DELETE")
BODIES = ("--data", "--json", "--form", "--upload-file", "--post-", "--body-")
VALUED = (
    "-H -d -F -T -X -o -u -w -m -A -b --header --data --data-raw --data-binary --data-urlencode --json "
    "--form --upload-file --request --output --user --max-time --post-data --post-file --method"
)
LOOPBACK = r"(\w+://)?(localhost|127\.0\.0\.1|\[::1\]|0\.0\.0\.0)?(:\d+)?(/.*)?"
# Where a program under development listens. On other ports is a database, or a tunnel to one.
DEVELOPMENT = (
    r"(\w+://)?(localhost|127\.0\.0\.1|\[::1\]|0\.0\.0\.0)?:([345][01]\d\d|80[0-8][0-2]|87\d\d|8888)(/.*)?"
)
OVERRIDE = r"(?i)(method-override: ?|\b_method=)delete"
# A deletion that travels in a POST: as a field's value, a GraphQL mutation, a body's key or a gRPC method.
ACTION = (
    r"(?i)\b(?:action|op|operation|x-amz-target)\"? ?[:=] ?\"?([\w.]+)"
    r"|\bmutation\b[^{}]{0,200}\{\s*(?:\w+: ?)?(\w+)"
    r"|<(delete)>|\{ ?\"(delete\w*)\" ?: ?\{|^\w+\.[\w.]+/((?-i:[A-Z])\w+)$"
)


def method(command: Command) -> str:
    """The method that it names, in capitals."""
    named = command.value("-X", "--request", "--method", "-Method", "--http-method")
    if command.program in programs.WEB_CLIENTS and not named:
        named = next((word for word in command.operands(VALUED)[:2] if word.upper() in METHODS), "")
    return named.upper()


def is_client(command: Command) -> bool:
    is_api = command.args[:1] in (["api"], ["rest"]) and command.program in ("gh", "glab", "az")
    return is_api or command.program in programs.WEB_CLIENTS


def is_for_development(places: list[str]) -> bool:
    return bool(places) and all(re.fullmatch(DEVELOPMENT, place) for place in places)


def places(command: Command) -> list[str]:
    found = [word for word in command.operands(VALUED) if word.upper() not in METHODS]
    if command.program not in ("curl", "wget"):
        found = found[1:2] if found[:1] in (["api"], ["rest"]) else found[:1]  # The rest are fields.
    return found + [url for url in [command.value("--url")] if url and url not in found]


def sends(command: Command) -> bool:
    """Whether a web client sends a request that changes something."""
    args, named = command.args, method(command)
    if command.program in programs.WEB_CLIENTS:
        has_body = any(word.startswith(BODIES) or word in ("-d", "-F", "-T") for word in args)
        return has_body or named in METHODS
    if "graphql" in args:
        return any("mutation" in word or "=@" in word for word in args) or command.has("--input")
    return named in METHODS or (not named and command.has("-f", "-F", "--field", "--raw-field", "--input"))


def stays_here(command: Command) -> bool:
    found = places(command) if command.program in programs.WEB_CLIENTS else []
    return bool(found) and all(re.fullmatch(LOOPBACK, place) for place in found)


def deletion(command: Command) -> str:
    """How it asks a server to delete something."""
    paths = [place.partition("?")[0].rstrip("/").split("/") for place in places(command)]
    if method(command) == "DELETE" or any(re.search(OVERRIDE, word) for word in command.args):
        is_slight = paths and all(len(path) > 4 and path[-2] in ("labels", "reactions") for path in paths)
        return "" if is_slight else "an HTTP DELETE"
    if any(re.search(r"\b(state|ensure) ?=>? ?absent\b", word) for word in command.args):
        return "a request to make something absent"
    asked = ["".join(found) for text in [*command.args, command.stdin] for found in re.findall(ACTION, text)]
    if is_client(command) and sends(command):
        asked += [path[-1] for path in paths if len(path) > 1]
    for name in asked:
        words = verbs.parts(name)
        if not verbs.ERASING.isdisjoint(words) or "terminate" in words or verbs.names_a_loss(name):
            return f"a request to {name[:60]}"
    return ""
