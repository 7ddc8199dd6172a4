import os
import pty
import subprocess

import pytest
from support.hubs import Hub
from support.shell import contents, run, script, write

from hub_checks.base import config_parser

WHO = ["--persona", "tech-lead", "--client", "Acme Corp", "--owner", "Robin Example"]


def test_list_shows_each_persona_with_its_folders(template):
    lines = run(template / "scripts/new-hub", "--list").stdout.splitlines()
    assert len(lines) == 13
    assert any(line.startswith("devops-sre") and "ops/ci-cd" in line for line in lines)


@pytest.mark.long
def test_every_option_reaches_the_hub_and_a_failing_doctor_still_exits_zero(template, home, tmp_path):
    options = {
        "name": "acme",
        "folders": "projects/a ops/b",
        "repo": f"infra={home}/code/my infra",
        "code-owner": "acme",
        "remote": "deploy@127.0.0.1:1",
        "remote-key": f"{home}/.ssh/acme",
        "remote-dir": "/srv/app",
        "staging-url": "http://127.0.0.1:1/health",
        "secret": "grafana-token",
        "briefing": "7:30",
        "claude": "claude-acme",
        "claude-config-dir": f"{home}/.claude-acme",
        "model": "opus",
        "effort": "high",
        "agent-model": "haiku",
        "briefing-model": "sonnet",
        "brain-path": "~/docs/*.md",
        "embed-model": "nomic-embed-text",
        "ollama-url": "http://127.0.0.1:2",
        "auto-sync": "off",
    }
    output = run(
        template / "scripts/new-hub", "hub", *WHO, *(f"--{k}={v}" for k, v in options.items()), cwd=tmp_path
    )
    hub = Hub(tmp_path / "hub")
    assert contents(hub / ".hub/hub_checks") == contents(template / "hub_checks")
    values = config_parser.parse((hub / "hub.yml").read_text())
    assert values["remote"] == {
        "host": "127.0.0.1",
        "user": "deploy",
        "port": 1,
        "key": "~/.ssh/acme",
        "dir": "/srv/app",
    }
    agent = ["claude-acme", "~/.claude-acme", "opus", "high", "haiku"]
    assert list(values["agent"].values())[1:6] == agent
    assert [values["brain"][key] for key in ("paths", "meaning", "embed_model", "ollama_url")] == [
        ["~/docs/*.md"],
        "auto",
        "nomic-embed-text",
        "http://127.0.0.1:2",
    ]
    assert (values["briefing"]["time"], values["briefing"]["model"]) == ("7:30", "sonnet")
    assert (values["sync"]["auto"], values["secrets"], values["code"]["owner"]) == (
        False,
        ["grafana-token"],
        "acme",
    )
    assert "| infra | `~/code/my infra` |" in (hub / "projects/a/ACCESS.md").read_text()
    assert "infra" not in (hub / "ops/b/ACCESS.md").read_text()
    assert hub.git("grep", "-lF", home, code=1) == ""
    assert "FAIL Staging answers" in output.stdout
    assert "gh repo create acme --private" in output.stdout


@pytest.mark.parametrize(
    ("args", "message"),
    [
        (WHO[:4], "missing --owner"),
        ([*WHO, "--persona", "wizard"], "no persona wizard; choose from data-engineer"),
        ([*WHO, "--briefing", "noon"], "briefing: Write HH:MM"),
    ],
)
def test_a_usage_error_leaves_nothing_behind(template, home, tmp_path, args, message):
    error = run(template / "scripts/new-hub", tmp_path / "hub", *args, code=2).stderr
    assert message in error
    assert "Traceback" not in error
    assert not (tmp_path / "hub").exists()


def test_a_folder_in_use_is_refused(template, tmp_path):
    write(tmp_path / "mine.md", "Mine.")
    assert "not empty" in run(template / "scripts/new-hub", tmp_path, *WHO, code=1).stderr
    assert os.listdir(tmp_path) == ["mine.md"]


@pytest.mark.parametrize("answer", ["y", ""])
@pytest.mark.long
def test_on_a_terminal_it_offers_a_private_remote(template, home, on_path, tmp_path, answer):
    script(on_path / "gh", f'[ "$1" = api ] && echo robin || echo "$@" > {tmp_path}/asked')
    terminal, inside = pty.openpty()
    os.write(terminal, f"{answer}\n".encode())
    argv = [template / "scripts/new-hub", tmp_path / "hub", *WHO]
    output = subprocess.run(
        argv, stdin=inside, capture_output=True, text=True, check=True, timeout=300
    ).stdout
    os.close(terminal)
    os.close(inside)
    assert "Create the private repo robin/acme-corp-tech-lead" in output
    asked = (tmp_path / "asked").read_text() if (tmp_path / "asked").exists() else ""
    assert asked.startswith("repo create acme-corp-tech-lead --private") == bool(answer)
