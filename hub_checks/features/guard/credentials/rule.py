"""Whether a command line, or a client's own tool, would show a credential file's secrets to the agent."""

from __future__ import annotations

import os

from hub_checks.adapters.hosts.dialect import Reading
from hub_checks.base import quick_re as re
from hub_checks.base.hub import Hub
from hub_checks.base.text import shell_word

from .. import inline_code
from ..command import ASK, UNKNOWN, Command, Verdict, strictest
from ..outputs import SWEPT
from ..syntax import text_of
from . import files, searches, streams
from .signs import DUMPS, PRINTERS, SEARCHERS

RULE = "credentials"
MOST_FILES = 300
READ_IN_CODE = (
    r"(?:open|read\w*|Path|dotenv_values|file_get_contents|expanduser)"
    r"""\(\s*["']([^"'\n]+)["'](?!\s*,\s*["'][wa])"""
)
PRINTS_IN_CODE = r"\b(?:p?print\w*|console\.\w+|puts|echo|stdout)\b"
SCRIPT_OPTIONS = "-e -f -F -v -n --arg --argjson --expression"
# A file, and those of its secret lines that are printed.
Shown = tuple[str, list[str]]


def judge_line(hub: Hub, commands: list[Command]) -> list[Verdict | None]:
    """A verdict for each of a line's commands."""
    verdicts: list[Verdict | None] = []
    # The variables that hold secrets by now, and the file that they came from.
    held, origin = streams.Held(), ""
    copies: dict[str, str] = {}
    for at, command in enumerate(commands):
        if command.program in ("cp", "mv") and len(operands := command.operands()) == 2:
            copies[operands[1]] = operands[0]
        elif not copies.keys().isdisjoint(command.args):
            # A copy that the line makes is not there yet, so its original is read.
            command = command.inner([copies.get(word, word) for word in command.words])
        shown = [*_printed(hub, command, commands[:at]), (origin, _of_variables(command, held))]
        path = ""
        for file, lines in shown:
            if lines:
                origin = file
                if streams.reaches_transcript(command, lines, commands, held):
                    path = file
                    break
        verdicts.append(_asks(hub, path) if path else None)
        for file, lines in _loaded(hub, command):
            origin = file
            if command.program == "read":
                held |= dict.fromkeys(command.operands()[-1:], lines)
            else:
                held |= streams.by_key(lines)
    return verdicts


def judge_reading(hub: Hub, cwd: str, reading: Reading) -> Verdict | None:
    paths = [os.path.join(cwd, os.path.expanduser(path)) for path in reading.paths]
    if not reading.is_search:
        return strictest([judge_file(hub, path) for path in paths])
    search = searches.Search([reading.pattern], paths)
    search.globs = reading.globs
    search.has_context, search.ignores_case = reading.has_context, reading.ignores_case
    search.skips_ignored = reading.skips_ignored
    path = next((path for path in [*paths, *search.files_beneath()] if search.shown_of(hub, path)), "")
    return _asks(hub, path) if path else None


def judge_file(hub: Hub, path: str) -> Verdict | None:
    return _asks(hub, path) if files.secret_lines(hub, path) else None


def _asks(hub: Hub, path: str) -> Verdict:
    view = f"{hub.command('secret')} --keys"
    if UNKNOWN in path:
        path, view = path.rpartition(UNKNOWN)[2].removeprefix("/"), f"pipe it to {view} -"
    else:
        path = os.path.normpath(path)
        view = f"run {view} {shell_word(path)}"
    why = f"it would put the credentials in {path} into the transcript"
    return Verdict(ASK, why, f"To see its keys without their values, {view}", rule=RULE)


def _printed(hub: Hub, command: Command, earlier: list[Command]) -> list[Shown]:
    """The files that it reads, each with the secret lines that it prints of them."""
    program, inputs = command.program, _inputs(command)
    if program in SEARCHERS:
        return _searched(hub, command, earlier)
    if program == "git":
        return _of_git(hub, command)
    if program in streams.ECHOES:
        return _read(hub, command, inputs)
    if program == "cp" and re.fullmatch(r"/dev/(stdout|stderr|tty|fd/[12])", "".join(command.args[-1:])):
        return _read(hub, command, command.operands()[:-1])
    if program == "curl":
        return _read(hub, command, [word[7:] for word in command.args if word.startswith("file://")])
    for form, file in DUMPS.items():
        if (
            program == form.split()[0]
            and {*form.split()[1:]} <= {*command.args}
            and not command.has("--quiet", "--services", "-q")
        ):
            path = command.path(os.path.expanduser(file))
            return [(path, files.secret_lines(hub, path))] if UNKNOWN not in path else []
    if re.search(PRINTS_IN_CODE, code := inline_code.of(command)) and (
        named := re.findall(READ_IN_CODE, code)
    ):
        return [
            shown
            for shown in _read(hub, command, list(map(os.path.expanduser, named)))
            if shown[1] != [UNKNOWN]
        ]
    if program not in PRINTERS and program not in ("perl", "xargs"):
        return []
    words = [] if program in ("tee", "tr", "xargs") else command.operands()
    if program in streams.SCRIPTED:
        has_script = program in ("sed", "perl") and command.has("--expression", "-e", "-f")
        words = command.operands(SCRIPT_OPTIONS.replace(" -n", ""))[0 if has_script else 1 :]
        words = [
            word
            for word in words
            if program not in ("jq", "yq") or word[0] != "." or os.path.exists(command.path(word))
        ]
    elif program in ("dd", "openssl"):
        words = [command.value("if", "-in")]
    found = _read(hub, command, [*words, *inputs]) + _read(hub, command, _found(command, words, earlier))
    return [(path, streams.passed_on(command, lines)) for path, lines in found]


