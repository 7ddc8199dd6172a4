"""What the system tells of another process. What it withholds reads as empty."""

from typing import Any

import psutil


def name(process: psutil.Process) -> str:
    return _read(process, "name") or ""


def program(process: psutil.Process) -> str:
    return _read(process, "exe") or ""


def command_line(process: psutil.Process) -> list[str]:
    return _read(process, "cmdline") or []


def directory(process: psutil.Process) -> str:
    return _read(process, "cwd") or ""


def variables(process: psutil.Process) -> dict[str, str]:
    return _read(process, "environ") or {}


def _read(process: psutil.Process, fact: str) -> Any:
    try:
        return getattr(process, fact)()
    # On macOS, psutil 7.2.2 raises SystemError where it means AccessDenied, and 7.2.1 raises OSError.
    except (psutil.Error, OSError, SystemError):
        return None
