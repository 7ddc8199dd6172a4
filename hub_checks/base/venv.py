"""The hub's virtual environment. The runtime starts without it and loads it only when it needs a library."""

import os
import sys

from . import files, processes
from .errors import NOT_SET_UP, HubError
from .hub import Hub
from .records.settings import VENV_HOME, VENV_OPTIONAL, VenvHome

REQUIREMENTS = os.path.join(".hub", "requirements.txt")
OPTIONAL = "requirements-optional.txt"
INSTALL_SECONDS = 1200


def is_built(hub: Hub) -> bool:
    """Whether there is a venv, and for this Python: an upgrade of the system may have removed its own."""
    return all(map(os.path.exists, (installed_pins(hub), interpreter(hub), _packages(hub))))


def is_current(hub: Hub) -> bool:
    return is_built(hub) and files.read_text(installed_pins(hub)) == files.read_text(hub.path(REQUIREMENTS))


def require(hub: Hub) -> None:
    """Load the libraries, first installing them if an update has changed the pins."""
    if not is_built(hub):
        raise HubError(NOT_SET_UP)
    if not is_current(hub):
        ensure(hub)
    load(hub)


def load(hub: Hub) -> None:
    packages = _packages(hub)
    if packages not in sys.path:
        # Ahead of .hub, where a stray pytest.py must not stand in for the real one.
        own = hub.path(".hub")
        sys.path.insert(sys.path.index(own) if own in sys.path else len(sys.path), packages)


def has_moved(hub: Hub) -> bool:
    """Whether the venv was made elsewhere. The runtime still works, but its `copier` and `pytest` do not."""
    home = VENV_HOME.at_path(_home(hub)).read()
    return home is None or home.path != os.path.realpath(hub.local("venv"))


def ensure(hub: Hub, requirements: str | None = None) -> None:
    """Build or refresh the venv from the pinned requirements, with uv when it is there."""
    import shutil

    requirements = requirements or hub.path(REQUIREMENTS)
    directory, uv = hub.local("venv"), shutil.which("uv")
    with files.Lock(hub.local("venv.lock")):
        pins = files.read_text(requirements)
        usable = is_built(hub) and not has_moved(hub) and _starts(hub)
        if not usable or files.read_text(installed_pins(hub)) != pins:
            _say(f"Installing the hub's libraries with {'uv' if uv else 'pip'}...")
            if not usable or not (uv or os.path.exists(hub.local("venv", "bin", "pip"))):
                _create(directory, with_pip=not uv)
            _install(hub, uv, "-r", requirements)
            VENV_HOME.at_path(_home(hub)).write(VenvHome(os.path.realpath(directory)))
            files.write_atomic(installed_pins(hub), pins)
        _add_optional(hub, uv, os.path.join(os.path.dirname(requirements), OPTIONAL))
    sys.path_importer_cache.clear()


def _starts(hub: Hub) -> bool:
    """Whether the venv's Python runs. An upgrade of the system can leave one that lacks a library."""
    try:
        return processes.run([interpreter(hub), "-I", "-S", "-c", "print(1)"]).stdout == b"1\n"
    except HubError:
        return False


def _add_optional(hub: Hub, uv: str | None, listing: str) -> None:
    """Install each optional library that has a wheel for this machine. Setup tries the rest again."""
    stored = VENV_OPTIONAL.at_path(hub.local("venv", "hub-optional.json"))
    installed = stored.read_or_empty()
    for requirement in files.read_text(listing).splitlines():
        if not requirement or requirement.startswith("#") or requirement in installed:
            continue
        try:
            _install(hub, uv, "--only-binary=:all:", "--", requirement)
        except HubError:
            _say(f"Going on without {requirement.split()[0]}, which is optional: no wheel was found.")
        else:
            installed[requirement] = True
            stored.write(installed)


def _install(hub: Hub, uv: str | None, *what: str) -> None:
    if uv:
        installer = [uv, "pip", "install", "--python", interpreter(hub)]
    else:
        installer = [interpreter(hub), "-I", "-m", "pip", "install", "--no-input", "--no-user"]
    argv = [*installer, "--no-deps", *what]
    processes.checked(argv, "install the hub's libraries", cwd=hub.root, timeout=INSTALL_SECONDS)


def _say(line: str) -> None:
    print(line, file=sys.stderr, flush=True)


def _create(directory: str, with_pip: bool) -> None:
    base = os.path.realpath(sys.executable)
    result = processes.run(
        [base, "-I", "-m", "venv", "--clear", *([] if with_pip else ["--without-pip"]), directory],
        timeout=300,
    )
    if b"ensurepip" in result.stdout + result.stderr:
        raise HubError(
            f"{base} cannot make a venv", next_step="install your system's python3-venv package, or uv"
        )
    if result.returncode:
        raise HubError(f"could not make {directory}: {processes.complaint(result)}")


def interpreter(hub: Hub) -> str:
    return hub.local("venv", "bin", "python")


def _packages(hub: Hub) -> str:
    version = f"python{sys.version_info.major}.{sys.version_info.minor}"
    return hub.local("venv", "lib", version, "site-packages")


def installed_pins(hub: Hub) -> str:
    return hub.local("venv", "hub-requirements.txt")


def _home(hub: Hub) -> str:
    return hub.local("venv", "hub-home.json")
