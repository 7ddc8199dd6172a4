import json
import re
import shutil
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from xml.etree import ElementTree

import pytest
from support.hubs import APP
from support.shell import new_repo, replace, run, script, write

SHARED = ".claude/settings.json"


def verdicts(result):
    return result.returncode, sorted(re.findall(r"^(?:OK|FAIL|WARN|SKIP) .*", result.stdout, re.M))


def having(checks, status):
    return [name for name, check in checks.items() if check["status"] == status]


def set_setting(hub, **changes):
    write(hub / SHARED, json.dumps({**json.loads((hub / SHARED).read_text()), **changes}))


@pytest.fixture(scope="session")
def old_pytests(tmp_path_factory):
    found = []
    # pytest 7.0 does not start on Python 3.14.
    for version in ("7.0.1" if sys.version_info < (3, 14) else "7.4.4", "8.3.5"):
        place = tmp_path_factory.mktemp("pytest")
        run("uv", "venv", "--python", sys.executable, place)
        run("uv", "pip", "install", "--python", place, f"pytest=={version}")
        found.append([place / "bin/pytest"])
    return found


@pytest.mark.long
@pytest.mark.parametrize("is_healthy", [True, False])
def test_every_front_gives_the_same_verdict(hub, old_pytests, tmp_path, is_healthy):
    other_project = write(tmp_path / "other/conftest.py", "raise SystemExit(7)").parent
    if not is_healthy:
        hub.configure(tools=["no-such-tool"])
    expected = verdicts(run(hub / "bin/doctor", "--offline", cwd=other_project, code=None))
    assert (expected[0], len(expected[1]) > 15) == (0 if is_healthy else 1, True)
    ours = [sys.executable, "-m", "pytest"]
    for pytest_command in (
        *old_pytests,
        [*ours, "-n", "2"],
        [hub / ".local/venv/bin/python", "-m", "pytest"],
    ):
        for directory in (hub.root, hub / APP):
            result = run(*pytest_command, "--hub-doctor", "--hub-offline", cwd=directory, code=None)
            assert verdicts(result) == expected, result.stdout + result.stderr
    assert (
        verdicts(
            hub.run("doctor", env={"PYTEST_ADDOPTS": "--collect-only", "DOCTOR_OFFLINE": "1"}, code=None)
        )
        == expected
    )


def test_k_and_junit_work(hub):
    hub.configure(tools=["no-such-tool"])
    options = ["--hub-doctor", "-k", "required_tool or config", "--junitxml", "out.xml"]
    run(sys.executable, "-m", "pytest", *options, cwd=hub / APP, code=1)
    cases = {
        case.get("name"): case.findtext("failure")
        for case in ElementTree.parse(hub / APP / "out.xml").iter("testcase")
    }
    assert cases.keys() == {"test_config_is_valid", "test_required_tool[no-such-tool]"}
    assert "install it" in cases["test_required_tool[no-such-tool]"]
    hub.run("doctor", "-k", "matches_nothing", code=3)


def test_a_broken_config_is_one_failure_and_what_needs_it_is_skipped(hub):
    replace(hub / "hub.yml", "  effort:", "  efort:")
    checks = hub.doctor()
    assert having(checks, "failed") == ["config_is_valid"]
    assert re.match(
        r"hub.yml:\d+: unknown key agent.efort; did you mean agent.effort",
        checks["config_is_valid"]["detail"],
    )
    assert checks["agent_is_installed"]["detail"] == "needs a valid hub.yml"


@pytest.mark.parametrize(
    ("damage", "check", "remedy"),
    [
        (lambda hub: shutil.rmtree(hub / ".git"), "hub_is_a_git_repo", "bin/setup"),
        (lambda hub: hub.git("config", "--unset", "include.path"), "git_hooks_are_wired", "bin/setup"),
        (lambda hub: (hub / ".githooks/pre-commit").chmod(0o644), "git_hooks_are_wired", "git checkout"),
        (lambda hub: write(hub / APP / "docs/a.md", b"\xe9"), "notes_are_readable", "save it as UTF-8"),
        (lambda hub: (hub / APP / "STATE.md").unlink(), "notes_are_readable", f"bin/new {APP}"),
        (lambda hub: write(hub / SHARED, "{"), "agent_settings_are_valid", "not valid JSON"),
        (lambda hub: set_setting(hub, model=5), "agent_settings_are_valid", "ignores the file"),
        (lambda hub: set_setting(hub, hooks={}), "agent_hooks_are_wired", "git log -p"),
        (lambda hub: set_setting(hub, disableAllHooks=True), "agent_hooks_are_wired", "remove it"),
        (lambda hub: hub.configure(agent__command="gone"), "agent_is_installed", "agent.command"),
        (lambda hub: hub.configure(remote__key="~/gone"), "ssh_key[~/gone]", "remote.key"),
        (lambda hub: (hub / ".copier-answers.yml").unlink(), "hub_can_be_updated", "git checkout"),
    ],
)
def test_each_fault_fails_one_check_with_its_remedy(hub, damage, check, remedy):
    damage(hub)
    checks = hub.doctor()
    assert having(checks, "failed") == [check]
    assert remedy in checks[check]["detail"]


