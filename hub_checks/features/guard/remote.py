"""What a command would do beyond this machine, going by its shape."""

from __future__ import annotations

import os

from hub_checks.base import quick_re as re

from . import (
    carriers,
    deletion,
    elsewhere,
    inline_code,
    inputs,
    programs,
    queries,
    reach,
    subcommands,
    verbs,
    web,
    wrappers,
)
from .command import ASK, UNKNOWN, Command, Verdict

SCRATCH_DATABASE = r":memory:|/tmp/.*|(.*[/_.-])?test[^/]*"
# Containers and images are made again. These are not.
KEPT_BY_CONTAINERS = verbs.names("volume stack service swarm secret config node machine reset")
MAY_TAKE_A_VALUE = r"-(?!-(force|now|wait|user|quiet|ignore-not-found)$)[^=]+"
READING_IN_REDIS = r"(?i)\w?(get\w*|scan|range\w*|len|card|members)|keys|info|ping|ttl|type|exists|dbsize"


def judge(command: Command, earlier: list[Command]) -> Verdict | None:
    """Ask before what cannot be reversed from here."""
    if subcommands.is_rehearsal(command) or carriers.carried(command):
        return None
    if command.carrier and (path := elsewhere.removed_there(command, command.carrier)):
        return _asks(
            "elsewhere", f"it deletes {path} through {command.carrier.program}, beyond any checkpoint"
        )
    if found := inline_code.destructive(inline_code.of(command)):
        return _asks(found[0], f"the code given to {command.program} destroys data, with {found[1]}")
    if programs.is_listed(command, programs.DESTRUCTIVE) or elsewhere.mirrors_away(command):
        return _asks("option", f"this use of {command.program} destroys infrastructure or data")
    if _is_local(command):
        return None
    return _by_request(command, earlier) or _by_words(command)


def changes(command: Command) -> bool:
    """Whether it may change something in a service, a database or on another machine."""
    program = command.program
    if subcommands.is_rehearsal(command):
        return False
    if judge(command, []):
        return True
    if wrappers.started_by(command) or carriers.carried(command):
        return False
    if program in ("rsync", "scp"):
        return bool(command.carrier) or elsewhere.is_far(
            "".join(command.operands(deletion.RSYNC_VALUED)[-1:])
        )
    if command.carrier and program in reach.LOCAL | {""}:
        is_edit = command.has("--in-place", letters="i") if program == "sed" else program not in reach.READERS
        is_written = any(not path.startswith(("/dev/", "/tmp/")) for path in command.writes)
        return is_written or (bool(program) and is_edit and not subcommands.only_reads(command))
    if program in programs.SHELLS or (program in reach.LOCAL | reach.PACKAGERS and not command.carrier):
        return False
    if web.is_client(command):
        return web.sends(command)
    if program in reach.DATABASES & reach.CONSOLES:
        words = [*command.operands("-h -p -n -a -u --pattern")[:1], *command.stdin.split()[:1]]
        return not all(re.fullmatch(READING_IN_REDIS, word) for word in words)
    if program in reach.DATABASES:
        texts = [*_texts(command), *inputs.given_to(command, []).values()]
        return any(text is None or text == UNKNOWN or queries.writes(text) for text in texts)
    return bool(command.words) and not subcommands.only_reads(command) and command.args != ["--version"]


def _asks(rule: str, why: str) -> Verdict:
    return Verdict(ASK, why, rule=rule)


def _is_local(command: Command) -> bool:
    program = command.program
    if program in reach.PACKAGERS:
        words = command.operands()[:2]
        if wrappers.started_by(command) or "".join(
            words[:1]
        ) in wrappers.OWN_SUBCOMMANDS - reach.OF_A_REGISTRY - {"npm"}:
            return True
        # A plugin may add subcommands, as in `cargo sqlx database drop`.
        return reach.OF_A_REGISTRY.isdisjoint(words) and not verbs.is_at_stake(command.operands()[1:2])
    if program in reach.CONTAINERS:
        is_far = (
            command.carrier
            or command.variables.get("DOCKER_HOST")
            or command.value("-H", "--host", "--context")
        )
        is_kept = not KEPT_BY_CONTAINERS.isdisjoint(subcommands.of(command)[0][:2])
        is_sweep = command.args[:1] == ["rm"] and UNKNOWN in command.args
        return not (is_far or is_kept or is_sweep)
    if program in ("sqlite3", "sqlite", "duckdb"):
        database = command.operands("-c -cmd -init -separator")[:1] or [":memory:"]
        return bool(re.fullmatch(SCRATCH_DATABASE, database[0])) and ".." not in database[0]
    if program in reach.LOCAL - reach.READERS and command.carrier and command.operands()[:1] == ["purge"]:
        return False  # There, a package takes its data with it.
    if (
        program in reach.LOCAL
        or program in (*programs.SHELLS, *carriers.LOGINS)
        or reach.is_interpreter(program)
    ):
        return True
    if not re.fullmatch(r"[\w.:+@\0-]+", program):
        return True  # No program has such a name.
    # What it starts is judged in its place.
    is_wrapper = program in wrappers.PREFIXES or wrappers.started_by(command) or wrappers.scripts_of(command)
    return bool(is_wrapper) or _is_harmless(command)


