"""What a command's own words say that it does: its name, its subcommands and its options."""

from __future__ import annotations

import itertools

from hub_checks.base import quick_re as re

from . import programs, reach, verbs
from .command import Command

MOST_SUBCOMMANDS, MOST_WORDS = 7, 200
NAME = r"[A-Za-z][\w:.-]*"
FILE = r".*\.(\w{1,2}|(?!del|drop|wipe)[a-z]\w{2,3})"
# A program there is the work in hand, which is being tried out.
JUST_BUILT = r"(/private)?/tmp/(?!kubectl|helm|terraform)|(.*/)?(target/(debug|release)|build|dist)/"
# What follows one of these is a name or a text, and never a subcommand.
NAMING = (
    r"--?([\w-]*-)?(names?|namespace|ids?|behaviou?r|title|body|message|description|notes?|text|comment|reason"
    r"|subject|prompt|label|tag|grep|filter|pattern|search|match|events?|branch|profile|context|project"
    r"|database|dbname|host|user|topic|queue|channel|bucket|collection|workflow|\w*[Ff]ile)"
)
REHEARSALS = verbs.names(
    """--help -help --dry-run -dry-run --dryrun --dry --preview-only --what-if -whatif
    --noop --no-op --pretend --simulate --just-print --generate-cli-skeleton"""
)
# An option with one of these only sets what happens later, or turns the loss off.
SETTING = verbs.names(
    "no skip without protection on policy retention days cap if branch auto option behavior"
)
# As an option by itself, each of these destroys. With a noun, that must be something at stake.
ALONE = verbs.ERASING | verbs.names("remove prune")
SWEEPING = verbs.names("all force existing")


def is_rehearsal(command: Command) -> bool:
    """Whether it only shows help, or what it would do."""
    for word, following in zip(command.args, [*command.args[1:], ""], strict=False):
        name, _, value = word.lower().partition("=")
        if name in REHEARSALS and (value or following) not in ("none", "false", "0"):
            return True
    if command.args[-1:] == ["-h"] or (command.program in reach.CLOUDS and command.args[-1:] == ["help"]):
        return True
    return programs.is_listed(command, programs.REHEARSALS)


def of(command: Command) -> tuple[list[str], str]:
    """The words that may be its subcommands, and the verb that ends them by reading or making something."""
    found: list[str] = []
    ends = verbs.READING | verbs.MAKING
    if command.program not in reach.CLOUDS:
        ends |= verbs.READING_OR_GROUP
    for at, (before, word) in enumerate(zip(["", *command.args], command.args[:MOST_WORDS], strict=False)):
        may_be_value = before[:1] == "-" and before != "--" and "=" not in before
        if not re.fullmatch(NAME, word) or re.fullmatch(FILE, word):
            continue
        if may_be_value and re.fullmatch(NAMING, before):
            continue
        # Most short options take a value, but a verb by itself is still a verb.
        if re.fullmatch(r"-[^-fqvy]", before) and word.lower() not in verbs.REMOVING | verbs.UNDOING:
            continue
        words = verbs.parts(word)
        verb = next((part for part in words if part in ends or part in verbs.REMOVING), "")
        following = itertools.takewhile(str.isalnum, command.args[at + 1 : at + 3])
        is_noun = word not in verbs.NEVER_NOUNS and not verbs.REMOVING.isdisjoint(following)
        is_noun |= verb == "set" and word.endswith("-set")
        if verb in ends and not is_noun and not may_be_value and verb in (words[0], words[-1]):
            return found, verb
        is_start = word in verbs.STARTING or (word.startswith("enable-") and not verb)
        if is_start and not (is_noun or may_be_value or _is_group(command, found)):
            return found, words[0]
        if verb not in ends:
            found.append(word)
        if len(found) == MOST_SUBCOMMANDS:
            break
    return found, ""


def only_reads(command: Command) -> bool:
    found, end = of(command)
    return bool(end) and end not in verbs.MAKING | verbs.STARTING and not _verb_among(command, found)


