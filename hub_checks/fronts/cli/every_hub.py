"""`--all`: one command in every hub on this machine, each through its own launcher and runtime."""

import argparse
import contextlib
import json
import os
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

from hub_checks.adapters.system import known_hubs
from hub_checks.base import config, environment, processes, template_source
from hub_checks.base.errors import HubError, UnknownError, UsageError
from hub_checks.base.home import with_tilde

from .list_hubs import GONE, NONE, require_person
from .output import show, write

SECONDS = 3600
AT_ONCE = 4


class Outcome(NamedTuple):
    name: str
    root: str
    exit_code: int
    output: str
    error: str


def run(name: str, words: list[str], args: argparse.Namespace) -> int:
    require_person()
    if getattr(args, "watch", False):
        raise UsageError("--watch follows one hub", next_step="leave out --all")
    done = []
    for row in outcomes(known_hubs.present(), [name, *(word for word in words if word != "--all")]):
        if not args.json:
            write(as_text(row))
        done.append(row)
    if args.json:
        show(args, list(map(as_data, done)), "")
    return exit_code(done)


def outcomes(hubs: list[dict[str, str]], words: list[str]) -> Iterator[Outcome]:
    """What a command gives in each of these hubs, and then the hubs that are gone."""
    rows = [
        Outcome(hub["name"], hub["root"], UnknownError.exit_code, "", GONE) for hub in known_hubs.missing()
    ]
    if not (hubs or rows):
        raise HubError(NONE)
    # Updates rewire the clients' config and the scheduler, which the hubs share.
    with ThreadPoolExecutor(1 if words[0] == "update" else AT_ONCE) as pool:
        yield from pool.map(lambda hub: _run_in(hub, words), hubs)
    yield from rows


def exit_code(done: list[Outcome]) -> int:
    codes = {row.exit_code for row in done} - {0}
    return 0 if not codes else UnknownError.exit_code if codes == {UnknownError.exit_code} else 1


def _run_in(hub: dict[str, str], words: list[str]) -> Outcome:
    # An override in the shell is meant for one hub, and would point the others at that client's things.
    meant_for_one = {*config.OVERRIDES, environment.FOLDER, "AGENT_BRAIN_PATHS"}
    variables = {name: value for name, value in os.environ.items() if name not in meant_for_one}
    argv = [os.path.join(hub["root"], "bin", "hub"), *template_source.pointed_here(hub["root"], words)]
    try:
        result = processes.run(argv, env=variables, timeout=SECONDS)
    except HubError as error:
        return Outcome(hub["name"], hub["root"], error.exit_code, "", str(error))
    output, errors = (text.decode(errors="replace").rstrip() for text in (result.stdout, result.stderr))
    return Outcome(hub["name"], hub["root"], result.returncode, output, errors)


def as_text(row: Outcome) -> str:
    lines = f"{row.output}\n{row.error}".strip("\n").split("\n")
    heading = f"{row.name} ({with_tilde(row.root)}):"
    return f"{heading} {lines[0]}" if len(lines) == 1 else "\n  ".join([heading, *lines]) + "\n"


def as_data(row: Outcome) -> dict[str, object]:
    result = None
    with contextlib.suppress(ValueError):
        result = json.loads(row.output)
    error = row.error if row.exit_code else ""
    return {"name": row.name, "root": row.root, "exit_code": row.exit_code, "result": result, "error": error}
