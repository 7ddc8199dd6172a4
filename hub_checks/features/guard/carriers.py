"""Programs that run a command on another machine or in a container."""

from __future__ import annotations

from hub_checks.base import quick_re as re

from . import reach, verbs
from .command import Command, after_options

SSH_VALUED = "-p -i -l -o -F -J -L -R -D -b -B -c -e -E -S -W -m -O -w -I"
# The options whose value is the next word, and how many operands come before the command.
LOGINS = {
    **dict.fromkeys(("ssh", "autossh", "mosh"), (f"{SSH_VALUED} -M", 1)),
    **dict.fromkeys(("pssh", "parallel-ssh", "pdsh", "clush"), ("-h -H -l -p -t -w -g -x -O", 0)),
    "remote": ("", 0),
}
ENTERING = ("exec", "run", "ssh", "rsh", "shell", "debug", "execute-command", "run-command", "cmd.run")
CONTAINER_VALUED = (
    "-e -u -w -v -p -l -m -h -c -n -a --env --env-file --user --workdir --volume --volumes-from --mount "
    "--name --network --net --publish --platform --entrypoint --label --memory --cpus --hostname --add-host "
    "--index --restart --pull --gpus --cap-add --cap-drop --device --tmpfs --container --namespace "
    "--context --app"
)
COMMAND_OPTIONS = ("--command", "--scripts", "-C", "-c")
# Their command follows the verb and this many operands, with no `--` before it.
OPERANDS = {
    **dict.fromkeys((*reach.CONTAINERS, *reach.CLUSTERS, "tsh", "limactl", "nomad"), 1),
    **dict.fromkeys(("heroku", "kamal", "salt", "railway"), 0),
}


def carried(command: Command) -> list[str] | str:
    """What it runs there: a command's words, or a line for a shell. Empty for other programs."""
    program, args = command.program, command.args
    if program == "hub" and args[:1] == ["remote"]:
        program, args = "remote", args[1:]
    if program in LOGINS:
        valued, skipped = LOGINS[program]
        # Options may follow the host too.
        return " ".join(after_options(after_options(args, valued)[skipped:], valued)) or command.stdin
    if program == "ansible":
        is_shell = (command.value("-m", "--module-name") or "shell").endswith(("shell", "command", "raw"))
        return command.value("-a", "--args") if is_shell else ""
    if program == "aws" and "send-command" in args:
        listed = re.sub(r"^\W*commands\W*[=:]", "", command.value("--parameters"))
        return "\n".join(re.findall(r'"((?:\\.|[^"\\])*)"', listed)) or listed.strip("[]")
    verb = next((word for word in args[:12] if word in ENTERING), "")
    if (
        not verb
        or program in reach.LOCAL | reach.PACKAGERS | reach.TASK_RUNNERS
        or reach.is_interpreter(program)
    ):
        return ""
    before = args[: args.index(verb)]
    if not verbs.REMOVING.isdisjoint(verbs.parts(" ".join(word for word in before if word[:1] != "-"))):
        return ""  # In `delete ns debug web`, it is a name.
    rest = args[args.index(verb) + 1 :]
    if "--" in rest and program not in reach.CONTAINERS:
        words = rest[rest.index("--") + 1 :]
    elif program in OPERANDS:
        words = after_options(after_options(rest, CONTAINER_VALUED)[OPERANDS[program] :], CONTAINER_VALUED)
        if entry := command.value("--entrypoint"):
            words = [entry, *after_options(rest, CONTAINER_VALUED)[1:]]
    else:
        return "" if verb in ("run", "shell", "debug") else command.value(*COMMAND_OPTIONS)
    return " ".join(words) if len(words) == 1 or verb == "ssh" else words


def may_be_this_machine(command: Command) -> bool:
    """Whether it runs here, or behind an `ssh` that may lead back here."""
    carrier = command.carrier
    return carrier is None or (carrier.program == "ssh" and may_be_this_machine(carrier))


def keeps_no_files(carrier: Command) -> bool:
    """Whether it starts a new container that has no volume."""
    is_new = carrier.program in reach.CONTAINERS | reach.CLUSTERS and "exec" not in carrier.args
    has_volume = any(word.startswith(("-v", "--volume", "--mount", "compose")) for word in carrier.args)
    return is_new and "run" in carrier.args and not has_volume and "compose" not in carrier.program
