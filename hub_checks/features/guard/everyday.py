"""The cheap test that lets everyday commands pass unparsed. In doubt it leaves them to the parser."""

from __future__ import annotations

from hub_checks.adapters import hosts
from hub_checks.base import quick_re as re

from . import programs, reach, verbs
from .command import MOST_CHARACTERS, Command, program_name
from .credentials import signs as credential_signs
from .production import signs as production_signs
from .situation import Situation

HARMLESS_TEXT = ("2>&1", ">&2", "2>/dev/null", "> /dev/null", ">/dev/null", "$?")
# A message in a quoted here-document expands to its own words, which are looked at like the rest.
MESSAGE = """ -m "$(cat <<'EOF'\n"""
# With any of these, the words that run may not be the words that are written.
EXPANDING = frozenset("$`>")
SPLIT = str.maketrans(
    {**dict.fromkeys(";&|(){}<\n", " ; "), **dict.fromkeys("=,[]", " "), **dict.fromkeys("'\"\\")}
)
WATCHED = frozenset(
    (
        *programs.SHELLS, *programs.TERMINALS, *programs.WRITERS, *programs.COPIERS, *reach.DATABASES,
        *reach.CONSOLES, "srm",
               "eval", "xargs", "parallel", "-delete", "--remove-files", "dd", *programs.DISK_ERASERS,
    )
)  # fmt: skip
# `install` is far more often a subcommand than a program.
INSTALLERS = (
    "npm", "pnpm", "yarn", "bun", "pip", "pip3", "poetry", "bundle", "go", "cargo", "brew", "make",
    "composer", "gem", "apt", "apt-get", "conda", "pre-commit", "playwright",
)  # fmt: skip
GIT_HARMLESS = frozenset(
    (
        "status", "diff", "log", "show", "blame", "grep", "fetch", "rev-parse", "rev-list", "ls-files",
        "describe", "shortlog", "merge-base", "ls-remote", "ls-tree", "cat-file", "clone", "--version",
        "tag", "remote", "submodule", "bisect", "init", "for-each-ref", "show-ref", "check-ignore", "pull",
    )
)  # fmt: skip
# These are harmless too, without any of the words, long options and letters given.
GIT_RISKS = {
    **dict.fromkeys(("add", "am", "cherry-pick", "merge", "mv", "rebase", "revert"), ("", "")),
    "apply": ("--reverse", "R"),
    "commit": ("", "n"),
    "reset": ("--hard", ""),
    "switch": ("--force --force-create --discard-changes", "fC"),
    "checkout -b": ("--force", "fB"),
    "branch": ("--force", "fDMC"),
    "worktree": ("remove", ""),
    "stash": ("drop clear", ""),
    "reflog": ("expire", ""),
    "push": ("--force --force-with-lease --mirror --prune --delete", "fd"),
}
# Local programs, and options of theirs, that start other programs.
STARTERS = verbs.names("-exec -execdir -ok -okdir run exec x dlx task -- remote rsync")
# An option of these may have a command attached, as in su -c'rm x'.
TAKING_LINES = verbs.names(
    "su flock env pwsh powershell ansible exec rsh execute-command run-command cmd.run"
)
# How inline code starts a program.
STARTING = ("system", "popen", "exec", "spawn", "subprocess")
SENDERS = (*programs.WEB_CLIENTS, "api", "rest")
OWNERS = ("approve", "allow", "accept", "--acc", "answer")


