import os
import shutil
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.shell import replace, run

from hub_checks.adapters.system import ssh
from hub_checks.base.config_schema import Remote
from hub_checks.base.errors import UnknownError

PRINT_EACH = ["printf", "%s\\0"]


def remote(hub, *args, **options):
    return run(hub / "bin/remote", *args, **options)


@settings(max_examples=60)
@given(st.lists(st.text(" \n'\"\\$`*~=;#!{},-aé"), min_size=1))
def test_any_words_survive_the_shell(words):
    line = ssh.argv(Remote(host="box", dir="/"), [*PRINT_EACH, *words])[-1]
    for shell in filter(shutil.which, ("sh", "bash", "zsh")):
        assert run(shell, "-c", line).stdout.split("\0")[:-1] == words


def test_arguments_input_and_exit_code_are_passed_on(hub, sshd):
    words = ["a b", "$HOME", "", "--help", "--", "it's; *"]
    assert remote(hub, *PRINT_EACH, *words).stdout.split("\0")[:-1] == words
    result = remote(hub, "--", "sh", "-c", "pwd; cat >&2; exit 42", stdin="from here", code=42)
    assert (result.stdout, result.stderr) == (f"{sshd}\n", "from here")
    assert remote(hub, "printf 'a\\nb\\n' | tail -1; pwd # note").stdout == f"b\n{sshd}\n"


def test_nothing_runs_when_the_directory_is_missing(hub, sshd):
    sshd.rmdir()
    result = remote(hub, "echo one; echo two", code=255)
    assert result.stdout == ""
    assert result.stderr.startswith(f"hub: cannot enter {sshd} on 127.0.0.1; create it")


def test_without_a_host_or_a_command_it_says_what_to_do(hub):
    assert "set remote.host" in remote(hub, "true", code=1).stderr
    assert "give a command" in remote(hub, code=2).stderr
    assert "unrecognized" in remote(hub, "-t", "top", code=2).stderr
    assert "example" in remote(hub, "--help").stdout


def test_a_relative_key_starts_at_the_hub(hub, sshd, opened, tmp_path):
    replace(hub / "hub.yml", f"{tmp_path}/sshd/user", "../sshd/user")
    remote(hub, "true", cwd="/")
    assert ssh.run(opened(), ["pwd"], 20).stdout.decode() == f"{sshd}\n"


def test_overrides_count_unless_they_come_from_another_hubs_session(hub, sshd, tmp_path):
    assert remote(hub, "pwd", env={"AGENT_REMOTE_DIR": tmp_path}).stdout == f"{tmp_path}\n"
    wrong = {"DIR": tmp_path, "USER": "no-such-user", "KEY": "gone", "PORT": "none", "HOST": "not;a;host"}
    overrides = {f"AGENT_REMOTE_{key}": value for key, value in wrong.items()}
    remote(hub, "pwd", env={**overrides, "AGENT_HUB": hub.root}, code=2)
    assert remote(hub, "pwd", env={**overrides, "AGENT_HUB": "/another/hub"}).stdout == f"{sshd}\n"


def test_run_has_a_time_limit_and_stays_in_the_callers_group(opened, sshd, on_path):
    with pytest.raises(UnknownError, match="no answer in 1 s"):
        ssh.run(opened(), ["sleep", "3"], 1)
    (on_path / "ssh").write_text(f"#!{sys.executable}\nimport os; print(os.getpgrp())")
    assert int(ssh.run(opened(), ["true"], 20).stdout) == os.getpgrp()
