"""Whether a command may change what it is aimed at. In doubt it may, which is stricter than `remote`."""

from __future__ import annotations

from hub_checks.base import quick_re as re
from hub_checks.model.notes.environments import kind_of

from .. import git_rules, inline_code, programs, reach, remote, subcommands, verbs, wrappers
from ..command import Command
from . import signs

# As a first subcommand, these only look, sign in, or choose what later commands act on.
LOOKING = verbs.names(
    """ps images events port-forward proxy api-resources api-versions cluster-info kustomize output graph
    providers login logout configure completion ctx ns synth releases env is-active is-enabled is-failed"""
)
# The same, for one tool each, by the words that it starts with.
FORMS = {
    **dict.fromkeys(reach.CLUSTERS, ("config|project", "auth can-i")),
    **dict.fromkeys(
        ("kubectx", "kubens", "stern", "pg_isready", "ssh-keyscan", "openssl", "traceroute"), ("",)
    ),
    **dict.fromkeys(signs.TOOLS["terraform"].split(), ("init|console", "workspace select", "state pull")),
    **dict.fromkeys(("gh", "glab"), ("pr|mr|issue",)),
    "helm": ("repo|dependency|dep|package|pull|create",),
    "gcloud": ("config|auth|components", "container clusters get-credentials"),
    "az": ("config", "account set", "aks|acr get-credentials|login"),
    "aws": ("sts|configure", "* query|start-query|batch-get-item|login|presign|update-kubeconfig"),
    "docker": ("context|login|ps|images|events", "compose ps|images|events|config"),
    "pulumi": ("stack select|output",),
    "supabase": ("link",),
    "firebase": ("use",),
}
# With one of these options, each only looks or opens a tunnel.
LETTERS = {"ssh": "NGWO", "nc": "z", "crontab": "l", "nginx": "tTv"}
# They work on this machine, but run the project's code, which goes wherever it is pointed.
RUNNING_CODE = reach.PACKAGERS | verbs.names("go pytest jest vitest mocha rspec phpunit playwright cypress")
BUILDING = verbs.names("build install ci add lint typecheck compile vet assets logs") | verbs.READING
READS_IN_MONGO = (
    r"find\w*|count\w*|estimated\w*|get\w*|list\w*|stats|distinct|limit|sort|skip|pretty|toArray|print\w*"
)


def are_possible(command: Command) -> bool:
    program, words = command.program, _subcommands(command)
    if subcommands.is_rehearsal(command) or command.has("--check", "--syntax-check"):
        return False
    if program == "git" and not command.carrier:
        return git_rules.subcommand(command).program == "push"
    if _only_looks(command, words):
        return False
    if _opens_a_prompt(command):
        return True
    if program in ("mongo", "mongosh"):
        calls = re.findall(r"(\w+)\(", inline_code.of(command))
        return not all(re.fullmatch(READS_IN_MONGO, call) for call in calls) or remote.changes(command)
    runner = command.outer.program if command.outer else ""
    is_task = program in RUNNING_CODE | reach.TASK_RUNNERS or (
        runner in reach.PACKAGERS and program not in reach.LOCAL
    )
    if not is_task or command.carrier or wrappers.started_by(command) or program in signs.TOOL_OF:
        return remote.changes(command)
    is_harmless = not BUILDING.isdisjoint(verbs.parts(" ".join([program, *words[:2]])))
    return not is_harmless or signs.is_aimed_outward(command) or bool(remote.judge(command, []))


def _only_looks(command: Command, words: list[str]) -> bool:
    program = command.program
    if command.has(letters=LETTERS.get(program, "")):
        return True
    if not command.args and (program in ("env", *signs.TOOL_OF)):
        return True
    for parts in map(str.split, FORMS.get(program, ())):
        if len(words) >= len(parts) and all(map(programs.fits, words, parts)):
            return True
    # A copy from a bucket or a pod to this machine.
    if program in signs.TOOL_OF and not {"cp", "sync", "rsync"}.isdisjoint(words[:2]):
        return len(words) > 2 and ":" in words[-2] and ":" not in words[-1]
    is_first = words[:1] and words[0] in LOOKING and program not in reach.CLOUDS | reach.LOCAL
    return (
        bool(is_first) and verbs.MAKING.isdisjoint(words[1:2]) and not subcommands.destructive_verb(command)
    )


def _opens_a_prompt(command: Command) -> bool:
    """Whether it starts a shell or a database's prompt, where the guard cannot see what is typed."""
    if command.stdin or command.has("--version"):
        return False
    if command.program in programs.SHELLS:
        return bool(command.carrier) and not command.operands()
    has_task = command.has("--command", "--execute", "--file", "--list", "--eval", letters="cefl")
    return (
        command.program in ("psql", "pgcli", "mysql", "mycli", "mariadb", "mongo", "mongosh") and not has_task
    )


def _subcommands(command: Command) -> list[str]:
    """Its operands, without the values of the options that commonly come first."""
    found = []
    for before, word in zip(["", *command.args], command.args, strict=False):
        is_valued = len(before) == 2 or kind_of(before) or before in ("--kubeconfig", "--region", "--output")
        if word[:1] != "-" and not (before[:1] == "-" and is_valued):
            found.append(word)
    return found
