"""What a machine must have, checked before anything is sent."""

import re
import shlex

from hub_checks.adapters import hosts
from hub_checks.adapters.hosts import wiring
from hub_checks.base import config
from hub_checks.base.errors import HubError
from hub_checks.base.hub import Hub

from .machines import Machine

# The names that bin/hub tries.
HAS_PYTHON = (
    "(for python in python3 python3.15 python3.14 python3.13 python3.12 python3.11; do "
    "$python -I -S -c 'import sys; sys.exit(sys.version_info < (3, 11))' && exit; done; false)"
)
ON_PATH = "install it, or add its folder to PATH in ~/.profile (~/.zprofile for zsh)"


def require(hub: Hub, machine: Machine, host: str) -> None:
    programs = {"git": "command -v git", "Python 3.11 or later": HAS_PYTHON, "tmux": "command -v tmux"}
    # A wrapper may be a file of the hub's, so the hub there looks for that one.
    if re.fullmatch(r"[\w.-]+", client := wiring.command(hub, host)):
        programs[client] = f"command -v {client}"
    others = {
        'test -n "$plain_git"': f"only a login shell finds git on {machine.name}; link it into /usr/bin"
    }
    known = hosts.named(host)
    if known.sign_in_check and client == known.program:
        others[f"{client} {known.sign_in_check}"] = (
            f"{known.title} is not signed in on {machine.name}; run {client} there once"
        )
    tests = [*programs.values(), *others]
    lines = [f"{test} >/dev/null 2>&1 || echo {number}" for number, test in enumerate(tests)]
    output = machine.run("\n".join([*_pins(hub), *lines]), "look for programs", 60).split()
    failed = [test for number, test in enumerate(tests) if str(number) in output]
    if missing := [name for name, test in programs.items() if test in failed]:
        raise HubError(f"a login shell on {machine.name} does not find {', '.join(missing)}; {ON_PATH}")
    if failed:
        raise HubError(others[failed[0]])


def _pins(hub: Hub) -> list[str]:
    """The client's login is in the config folder that hub.yml names."""
    values, variable = config.require(hub), hosts.named(hosts.DEFAULT).place_variable
    place = values.env.get(variable, values.agent.config_dir)
    quoted = f'"$HOME"{shlex.quote(place[1:])}' if place.startswith("~/") else shlex.quote(place)
    return [f"export {variable}={quoted}"] if place else []