def test_hooks_count_as_working_only_once_seen(hub, on_path):
    script(on_path / "claude", "")
    assert "has not run here" in hub.doctor()["host_is_ready[claude]"]["detail"]
    session = hub.session()
    session.start(), session.prompt(), session.stop()
    assert "its hooks run, but" in hub.doctor()["host_is_ready[claude]"]["detail"]


def test_a_hubs_own_checks_run_and_show_no_locals(hub):
    example = (hub / "checks/README.md").read_text().split("```")[1].removeprefix("python")
    write(hub / "checks/vpn.py", example.replace('"wg"', '"no-such-tool"'))
    write(hub / "checks/typo.py", "def test_(:")
    write(
        hub / "checks/test_more.py",
        "import os\ndef test_name(hub, config): assert config.name and hub.root\n"
        "def test_leaky():\n    value = os.environ['VALUE']\n    raise RuntimeError('no luck')\n",
    )
    result = hub.run(
        "doctor",
        "--offline",
        "-l",
        "--full-trace",
        "--tb=long",
        "--junitxml=out.xml",
        env={"VALUE": "hush"},
        code=1,
    )
    for text in (
        "FAIL The VPN client is installed",
        "install wireguard-tools",
        "OK   name",
        "no luck (checks/test_more.py:5)",
        "FAIL checks/typo.py",
    ):
        assert text in result.stdout
    assert "hush" not in result.stdout + (hub / "out.xml").read_text()


@pytest.mark.long(but_first=True)
@pytest.mark.parametrize(
    ("status", "verdict"), [(200, "passed"), (302, "passed"), (401, "passed"), (503, "failed")]
)
def test_staging(hub, status, verdict):
    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(status)
            self.send_header("Location", "/again")
            self.end_headers()

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.handle_request, daemon=True).start()
        hub.configure(staging_url=f"http://127.0.0.1:{server.server_port}/")
        assert hub.doctor()["staging[Staging]"]["status"] == "skipped"
        assert hub.doctor("-k", "staging")["staging[Staging]"]["status"] == verdict


def test_each_repo_is_one_item(hub, home):
    new_repo(home / "forge/acme/api.git")
    hub.set_repos(APP, ("acme/api", ""))
    hub.configure(code__repos=["acme/gone"])
    checks = hub.doctor("-k", "repo_is_readable")
    assert (having(checks, "passed"), having(checks, "failed")) == (
        ["repo_is_readable[acme/api]"],
        ["repo_is_readable[acme/gone]"],
    )


def test_the_remote_box_against_a_real_sshd(hub, sshd):
    assert having(hub.doctor("-k", "test_remote_box"), "passed")
    sshd.rmdir()
    check = hub.doctor("-k", "test_remote_box")["remote_box[127.0.0.1]"]
    assert (check["status"], "correct remote.dir" in check["detail"]) == ("failed", True)


def test_a_link_to_a_missing_file_warns(hub):
    write(hub / APP / "a b.md", "")
    fine = "[a](a%20b.md#top) [a](<a b.md>) [b](https://a.example/x) [c](#c) `[d](d.md)`\n```\n[e](e.md)\n```"
    write(hub / APP / "plan.md", f"{fine}\nSee the [contract](docs/contract.pdf).")
    (found,) = hub.doctor("-k", "links_lead").values()
    assert f"{APP}/plan.md links to docs/contract.pdf" in found["detail"]
    assert found["detail"].count("links to") == 1


def test_a_note_that_was_readable_is_read_again_once_it_changes(hub):
    note = hub / APP / "plan.md"
    for text, status in (("cafe", "passed"), (b"caf\xe9", "failed")):
        write(note, text)
        assert hub.doctor("-k", "notes_are_readable")["notes_are_readable"]["status"] == status
