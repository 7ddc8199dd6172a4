"""Commands that send something out, which wait while the owner is away."""

from __future__ import annotations

from . import programs, subcommands, web
from .command import ASK, Command, Verdict
from .deletion import RSYNC_VALUED


def judge(command: Command) -> Verdict | None:
    if subcommands.is_rehearsal(command) or not (
        programs.is_listed(command, programs.OUTWARD) or _sends(command)
    ):
        return None
    return Verdict(ASK, f"this use of {command.program} changes something outside the work at hand")


def _sends(command: Command) -> bool:
    program = command.program
    if web.is_client(command):
        return web.sends(command) and not web.stays_here(command)
    if program == "rsync":
        return any(":" in word.partition("/")[0] for word in command.operands(RSYNC_VALUED)[-1:])
    return program.partition(".")[0] in programs.SHIPPING or program.startswith(
        ("deploy-", "deploy_", "publish-")
    )
