import json
import shlex
import sys

import pytest
from support.hubs import APP, CI, Hub, copier_copy
from support.shell import contents, git, new_repo, run, script, wait_for, write

from hub_checks.adapters.system import terminal

RECORDER = (
    "import json, os, sys; "
    "json.dump({'argv': sys.argv[1:], 'cwd': os.getcwd(), 'env': dict(os.environ)}, "
    "open(os.environ['HOME'] + '/part', 'w')); "
    "os.rename(os.environ['HOME'] + '/part', os.environ['HOME'] + '/launch')"
)


@pytest.fixture
def launched(on_path, home):
    """Stands in for the client, and gives what it was last started with."""
    script(on_path / "claude", shlex.join(["exec", sys.executable, "-c", RECORDER]) + ' "$@"')

    def read():
        wait_for((home / "launch").exists)
        launch = json.loads((home / "launch").read_text())
        (home / "launch").unlink()
        return launch

    return read


def dry(hub, *args, **options):
    return json.loads(hub.run("work", "--dry-run", "--json", *args, **options).stdout)


def option(argv, name):
    return argv[argv.index(name) + 1]


def publish(home, name):
    return new_repo(home / "forge" / f"{name}.git")


def test_the_first_row_is_the_default_and_others_answer_to_their_names(hub, home):
    hub.set_repos(APP, ("acme/api", ""), ("acme/web", ""), ("other/web", ""), ("tools", ""))
    hub.configure(code__owner="acme")
    for args, wanted in [
        ([], "acme/api"),
        (["other/web"], "other/web"),
        (["acme/tools"], "acme/tools"),
        (["API"], "acme/api"),
    ]:
        assert dry(hub, APP, *args)["directory"].endswith(f"/{wanted}")
    assert "acme/web or other/web" in hub.run("work", APP, "web", code=2).stderr
    assert "no repo nope" in hub.run("work", APP, "nope", code=2).stderr
    assert not (home / "Project").exists()


def test_without_a_repo_it_works_in_the_folder(hub):
    assert dry(hub, APP)["directory"] == str(hub / APP)
    assert hub.run("work", "hub", env={"WORK_DRY": "1"}).stdout.startswith(f"cd '{hub.root}' && ")


@pytest.mark.parametrize(
    ("row", "message"),
    [
        (("infra", ""), "infra has no owner"),
        (("acme/infra", f"checkout owned by {CI}"), f"run: bin/work {CI}"),
        (("--upload-pack=x/y", ""), "neither OWNER/NAME nor a git URL"),
        (("acme/missing", ""), "could not clone"),
        (("acme/infra", "memory"), "is not a git checkout"),
    ],
)
def test_a_row_that_cannot_be_used_says_why(hub, launched, row, message):
    hub.set_repos(APP, row)
    assert message in hub.run("work", APP, "--here", code=1).stderr


def test_a_missing_checkout_is_cloned_once_and_then_watched(hub, home, launched):
    publish(home, "acme/infra")
    hub.set_repos(APP, ("acme/infra", "~/on/another/machine"))
    before = contents(hub.root)
    assert "Cloning" in hub.run("work", APP, "--here").stderr
    directory = launched()["cwd"]
    assert directory.startswith(str(home / "Project/acme-corp-devops-sre-"))
    assert "Cloning" not in hub.run("work", APP, "--here").stderr
    assert contents(hub.root) == before
    git(directory, "commit", "--allow-empty", "-m", "Work")
    assert "may be stale" in hub.context()


@pytest.mark.parametrize(
    ("remote", "is_accepted"),
    [
        ("https://github.com/Acme/Infra", True),
        ("ssh://git@github.com:22/acme/infra.git", True),
        ("github-work:acme/infra.git", True),
        ("git@github.com:globex/infra.git", False),
        ("https://robin:" + "hunter" + "@github.com/acme/infra-old.git", False),
    ],
)
def test_a_checkout_of_another_repo_is_refused(hub, tmp_path, remote, is_accepted):
    hub.set_repos(APP, ("acme/infra", new_repo(tmp_path / "infra", remote)))
    result = hub.run("work", APP, "--dry-run", code=0 if is_accepted else 1)
    assert "hunter" not in result.stderr
    assert (hub.doctor()["checkouts_match"]["status"] == "passed") == is_accepted


