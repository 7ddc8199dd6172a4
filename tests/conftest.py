import os
import shutil
import sys
import tempfile
from pathlib import Path

import pytest
from hypothesis import settings

pytest.register_assert_rewrite("support")

from support.hubs import APP, CI, Hub, copier_copy  # noqa: E402
from support.keyring import unlocked_keyring  # noqa: E402
from support.shell import PROJECT, git, run, snapshot_project, write  # noqa: E402
from support.sshd import serving  # noqa: E402
from support.updates import leave_out_runtime  # noqa: E402

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=150)
settings.load_profile("seeded")

# What package installs need on a machine with a proxy or a mirror.
KEPT = (
    "HF_HUB_",
    "PIP_",
    "UV_",
    "NPM_CONFIG_",
    "SSL_",
    "NODE_EXTRA_",
    "REQUESTS_CA",
    "HTTP_PROXY",
    "HTTPS_PROXY",
    "NO_PROXY",
)
# github.com is a folder on this machine, so no test can reach the real one.
GIT_CONFIG = """
[user]
name = Test Author
email = author@example.com
[init]
defaultBranch = main
[gc]
auto = 0
[maintenance]
auto = false
[url "{forge}/"]
insteadOf = https://github.com/
insteadOf = git@github.com:
"""


def pytest_addoption(parser):
    parser.addoption("--fast", action="store_true", help="only the quick tests that need no rendered hub")
    parser.addoption("--all", action="store_true", help="also the tests that are marked long")


def pytest_xdist_auto_num_workers():
    """One more than there are CPUs, since many tests wait for a client, a server or a timer."""
    return os.cpu_count() + 1


def is_fast(item):
    return "template" not in item.fixturenames and not item.get_closest_marker("slow")


def pytest_collection_modifyitems(config, items):
    begun = set()

    def is_chosen(item):
        if config.getoption("fast"):
            return is_fast(item)
        marks = list(item.iter_markers("long"))
        if config.getoption("all") or not marks:
            return True
        is_first = all(mark.kwargs.get("but_first") for mark in marks) and item.function not in begun
        if is_first:
            begun.add(item.function)
        return is_first

    chosen = [item for item in items if is_chosen(item)]
    config.hook.pytest_deselected(items=list(set(items) - set(chosen)))
    items[:] = chosen


def use_home(home, patch):
    write(home / ".gitconfig", GIT_CONFIG.format(forge=home / "forge"))
    patch.setenv("HOME", str(home))
    return home


@pytest.fixture(scope="session", autouse=True)
def isolated(tmp_path_factory):
    """Nothing of this machine's user, agent or terminal reaches a test."""
    tools = tmp_path_factory.mktemp("tools")
    for name in ("git", "tmux", "node", "npm", "npx", "ssh", "ssh-keygen"):
        if found := shutil.which(name):
            (tools / name).symlink_to(found)
    (tools / "python3").symlink_to(os.path.realpath(sys.executable))
    if uv := shutil.which("uv", path=f"{Path(sys.executable).parent}:{os.environ['PATH']}"):
        (tools / "uv").symlink_to(uv)
    with pytest.MonkeyPatch.context() as patch:
        for name in list(os.environ):
            if not name.upper().startswith(KEPT):
                patch.delenv(name)
        patch.setenv("PATH", f"{tools}:/usr/bin:/bin")
        patch.setenv("LANG", "C.UTF-8")
        # Where the user's own keyring and desktop would otherwise be found.
        patch.setenv("XDG_RUNTIME_DIR", str(tmp_path_factory.mktemp("run")))
        patch.setenv("GIT_CONFIG_NOSYSTEM", "1")
        patch.setenv("UV_CACHE_DIR", str(PROJECT / ".cache/uv"))
        patch.setenv("HF_HOME", str(PROJECT / ".cache/hf"))
        patch.setenv("PIP_CACHE_DIR", str(PROJECT / ".cache/pip"))
        patch.setenv("npm_config_cache", str(PROJECT / ".cache/npm"))
        use_home(tmp_path_factory.mktemp("home"), patch)
        yield tools


@pytest.fixture
def home(tmp_path, monkeypatch):
    return use_home(tmp_path / "home", monkeypatch)


@pytest.fixture
def on_path(tmp_path, monkeypatch):
    """A folder at the front of PATH."""
    monkeypatch.setenv("PATH", f"{tmp_path / 'path'}:{os.environ['PATH']}")
    return tmp_path / "path"


@pytest.fixture(scope="session")
def template(tmp_path_factory):
    return snapshot_project(tmp_path_factory.mktemp("template"))


@pytest.fixture(scope="session")
def light_template(template, tmp_path_factory):
    """The template without its runtime, for tests of what else it renders."""
    light = tmp_path_factory.mktemp("light")
    git(light, "clone", template, ".")
    leave_out_runtime(light)
    return light


@pytest.fixture(scope="session")
def first_hub(template, tmp_path_factory):
    hub = Hub(tmp_path_factory.mktemp("first") / "hub")
    copier_copy(template, hub.root, folders=[APP, CI], auto_sync=False)
    hub.configure(brain__meaning="off")
    hub.run("setup")
    # Each test copies this hub, and many clone it. Bytecode that is checked by hash holds in a clone too.
    hub.git("repack", "-adq")
    run(
        sys.executable, "-m", "compileall", "-qf", "--invalidation-mode=checked-hash", hub / ".hub/hub_checks"
    )
    hub.doctor()  # Compiles the venv's libraries once, for every test that borrows them.
    return hub


@pytest.fixture
def hub(first_hub, home, tmp_path):
    hub = first_hub.copy_to(tmp_path / "the hub")
    hub.run("setup")
    return hub


@pytest.fixture
def tmux(monkeypatch):
    """A tmux server of the test's own, in a folder whose path is short enough for a socket."""
    if not shutil.which("tmux"):
        pytest.skip("tmux is not installed")
    with tempfile.TemporaryDirectory(dir="/tmp") as directory:
        monkeypatch.setenv("TMUX_TMPDIR", directory)
        socket = f"{directory}/tmux-{os.getuid()}/default"
        yield lambda *args: run("tmux", "-S", socket, *args, code=None).stdout
        run("tmux", "-S", socket, "kill-server", code=None)


@pytest.fixture
def sshd(hub, tmp_path, on_path):
    """A real sshd as the hub's remote box. Yields the directory that commands run in."""
    directory = tmp_path / "it's $here"
    directory.mkdir()
    with serving(tmp_path / "sshd", on_path) as settings:
        hub.configure(remote={**settings, "dir": str(directory)})
        yield directory


@pytest.fixture
def keyring(home, monkeypatch):
    """A private, unlocked gnome-keyring in the test's environment."""
    with unlocked_keyring(monkeypatch) as started:
        yield started


@pytest.fixture
def remote(hub, home):
    """A real bare repo that the hub has been pushed to."""
    path = home / "forge/robin/hub.git"
    git(home, "init", "--bare", path)
    hub.git("remote", "add", "origin", "https://github.com/robin/hub.git")
    hub.git("push", "--no-verify", "-u", "origin", "main")
    return path


@pytest.fixture
def other(hub, remote, tmp_path):
    return hub.clone(tmp_path / "other")