def is_everyday(situation: Situation, text: str) -> bool:
    if len(text) > MOST_CHARACTERS:
        return False
    text = text.replace("\\\n", "").replace(MESSAGE, " -m ")
    for harmless in HARMLESS_TEXT:
        text = f"{text} ".replace(f" {harmless} ", " ").replace(f" {harmless};", " ;")
    plain = text.translate(SPLIT)
    if not EXPANDING.isdisjoint(text) or ("{" in text and "," in text):
        return False
    if any(part in plain for part in ("GIT_", "mkfs", "newfs", *programs.TREE_REMOVERS)):
        return False
    words = plain.split()
    names = [program_name(word[:1] + word[1:].partition("@")[0]) for word in words]
    seen = {name for at, name in enumerate(names) if not _is_subcommand(names, at)}
    # Quotes may hide where a command ends, so an option counts for every command on the line.
    line = Command(["", *(word for word in words if word != "--")], "")
    if not WATCHED.isdisjoint(seen) or _meets_own_rule(situation, plain):
        return False
    if any(host.skips_prompts(words) for host in hosts.started_by(seen)):
        return False
    if not seen.isdisjoint(programs.IN_PLACE) and line.has("--in-place", letters="i"):
        return False
    if ("hub" in plain or "sync" in seen) and any(word in plain for word in OWNERS):
        return False
    # A quote joins two words, but one that is never closed parts them.
    both = f"{plain} {text}"
    if _may_reach_out(text, words, names) and (verbs.may_destroy(both) or _may_hide(text, plain, seen)):
        return False
    if credential_signs.in_line(situation.cwd, words, seen) or production_signs.may_reach(
        situation, plain, seen
    ):
        return False
    if situation.is_away and any(name in SENDERS or name.startswith(programs.SHIPPING) for name in seen):
        return False
    calls = {tuple([*words[at + 1 : at + 3], "", ""][:2]) for at, name in enumerate(names) if name == "git"}
    if not all(_is_harmless_git(situation, line, *call) for call in calls):
        return False
    tables = [programs.DESTRUCTIVE, programs.OUTWARD] if situation.is_away else [programs.DESTRUCTIVE]
    forms = [form for table in tables for name in seen for form in table.get(name, ())]
    return not any(_may_have_form(words, form) for form in forms)


def _may_reach_out(text: str, words: list[str], names: list[str]) -> bool:
    """Whether any command on the line may be more than a local program."""
    starts = [name for before, name in zip([";", *words], names, strict=False) if before == ";" != name]
    is_prefixed = re.search(r"(^|[;&|(){}\n])[ \t]{0,99}(\w{1,99}=|<)", text)
    return bool(is_prefixed) or not reach.LOCAL.issuperset(starts) or not STARTERS.isdisjoint(names)


def _may_hide(text: str, plain: str, seen: set[str]) -> bool:
    """Whether what it runs may be in a file, behind an escape, attached to an option or in inline code."""
    small = plain.lower()
    if any(ending in small for ending in reach.QUERY_FILES):
        return True
    if "\\" in text and not seen.isdisjoint(("echo", "printf")):
        return True
    if not TAKING_LINES.isdisjoint(seen) and re.search(r"\s-[cCSa]\S", plain):
        return True
    has_code = any(map(reach.is_interpreter, seen)) or not seen.isdisjoint(reach.APP_CONSOLES)
    return has_code and any(call in small for call in STARTING)


def _is_harmless_git(situation: Situation, line: Command, name: str, following: str) -> bool:
    risks = ("", "") if name in GIT_HARMLESS else GIT_RISKS.get(name) or GIT_RISKS.get(f"{name} {following}")
    if risks is None or (situation.is_main and name in programs.GIT_CHANGING):
        return False
    if situation.targets and name in (*programs.GIT_CHANGING, *programs.GIT_MOVING):
        return False
    if name == "push" and (situation.is_away or any(word[0] in "+:" for word in line.args)):
        return False
    words, letters = risks[0].split(), risks[1]
    return set(words).isdisjoint(line.args) and not line.has("--no-verify", *words, letters=letters)


def _is_subcommand(names: list[str], at: int) -> bool:
    starts = at == 1 or (at > 1 and names[at - 2] in (";", "uv", "-m", "sudo", "npx"))
    return names[at] == "install" and starts and names[at - 1] in INSTALLERS


def _may_have_form(words: list[str], form: str) -> bool:
    return all(part == "..." or any(programs.fits(word, part) for word in words) for part in form.split())


def _meets_own_rule(situation: Situation, plain: str) -> bool:
    firsts = [
        rule.split()[0].rpartition("/")[2] for rule in [*situation.ask, *situation.deny] if rule.strip()
    ]
    return any(first.translate(SPLIT) in plain or not set("*?[").isdisjoint(first) for first in firsts)
