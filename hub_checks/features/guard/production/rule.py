"""Whether a command would change something that ACCESS.md names as production."""

from __future__ import annotations

from fnmatch import fnmatchcase

from hub_checks.model.notes.environments import OTHER, PRODUCTION, is_plain, said_by
from hub_checks.model.notes.production import Name

from .. import git_rules, programs, reach, remote, subcommands, verbs, wrappers
from ..command import ASK, Command, Verdict
from ..situation import Situation
from . import edits, signs, targets
from .contexts import EVERY, Target

# These say which environment a command is in. A namespace or a database may be in any.
PLACES = ("context", "host", "profile", "project", "subscription", "workspace")
# Subcommands that only look, sign in, or choose what later commands act on.
LOOKING = verbs.names(
    """ps images events port-forward proxy api-resources api-versions cluster-info kustomize output graph
    providers console-output login logout configure completion ctx ns update-kubeconfig get-credentials
    synth releases presign"""
)
CHOOSING = {
    **dict.fromkeys(
        (*reach.CLUSTERS, "helm"), ("config|repo|dependency|dep|package|pull|project", "auth can-i")
    ),
    **dict.fromkeys(("kubectx", "kubens", "k9s", "stern"), ("",)),
    **dict.fromkeys(signs.TOOLS["terraform"].split(), ("init|console", "workspace select", "state pull")),
    "gcloud": ("config|auth|components",),
    "az": ("account set", "config"),
    "aws": ("dynamodb query", "sts"),
    "docker": ("context",),
    "pulumi": ("stack select",),
    "supabase": ("link",),
    "firebase": ("use",),
    **dict.fromkeys(("gh", "glab"), ("pr|mr|issue",)),
}
# They work on this machine, but run the project's code, which goes wherever it is pointed.
RUNNING_CODE = reach.PACKAGERS | verbs.names("go pytest jest vitest mocha rspec phpunit playwright cypress")
BUILDING = verbs.names("build install ci add lint typecheck compile vet assets")


def judge(situation: Situation, command: Command, earlier: list[Command]) -> Verdict | None:
    if not situation.environments:
        return None
    if verdict := edits.judge_command(situation, command):
        return verdict
    if not _may_change(command):
        return None
    found = targets.of(command, earlier)
    others = {name.text for name in situation.environments if not name.is_production}
    is_elsewhere = any(
        kind in PLACES and (said_by(value) == OTHER or value in others) for value, kind in found
    )
    names = [
        name
        for name in situation.environments
        if name.is_production and any(_is_named(name, target, is_elsewhere, others) for target in found)
    ]
    if not names:
        return None
    shown = next((name for name in names if edits.is_shown(situation, name)), None)
    what = (
        f"{shown.kind} {shown.text}, which {shown.file} names as".strip()
        if shown
        else "what a private folder names as"
    )
    return Verdict(ASK, f"{command.program or 'it'} may change {what} production", rule="production")


def _may_change(command: Command) -> bool:
    program = command.program
    if subcommands.is_rehearsal(command) or any(arg in ("--check", "--syntax-check") for arg in command.args):
        return False
    if program == "git" and not command.carrier:
        return git_rules.subcommand(command).program == "push"
    if program == "ssh" and command.has(letters="NGWO"):
        return False
    plain = command.inner([program, *_without_options(command)])
    if any(_starts_with(plain.args, form) for form in CHOOSING.get(program, ())):
        return False
    if not LOOKING.isdisjoint(plain.args[:2]) and not subcommands.destructive_verb(command):
        return False
    if _downloads(plain):
        return False
    runner = command.outer.program if command.outer else ""
    is_task = program in RUNNING_CODE | reach.TASK_RUNNERS or runner in reach.PACKAGERS
    if is_task and not command.carrier and not wrappers.started_by(command) and program not in signs.TOOL_OF:
        parts = verbs.parts(" ".join([program, *plain.args[:2]]))
        is_harmless = (
            not (BUILDING | verbs.READING | {"logs"}).isdisjoint(parts)
            or program in reach.LOCAL - RUNNING_CODE
        )
        return (
            not is_harmless
            or any(word in " ".join(parts) for word in signs.SHIPPING)
            or bool(remote.judge(command, []))
        )
    return remote.changes(command)


def _without_options(command: Command) -> list[str]:
    """Its operands, where the word after an option is taken for that option's value."""
    pairs = zip(["", *command.args], command.args, strict=False)
    return [word for before, word in pairs if word[:1] != "-" and (before[:1] != "-" or "=" in before)]


def _starts_with(words: list[str], form: str) -> bool:
    parts = form.split()
    return len(words) >= len(parts) and all(map(programs.fits, words, parts))


def _downloads(command: Command) -> bool:
    """Whether it copies from a bucket or a pod to this machine."""
    is_copy = not {"cp", "sync", "rsync"}.isdisjoint(command.args[:2]) and command.program in signs.TOOL_OF
    return is_copy and len(command.args) > 2 and ":" in command.args[-2] and ":" not in command.args[-1]


def _is_named(name: Name, target: Target, is_elsewhere: bool, others: set[str]) -> bool:
    """Whether the target is that name. It `is_elsewhere` if the command is plainly in another environment."""
    value, kind = target
    if "*" in name.text:
        is_same = fnmatchcase(value, name.text) and said_by(value) != OTHER and value not in others
    elif value == EVERY:
        is_same = kind == name.kind == "namespace"
    else:
        is_same = value == name.text.replace("127.0.0.1", "localhost") or (
            kind == "host" and "/" in name.text and value.startswith(f"{name.text}/")
        )
    if not is_same:
        return False
    is_of_kind = kind == name.kind != "" or (bool(kind) and not name.kind and value != "default")
    if is_elsewhere and name.kind != "host":
        return is_of_kind and (kind in PLACES or said_by(name.text) == PRODUCTION)
    return is_of_kind or not is_plain(name.text)
