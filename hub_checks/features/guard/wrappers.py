"""Programs that start other programs."""

from __future__ import annotations

from .command import UNKNOWN, Command
from .outputs import found_by
from .programs import DATABASES, SHELLS, TERMINALS

# The options whose value is the next word, and how many operands come before the command.
PREFIXES = {
    "sudo": ("-u -g -h -p -C -D -R -T -U --user --group --chdir", 0),
    "doas": ("-u -C", 0),
    "env": ("-u -C --unset --chdir", 0),
    "nice": ("-n", 0),
    "ionice": ("-c -n", 0),
    "timeout": ("-s -k --signal --kill-after", 1),
    "flock": ("-w -E", 1),
    "stdbuf": ("-i -o -e", 0),
    "time": ("-f -o", 0),
    "exec": ("-a", 0),
    "npx": ("-p --package", 0),
    "xargs": ("-I -n -P -L -d -E -s -a", 0),
    "parallel": ("-j -n", 0),
    **dict.fromkeys(("command", "builtin", "nohup", "setsid", "busybox", "caffeinate"), ("", 0)),
    **dict.fromkeys(("unbuffer", "systemd-run", "bunx", "uvx", "noglob", "chronic"), ("", 0)),
}
# These start what follows their word `run` or `exec`.
RUNNERS = ("uv", "poetry", "pipenv", "pdm", "hatch", "bundle", "pnpm", "npm", "yarn")
# And these what follows `--`.
AFTER_DASHES = ("hub", "secret", "aws-vault", "op", "doppler", "dotenv", "mise")
# Of what these start in a container, only what reaches data is followed. Its files are not this machine's.
CONTAINERS = ("docker", "docker-compose", "podman", "kubectl", "oc")
DATA_CLIENTS = (*DATABASES, "redis-cli", "dropdb", "rails", "rake", "prisma")
SSH_VALUED = "-p -i -l -o -F -J -L -R -D -b -c -E -S -W"


def started_by(command: Command) -> list[Command]:
    program, args = command.program, command.args
    if program == "find":
        return _executed(command)
    if program in CONTAINERS and "exec" in args:
        words = " ".join(args[args.index("exec") :]).replace("'", " ").replace('"', " ").split()
        starts = [at for at, word in enumerate(words) if word.rpartition("/")[2] in DATA_CLIENTS]
        return [command.inner(words[at:]) for at in starts[:3]]
    if program in RUNNERS and (args[:1] == ["exec"] or (args[:1] == ["run"] and program in RUNNERS[:5])):
        return [command.inner(_after_options(args[1:], "--with --project --python --directory"))]
    if program in AFTER_DASHES and "--" in args:
        return [command.inner(args[args.index("--") + 1 :])]
    if program.startswith("python") and args[:1] == ["-m"]:
        return [command.inner(args[1:])]
    if program in SHELLS and not _options(command).has(letters="cn") and command.operands():
        return [command.inner(_after_options(args, "-o -O"))]
    if program not in PREFIXES or (program == "command" and args[:1] in (["-v"], ["-V"])):
        return []
    valued, skipped = PREFIXES[program]
    words = _after_options(args, valued)[skipped:]
    own = command.inner(command.words[: len(command.words) - len(words)])
    variables = {}
    while words and words[0].partition("=")[0].isidentifier() and "=" in words[0]:
        name, _, variables[name] = words.pop(0).partition("=")
    if program in ("xargs", "parallel"):
        fed = words[words.index(":::") + 1 :] if ":::" in words else command.stdin.split() or [UNKNOWN]
        words = _filled(words, own.value("-I") or "{}", fed)
    inner = command.inner(words)
    inner.variables |= variables
    if program in ("env", "sudo"):
        inner.cwd = command.path(own.value("--chdir", "-C" if program == "env" else "-D")).rstrip("/") or "/"
    return [inner] if words else []


def scripts_of(command: Command) -> list[tuple[str, str]]:
    """The shell code that it would run, each with its directory."""
    program, args, cwd = command.program, command.args, command.cwd
    if program in SHELLS:
        rest = _after_options(args, "-o -O -euo -eo")
        if _options(command).has(letters="c"):
            return [(source, cwd) for source in rest[:1]]
        return [(command.stdin, cwd)] if command.stdin and (not rest or command.has("-s")) else []
    if program in ("eval", "watch"):
        return [(" ".join(_after_options(args, "-n")), cwd)]
    if program == "trap":
        return [(source, cwd) for source in args[:1]]
    if program in ("su", "flock", "script", "env"):
        options = ("-S", "--split-string") if program == "env" else ("-c", "--command", "-qc", "-qec")
        return [(source, cwd)] if (source := command.value(*options)) else []
    if program == "ssh":
        return [(" ".join(_after_options(args, SSH_VALUED)[1:]) or command.stdin, UNKNOWN)]
    if program in TERMINALS[:2]:
        return [(word, cwd) for word in args if " " in word]
    return []


def parameters(command: Command) -> dict[str, str]:
    """The $0, $1 and $@ of `sh -c CODE WORDS`."""
    words = _after_options(command.args, "-o -O")[1:] if command.program in SHELLS else []
    numbered = {str(number): word for number, word in enumerate(words[:9])}
    return numbered | ({"@": " ".join(words[1:])} if words else {})


def _options(shell: Command) -> Command:
    return shell.inner(shell.words[: len(shell.words) - len(_after_options(shell.args, "-o -O -euo -eo"))])


def _after_options(words: list[str], valued: str) -> list[str]:
    at = 0
    while at < len(words) and words[at].startswith("-"):
        at += 2 if words[at] in valued.split() else 1
    return words[at:]


def _executed(find: Command) -> list[Command]:
    commands = []
    for at, word in enumerate(find.args):
        if word in ("-exec", "-execdir", "-ok", "-okdir"):
            rest = find.args[at + 1 :]
            end = next((index for index, word in enumerate(rest) if word in (";", "+")), len(rest))
            commands.append(find.inner(_filled(rest[:end], "{}", found_by(find))))
    return commands


def _filled(words: list[str], mark: str, values: list[str]) -> list[str]:
    if not any(mark in word for word in words):
        return words + values if words else []
    return [
        part
        for word in words
        for part in ([word.replace(mark, v) for v in values] if mark in word else [word])
    ]
