"""Programs that start other programs."""

from __future__ import annotations

from . import inline_code, reach
from .command import UNKNOWN, Command, after_options
from .outputs import found_by
from .programs import SHELLS, TERMINALS
from .verbs import names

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
    "xargs": ("-I -J -R -S -n -P -L -d -E -s -a", 0),
    "parallel": ("-j -n", 0),
    "caffeinate": ("-t -w", 0),
    "arch": ("-arch -d -e", 0),
    "sandbox-exec": ("-f -n -p -D", 0),
    "taskpolicy": ("-c -d -g -t -l", 0),
    "xcrun": ("--sdk -sdk --toolchain", 0),
    "script": ("-c -t -T -F", 1),  # On macOS, a command follows the file.
    "sshpass": ("-p -f -d", 0),
    "runuser": ("-u -g", 0),
    **dict.fromkeys(("gosu", "su-exec", "taskset"), ("", 1)),
    **dict.fromkeys(("npx", "pnpx", "bunx", "uvx"), ("-p --package --from --with --python -w", 0)),
    **dict.fromkeys(("command", "builtin", "nohup", "setsid", "busybox", "shx", "cross-env"), ("", 0)),
    **dict.fromkeys(("unbuffer", "systemd-run", "noglob", "chronic"), ("", 0)),
}
# These start what follows their word `run` or `exec`: a program, or one of the project's tasks.
RUNNERS = reach.PACKAGERS | names("pipenv pipx conda mamba micromamba pixi rye go asdf rbenv pyenv")
RUNNING = ("run", "exec", "dlx", "x", "run-script", "task")
RUNNER_VALUED = (
    "--with --project --python --directory --env-file --extra --group --package --filter --prefix "
    "--workspace --cwd --dir --bin --features --manifest-path --name --spec -tags -p -n -C -F -w"
)
# What yarn, pnpm and bun do themselves. Any other word names a task or a program.
OWN_SUBCOMMANDS = reach.OF_A_REGISTRY | names(
    "add install i remove rm uninstall un unlink link prune cache store pm env config npm publish"
)
# These start what follows `--`, on this machine.
AFTER_DASHES = ("hub", "secret", "aws-vault", "op", "doppler", "dotenv", "dotenvx", "infisical", "mise")
POWERSHELLS = ("pwsh", "powershell")


def started_by(command: Command) -> list[Command]:
    """The commands that it starts with some of its own arguments."""
    program, args = command.program, command.args
    if program == "find":
        return _executed(command)
    if program in AFTER_DASHES and "--" in args:
        is_elsewhere = program == "hub" and args[0] in ("guard", "remote")
        return [] if is_elsewhere else [command.inner(args[args.index("--") + 1 :])]
    if words := (program in RUNNERS and _run_by(command)) or _interpreted(command):
        return [command.inner([_unversioned(words[0]), *words[1:]])]
    if program in SHELLS and not _options(command).has(letters="cn") and command.operands():
        return [command.inner(after_options(args, "-o -O"))]
    if program not in PREFIXES or (program == "command" and args[:1] in (["-v"], ["-V"])):
        return []
    valued, skipped = PREFIXES[program]
    words = after_options(args, valued)[skipped:]
    own = command.inner(command.words[: len(command.words) - len(words)])
    variables = {}
    while words and words[0].partition("=")[0].isidentifier() and "=" in words[0]:
        name, _, variables[name] = words.pop(0).partition("=")
    if program in ("xargs", "parallel"):
        fed = words[words.index(":::") + 1 :] if ":::" in words else command.stdin.split() or [UNKNOWN]
        words = _filled(words, own.value("-I", "-J") or "{}", fed)
    elif program.endswith("x") and words:
        words[0] = _unversioned(words[0])
    inner = command.inner(words)
    inner.variables |= variables
    if program in ("env", "sudo"):
        inner.cwd = command.path(own.value("--chdir", "-C" if program == "env" else "-D")).rstrip("/") or "/"
    return [inner] if words else []


def scripts_of(command: Command) -> list[tuple[str, str]]:
    """The shell code that it would run, each with its directory."""
    program, args, cwd = command.program, command.args, command.cwd
    if program in SHELLS:
        rest = after_options(args, "-o -O -euo -eo")
        if _options(command).has(letters="c"):
            return [(source, cwd) for source in rest[:1]]
        return [(command.stdin, cwd)] if command.stdin and (not rest or command.has("-s")) else []
    if program in ("eval", "watch"):
        return [(" ".join(after_options(args, "-n")), cwd)]
    if program == "trap":
        return [(source, cwd) for source in args[:1]]
    if program in ("su", "flock", "script", "env"):
        options = ("-S", "--split-string") if program == "env" else ("-c", "--command", "-qc", "-qec")
        return [(source, cwd)] if (source := command.value(*options)) else []
    if program in POWERSHELLS:
        return [(command.value("-Command", "-command", "-c"), cwd)]
    if program == "osascript":
        quoted = [word.partition('do shell script "')[2].partition('"')[0] for word in args]
        return [(source, cwd) for source in quoted if source]
    if program in TERMINALS[:2]:
        return [(word, cwd) for word in args if " " in word]
    code = inline_code.of(command)
    return [
        (line, UNKNOWN if "chdir" in code or "cwd" in code else cwd) for line in inline_code.shell_lines(code)
    ]


def parameters(command: Command) -> dict[str, str]:
    """The $0, $1 and $@ of `sh -c CODE WORDS`."""
    words = after_options(command.args, "-o -O")[1:] if command.program in SHELLS else []
    numbered = {str(number): word for number, word in enumerate(words[:9])}
    return numbered | ({"@": " ".join(words[1:])} if words else {})


def _options(shell: Command) -> Command:
    return shell.inner(shell.words[: len(shell.words) - len(after_options(shell.args, "-o -O -euo -eo"))])


def _run_by(runner: Command) -> list[str]:
    words = after_options(runner.args, RUNNER_VALUED)
    words = words[2:] if words[:1] == ["workspace"] else words[1:] if words[:1] == ["tool"] else words
    if words[:1] and words[0] in RUNNING:
        words = after_options(words[1:], RUNNER_VALUED)
        # These run the project itself, so no program is named.
        words = ["build/app", *words] if runner.program in ("cargo", "dotnet") else words
    elif (runner.program not in ("yarn", "pnpm", "bun", "composer") and words[:1] != ["ef"]) or (
        words[:1] and words[0] in OWN_SUBCOMMANDS
    ):
        return []
    return [word for word in words if word != "--"] if words[1:2] == ["--"] else words


def _interpreted(command: Command) -> list[str]:
    """The script or module that an interpreter runs, with its arguments."""
    if not reach.is_interpreter(command.program) or command.program in RUNNERS:
        return []
    words = after_options(command.args, "-W -X -I -r -d -cp --require --import --loader --env-file")
    options = [word for word in command.args[: len(command.args) - len(words)] if word != "-cp"]
    is_inline = any(
        word in ("-", "--eval", "--print") or (word[1:2] != "-" and word[-1:] in "cepE") for word in options
    )
    return [] if is_inline or (command.program == "php" and "-r" in options) else words


def _unversioned(package: str) -> str:
    """`wrangler@latest` as `wrangler`."""
    return package[:1] + package[1:].partition("@")[0]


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
