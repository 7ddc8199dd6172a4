"""The temporary folders and tool caches, which everything inside walls may write."""

import contextlib
import os

from hub_checks.base import environment, files
from hub_checks.base.errors import HubError

TEMPORARY = ("/tmp", "/var/tmp")
VARIABLES = (
    "TMPDIR", "PIP_CACHE_DIR", "UV_CACHE_DIR", "npm_config_cache", "NPM_CONFIG_CACHE", "YARN_CACHE_FOLDER",
    "GOCACHE", "GOMODCACHE", "GOTMPDIR", "CARGO_TARGET_DIR", "HF_HOME", "COPILOT_PKG_CACHE_HOME",
)  # fmt: skip
# By the tool's program: the variable that moves its home, that home, and the caches in it.
HOMES = {
    "uv": ("UV_TOOL_DIR", "~/.local/share/uv/tools", ("",)),
    "npm": ("", "~/.npm", ("",)),
    "pnpm": ("PNPM_HOME", "~/.local/share/pnpm", ("store", ".tools")),
    "yarn": ("", "~/.yarn", ("berry",)),
    "bun": ("BUN_INSTALL", "~/.bun", ("install/cache",)),
    "go": ("GOPATH", "~/go", ("pkg",)),
    "cargo": ("CARGO_HOME", "~/.cargo", ("registry", "git")),
    "mvn": ("", "~/.m2", ("repository", "wrapper")),
    "java": ("GRADLE_USER_HOME", "~/.gradle", ("caches", "wrapper", "daemon", "native", ".tmp")),
    "dotnet": ("", "~/.nuget", ("packages",)),
}
CLEAN_COPIES = f"hub-checks-{os.getuid()}"
# Cargo's locks. Without them it would not wait for a cargo outside.
CARGO_FILES = (".package-cache", ".package-cache-mutate", ".global-cache")


def shared() -> str:
    return environment.base_directory("XDG_CACHE_HOME", "~/.cache")


def prepare() -> list[str]:
    """The folders to open. Those of installed tools are made, since nothing inside could make them."""
    wanted = [shared(), *filter(os.path.isabs, (os.environ.get(name, "") for name in VARIABLES))]
    others = [*TEMPORARY, os.path.expanduser("~/Library/Caches")]
    search = os.get_exec_path()
    for program, (variable, usual, parts) in HOMES.items():
        home = environment.base_directory(variable, usual).partition(os.pathsep)[0]
        is_installed = any(os.access(f"{folder}/{program}", os.X_OK) for folder in search)
        (wanted if is_installed else others).extend(os.path.join(home, part) for part in parts)
    others += [f"{environment.base_directory('CARGO_HOME', '~/.cargo')}/{name}" for name in CARGO_FILES]
    for folder in wanted:
        if not os.path.isdir(folder):
            with contextlib.suppress(OSError):
                os.makedirs(folder)
    return sorted([*wanted, *others], key=len)


def installed_tools() -> list[str]:
    """uvx must write in the folder of uv's tools. Those that are installed there run outside the walls."""
    folder = environment.base_directory(*HOMES["uv"][:2])
    return [f"{folder}/{name}" for name in files.list_names(folder) if not name.startswith(".")]


def of_other_work() -> list[str]:
    """Temporary folders through which work outside the walls could be read or driven."""
    user = os.getuid()
    folders = {
        f"{os.environ.get('TMUX_TMPDIR') or '/tmp'}/tmux-{user}",
        f"/tmp/tmux-{user}",
        # What Claude Code's background commands print.
        f"{_temporary()}/claude-{user}",
        f"{_temporary()}/{CLEAN_COPIES}",
        f"/tmp/{CLEAN_COPIES}",
    }
    for folder in folders:
        with contextlib.suppress(OSError):
            os.mkdir(folder, 0o700)
    return [*folders, *filter(os.path.isabs, [os.environ.get("TMUX", "").partition(",")[0]])]


def make_clean_copies() -> str:
    """The one folder for every hub's clean copies, so that walls also hide those that are made later."""
    folder = f"{_temporary()}/{CLEAN_COPIES}"
    with contextlib.suppress(FileExistsError):
        os.mkdir(folder, 0o700)
    if os.lstat(folder).st_uid != os.getuid() or os.path.islink(folder):
        raise HubError(f"{folder} is not a folder of yours", next_step="remove it, or set TMPDIR")
    return folder


def _temporary() -> str:
    named = os.environ.get("TMPDIR", "")
    return os.path.realpath(named if os.path.isdir(named) and os.access(named, os.W_OK) else "/tmp")
