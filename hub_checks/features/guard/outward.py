"""Commands that reach beyond this machine: some always wait, the others while the owner is away."""

from __future__ import annotations

import re

from . import programs
from .command import ASK, Command, Verdict
from .deletion import RSYNC_VALUED
from .situation import Situation

DROPS = (
    r"(?i)\bdrop\s+(database|schema|table)\b|\btruncate\s+\w|\bdropDatabase\("
    r"|\bdelete\s+from\s+[\w.\"`]+\s*(;|$)"
)
REPO_OR_REF = r"/?repos/[^/]+/[^/]+(/git/refs/.*)?/?"
LOOPBACK = r"(\w+://)?(localhost|127\.0\.0\.1|\[::1\]|0\.0\.0\.0)?(:\d+)?(/.*)?"
BODIES = ("--data", "--json", "--form", "--upload-file", "--post-", "--body-")
CURL_VALUED = (
    "-H -d -F -T -X -o -u -w -m -A -b --header --data --data-raw --data-binary --data-urlencode --json "
    "--form --upload-file --request --output --user --max-time --post-data --post-file"
)
METHODS = ("POST", "PUT", "PATCH", "DELETE")


def judge(situation: Situation, command: Command) -> Verdict | None:
    program = command.program
    if any(
        word.partition("=")[0] in programs.REHEARSALS and not word.endswith("=none") for word in command.args
    ):
        return None
    drops = program in programs.DATABASES and re.search(DROPS, " ".join([*command.args, command.stdin]))
    if drops or _deletes_on_github(command) or _is_listed(command, programs.DESTRUCTIVE):
        return Verdict(ASK, f"this use of {program} destroys infrastructure or data")
    if situation.is_away and (_is_listed(command, programs.OUTWARD) or _sends(command)):
        return Verdict(ASK, f"this use of {program} changes something outside the work at hand")
    return None


def _is_listed(command: Command, table: dict[str, tuple[str, ...]]) -> bool:
    return any(programs.has_form(command.args, form) for form in table.get(command.program, ()))


def _deletes_on_github(command: Command) -> bool:
    is_deletion = command.program == "gh" and command.args[:1] == ["api"] and _method(command) == "DELETE"
    return is_deletion and any(re.fullmatch(REPO_OR_REF, word) for word in command.args)


def _method(command: Command) -> str:
    joined = "".join(word[2:] for word in command.args if word[:2] == "-X")
    return (command.value("-X", "--request", "--method") or joined).upper()


def _sends(command: Command) -> bool:
    program, args, method = command.program, command.args, _method(command)
    if program in ("gh", "glab") and args[:1] == ["api"]:
        if "graphql" in args:
            return any("mutation" in word or "=@" in word for word in args) or command.has("--input")
        return method in METHODS or (
            not method and command.has("-f", "-F", "--field", "--raw-field", "--input")
        )
    if program in programs.WEB_CLIENTS:
        has_body = any(word.startswith(BODIES) or re.match(r"-[sSfLkiv]*[dFT]", word) for word in args)
        places = [word for word in command.operands(CURL_VALUED) if word not in METHODS]
        places += filter(None, [command.value("--url")])
        is_local = bool(places) and all(re.fullmatch(LOOPBACK, place) for place in places)
        return not is_local and (has_body or method in METHODS or any(word in METHODS for word in args))
    if program == "rsync":
        return any(":" in word.partition("/")[0] for word in command.operands(RSYNC_VALUED)[-1:])
    is_interpreter = program.startswith(("python", "node", "ruby"))
    script = "".join(command.operands()[:1]).rpartition("/")[2] if is_interpreter else program
    return script.partition(".")[0] in programs.SHIPPING or script.startswith(
        ("deploy-", "deploy_", "publish-")
    )
