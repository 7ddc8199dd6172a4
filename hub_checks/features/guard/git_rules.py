"""Git commands that skip the hub's gates, rewrite a remote or destroy work."""

from __future__ import annotations

import os

from hub_checks.base import git

from . import carriers, git_losses, target_branch, writes
from .command import ASK, DENY, FIXED, UNKNOWN, VALUED_LETTERS, Command, Verdict, spelled_out, strictest
from .programs import GIT_CHANGING
from .situation import Situation, is_in_repo

GLOBAL_VALUED = ("-C", "-c", "--git-dir", "--work-tree", "--namespace", "--config-env")
TEXT_VALUED = ("-m", "--message", "-F", "--file", "--author")
PUSH_VALUED = "-o --push-option --repo --receive-pack --exec"
USUAL_DEFAULTS = ("main", "master", "trunk")


def subcommand(command: Command) -> Command:
    """`git -C x push y` as `push y` in x. Its `-c` settings are among its variables."""
    words, cwd = list(command.args), command.path(command.variables.get("GIT_WORK_TREE", ""))
    settings = {name: value for name, value in command.variables.items() if name.startswith("GIT_CONFIG")}
    if directory := command.variables.get("GIT_DIR"):
        words.insert(0, f"--git-dir={directory}")
    while words and words[0].startswith("-"):
        option, _, value = words.pop(0).partition("=")
        value = value or (words.pop(0) if option in GLOBAL_VALUED and words else "")
        if option in ("-C", "--work-tree", "--git-dir"):
            cwd = os.path.join(cwd, value.removesuffix(".git") if option == "--git-dir" else value)
        elif option in ("-c", "--config-env"):
            settings[value] = value
    words = spelled_out(words, VALUED_LETTERS.get(f"git {''.join(words[:1])}", ""))
    cwd = cwd if carriers.may_be_this_machine(command) else UNKNOWN
    # A message is data, even one that starts with a dash.
    kept = [word for before, word in zip(["", *words], words, strict=False) if before not in TEXT_VALUED]
    call = Command(kept, os.path.normpath(cwd), command.stdin)
    call.variables = settings
    return call


def judge(situation: Situation, command: Command, earlier: list[Command]) -> Verdict | None:
    call = subcommand(command)
    name, is_known = call.program, UNKNOWN not in call.cwd
    if call.has("--help"):
        return None
    if is_known and _skips_hooks(call) and is_in_repo(call.cwd, situation.hub.root):
        return Verdict(FIXED, "it would skip the hub's gates", writes.GATES)
    if (
        is_known
        and situation.is_main
        and name in GIT_CHANGING
        and situation.is_client_code(os.path.realpath(call.cwd))
    ):
        return Verdict(DENY, f"the main session does not run git {name} in client code", writes.DELEGATE)
    if is_known and (branch := target_branch.touched(situation, call)):
        return Verdict(
            DENY, f"only a landing moves {branch}, which this team works towards", target_branch.INSTEAD
        )
    if name == "push":
        return _push(situation, call)
    if _drops_recovery(call):
        return Verdict(
            DENY, "it would erase the history that lost work is recovered from", "Leave that to git."
        )
    if name in ("filter-repo", "filter-branch") and not call.has("--analyze", "--dry-run"):
        return Verdict(ASK, "it rewrites the repo's whole history")
    if is_known and (verdict := _rolls_back(situation, call)):
        return verdict
    if git_losses.may_lose(call):
        steps = [subcommand(command) for command in earlier if command.program == "git"]
        return _loss(call, steps) or (_unseen_loss(call) if command.carrier else None)
    sends = name in ("send-pack", "send-email") or call.words[:2] in (["subtree", "push"], ["lfs", "push"])
    is_setting = name == "config" and _sets(call) and (call.has("--global", "--system") or _names_hooks(call))
    if situation.is_away and (sends or is_setting):
        return Verdict(ASK, "it pushes" if sends else "it changes git's hooks or settings")
    return None


def pushed(call: Command) -> list[tuple[str, str]]:
    """Each revision that a push names, with its branch on the remote."""
    current = "" if UNKNOWN in call.cwd else git.ask(call.cwd, "branch", "--show-current") or ""
    pairs = []
    for refspec in call.operands(PUSH_VALUED)[1:] or ["HEAD"]:
        source, colon, target = refspec.removeprefix("+").partition(":")
        target = target if colon else source
        pairs.append(
            (source, current or UNKNOWN if target in ("HEAD", "@") else target.removeprefix("refs/heads/"))
        )
    return pairs


