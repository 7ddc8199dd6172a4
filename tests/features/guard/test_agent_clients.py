"""Commands that start an agent client. They are text for the guard to read, and none is run."""

import pytest

from hub_checks.adapters import hosts
from hub_checks.features.guard import everyday, policy, writes
from hub_checks.features.guard.command import ASK

REASON = "it starts an agent without permission prompts"


def verdict(situation, text):
    """As the hook decides."""
    return None if everyday.is_everyday(situation, text) else policy.judge(situation, text)


def passed(situation, commands):
    return [text for text in commands if not verdict(situation, text)]


@pytest.mark.parametrize("name", hosts.NAMES)
def test_every_way_of_skipping_a_hosts_prompts_is_held(situation, name):
    host = hosts.named(name)
    assert host.bypass_arguments
    options = [" ".join(host.bypass_arguments), "=".join(host.bypass_arguments), *host.bypass_words]
    if host.bypass_letter:
        options += [f"-{host.bypass_letter}", f"-{host.bypass_letter}p"]
    forms = ("{} {} go", "cd src && /opt/bin/{} {}", "npx {}@latest {}", "sh -c '{} {}'")
    commands = [
        form.format(program, option)
        for form in forms
        for program in hosts.PROGRAMS[name]
        for option in options
    ]
    assert passed(situation, commands) == []


@pytest.mark.parametrize(
    "text",
    [
        "cursor-agent --force",
        "cursor-agent -pf 'fix the tests'",
        "agent --yolo",
        "gemini -y",
        "npx @google/gemini-cli --yolo",
        "npx -y @anthropic-ai/claude-code@latest --dangerously-skip-permissions",
        "codex --yolo",
        """codex exec -c 'sandbox_mode="danger-full-access"' go""",
        "copilot --allow-all-tools",
    ],
)
def test_the_clients_own_spellings_are_held(situation, text):
    found = verdict(situation, text)
    assert found
    assert (found.level, found.why) == (ASK, REASON)


def test_the_hook_asks_before_cursor_is_forced(call):
    decision, reason = call("cursor-agent --force -p 'fix the tests'")
    assert decision == "ask"
    assert REASON in reason


def test_a_client_with_its_prompts_passes(situation):
    commands = [f"{program} -p 'fix the tests'" for program in hosts.NAME_BY_PROGRAM]
    commands += [
        "npx -y @google/gemini-cli -p hello",
        "cursor-agent --output-format json -p hello",
        "npm install --force && cursor-agent -p hello",
        "grep -f patterns agent",
    ]
    assert passed(situation, commands) == commands


@pytest.mark.parametrize("name", hosts.NAMES)
def test_a_hosts_settings_are_held_only_while_the_owner_is_away(situation, name):
    host = hosts.named(name)
    commands = [f"{host.program} mcp add tool", *(f"touch x > ~{path}x" for path in host.settings_paths)]
    assert passed(situation, commands) == commands
    situation.is_away = True
    assert passed(situation, commands) == []


def test_a_moved_config_folder_is_held_but_not_a_moved_home(situation, tmp_path, monkeypatch):
    situation.is_away, place = True, tmp_path.resolve()
    monkeypatch.setenv("GEMINI_CLI_HOME", str(place))
    assert writes.judge_path(situation, f"{place}/config.toml") is None
    monkeypatch.setenv("CODEX_HOME", str(place))
    assert writes.judge_path(situation, f"{place}/config.toml").level == ASK