def _searched(hub: Hub, command: Command, earlier: list[Command]) -> list[Shown]:
    if not (search := searches.of_command(command)):
        return []
    words = [*search.paths, *_inputs(command), *_found(command, search.paths, earlier)]
    search.paths = [path for word in words for path in command.paths(word)][:MOST_FILES]
    seen = [(path, search.shown_of(hub, path)) for path in [*search.paths, *search.files_beneath()]]
    unseen = _read(
        hub, command, [word for word in words if not any(map(os.path.exists, command.paths(word)))]
    )
    return seen + [(path, search.shown_among(lines)) for path, lines in unseen]


def _of_git(hub: Hub, command: Command) -> list[Shown]:
    verb = next((word for word in command.args if word in ("show", "diff", "log", "blame", "cat-file")), "")
    is_brief = command.has("--stat", "--name-only", "--name-status", "--numstat", "--quiet", "-s", "-e", "-t")
    if not verb or is_brief or (verb == "log" and not command.has("--patch", "-p")):
        return []
    words = command.operands("-C -c -S -G")
    stored = [word.partition(":")[2] for word in words if ":" in word and word[0] != ":"]
    paths = [path for word in words for path in command.paths(word)]
    tracked = [
        path
        for path in paths
        if os.path.isfile(path) and (command.has("--no-index") or files.is_tracked(path))
    ]
    return _read(hub, command, stored + tracked)


def _read(hub: Hub, command: Command, words: list[str]) -> list[Shown]:
    """The files with their secret lines.

    One that is not here goes by its name. It may be on another machine, be made earlier on the line, or be
    in a directory that the client did not tell of.
    """
    found = []
    for word in filter(None, words):
        for path in ([] if command.carrier else command.paths(word))[:MOST_FILES] or [f"{UNKNOWN}{word}"]:
            if UNKNOWN not in path and os.path.exists(path) and not path.startswith("/proc/"):
                found.append((path, files.secret_lines(hub, path)))
            elif files.is_made_for_them(path.replace(UNKNOWN, "/")) and ("*" not in word or command.carrier):
                found.append((path, [UNKNOWN]))
    return found


def _found(command: Command, words: list[str], earlier: list[Command]) -> list[str]:
    """The credential files among those that a `find` hands to it."""
    finds = [step for step in earlier if step.program == "find" and not step.carrier]
    if not finds or not any(word == UNKNOWN or word.endswith(SWEPT) for word in words):
        return []
    find = finds[-1]
    pairs = zip(find.args, find.args[1:], strict=False)
    globs = [glob for option, glob in pairs if option in ("-name", "-iname")] if UNKNOWN in words else []
    paths = [path for start in find.paths("".join(find.operands()[:1])) for path in files.beneath(start)]
    return [
        path for path in paths if any(searches.fits(os.path.basename(path), glob) for glob in globs or ["*"])
    ]


def _inputs(command: Command) -> list[str]:
    outer = command.outer
    return command.reads or (
        _inputs(outer) if outer and command.program != "xargs" and outer.program != "xargs" else []
    )


def _loaded(hub: Hub, command: Command) -> list[Shown]:
    """The files that it takes into variables."""
    words = command.operands()[:1] if command.program in ("source", ".") else []
    words += command.reads if command.program == "read" else []
    return [(path, lines) for path, lines in _read(hub, command, words) if lines and lines != [UNKNOWN]]


def _of_variables(command: Command, held: streams.Held) -> list[str]:
    """The secrets that it prints from variables. A length, a test or the first few letters give none away."""
    if not held or not command.node:
        return []
    if command.words[-1:] == ["printenv"] or command.words in (
        ["env"],
        ["set"],
        ["export"],
        ["export", "-p"],
        ["declare", "-p"],
    ):
        names = list(held)
    elif command.program in streams.ECHOES:
        names = re.findall(r"\$\{?(\w+)\b(?!:?\+|:0?:\d\})", text_of(command.node))
    else:
        names = command.operands() if command.program == "printenv" else []
    return [line for name in names for line in held.get(name, [])]
