import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.hubs import APP
from support.shell import contents, replace, write

from hub_checks.base.config_parser import parse
from hub_checks.base.errors import HubError

START = "format: 1\nid: 0000000000001e10\nname: acme\n"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("privte: []", "hub.yml:4: unknown key privte; did you mean private?"),
        ("agent:\n  modle: opus", "hub.yml:5: unknown key agent.modle; did you mean agent.model?"),
        ("effort: high", "hub.yml:4: unknown key effort; did you mean agent.effort?"),
        ("Staging-URL: x", "did you mean staging_url?"),
        ("agent:\n  effort: extreme", "hub.yml:5: agent.effort must be one of low, medium"),
        ("remote:\n  port: ssh", "hub.yml:5: remote.port must be a port"),
        ("remote:\n  host: -oProxyCommand=x", "hub.yml:5: remote.host must be one word"),
        ("tools: kubectl terraform", "hub.yml:4: tools must be a list"),
        ("bmad: perhaps", "hub.yml:4: bmad must be true or false"),
        ("name: twice", "hub.yml:4: name is set twice"),
        ("agent:\n\tmodel: opus", "hub.yml:5: YAML allows no tab"),
        ("agent:\n  model:opus", "hub.yml:5: agent must hold `key: value` lines"),
        ("agent:\n  command: “claude”", "hub.yml:5: agent.command is in curly quotes"),
        ("env:\n  A;B: x", "hub.yml:5: a key of env must be the name of a variable"),
        ("tools: [a\nbmad: true", "from line 4"),
        ("<<<<<<< ours\nbmad: true\n=======\n>>>>>>> theirs", "conflict markers"),
        ("tools: " + "[" * 5000, "nested too deeply"),
    ],
)
def test_an_error_names_the_line_and_the_fix(text, message):
    with pytest.raises(HubError) as error:
        parse(START + text)
    assert message in str(error.value)


def test_values_are_read_as_people_type_them():
    values = parse(
        START + "sync: {auto: Off}\nbmad: yes\nbriefing:\n  time: 8:00\nprivate: ops/hr\nremote:\n"
        "env:\n  VERSION: 1.10\n  EMPTY:\nagent:\n  model:\xa0opus\n"
    )
    assert (values["sync"]["auto"], values["bmad"], values["briefing"]["time"]) == (False, True, "8:00")
    assert (values["private"], values["env"]) == (["ops/hr"], {"VERSION": "1.10", "EMPTY": ""})
    assert (values["id"], values["agent"]["model"]) == ("0000000000001e10", "opus")


@given(
    st.lists(
        st.sampled_from(
            [
                "agent",
                "env",
                "tools",
                ":",
                ": ",
                "\n",
                "  ",
                "- ",
                "[",
                "]",
                "{",
                "}",
                "&a ",
                "*a",
                "!",
                '"',
                "?",
                "\x01",
                "%",
                "---",
                "x",
            ]
        )
    )
)
def test_any_text_gives_values_or_a_message(pieces):
    try:
        assert parse(START + "".join(pieces))["name"]
    except HubError as error:
        assert str(error).startswith("hub.yml")  # noqa: PT017


def test_a_windows_file_reads_the_same_and_a_change_applies_at_once(hub):
    text = (hub / "hub.yml").read_text().replace('"acme-corp-devops-sre"', "renamed")
    write(hub / "hub.yml", "\ufeff" + text.replace("\n", "\r\n"))
    assert "· renamed ·" in hub.context()
    write(hub / "hub.yml", text.encode("utf-16"))
    assert "hub.yml is not UTF-8" in hub.context()


def test_a_newer_format_is_named_and_nothing_is_written(hub):
    session = hub.session(APP)
    session.start()
    replace(hub / "hub.yml", "format: 1", "format: 2\nunheard_of: true")
    before = contents(hub.root), hub.git("rev-parse", "HEAD")
    for command in (["journal", APP, "x"], ["new", "ops/x"], ["archive", "ci-cd"], ["setup"]):
        assert "format 2, newer than" in hub.run(*command, code=1).stderr
    session.hook("PreCompact")
    assert "format 2, newer than" in session.start()
    assert (contents(hub.root), hub.git("rev-parse", "HEAD")) == before
