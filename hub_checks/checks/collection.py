"""What is collected, and the fixtures that are the checks' prerequisites."""

import functools
import os
from collections.abc import Iterator
from pathlib import Path

import pytest

from hub_checks.base import config as hub_config
from hub_checks.base import git
from hub_checks.base.cache import save_caches
from hub_checks.base.config_schema import Config
from hub_checks.base.hub import Hub

BUILT_IN = (
    "basics",
    "notes",
    "links",
    "agent",
    "hosts",
    "updates",
    "sync",
    "schedule",
    "brain",
    "secrets",
    "comms",
    "guard",
    "walls",
    "reach",
)
NO_SUBJECT = "\0"


@functools.cache
def _hub_at(root: Path) -> Hub:
    return Hub(os.path.realpath(root))


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.getgroup("hub").addoption("--hub-push-url", help="given by the pre-push hook")
    parser.getgroup("hub").addoption("--hub-push-refs", default="", help="given by the pre-push hook")


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line("markers", "hub_subjects(function): one item for each subject that it returns")
    if config.getoption("hub_gates"):
        config.args[:] = [str(Path(__file__).with_name("gates.py"))]
    elif config.getoption("hub_doctor"):
        own = config.rootpath / "checks"
        config.args[:] = [str(Path(__file__).parent / "doctor" / f"{name}.py") for name in BUILT_IN]
        config.args += [str(own)] if own.is_dir() else []


def pytest_generate_tests(metafunc: pytest.Metafunc) -> None:
    if marker := metafunc.definition.get_closest_marker("hub_subjects"):
        subjects = list(dict.fromkeys(filter(None, marker.args[0](_hub_at(metafunc.config.rootpath)))))
        metafunc.parametrize("subject", subjects or [NO_SUBJECT])


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items: list[pytest.Item]) -> None:
    items[:] = [item for item in items if subject_of(item) != NO_SUBJECT]


def subject_of(item: pytest.Item) -> str | None:
    call = getattr(item, "callspec", None)
    return call.params.get("subject") if call else None


@pytest.fixture(scope="session")
def hub(pytestconfig: pytest.Config) -> Iterator[Hub]:
    yield _hub_at(pytestconfig.rootpath)
    save_caches(_hub_at(pytestconfig.rootpath))


@pytest.fixture(scope="session")
def config(hub: Hub) -> Config:
    if hub_config.load(hub).error:
        pytest.skip(f"needs a valid {hub_config.FILE}")
    return hub_config.require(hub)


@pytest.fixture(scope="session")
def repo(hub: Hub) -> None:
    if hub.git_dir is None or git.head(hub.root) is None:
        pytest.skip("needs a git repo with a commit")


@pytest.fixture(scope="session")
def online(pytestconfig: pytest.Config) -> None:
    if pytestconfig.getoption("hub_offline"):
        pytest.skip("not checked offline")
