"""The one judgement of a command line."""

from __future__ import annotations

import re
from fnmatch import fnmatchcase

from hub_checks.adapters import hosts
from hub_checks.base import venv

from . import deletion, programs, unprotected, writes
from .command import ASK, DENY, FIXED, MOST_CHARACTERS, Command, Verdict, strictest
from .shell import Shell, TooComplex
from .situation import Situation

OWNERS_WORDS = (
    r"hub\W{1,6}(approve|allow|order\W+accept|team\W+answer)\b"
    r"|(hub\W{1,6}(sync|team\W+fetch)|bin/sync)\b.{0,99}--acc"
)
WAIT = "Tell the owner what waits for them, and carry on with other work."
SIMPLIFY = "Split it up, or write the long part to a file with the edit tool."


def judge(situation: Situation, text: str, must_parse: bool = False) -> Verdict | None:
    """Judge a command line. Where the grammar fails, what it did read is judged, unless it `must_parse`."""
    if len(text) > MOST_CHARACTERS:
        return Verdict(DENY, f"the command is over {MOST_CHARACTERS} characters", SIMPLIFY)
    venv.load(situation.hub)
    shell = Shell(situation.cwd)
    try:
        shell.read(text)
    except (TooComplex, RecursionError):
        return Verdict(DENY, "the command has too many parts to check", SIMPLIFY)
    commands = shell.commands
    verdicts = [judge_command(situation, command, commands[:at]) for at, command in enumerate(commands)]
    for at, command in enumerate(commands):
        if not command.carrier and not _matching(situation.allow, command):
            verdicts[at] = strictest([verdicts[at], unprotected.judge(situation, command)])
    unread = (
        Verdict(DENY, "the command could not be parsed", SIMPLIFY)
        if must_parse and shell.has_errors
        else None
    )
    if verdict := strictest([*verdicts, unread]):
        verdict.commands = commands
        verdict.held = [command for command, own in zip(commands, verdicts, strict=True) if own]
    return verdict


def judge_command(situation: Situation, command: Command, earlier: list[Command]) -> Verdict | None:
    found = [
        deletion.judge(situation, command, earlier),
        _as_the_owner(command),
        writes.judge(situation, command),
        _disk(command),
    ]
    if command.program == "git":
        from . import git_rules

        found.append(git_rules.judge(situation, command, earlier))
    elif situation.is_away or command.program in (*programs.DESTRUCTIVE, *programs.DATABASES):
        from . import outward

        found.append(outward.judge(situation, command))
    verdict = strictest(found)
    if verdict and verdict.level == FIXED:
        return verdict
    if rule := _matching(situation.deny, command):
        return Verdict(DENY, f'hub.yml denies "{rule}"', "Do it another way, or ask the owner.")
    if _matching(situation.allow, command):
        return None
    rule = _matching(situation.ask, command)
    return verdict or (Verdict(ASK, f'hub.yml asks before "{rule}"') if rule else None)


def _matching(rules: list[str], command: Command) -> str:
    """The first rule that matches the whole command, or its first words."""
    if not rules or not command.words:
        return ""
    lines = [" ".join([program, *command.args, ""]) for program in (command.program, command.words[0])]
    for rule in rules:
        pattern = " ".join(rule.split()).removesuffix(" *")
        if pattern and any(fnmatchcase(line, f"{pattern} *") for line in lines):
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
    forms = programs.DISK_ERASERS.get(command.program, ())
    erases = command.program.startswith("mkfs") or any(
        programs.has_form(command.args, form) for form in forms
    )
    if erases and any(word.startswith(("/dev/", "disk")) for word in command.args):
        return Verdict(DENY, "it would erase a disk", "Leave that to the owner.")
    return None