def _is_harmless(command: Command) -> bool:
    """Whether it has a harmless form. A word after an option may be its value, so it cannot make one."""
    pairs = zip(["", *command.args], command.args, strict=False)
    words = [word for before, word in pairs if not re.fullmatch(MAY_TAKE_A_VALUE, before) and word[:1] != "-"]
    kinds = {word.partition("/")[0] for word in words if "/" in word and command.program in reach.CLUSTERS}
    forms = reach.HARMLESS_FORMS.get(command.program, ())
    return len(kinds) < 2 and any(programs.has_form(words, form) for form in forms)


def _by_request(command: Command, earlier: list[Command]) -> Verdict | None:
    """Judge what it sends to a server: a request, or statements."""
    program = command.program
    if program in programs.WEB_CLIENTS and web.is_for_development(web.places(command)):
        return None
    is_client = program in reach.DATABASES | reach.CONSOLES
    if not is_client and not web.is_client(command) and subcommands.only_reads(command):
        return None
    if request := web.deletion(command):
        return _asks("http-delete", f"{program} sends {request}")
    # A subcommand may say that statements follow, as `pg:psql` does.
    takes_sql = is_client or any(word.endswith("sql") for word in command.args[:2] if "." not in word)
    for text in _texts(command):
        if statement := _statement(command, text) if takes_sql else queries.destructive_within(text):
            return _asks("query", f'{program} is given "{statement}", which destroys data')
    found, end = subcommands.of(command)
    if not is_client and (end in verbs.MAKING or not verbs.COPYING.isdisjoint(found)):
        return None
    for path, content in inputs.given_to(command, earlier).items():
        name = os.path.basename(path)
        if content is None and (inputs.is_too_big(path) or verbs.names_a_loss(name)):
            return _asks("query", f"{program} runs {name}, which may destroy data and cannot be checked")
        if statement := _statement(command, content or ""):
            return _asks("query", f'{program} runs {name}, where "{statement}" destroys data')
    return None


def _by_words(command: Command) -> Verdict | None:
    if web.is_client(command):
        return None
    if verb := subcommands.destructive_verb(command):
        said = verb if verb == command.program else f"{command.program} … {verb}"
        return _asks("verb", f'"{said}" destroys something that no checkpoint may bring back')
    if not subcommands.only_reads(command) and (option := subcommands.loss_option(command)):
        return _asks("option", f"{option} lets {command.program} destroy data")
    return None


def _texts(command: Command) -> list[str]:
    """What it is fed, and the arguments that may be statements."""
    texts = [command.stdin]
    for before, word in zip(["", *command.args], command.args, strict=False):
        name, _, value = word.partition("=")
        if before != "-m" and not re.fullmatch(subcommands.NAMING, name if word[:2] == "--" else before):
            plain = value if word[:2] == "--" and " " not in name else re.sub(r"^-[A-Za-z]", "", word)
            texts.append(re.sub(r"%20|\+", " ", plain) if "://" in plain else plain)
    return [text for text in texts if text]


def _statement(command: Command, text: str) -> str:
    if command.program.startswith("mongo"):
        found = inline_code.destructive(text)
        return found[1] if found else ""
    if command.program in reach.CONSOLES:
        starts = [line.lower().removeprefix("update ").split()[:1] for line in re.split(r"[;\n]", text)]
        verb = next((start[0] for start in starts if start and start[0] in verbs.REMOVING), "")
        # Redis takes a command's words as arguments, which are judged as subcommands.
        is_word = command.program in reach.DATABASES and text in command.args
        flush = re.search(r"(?i)\bflush_?(all|db)\b", text)
        return ("" if is_word else verb) or (flush[0] if flush else "")
    return queries.destructive(text)
