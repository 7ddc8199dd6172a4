"""Keeping this machine's home directory out of committed files."""

import os


def with_tilde(path: str) -> str:
    home = os.path.expanduser("~").rstrip("/")
    return "~" + path.removeprefix(home) if home and f"{path}/".startswith(f"{home}/") else path