def is_branch(call: Command, revision: str) -> bool:
    """Whether the revision is not a tag, which a push would send as one."""
    return (
        git.ask(call.cwd, "show-ref", "--verify", f"refs/tags/{revision.removeprefix('refs/tags/')}") is None
    )


def push_remote(call: Command) -> str:
    branch = git.ask(call.cwd, "branch", "--show-current")
    keys = (f"branch.{branch}.pushRemote", "remote.pushDefault", f"branch.{branch}.remote")
    return next(filter(None, (git.ask(call.cwd, "config", key) for key in keys)), "origin")


def _push(situation: Situation, call: Command) -> Verdict | None:
    if call.has("--dry-run", letters="n"):
        return None
    refspecs = call.operands(PUSH_VALUED)[1:]
    instead = "Push new commits on top, or use --force-with-lease on a branch of your own."
    if call.has("--force", "--mirror", "--prune", letters="f") or any(spec[0] == "+" for spec in refspecs):
        return Verdict(DENY, "it would rewrite the remote's history", instead)
    is_deletion = call.has("--delete", letters="d") or any(spec[0] == ":" for spec in refspecs)
    if is_deletion or call.has("--force-with-lease"):
        branches = [branch for _, branch in pushed(call)]
        if call.has("--all", "--branches") or any(
            "*" in branch or branch in _defaults(call) for branch in branches
        ):
            return Verdict(DENY, "it would rewrite or delete the remote's default branch", instead)
        if is_deletion or any(UNKNOWN in branch for branch in branches):
            return Verdict(
                ASK, f"it {'deletes' if is_deletion else 'rewrites'} a branch or tag on the remote"
            )
    return Verdict(ASK, "it pushes") if situation.is_away else None


def _defaults(call: Command) -> list[str]:
    if UNKNOWN in call.cwd:
        return list(USUAL_DEFAULTS)
    heads = git.ask(call.cwd, "for-each-ref", "--format=%(symref:lstrip=3)", "refs/remotes/*/HEAD") or ""
    return [*USUAL_DEFAULTS, *heads.split()]


def _rolls_back(situation: Situation, call: Command) -> Verdict | None:
    """Judge putting back an older version, which is a write like any other.

    Repairing a file from HEAD is not.
    """
    words = call.operands("-s --source")
    if call.program == "restore":
        words.insert(0, call.value("-s", "--source") or "HEAD")
    if call.program not in ("checkout", "restore") or words[:1] == ["HEAD"] or call.args[:1] == ["--"]:
        return None
    paths = [os.path.realpath(path) for word in words[1:] for path in call.paths(word)]
    return strictest([writes.judge_path(situation, path) for path in paths])


def _loss(call: Command, earlier: list[Command]) -> Verdict | None:
    if UNKNOWN in call.cwd:
        return _unseen_loss(call)
    stashes = [command for command in earlier if command.program == "stash" and command.cwd == call.cwd]
    if found := git_losses.loss(call, stashes[-1] if stashes else None):
        return Verdict(DENY, f"it would destroy {found[0]}", found[1])
    return None


def _unseen_loss(call: Command) -> Verdict | None:
    if call.program == "checkout" and "." not in call.args and not call.has("--force", letters="f"):
        return None
    return Verdict(ASK, f"git {call.program} may destroy work where the guard cannot look")


def _skips_hooks(call: Command) -> bool:
    if call.program == "config":
        return _sets(call) and (_names_hooks(call) or "core" in call.args)
    has_other_hooks = any("hookspath" in value.lower() for value in call.variables.values())
    skips = call.has("--no-verify") or (call.program == "commit" and _has_n(call))
    return has_other_hooks or skips or call.program == "send-pack"


def _has_n(commit: Command) -> bool:
    """Whether it has the option -n. In -uno and -mnote, the n belongs to a value."""
    return any(word[:1] == "-" and word[1:].lstrip("aeiopqsvz")[:1] == "n" for word in commit.args)


def _names_hooks(call: Command) -> bool:
    return any(word.lower() in ("core.hookspath", "include.path") for word in call.args)


def _sets(call: Command) -> bool:
    reads = call.has("--get", "--get-all", "--get-regexp", "--list") or call.args[:1] == ["get"]
    return not reads and (
        len(call.operands()) + call.args.count("") > 1
        or call.has("--unset", "--unset-all", "--remove-section")
    )


def _drops_recovery(call: Command) -> bool:
    is_now = any(word.endswith(("=now", "=all")) for word in call.args)
    return is_now and (call.program in ("gc", "prune") or call.words[:2] == ["reflog", "expire"])
