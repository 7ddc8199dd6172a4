"""What the guard would say to a command, an edit or a read, and why. Nothing is run, saved or queued."""

import os
import time
from typing import TypedDict

from hub_checks.adapters.hosts.dialect import Event
from hub_checks.features.guard import grant, policy, subcommands, syntax, tool_calls, unprotected
from hub_checks.features.guard.command import ASK, DENY, FIXED, UNKNOWN, Command, Verdict, strictest
from hub_checks.features.guard.credentials import rule as credentials
from hub_checks.features.guard.shell import Shell
from hub_checks.features.guard.situation import Situation
from hub_checks.features.undo import calls, coverage
from hub_checks.scanner.display import one_line

WORDS = {0: "pass", ASK: "ask", DENY: "deny", FIXED: "always deny"}
SECONDS, LONGEST = 5, 300
UNQUOTED = str.maketrans("", "", "'\"\\")


class Finding(TypedDict):
    verdict: str
    rule: str
    why: str
    instead: str


class Part(Finding):
    """One command on the line, as it is written, and the programs that start it from the outside in."""

    text: str
    program: str
    inside: list[str]


class Explanation(Finding):
    parts: list[Part]


def of_command(situation: Situation, text: str) -> Explanation:
    shell = Shell(situation.cwd)
    verdict = policy.judge(situation, text, must_parse=grant.is_bypassed(), shell=shell)
    for at, command in enumerate(shell.commands):
        command.verdict = strictest([command.verdict, _unsaved(situation, command, shell.commands[:at])])
    verdict = strictest([verdict, *(command.verdict for command in shell.commands)])
    parts = [_part(situation, command, text) for command in shell.commands if command.words or command.writes]
    return {**_finding(verdict), "parts": parts}


def of_edit(situation: Situation, path: str) -> Explanation:
    verdict = tool_calls.judge_edit(situation, Event("", "", {}), [path])
    if verdict and not verdict.rule:
        verdict.rule = "write"
    return {**_finding(verdict), "parts": []}


def of_read(situation: Situation, path: str) -> Explanation:
    return {**_finding(credentials.judge_file(situation.hub, os.path.join(situation.cwd, path))), "parts": []}


def _unsaved(situation: Situation, command: Command, earlier: list[Command]) -> Verdict | None:
    """The denial that would follow the checkpoint, because of what that leaves out."""
    lacking: dict[str, str] = {}
    trees = calls.Trees(situation.hub, situation.started_in)
    is_local = situation.at_risk and not command.carrier
    for path in unprotected.destroyed_by(command, earlier) if is_local else []:
        if path in situation.at_risk and (top := trees.of(path)):
            lacking |= coverage.would_lack(top, path, time.monotonic() + SECONDS)
    return unprotected.among(situation, lacking)


def _part(situation: Situation, command: Command, line: str) -> Part:
    finding, inside, outer = _finding(command.verdict), list[str](), command.outer
    if not command.verdict and (rule := policy.allowed_by(situation, command, is_asked=True)):
        finding["rule"], finding["why"] = "hub.yml", _shown(f'hub.yml allows "{rule}"')
    elif not command.verdict and subcommands.is_rehearsal(command):
        finding["why"] = "it only shows help, or what it would do"
    while outer:
        inside.insert(0, _shown(outer.program))
        outer = outer.outer
    is_written = command.node and not (command.outer and command.outer.node is command.node)
    words = syntax.text_of(command.node).split() if command.node and is_written else command.words
    # What is not on the line comes from a variable, and may be a secret.
    typed = line.translate(UNQUOTED)
    text = " ".join(word if word.translate(UNQUOTED) in typed else UNKNOWN for word in words[:LONGEST])
    return {**finding, "text": _shown(text), "program": _shown(command.program), "inside": inside}


def _finding(verdict: Verdict | None) -> Finding:
    verdict = verdict or Verdict(0, "")
    why, instead = _shown(verdict.why), _shown(verdict.instead)
    return {"verdict": WORDS[verdict.level], "rule": verdict.rule, "why": why, "instead": instead}


def _shown(text: str) -> str:
    return one_line(text.replace(UNKNOWN, "…"), LONGEST)
