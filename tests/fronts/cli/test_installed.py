"""The installed package, with no checkout."""

import json
import shutil
import sys

import pytest
from support.hubs import APP, Hub
from support.shell import commit, git, replace, run, write

WHO = ["--persona", "tech-lead", "--client", "Acme Corp", "--owner", "Robin Example", "--folders", APP]
INERT = """
import sys

def test_only_the_entry_is_loaded(pytestconfig):
    assert pytestconfig.getoption("--hub") == "theirs"
    loaded = {name.removeprefix("hub_checks.") for name in sys.modules if name.startswith("hub_checks.")}
    assert {name.partition(".")[0] for name in loaded} == {"plugin", "base"}
    assert not sys.modules.keys() & {"copier", "git", "msgspec", "numpy", "ruamel"}
"""


def build(source, directory, *options):
    """By default through an sdist, which has no git repo."""
    run("uv", "build", *options, "--python", sys.executable, "--out-dir", directory, source)
    return next(directory.glob("*.whl"))


def install(wheel, place):
    run("uv", "venv", "--python", sys.executable, place)
    run("uv", "pip", "install", "--python", place, wheel)
    return place / "bin"


@pytest.mark.long
def test_a_wheel_makes_a_hub_with_its_source_gone_and_a_newer_wheel_updates_it(template, home, tmp_path):
    source, hub = tmp_path / "source", Hub(tmp_path / "hub")
    git(tmp_path, "clone", template, source)
    git(source, "tag", "v0.1.0")
    older = build(source, tmp_path / "older")
    replace(source / "template/AGENTS.md.jinja", "Read on demand.", "Read only on demand.")
    newest = commit(source)[:7]
    newer = build(source, tmp_path / "newer", "--wheel")
    shutil.rmtree(source)

    tool = install(older, tmp_path / "first tool")
    assert "hub.yml is valid" in run(tool / "hub", "create", hub.root, *WHO, cwd=home).stdout
    run(tool / "hub", "journal", "app", "Kept", cwd=hub / "projects")
    assert "or add --all" in run(tool / "hub", "status", cwd=home, code=2).stderr
    shutil.rmtree(tmp_path / "first tool")
    assert "hub update, with the package installed" in hub.run("update", code=1).stderr

    tool = install(newer, tmp_path / "second tool")
    (row,) = json.loads(run(tool / "hub", "update", "--all", "--json", cwd=home).stdout)
    assert "AGENTS.md" in row["result"]
    assert "Read only on demand." in (hub / "AGENTS.md").read_text()
    assert "Kept" in hub.journal()
    assert run(tool / "hub", "--version", cwd=hub.root).stdout.count(newest) == 2

    ran = run(tool / "pytest", "--hub-doctor", "--hub-offline", "-k", "config_is or updated", cwd=hub.root)
    assert ran.stdout.count("OK ") == 2
    write(home / "other/test_other.py", INERT)
    write(home / "other/checks/monitor_x.py", "raise SystemExit('collected')")
    write(home / "other/conftest.py", "def pytest_addoption(parser): parser.addoption('--hub')")
    assert "collected 1 item" in run(tool / "pytest", "--hub=theirs", cwd=home / "other").stdout
    assert "needs a hub" in run(tool / "pytest", "--hub-doctor", cwd=home / "other", code=4).stderr