def test_options_and_specialists_reach_the_client(hub, launched, on_path):
    agents = hub / APP / ".claude/agents"
    write(
        agents / "a.md",
        "---\r\nname: reviewer\r\ndescription: Reviews\r\ntools: Read, Grep\r\n---\r\nReview.",
    )
    write(agents / "tester.md", "---\ndescription: >\n  Writes\n  tests\n---\nTest.")
    script(on_path / "my wrapper", 'exec claude --wrapped "$@"')
    choices = ["--agent-model", "reviewer=opus", "--agent-model", "haiku", "--agent-effort", "tester=low"]
    options = ["--claude", on_path / "my wrapper", "--effort", "max", "--prompt=--go $(id)"]
    hub.run("work", APP, "--here", *choices, *options, "--", "--allowedTools", "Read")
    argv = launched()["argv"]
    assert json.loads(option(argv, "--agents")) == {
        "reviewer": {
            "description": "Reviews",
            "prompt": "Review.",
            "model": "opus",
            "tools": ["Read", "Grep"],
        },
        "tester": {"description": "Writes tests", "prompt": "Test.", "model": "haiku", "effort": "low"},
    }
    assert [option(argv, name) for name in ("--model", "--effort", "--remote-control")] == [
        "sonnet",
        "max",
        "app",
    ]
    assert (argv[0], argv[-4:]) == ("--wrapped", ["--allowedTools", "Read", "--", "--go $(id)"])
    assert "--remote-control" not in dry(hub, APP, "--no-remote")["argv"]
    assert "no specialist agent nobody" in hub.run("work", APP, "--agent-model", "nobody=x", code=2).stderr
    assert "has no specialist agents" in hub.run("work", CI, "--agent-model", "opus", code=2).stderr


def test_a_missing_client_is_named_before_anything_is_cloned(hub, home):
    hub.set_repos(APP, ("acme/infra", ""))
    assert "nowhere is not installed" in hub.run("work", APP, env={"AGENT_CLAUDE": "nowhere"}, code=1).stderr
    assert not (home / "Project").exists()


def test_cloning_as_another_gh_account_is_refused(hub, launched, on_path):
    script(on_path / "gh", 'basename "$GH_CONFIG_DIR$GH_TOKEN"')
    hub.set_repos(APP, ("acme/infra", ""))
    hub.configure(identity__gh_account="robin-acme", identity__gh_config_dir="~/gh/robin-globex")
    error = hub.run("work", APP, "--here", env={"GH_TOKEN": "inherited"}, code=1).stderr
    assert "signed in as robin-globex, not robin-acme" in error


def test_it_opens_a_linux_terminal(hub, launched, on_path):
    script(on_path / "x-terminal-emulator", '[ "$1" = -e ] && shift && exec "$@"')
    hub.run("work", APP, "--prompt", 'it\'s; "quoted"', env={"DISPLAY": ":99"})
    assert launched()["argv"][-1] == 'it\'s; "quoted"'
    script(on_path / "x-terminal-emulator", "exit 1")
    assert "could not open a window" in hub.run("work", APP, env={"DISPLAY": ":99"}, code=1).stderr


@pytest.mark.long(but_first=True)
@pytest.mark.parametrize("kind", terminal.APPLESCRIPT)
def test_applescript_gets_the_command_as_an_argument(hub, launched, on_path, kind):
    script(on_path / "osascript", 'case $2 in *"the hub"*) exit 1 ;; esac; exec sh -c "$3"')
    hub.run("work", APP, env={"AGENT_TERMINAL": kind})
    assert launched()["cwd"] == str(hub / APP)


@pytest.mark.long
def test_two_hubs_of_one_name_share_nothing_even_when_nested(hub, template, home, tmp_path, launched, tmux):
    copier_copy(template, tmp_path / "second/the hub", folders=[APP, CI])
    second = Hub(tmp_path / "second/the hub").borrow_venv(hub)
    second.run("setup")
    for each, owner in ((hub, "acme"), (second, "globex")):
        publish(home, f"{owner}/infra")
        each.set_repos(APP, ("infra", ""))
        each.configure(code__owner=owner)
    hub.configure(
        identity__git_email="robin@acme.example",
        agent__config_dir="~/.claude-acme",
        env={"AWS_PROFILE": "acme"},
    )
    hub.run("work", APP, "--here")
    first = launched()
    assert first["env"]["AWS_PROFILE"] == "acme"
    inside = {
        **first["env"],
        "AGENT_CODE_OWNER": "acme",
        "CLAUDECODE": "1",
        "CLAUDE_PROJECT_DIR": first["cwd"],
    }
    first_before = contents(hub.root)

    run("tmux", "new-session", "-d", env=inside)
    for how in (["--here"], []):
        second.run("work", APP, *how, env=inside, cwd=first["cwd"])
        nested = launched()
        assert git(nested["cwd"], "config", "remote.origin.url").endswith("globex/infra.git")
        assert nested["cwd"].split("/")[-3] != first["cwd"].split("/")[-3]
        assert (
            nested["env"]
            .keys()
            .isdisjoint({"AWS_PROFILE", "GIT_AUTHOR_EMAIL", "CLAUDE_CONFIG_DIR", "CLAUDECODE"})
        )
        assert not [value for value in [*nested["argv"], *nested["env"].values()] if str(hub.root) in value]

    session = second.session()
    session.env = {**inside, **session.env, "CLAUDE_ENV_FILE": tmp_path / "env"}
    session.start()
    assert (
        run("sh", "-c", f'. {tmp_path}/env; echo "$AWS_PROFILE$GIT_AUTHOR_EMAIL"', env=inside).stdout == "\n"
    )
    second.run("journal", APP, "For globex.", env=inside, cwd=hub.root)
    session.end()
    assert second.git("log", "-1", "--format=%s by %ae") == "Session notes for the hub by author@example.com"
    assert contents(hub.root) == first_before


