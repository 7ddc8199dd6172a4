"""Bringing over a Bash hub: its settings, folders, memory, journal and monitors. The old hub is only read."""

import filecmp
import functools
import os
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from hub_checks.base import config, config_parser, files, git, processes
from hub_checks.base.errors import HubError, UsageError
from hub_checks.base.hub import Hub
from hub_checks.base.records.adopted import IMPORTED
from hub_checks.features.sync import overlooked
from hub_checks.model.notes import folders, journal, scaffold

from . import hub_conf
from .adopt import adopt, beside, is_new

# The old template's own machinery, which this hub's runtime replaces.
MACHINERY = (
    "hub.conf", "llms.txt", "LICENSE", ".gitignore", ".ade", ".githooks", ".local", "_bmad",
    "bin", "launchd", "personas", "templates", "tests",
)  # fmt: skip
RULES = ("CLAUDE.md", "AGENTS.md", "README.md")
# What the owner may have written among the machinery.
OWN_RULES = (".ade/rules.md", "templates/proposal.md")
OWN_BMAD = "_bmad/custom"
NOTES = (
    *folders.KINDS,
    "memory",
    "journal",
    "reports",
    "docs",
    "_bmad-output",
    "ACCESS.md",
    ".bigfiles-allow",
    ".claude",
)
ASIDE = f"{folders.ARCHIVE}/imported"
REPLACED = f"{folders.ARCHIVE}/before-import"


@dataclass
class Report:
    copied: list[str] = field(default_factory=list)
    settings: list[str] = field(default_factory=list)
    set_aside: list[str] = field(default_factory=list)
    not_imported: list[str] = field(default_factory=list)
    # Copied, but git ignores them here.
    unsynced: list[str] = field(default_factory=list)


def import_hub(hub: Hub, old_path: str) -> Report:
    config.require(hub)
    old, report = Path(old_path).expanduser().resolve(), Report()
    if not (old / "hub.conf").is_file():
        raise UsageError(f"{old} has no hub.conf, so it is not a hub to import")
    if Path(hub.root).is_relative_to(old):
        raise UsageError("import into a new hub that is outside the old one")
    variables, report.not_imported = hub_conf.read_variables(files.read_text(str(old / "hub.conf")))
    record = IMPORTED.at(hub).read_or_empty()
    brought = record.setdefault(str(old), {})
    _import_settings(hub, variables, report, brought)
    persona_agents = {variables.get("HUB_PERSONA"), config.load(hub).answers.get("persona_agent")}
    kept_aside = {*RULES, *OWN_RULES, *(f".claude/agents/{name}.md" for name in persona_agents)}
    untouched = _untouched_since_creation(hub)
    names = [*_files(old, old, report), *_files(old, old / OWN_BMAD, report)]
    names += [name for name in OWN_RULES if (old / name).is_file()]
    was_ignored, is_ignored = _ignored(str(old), names), _ignored(hub.root, names)
    for name in names:
        if name in was_ignored and name not in is_ignored:
            report.not_imported.append(f"{name} was ignored by git, and here sync would push it")
        elif is_new(brought, name, (old / name).read_bytes()):
            if name in is_ignored and name not in was_ignored:
                report.unsynced.append(name)
            _import_file(hub, old / name, name, report, name in kept_aside, name in untouched)
    IMPORTED.at(hub).write(record)
    for folder in folders.list_folders(hub):
        if (old / folder).is_dir():
            scaffold.fill(hub, folder)
    if report.copied:
        journal.write(hub, None, f"Imported {len(report.copied)} files from the hub {old.name}.")
    return report


def _import_settings(hub: Hub, variables: dict[str, str], report: Report, brought: dict[str, str]) -> None:
    changes, unknown = hub_conf.settings(variables)
    report.not_imported += unknown
    for key, value in changes.items():
        if not is_new(brought, f"setting {key}", str(value).encode()):
            continue
        current = functools.reduce(getattr, key.split("."), config.require(hub))
        if isinstance(current, list) and isinstance(value, list):
            value = list(dict.fromkeys([*current, *value]))
        try:
            if str(value) != str(current):
                config_parser.edit(hub.path(config.FILE), {key: value})
                report.settings.append(key)
        except HubError as error:
            report.not_imported.append(error.reason)
    hub.config = None


def _ignored(repo: str, names: list[str]) -> set[str]:
    if not os.path.exists(os.path.join(repo, ".git")):
        return set()
    # With ./ in front, no name is read as a pathspec's magic.
    listed = b"".join(b"./%s\0" % os.fsencode(name) for name in names)
    # Only the repo's own rules, as in a sync: the user's global ones are meant for code.
    command = (*overlooked.NO_GLOBAL_RULES, "check-ignore", "-z", "--stdin")
    result = git.attempt(repo, *command, env={"GIT_LITERAL_PATHSPECS": "0"}, stdin=listed)
    if result.returncode > 1:
        raise HubError(f"git cannot say what {repo} ignores: {processes.complaint(result)}")
    return {name.removeprefix("./") for name in os.fsdecode(result.stdout).split("\0")}


def _files(old: Path, top: Path, report: Report) -> Iterator[str]:
    for directory, subdirectories, names in os.walk(top):
        wanted = []
        for leaf in sorted([*subdirectories, *names]):
            path = Path(directory, leaf)
            name = path.relative_to(old).as_posix()
            if _is_machinery(name):
                continue
            if directory == str(old) and leaf not in (*NOTES, *RULES):
                report.not_imported.append(f"{name} is not a hub's notes; copy it yourself if you need it")
            elif path.is_file():
                yield name
            elif path.is_dir() and not path.is_symlink() and not (path / ".git").exists():
                wanted.append(leaf)
            else:
                report.not_imported.append(f"{name} is a link or a repo of its own")
        subdirectories[:] = wanted


def _is_machinery(name: str) -> bool:
    # The old settings files wire the old hub's hooks, by absolute path.
    is_wiring = name.endswith((".claude/settings.json", ".claude/settings.local.json"))
    is_litter = name.rpartition("/")[2] in (".git", ".DS_Store", "__pycache__")
    return name in MACHINERY or is_wiring or is_litter or name.startswith(".claude/skills/bmad-")


def _import_file(
    hub: Hub, source: Path, name: str, report: Report, keep_aside: bool, is_untouched: bool
) -> None:
    target, aside = Path(hub.path(name)), Path(hub.path(ASIDE, name))
    if keep_aside:
        # Under its own name the client would load it as rules.
        target = aside = beside(aside)
    elif name.startswith("journal/") or "memory" in Path(name).parts:
        aside = beside(target)
    elif is_untouched and not filecmp.cmp(source, target, shallow=False):
        replaced = beside(Path(hub.path(REPLACED, name)))
        adopt(target, replaced, replaced)
        target.unlink()
    if place := adopt(source, target, aside):
        report.copied.append(os.path.relpath(place, hub.root))
        if place.is_relative_to(hub.path(ASIDE)):
            report.set_aside.append(report.copied[-1])


def _untouched_since_creation(hub: Hub) -> set[str]:
    """Files still as the template made them, which the old hub's versions may replace."""
    roots = git.ask(hub.root, "rev-list", "--max-parents=0", "HEAD")
    if not roots:
        return set()
    first = roots.split()[-1]
    made = set(git.paths(hub.root, "ls-tree", "-r", "--name-only", first))
    return made - set(git.paths(hub.root, "diff", "--name-only", "--no-renames", first))
