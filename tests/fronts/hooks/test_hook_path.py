"""What a common hook loads, and who may use its import tricks: fronts/hooks/hook_path.txt."""

import json
from fnmatch import fnmatchcase

import pytest
from support.hubs import APP, CI
from support.shell import PROJECT, commit, run, script, write

PACKAGE = PROJECT / "hub_checks"
SECTIONS = (PACKAGE / "fronts/hooks/hook_path.txt").read_text().split("\n[", 1)
ON_PATH, ELSEWHERE = (
    [line for line in section.split("\n") if line and line[0] != "#" and line[-1] != "]"]
    for section in SECTIONS
)
SLOW = {"argparse", "dataclasses", "hashlib", "inspect", "pathlib", "subprocess", "typing"}
# A hook that is the first to use a pattern needs `re`.
SLOW_WHEN_WARM = {"collections", "enum", "functools", "json", "re", "shlex"}
SLOW_WHEN_QUIET = SLOW_WHEN_WARM | {"hub_checks.scanner.scan"}
LOADED_BY_SQLITE, STEMMER = {"collections", "functools"}, {"snowballstemmer", "Stemmer"}


def listed(patterns):
    """The modules that the lines name, with their packages."""
    names = [name.split(".") for name, _ in modules() if any(fnmatchcase(name, line) for line in patterns)]
    return {".".join(parts[: count + 1]) for parts in names for count in range(len(parts))}


def modules():
    for path in sorted(PACKAGE.rglob("*.py")):
        yield ".".join(path.relative_to(PACKAGE).with_suffix("").parts).removesuffix(".__init__"), path


def test_only_listed_modules_hold_back_their_imports():
    tricky = [name for name, path in modules() if "\nTYPE_CHECKING = False" in path.read_text()]
    assert set(tricky) - listed(ON_PATH + ELSEWHERE) == set()


def test_every_line_of_the_list_names_a_module():
    names = [name for name, _ in modules()]
    assert [line for line in ON_PATH + ELSEWHERE if not any(fnmatchcase(name, line) for name in names)] == []


def loaded_by(session, event, host="claude", **fields):
    """What a hook answers, and the modules that it imports."""
    hub = session.hub
    python = [hub / ".local/venv/bin/python", "-I", "-S", "-X", "importtime", hub / ".hub/run.py"]
    payload = json.dumps({"session_id": session.name, "cwd": str(hub.root), **fields})
    result = run(*python, "hook", host, event, APP, env=session.env, stdin=payload)
    assert "hook failed" not in result.stdout
    return result.stdout, {line.rpartition("|")[2].strip() for line in result.stderr.splitlines()}


@pytest.mark.long
def test_common_hooks_load_only_listed_modules_and_no_library(hub, tmp_path):
    checkout = hub.add_repo(APP, tmp_path / "infra")
    commit(checkout)
    write(hub / APP / "memory/port.md", "---\ndescription: It is 8080\nrests_on: [ACCESS.md]\n---\n")
    write(hub / APP / "REMINDERS.md", "- 2020-01-01: Renew the certificate\n")
    script(hub / APP / "monitors.d/up.sh", "true")
    hub.run("journal", APP, "Deployed.")
    hub.run("order", "new", APP, "--title", "Port it", "--check", "true", "--why", "Why", "--bounds", "None")
    session, other = hub.session(APP), hub.session(CI, "two")
    session.start()
    other.start()
    other.run("claim", "--why", "Splitting it", checkout / "theirs.py")
    edit = {"tool_name": "Edit", "tool_input": {"file_path": str(checkout / "mine.py")}}
    command = {"tool_name": "Bash", "tool_input": {"command": "git status && npm test 2>&1 | tail"}}
    reading = {"tool_name": "Bash", "tool_input": {"command": "git status 2>&1 | tail"}}
    quiet = [
        ("SessionStart", {"source": "startup"}),
        ("SubagentStart", {"agent_id": "a1", "agent_type": "Explore"}),
        ("UserPromptSubmit", {"prompt": "Yes, fix the build and push it"}),
        ("PreToolUse", reading),
        ("PreToolUse", {**edit, "tool_name": "Read"}),
        ("PermissionRequest", command),
        ("PostToolUse", edit),
        ("Stop", {"stop_hook_active": False}),
        ("UserPromptSubmit", {"host": "codex", "prompt": "go"}),
        ("BeforeAgent", {"host": "gemini", "prompt": "go"}),
    ]
    found = {}
    for number, (event, fields) in enumerate(quiet):
        loaded_by(session, event, **fields)  # What is new is parsed and asked of git once.
        found[f"{number} {event}"] = loaded_by(session, event, **fields)[1]
    assert {hook: slow for hook, loaded in found.items() if (slow := loaded & SLOW_WHEN_QUIET)} == {}
    for fields in (edit, command):
        loaded_by(session, "PreToolUse", **fields)
        found[fields["tool_name"]] = loaded_by(session, "PreToolUse", **fields)[1]
        assert found[fields["tool_name"]] & SLOW_WHEN_QUIET == set()
    parsed = {"tool_name": "Bash", "tool_input": {"command": 'for f in a b; do rm -rf "build/$f"; done'}}
    loaded_by(session, "PreToolUse", **parsed)
    assert loaded_by(session, "PreToolUse", **parsed)[1] & {*SLOW, "re", "json"} == set()

    hub.set_state(CI, open=["flaky runner"])
    news, found["news"] = loaded_by(session, "UserPromptSubmit", prompt="go")
    other.run("send", session.address, "The schema is on main.")
    mail, found["mail"] = loaded_by(session, "PostToolUse", **edit)
    assert ("flaky runner" in news, "schema" in mail) == (True, True)

    hub.set_state(CI, open=["slow runner"])
    commit(checkout)
    brief, found["changed"] = loaded_by(session, "SessionStart", source="startup")
    assert "newer commit" in brief
    assert found["changed"] & SLOW_WHEN_WARM == set()

    write(hub / "journal/2020-01-01.a.md", f"## 09:00 UTC · {APP}\nThe arm64 runner lacks Docker.\n")
    # The first indexes what is new, and compiles the patterns that are then kept.
    for asker in (hub.session(APP, "three"), session):
        recalled, loaded = loaded_by(asker, "UserPromptSubmit", prompt="Port the build to the arm64 runner")
    assert "lacks Docker" in recalled
    assert loaded & SLOW_WHEN_QUIET <= LOADED_BY_SQLITE
    found["recall"] = loaded - STEMMER

    libraries = {path.name.removesuffix(".py") for path in hub.root.glob(".local/venv/lib/*/site-packages/*")}
    on_path = listed(ON_PATH)
    for hook, loaded in found.items():
        own = {name.removeprefix("hub_checks.") for name in loaded if name.startswith("hub_checks.")}
        assert "fronts.hooks.agent_hooks" in own
        assert own - on_path == set(), hook
        assert not loaded & (SLOW | libraries), hook