def test_what_one_hubs_wrapper_sets_does_not_reach_another_hub(hub, launched, on_path, tmp_path):
    second = hub.copy_to(tmp_path / "second")
    script(
        on_path / "claude-acme",
        'export CLAUDE_CONFIG_DIR=~/.acme PATH="$PATH:/x"\nAPI_URL=acme exec claude "$@"',
    )
    hub.run("work", "hub", "--here", "--claude", "claude-acme")
    second.run("work", "hub", "--here", env=launched()["env"])
    assert launched()["env"].keys() & {"CLAUDE_CONFIG_DIR", "API_URL", "PATH"} == {"PATH"}


def test_each_host_gets_its_own_flags_and_none_of_claudes_settings(hub, home):
    hub.configure(agent__host="codex", agent__effort="max", hosts={"codex": "my-codex -p acme"})
    argv = dry(hub, APP)["argv"]
    assert argv[:4] == ["my-codex", "-p", "acme", "--no-daemon"]
    assert not {"--model", 'model_reasoning_effort="max"'} & set(argv)
    for host, ending in [
        ("codex", ["--", "-go"]),
        ("gemini", ["--model=m", "--prompt-interactive=-go"]),
        ("copilot", ["m", "--interactive=-go"]),
        ("cursor", ["--", "-go"]),
    ]:
        assert dry(hub, APP, "--host", host, "--model", "m", "--prompt=-go")["argv"][-2:] == ending
    assert not (home / ".codex").exists()
    for args, message in [
        (["--host", "gemini", "--effort", "low"], "no option for the effort"),
        (["--agent-model", "opus"], "for Claude Code"),
        (["--host", "cat", "--model", "m"], "plain preset"),
        (["--host", "cat", "--prompt", "go"], "no place for a prompt"),
    ]:
        assert message in hub.run("work", APP, *args, code=2).stderr
    assert "any program on PATH" in hub.run("work", APP, "--host", "codx", code=1).stderr


def test_another_host_opens_in_a_window_without_any_clients_session(hub, launched, on_path):
    (on_path / "gemini").symlink_to(on_path / "claude")
    script(on_path / "x-terminal-emulator", 'shift; exec "$@"')
    inherited = {"CLAUDECODE": "1", "CODEX_SESSION_ID": "a", "COPILOT_CLI": "1", "GEMINI_CLI": "1"}
    for is_first in (True, False):
        result = hub.run("work", APP, "--host", "gemini", env={"DISPLAY": ":99", **inherited})
        assert ("Gemini CLI is connected" in result.stderr) == is_first
        env = launched()["env"]
        assert (env["AGENT_HOST"], env.keys() & inherited.keys()) == ("gemini", set())


def test_a_plain_preset_is_briefed_listed_and_written_up(hub, on_path, tmp_path):
    hub.add_repo(APP, tmp_path / "infra")
    body = 'cat "${1#--read=}"; echo "[$2]"; "$AGENT_HUB/bin/hub" who; git commit --allow-empty -m Plainly'
    script(on_path / "plain-agent", body)
    hub.configure(hosts={"plain": "plain-agent --read={brief} {prompt}"})
    output = hub.run("work", APP, "--here", "--host", "plain", "--prompt", "$(id) {brief}").stdout
    assert all(words in output for words in ("Done means verified", f"# Brief for {APP}", "[$(id) {brief}]"))
    assert f"(you)  {APP}" in output
    assert "plain-" not in hub.run("who").stdout
    hub.run("finish")
    assert "Plainly" in hub.journal()


def test_continue_opens_a_window_in_the_same_worktree_with_the_task_on_no_command_line(
    hub, launched, on_path, tmp_path
):
    git(hub.add_repo(APP, tmp_path / "infra"), "worktree", "add", "-b", "side", tree := tmp_path / "side")
    earlier = hub.session(APP)
    earlier.env["CLAUDE_PROJECT_DIR"] = tree
    earlier.start()
    earlier.prompt("Renew the staging certificate")
    assert "no session nobody" in hub.run("work", APP, "--continue", "nobody", code=1).stderr
    assert dry(hub, APP, "--continue")["directory"] == str(tree)
    assert not (hub / ".git/hub/handoffs").exists()
    script(on_path / "x-terminal-emulator", 'shift; exec "$@"')
    hub.run("work", APP, "--continue", earlier.address, env={"DISPLAY": ":99"})
    launch = launched()
    assert (launch["cwd"], "staging" in json.dumps(launch)) == (str(tree), False)
    (page,) = hub.root.glob(".git/hub/handoffs/*.md")
    assert launch["argv"][-1].endswith(str(page))
    assert "Renew the staging certificate" in page.read_text()
    assert "Renew the staging certificate" in hub.session(APP, "two").start(env=launch["env"])


def test_a_preset_line_for_a_client_that_is_a_host_is_refused(hub, on_path):
    script(on_path / "opencode", "true")
    hub.configure(hosts={"opencode": "opencode --prompt {prompt}"})
    assert (
        "take {brief} and {prompt} out"
        in hub.run("work", APP, "--host", "opencode", "--dry-run", code=2).stderr
    )
