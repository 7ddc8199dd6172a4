import json
import shutil
import sys

import pytest
from support.hubs import APP, CI
from support.pane import Pane
from support.shell import PROJECT, run, script, write

STARTS = {
    "bash": (["bash", "--norc"], 'eval "$(bin/hub completion bash)"'),
    "zsh": (["zsh", "-f"], 'autoload compinit; compinit -uD; eval "$(bin/hub completion zsh)"'),
    "fish": (["fish", "--no-config"], "bin/hub completion fish | source"),
}


@pytest.mark.long
def test_candidates_come_from_the_parsers_and_the_hub(hub, tmp_path):
    def after(*words, **options):
        lines = hub.run("complete", *words, **options).stdout.splitlines()
        return [line.partition("\t")[0] for line in lines]

    hub.add_repo(APP, tmp_path / "infra")
    hub.configure(private=[CI], hosts={"aider": "aider"})
    terms = ["--title=Page it", "--why=Slow", "--check=true", "--bounds=None", "--json"]
    order = json.loads(hub.run("order", "new", APP, *terms).stdout)["id"]
    assert after("app") == ["approvals", "approve"]
    assert after("order", "re") == ["release", "receipt", "review"]
    assert after("order", "show", "") == after("team", "add", "worker", "--order", "") == [order]
    assert after("order", "receipt", order, "--status", "") == ["pass", "fail", "blocked"]
    assert after("work", "--model", "opus", "--here", "") == [APP, CI]
    assert after("context", "", env={"AGENT_HUB": hub.root, "AGENT_FOLDER": APP}) == [APP]
    assert after("work", APP, "--host=a") == ["--host=aider"]
    assert after("connect", "codex", "c") == ["claude", "codex", "copilot", "cursor"]
    assert after("update", "--a") == ["--all"]
    assert after("team", "k") == after("scan", "") == after("nope", "") == after("work", "--", "") == []


def test_the_installed_command_asks_only_a_hub_that_is_set_up(hub, tmp_path):
    write(tmp_path / "theirs/.hub/run.py", "")
    script(tmp_path / "theirs/bin/hub", "echo ran")
    code = "from hub_checks.fronts.cli.installed import main; main()"
    for place, expected in ((hub.root, "state status"), (tmp_path / "theirs", "status")):
        found = run(sys.executable, "-c", code, "complete", "stat", cwd=place, env={"PYTHONPATH": PROJECT})
        assert sorted(line.split()[0] for line in found.stdout.splitlines()) == expected.split()


@pytest.mark.long(but_first=True)
@pytest.mark.parametrize("shell", STARTS)
def test_tab_completes_in_a_real_shell(hub, tmux, shell):
    if not shutil.which(shell):
        pytest.skip(f"{shell} is not installed")
    write(hub / "some-file.txt", "")
    script(hub / "theirs/bin/hub", "touch ran")
    script(hub / "theirs/bin/setup", "touch ran")
    argv, load = STARTS[shell]
    pane = Pane.start(tmux, hub.root, *argv)
    pane.press(f"{load}; echo $HOME/ready", "Enter")
    pane.wait_for("home/ready")
    for typed, completed in {
        "bin/hub order veri": "bin/hub order verify",
        "./bin/context proj": f"./bin/context {APP}",
        "bin/work ops/ci-cd --host=gem": "--host=gemini",
        "bin/hub scan some-": "scan some-file.txt",
        "cd theirs\rbin/setup bi": "bin/setup bin/",
    }.items():
        pane.press("C-u", typed, "Tab")
        pane.wait_for(completed)
    assert not (hub / "theirs/ran").exists()
