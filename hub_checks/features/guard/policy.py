"""The one judgement of a command line."""

from __future__ import annotations

from hub_checks.adapters import hosts
from hub_checks.adapters.hosts.dialect import Dialect, Event
from hub_checks.base import quick_re as re
from hub_checks.base import venv
from hub_checks.base.quick_re import fits

from . import carriers, deletion, git_rules, grant, outward, programs, remote, unprotected, writes
from .command import ASK, DENY, FIXED, MOST_CHARACTERS, Command, Verdict, strictest
from .credentials import rule as credentials
from .shell import Shell, TooComplex
from .situation import Situation

OWNERS_WORDS = (
    r"hub\W{1,6}(approve|allow|order\W+accept|team\W+answer)\b"
    r"|(hub\W{1,6}(sync|team\W+fetch)|bin/sync)\b.{0,99}--acc"
)
DISK = r"/dev/|/Volumes/|disk(?!.*\.(img|raw)$)"
WAIT = "Tell the owner what waits for them, and carry on with other work."
SIMPLIFY = "Split it up, or write the long part to a file with the edit tool."


def judge_call(situation: Situation, host: Dialect, event: Event) -> Verdict | None:
    """Judge a call of a client's shell tool, or of its read or search tool."""
    if reading := host.reading(event):
        return credentials.judge_reading(situation.hub, event.cwd or situation.hub.root, reading)
    return judge(situation, event.argument("command"), must_parse=grant.is_bypassed())


def judge(
    situation: Situation, text: str, must_parse: bool = False, shell: Shell | None = None
) -> Verdict | None:
    """Judge a command line. Where the grammar fails, what it did read is judged, unless it `must_parse`.

    A `shell` that is given is left with the line's commands, each with its own verdict.
    """
    if len(text) > MOST_CHARACTERS:
        return Verdict(DENY, f"the command is over {MOST_CHARACTERS} characters", SIMPLIFY, "limit")
    venv.load(situation.hub)
    shell = shell or Shell(situation.cwd)
    try:
        shell.read(text)
    except (TooComplex, RecursionError):
        return Verdict(DENY, "the command has too many parts to check", SIMPLIFY, "limit")
    commands = shell.commands
    verdicts = [judge_command(situation, command, commands[:at]) for at, command in enumerate(commands)]
    shown = credentials.judge_line(situation.hub, commands)
    for at, command in enumerate(commands):
        if shown[at] and not allowed_by(situation, command, is_asked=True):
            verdicts[at] = strictest([verdicts[at], shown[at]])
        if not command.carrier and not _matching(situation.allow, command):
            verdicts[at] = strictest([verdicts[at], unprotected.judge(situation, command, commands[:at])])
    for command, own in zip(commands, verdicts, strict=True):
        command.verdict = own
    unread = (
        Verdict(DENY, "the command could not be parsed", SIMPLIFY, "limit")
        if must_parse and shell.has_errors
        else None
    )
    if verdict := strictest([*verdicts, unread]):
        verdict.commands = commands
        verdict.held = [command for command in commands if command.verdict]
    return verdict


def judge_command(situation: Situation, command: Command, earlier: list[Command]) -> Verdict | None:
    found = {"shape": remote.judge(command, earlier), "disk": _disk(command)}
    if carriers.may_be_this_machine(command):
        found["deletion"] = deletion.judge(situation, command, earlier)
        found["owner"] = _as_the_owner(command)
        found["write"] = writes.judge(situation, command)
    if command.program == "git":
        found["git"] = git_rules.judge(situation, command, earlier)
    elif situation.is_away:
        found["away"] = outward.judge(command)
    if situation.environments:
        from .production import rule as production

        # It comes first, since "this is production" is what the owner most needs to read.
        found = {"production": production.judge(situation, command, earlier), **found}
    for name, own in found.items():
        if own and not own.rule:
            own.rule = name
    verdict = strictest(list(found.values()))
    if verdict and verdict.level == FIXED:
        return verdict
    if rule := _matching(situation.deny, command):
        return Verdict(DENY, f'hub.yml denies "{rule}"', "Do it another way, or ask the owner.", "hub.yml")
    if allowed_by(situation, command, is_asked=bool(verdict and verdict.level == ASK)):
        return None
    rule = _matching(situation.ask, command)
    return verdict or (Verdict(ASK, f'hub.yml asks before "{rule}"', rule="hub.yml") if rule else None)


def allowed_by(situation: Situation, command: Command, is_asked: bool) -> str:
    """The hub's rule that allows it. One for `npm run db:reset` also lifts the question about `db:reset`."""
    rule, outer = _matching(situation.allow, command), command.outer
    if not rule and is_asked and outer and outer.node is command.node:
        return allowed_by(situation, outer, is_asked)
    return rule


def _matching(rules: list[str], command: Command) -> str:
    """The first rule that matches the whole command, or its first words."""
    if not rules or not command.words:
        return ""
    lines = [" ".join([program, *command.args, ""]) for program in (command.program, command.words[0])]
    for rule in rules:
        pattern = " ".join(rule.split()).removesuffix(" *")
        if pattern and any(fits(line, f"{pattern} *") for line in lines):
            return rule
    return ""


def _as_the_owner(command: Command) -> Verdict | None:
    program, text = command.program, " ".join([*command.words, command.stdin])
    has_terminal = program in programs.TERMINALS or (
        program.startswith(("python", "perl", "ruby", "node")) and ("pty" in text or "expect" in text)
    )
    is_direct = program in ("hub", "hub_checks", "sync") and not command.has("--help", "-h")
    typed = ["hub", "sync", *command.args] if program == "sync" else ["hub", *command.args]
    if (has_terminal and re.search(OWNERS_WORDS, text)) or (
        is_direct and re.match(OWNERS_WORDS, " ".join(typed))
    ):
        return Verdict(FIXED, "only the owner approves, in a terminal of their own", WAIT)
    if any(host.skips_prompts(command.args) for host in hosts.started_by([program])):
        return Verdict(ASK, "it starts an agent without permission prompts")
    return None


def _disk(command: Command) -> Verdict | None:
    erases = command.program.startswith(("mkfs", "newfs")) or programs.is_listed(
        command, programs.DISK_ERASERS
    )
    if erases and any(re.match(DISK, word) for word in command.args):
        return Verdict(DENY, "it would erase a disk", "Leave that to the owner.")
    return None
