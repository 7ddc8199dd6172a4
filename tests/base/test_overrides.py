"""A variable that overrides a setting follows that setting's rule."""

import pytest

from hub_checks.base import config
from hub_checks.base.hub import Hub


@pytest.mark.parametrize(
    ("variable", "value", "rule"),
    [
        ("AGENT_REMOTE_HOST", "-oProxyCommand=true", "one word"),
        ("AGENT_REMOTE_PORT", "70000", "a port"),
        ("AGENT_REMOTE_PORT", "ssh", "a port"),
        ("AGENT_STAGING_URL", "file:///etc/passwd", "an http"),
        ("AGENT_OLLAMA_URL", "gpu-box:11434", "an http"),
        ("AGENT_BRIEFING_MODEL", "--help", "one word"),
        ("AGENT_TERMINAL", "xterm", "one of"),
    ],
)
def test_a_bad_override_is_named_and_never_used(hub, monkeypatch, variable, value, rule):
    monkeypatch.setenv(variable, value)
    error = hub.run("work", "hub", "--dry-run", code=2).stderr
    assert (f"{variable} must be {rule}" in error, value in error) == (True, False)
    assert value not in repr(config.load(Hub(str(hub.root))).values)
    hub.run("journal", "hub", "Notes go on.")


def test_a_good_override_is_read_as_the_file_would_be(hub, monkeypatch):
    monkeypatch.setenv("AGENT_REMOTE_PORT", "2222")
    monkeypatch.setenv("AGENT_REMOTE_HOST", " box.example \r")
    remote = config.require(Hub(str(hub.root))).remote
    assert (remote.host, remote.port) == ("box.example", 2222)