def destructive_verb(command: Command) -> str:
    """The word, in a subcommand's place or as the program's name, that says that it destroys."""
    program = command.program
    # Where the uses that destroy are listed, the name says nothing more.
    is_named = verbs.names_a_loss(program) and program not in programs.DESTRUCTIVE
    if command.args in (["--version"], ["--list"]):
        return ""
    if is_named or re.fullmatch(r"(Remove|Clear|Reset|Revoke|Unregister)-\w+", program):
        return program
    if program in reach.TASK_RUNNERS:
        return next(filter(verbs.names_a_loss, _tasks(command)), "")
    if "".join(verbs.parts(program)[:1]) in verbs.READING_OR_GROUP:
        return ""
    # A database's client is also given the names of databases and keys.
    found = [word for word in of(command)[0] if word.isalpha() or program not in reach.DATABASES]
    return _verb_among(command, found)


def loss_option(command: Command) -> str:
    """The option by which it accepts or asks for a loss."""
    found, end = of(command)
    is_service = command.program in reach.SERVICES
    for word, following in zip(command.args, [*command.args[1:], ""], strict=False):
        name, _, value = word.partition("=")
        words = verbs.parts(name) if name[:1] == "-" and len(name) > 4 and " " not in name else []
        if words[:1] and words[0] in verbs.SIZING and (value or following) == "0":
            return f"{name} 0"
        if not words or value.lower() in ("false", "0") or not SETTING.isdisjoint(words):
            continue
        is_forced = words == ["force"] and not verbs.OVERWRITING.isdisjoint([*found, end])
        if is_forced or (not (value or following).isdecimal() and _accepts_loss(words, is_service)):
            return name
    return ""


def _is_group(command: Command, found: list[str]) -> bool:
    """Whether the word after these names a group of commands, as a cloud's first word does."""
    return command.program in reach.CLOUDS and set(found) <= {"alpha", "beta"}


def _tasks(runner: Command) -> list[str]:
    """The tasks that it is given. `just db reset` is one."""
    named = " ".join(word for word in runner.args[:MOST_WORDS] if re.fullmatch(NAMING, word))
    tasks = [word for word in runner.operands(f"-C -f -p -pl -x {named}") if re.fullmatch(f":?{NAME}", word)]
    return [*tasks, " ".join(tasks[:2])] if verbs.is_at_stake(tasks[:1]) else tasks


def _accepts_loss(words: list[str], is_service: bool) -> bool:
    """Whether an option that is made of these words does."""
    if not verbs.LOSING.isdisjoint(words) or words in (["force", "reset"], ["replace", "all"]):
        return True
    if len(words) == 1 or verbs.is_replaceable(words):
        return len(words) == 1 and words[0] in ALONE
    if verbs.is_at_stake(words):
        return not (verbs.REMOVING | {"clean", "clear"}).isdisjoint(words)
    is_wide = is_service or not SWEEPING.isdisjoint(words)
    return words[0] in ("delete", "destroy", "wipe") or (is_wide and not verbs.ERASING.isdisjoint(words))


def _brings_back(command: Command, words: list[str]) -> bool:
    """Whether it calls a deletion off, or is a cloud's `restore-…`, which undeletes or makes a copy."""
    if words[:1] == ["cancel"]:
        return "deletion" in words
    return command.program in reach.CLOUDS and words[:1] == ["restore"] and len(words) > 1


def _verb_among(command: Command, found: list[str]) -> str:
    nouns = [part for word in (command.program, *found) for part in verbs.parts(word)]
    is_service = command.program in reach.SERVICES
    if re.match(JUST_BUILT, command.words[0]) and not (is_service or verbs.is_at_stake(nouns)):
        return ""
    # A milder verb may have its object in an option, as in `clean --index main`.
    options = [word.lstrip("-").partition("=")[0] for word in command.args[:MOST_WORDS] if word[:1] == "-"]
    has_object = is_service or verbs.is_at_stake(nouns) or not verbs.STORES.isdisjoint(options)
    for at, word in enumerate(found):
        words = verbs.parts(word)
        noun = verbs.parts(found[at - 1])[-1:] if at else []
        if not is_service and verbs.is_replaceable(noun + words):
            continue
        if _brings_back(command, words):
            return ""
        if not verbs.REMOVING.isdisjoint(words):
            return word
        if not verbs.UNDOING.isdisjoint(words) and has_object:
            return word
        if word.startswith("force-") and not verbs.OVERWRITING.isdisjoint(words):
            return word
    return ""
