import re

import pytest
from support.hubs import APP
from support.shell import replace, run

from hub_checks.fronts.cli.catalog import COMMANDS


@pytest.mark.long
def test_every_command_has_help_with_an_example(hub):
    for name in COMMANDS:
        assert "example: bin/" in hub.run(name, "--help").stdout


def test_help_is_short_and_lists_every_command_on_request(hub):
    short, whole = (hub.run("--help", *more).stdout for more in ([], ["--all"]))
    assert len(short.splitlines()) <= 30
    assert "--help --all" in short
    assert re.findall(r"(?m)^  (\S+)", whole) == list(COMMANDS)


def test_usage_errors_exit_with_two(hub):
    for args in ([], ["nope"], ["journal"], ["context", "--nope"]):
        assert "Traceback" not in hub.run(*args, code=2).stderr


def test_launchers_work_through_a_link_and_from_any_directory(hub, on_path):
    on_path.mkdir()
    (on_path / "acme").symlink_to(hub / "bin/hub")
    (on_path / "acme-context").symlink_to(hub / "bin/context")
    for argv, directory in (
        (["acme", "context"], "/"),
        (["acme-context"], "/"),
        (["sh", "context"], hub / "bin"),
    ):
        assert APP in run(*argv, cwd=directory).stdout
    assert f"Brief for {APP}" in run("../../bin/context", ".", cwd=hub / APP).stdout


def test_a_bug_is_logged_and_shown_as_one_line(hub):
    replace(
        hub / ".hub/hub_checks/fronts/cli/context.py", "    call, from_root", "    1 / 0\n    call, from_root"
    )
    assert len(hub.run("context", code=3).stderr.splitlines()) == 1
    assert "ZeroDivisionError" in (hub / ".local/logs/errors.log").read_text()
