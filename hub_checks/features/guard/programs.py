"""The programs that the rules know, as data.

A form lists a program's subcommands in order, and options that may stand anywhere. `a|b` is either, a final
`*` is any ending, and `...` is any number of words. The empty form is every use.
"""

from __future__ import annotations

from hub_checks.adapters import hosts

from .command import Command

SHELLS = ("sh", "bash", "zsh", "dash", "ksh", "ash", "fish")
# They give a command a terminal, or a parent other than the agent.
TERMINALS = (
    "tmux", "screen", "script", "expect", "unbuffer", "ssh", "osascript", "at", "systemd-run", "socat",
    "crontab", "launchctl", "xdotool",
)  # fmt: skip
# They change the files that they name: all of them, or the last.
WRITERS = ("rm", "unlink", "shred", "truncate", "tee", "mv", "chmod", "chown", "sponge", "trash", "rimraf")
COPIERS = ("cp", "ln", "install", "rsync")
IN_PLACE = ("sed", "perl")
WEB_CLIENTS = ("curl", "curlie", "wget", "http", "https", "xh", "xhs")
# Calls in Python, Node and Ruby that delete a folder with all that is in it.
TREE_REMOVERS = ("rmtree", "rmSync", "rm_rf")
GIT_CHANGING = (
    "add", "am", "apply", "checkout", "cherry-pick", "clean", "commit", "merge", "mv", "rebase", "reset",
    "restore", "revert", "rm", "switch",
)  # fmt: skip
# These can move a branch too.
GIT_MOVING = ("branch", "fetch", "pull", "push", "symbolic-ref", "update-ref", "worktree")
# A script or a task whose name starts like this sends something out.
SHIPPING = ("deploy", "publish", "release", "upload")
_SHIP = "deploy*|publish*|release|release:*|upload*"
_EDITS = "create|merge|close|reopen|comment|review|edit|ready|delete|upload|run|rerun|cancel|set|fork|rename"

