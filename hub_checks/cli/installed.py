"""The `hub` command of the installed package. Inside a hub, that hub's own runtime takes over."""

import os
import sys

from ..core.hub import enclosing_hub
from . import create

USAGE = """usage: hub create DEST --persona P --client C --owner O
Inside a hub, `hub --help` lists its commands."""


def main() -> int:
    words = sys.argv[1:]
    if words[:1] == ["create"]:
        return create.main("hub create", words[1:])
    if root := enclosing_hub(os.getcwd()):
        launcher = os.path.join(root, "bin", "hub")
        os.execv(launcher, [launcher, *words])
    wants_help = words[:1] in (["-h"], ["--help"])
    print(USAGE, file=sys.stdout if wants_help else sys.stderr)
    return 0 if wants_help else 2
