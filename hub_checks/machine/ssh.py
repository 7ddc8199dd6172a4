"""The command line that runs something on the hub's remote box without ever prompting."""

import os
import shlex

from ..core.config_schema import Remote


def argv(remote: Remote, command: list[str]) -> list[str]:
    options = {"-l": remote.user, "-p": str(remote.port or ""), "-i": os.path.expanduser(remote.key)}
    line = shlex.join(command)
    if remote.dir not in ("", "~"):
        # A login starts at home, and a quoted ~ would not be expanded.
        line = f"cd -- {shlex.quote(remote.dir.removeprefix('~/') or '.')} && {line}"
    words = [word for option, value in options.items() if value for word in (option, value)]
    return ["ssh", "-o", "BatchMode=yes", "-o", "ConnectTimeout=10", *words, "--", remote.host, line]