# The uses that destroy although no word of theirs says so.
DESTRUCTIVE: dict[str, tuple[str, ...]] = {
    **dict.fromkeys(
        ("docker", "podman", "nerdctl"), ("... down|rm|prune -v|--volumes", "system prune -a|--all")
    ),
    **dict.fromkeys(("docker-compose", "podman-compose"), ("down|rm -v|--volumes",)),
    **dict.fromkeys(("kubectl", "oc"), ("delete --all|-A|--all-namespaces",)),
    "helm": ("un",),
    "gh": ("repo archive", "api ... force*"),
    "rclone": ("sync",),
    "pg_restore": ("--clean|-c",),
    **dict.fromkeys(("rails", "rake"), ("... db:schema:load|db:structure:load|db:seed:replant",)),
    "artisan": ("migrate:refresh",),
    "manage.py": ("migrate * zero",),
    "bq": ("--replace",),
    "gsutil": ("... rsync -d",),
    "dbt": ("--full-refresh",),
    **dict.fromkeys(("hdfs", "hadoop"), ("-rm|-rmr|-expunge|-format",)),
    "crontab": ("-r",),
    **dict.fromkeys(("iptables", "ip6tables"), ("-F|--flush",)),
    **dict.fromkeys(("shutdown", "reboot", "poweroff", "halt"), ("",)),
}
# Dry runs that are not spelled --dry-run.
REHEARSALS: dict[str, tuple[str, ...]] = {
    **dict.fromkeys(("make", "just", "rsync", "rclone", "restic", "borg", "zfs", "s3cmd"), ("-n",)),
    **dict.fromkeys(("ansible", "ansible-playbook"), ("--check|-C",)),
    "alembic": ("--sql",),
    "shutdown": ("-c|--show",),
}
# With a disk among their arguments. So does every program whose name starts with mkfs or newfs.
DISK_ERASERS: dict[str, tuple[str, ...]] = {
    **dict.fromkeys(("wipefs", "blkdiscard", "mkswap", "mke2fs"), ("",)),
    "diskutil": ("... erase*|delete*|zeroDisk|randomDisk|secureErase|reformat|partitionDisk",),
    "mdadm": ("--zero-superblock",),
    "asr": ("--erase",),
    "sgdisk": ("--zap*|-Z|-z|-o|--clear",),
    "parted": ("... mklabel|rm",),
    "cryptsetup": ("luksFormat|erase",),
}
OUTWARD: dict[str, tuple[str, ...]] = {
    **dict.fromkeys(("gh", "glab"), (f"* {_EDITS}|note|approve|sync|enable|disable|add|transfer",)),
    **dict.fromkeys(("npm", "pnpm", "yarn", "bun"), (f"{_SHIP}|deprecate", f"run|npm {_SHIP}")),
    **dict.fromkeys(("make", "just", "task", "rake", "mvn", "mvnw", "gradle", "gradlew"), (f"... {_SHIP}",)),
    **dict.fromkeys(("cargo", "uv", "poetry", "pdm", "hatch", "flit", "lerna", "changeset"), ("publish",)),
    **dict.fromkeys(("twine", "gem", "hf", "huggingface-cli"), ("upload|push",)),
    **dict.fromkeys(("docker", "podman"), ("push", "image|compose|manifest push", "--push")),
    **dict.fromkeys(
        ("terraform", "tofu", "terragrunt"), ("apply|import|taint", "run-all apply", "state mv|push")
    ),
    **dict.fromkeys(
        ("kubectl", "oc"),
        (
            "apply|create|delete|patch|replace|scale|set|edit|exec|cp|run|label|annotate",
            "rollout restart|undo",
        ),
    ),
    "helm": ("install|upgrade|rollback|push",),
    "pulumi": ("up|update",),
    **dict.fromkeys(
        (
            "cdk",
            "cdktf",
            "sam",
            "serverless",
            "sls",
            "fly",
            "flyctl",
            "netlify",
            "firebase",
            "wrangler",
            "kamal",
        ),
        ("... deploy|publish",),
    ),
    "vercel": ("deploy|promote", "--prod"),
    "argocd": ("app sync|rollback",),
    "aws": (
        "s3 cp|mv|sync",
        "* create-*|put-*|update-*|run-*|start-*|stop-*|send-*|publish|deploy|invoke",
    ),
    **dict.fromkeys(("gcloud", "az", "gsutil"), ("... deploy|create|update|submit|cp|rsync|upload*|up",)),
    "rclone": ("copy|copyto|move",),
    "dotnet": ("nuget push",),
    **dict.fromkeys(("ssh", "scp", "sftp", "ftp", "mail", "mailx", "sendmail", "mutt", "msmtp"), ("",)),
    **dict.fromkeys(("ansible-playbook", "semantic-release", "goreleaser", "fastlane", "remote"), ("",)),
    "crontab": ("*", "-e|-"),
    "hub": ("remote|connect|disconnect|update|uninstall", "schedule install|uninstall"),
    **dict.fromkeys(hosts.NAME_BY_PROGRAM, ("mcp|plugin|config|extensions add*|remove|set|install",)),
}


def fits(word: str, choices: str) -> bool:
    # A few short options may be run together.
    letters = word[1:] if word[:1] == "-" and word[1:].isalnum() and len(word) < 5 else ""
    return any(
        word == choice
        or (choice[-1] == "*" and word.startswith(choice[:-1]))
        or (len(choice) == 2 and choice[0] == "-" and choice[1] in letters)
        for choice in choices.split("|")
    )


def is_listed(command: Command, table: dict[str, tuple[str, ...]]) -> bool:
    return any(has_form(command.args, form) for form in table.get(command.program, ()))


def has_form(args: list[str], form: str) -> bool:
    options = [word.partition("=")[0] for word in args if word.startswith("-")]
    if not all(any(fits(word, part) for word in options) for part in form.split() if part[0] == "-"):
        return False
    parts = [part for part in form.split() if part[0] != "-"]
    # A word after an option may be its value, so the subcommand may come later.
    words = [
        (word, before[:1] == "-") for before, word in zip(["", *args], args, strict=False) if word[:1] != "-"
    ]
    return _follows(words[:40], parts)


def _follows(words: list[tuple[str, bool]], parts: list[str]) -> bool:
    if not parts or not words:
        return not parts
    if parts[0] == "...":
        return any(_follows(words[at:], parts[1:]) for at in range(len(words)))
    (word, may_be_value), rest = words[0], words[1:]
    return (fits(word, parts[0]) and _follows(rest, parts[1:])) or (may_be_value and _follows(rest, parts))
