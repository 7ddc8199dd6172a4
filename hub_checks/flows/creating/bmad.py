"""The BMAD planning skills, put in place by their own installer."""

import glob
import os
import shutil

from hub_checks.base import config, processes
from hub_checks.base.errors import HubError
from hub_checks.base.hub import Hub

PACKAGE = "bmad-method@6.12.0"


def is_installed(hub: Hub) -> bool:
    skills = glob.glob("bmad-*", root_dir=hub.path(".claude", "skills"))
    return bool(skills) and os.path.exists(hub.path("_bmad", "config.toml"))


def install(hub: Hub) -> None:
    if not shutil.which("npx"):
        raise HubError(
            "BMAD needs Node 20.12 or later", next_step="install it and rerun bin/setup, or set bmad: false"
        )
    owner = config.load(hub).answers.get("owner", "Owner")
    options = ["--directory", hub.root, "--modules", "bmm", "--tools", "claude-code", f"--user-name={owner}"]
    processes.checked(
        ["npx", "--yes", PACKAGE, "install", *options, "--yes"], "install BMAD", cwd=hub.root, timeout=600
    )
    if not is_installed(hub):
        raise HubError("BMAD's installer wrote no skills", next_step=f"run it by hand: npx {PACKAGE} install")
