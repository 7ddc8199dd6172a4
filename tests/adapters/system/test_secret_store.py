import json
import os
import signal
import sys
import time

import pytest
from support.keyring import private_bus
from support.secrets import token
from support.shell import contents, run, script, wait_for, write

from hub_checks.adapters.keyring import secret_errors, secret_store
from hub_checks.adapters.system import session_bus
from hub_checks.adapters.system.workers import system_keyring
from hub_checks.flows.importing import hub_conf

VALUE = token()
PLAIN_TEXT_BACKEND = """
from keyring.backend import KeyringBackend
class Keyring(KeyringBackend):
    priority = 10
    def get_password(self, service, name): return open({path!r}).read()
    def set_password(self, service, name, value): open({path!r}, "w").write(value)
"""


def secret(hub, *args, **options):
    return run(hub / "bin/secret", *args, **options)


@pytest.mark.long
def test_a_secret_is_set_read_listed_and_forgotten(hub, keyring, home):
    assert "bin/secret --set api" in secret(hub, "--has", "api", code=1).stderr
    secret(hub, "--set", "api", stdin=f"{VALUE}\n")
    secret(hub, "--set", "pem", stdin=" é\nsecond line\n")
    assert secret(hub, "--has", "api").stdout == ""
    assert run("sh", "-c", 'printf %s "$("$0" pem)"', hub / "bin/secret").stdout == " é\nsecond line"
    assert secret(hub, "--list").stdout == "api\npem\n"
    assert not any(VALUE.encode() in data for data in contents(home.parent).values())
    assert secret(hub, "--forget", "api").stdout == "Forgot api.\n"
    assert secret(hub, "--forget", "api").stdout == "api was not set.\n"
    assert json.loads(secret(hub, "--list", "--json").stdout) == ["pem"]
    assert json.loads(secret(hub, "--has", "api", "--json", code=1).stdout)["is_set"] is False


def test_the_service_is_the_hubs_own_unless_overridden(hub, keyring):
    shared = {"AGENT_KEYCHAIN_SERVICE": "shared"}
    secret(hub, "--set", "api", stdin="shared value", env=shared)
    secret(hub, "--set", "api", stdin="own value")
    assert secret(hub, "api", env={**shared, "AGENT_HUB": hub.root}).stdout == "shared value\n"
    assert secret(hub, "api", env={**shared, "AGENT_HUB": "/another/hub"}).stdout == "own value\n"
    hub.configure(id="0123456789abcdef")
    secret(hub, "--has", "api", code=1)


def test_a_forked_child_under_cron_finds_the_users_bus(keyring, opened, monkeypatch):
    secret_store.store(opened(), "api", VALUE)
    monkeypatch.delenv(session_bus.ADDRESS)
    code = "import os, sys\nfrom hub_checks.base.hub import Hub\n"
    code += "from hub_checks.adapters.keyring import secret_store\n"
    code += "os.wait() if os.fork() else print(secret_store.get(Hub(sys.argv[1]), 'api'))"
    assert run(sys.executable, "-c", code, opened().root, cwd=opened().path(".hub")).stdout == f"{VALUE}\n"
    monkeypatch.delenv("XDG_RUNTIME_DIR")
    usual = f"/run/user/{os.getuid()}/bus"
    with monkeypatch.context() as patch:
        patch.setattr(os.path, "exists", usual.__eq__)
        assert session_bus.environment()[session_bus.ADDRESS] == f"unix:path={usual}"


@pytest.mark.skipif(sys.platform == "darwin", reason="it would reach the user's Keychain")
def test_each_missing_part_is_named(hub, opened, monkeypatch):
    for address in (None, f"unix:path={hub.root.parent}/gone"):
        result = secret(hub, "--has", "api", env={session_bus.ADDRESS: address}, code=3)
        assert ("no D-Bus session" in result.stderr, result.stderr.count("\n")) == (True, 1)
    with private_bus(monkeypatch), pytest.raises(secret_errors.NoKeyring, match=r"keyring\.command"):
        secret_store.has(opened(), "api")


@pytest.mark.long(but_first=True)
@pytest.mark.parametrize("is_attended", [False, True])
def test_a_locked_keyring_is_not_taken_for_a_missing_secret(keyring, opened, monkeypatch, is_attended):
    secret_store.store(opened(), "api", VALUE)
    keyring.lock()
    monkeypatch.setattr(secret_store, "_is_attended", lambda: is_attended)
    with pytest.raises(secret_errors.Locked, match="is locked; unlock it"):
        secret_store.get(opened(), "api")


def test_a_keyring_that_never_answers_meets_the_time_limit(keyring, opened, monkeypatch):
    monkeypatch.setattr(secret_store, "_seconds", lambda: 1)
    keyring.daemon.send_signal(signal.SIGSTOP)
    started = time.monotonic()
    with pytest.raises(secret_errors.Locked, match="no answer"):
        secret_store.get(opened(), "api")
    assert time.monotonic() - started < 5


def test_the_null_backend_is_named_and_a_plain_text_one_is_never_used(hub, keyring, home):
    null = {"PYTHON_KEYRING_BACKEND": "keyring.backends.null.Keyring"}
    assert "null backend" in secret(hub, "--set", "api", stdin=VALUE, env=null, code=3).stderr
    write(home / "backends/plain.py", PLAIN_TEXT_BACKEND.format(path=str(home / "plain.txt")))
    choice = "[backend]\ndefault-keyring=plain.Keyring\nkeyring-path=~/backends\n"
    write(home / ".config/python_keyring/keyringrc.cfg", choice)
    no_bus = {session_bus.ADDRESS: None, "XDG_RUNTIME_DIR": home}
    secret(hub, "--set", "api", stdin=VALUE, env=no_bus, code=3)
    secret(hub, "--set", "api", stdin=VALUE)
    assert not (home / "plain.txt").exists()


def test_a_write_that_is_dropped_is_noticed():
    with pytest.raises(system_keyring.Problem, match="not-kept"):
        system_keyring.ACTIONS["store"](system_keyring.null.Keyring(), "service", "api", VALUE)


def test_the_prompt_hides_what_is_typed(hub, keyring, tmux):
    def screen():
        return tmux("capture-pane", "-p", "-J")

    run(
        "tmux",
        "new-session",
        "-d",
        "-c",
        hub.root,
        "bin/secret --set api; bin/secret api; echo end; sleep 60",
    )
    wait_for(lambda: "Value for api" in screen())
    tmux("send-keys", VALUE, "Enter")
    wait_for(lambda: "\nend" in screen())
    assert ("Stored api" in screen(), "| cat" in screen(), VALUE in screen()) == (True, True, False)
    assert secret(hub, "api").stdout == f"{VALUE}\n"


def test_bad_input_is_refused_without_being_shown(hub, keyring):
    for words in (
        ["--set", "api", VALUE],
        ["--set", f"api={VALUE}"],
        [f"--set={VALUE}"],
        ["--set", "api", f"--value={VALUE}"],
        ["--list", VALUE],
        [VALUE],
        ["run", f"TOKEN={VALUE}", "--", "true"],
        ["run", "api=TOKEN", VALUE],
    ):
        result = secret(hub, *words, code=2)
        assert (VALUE in result.stdout + result.stderr, result.stderr.count("\n")) == (False, 1)
    for value, cause in (("\n", "empty"), ("x" * 64_001, "64 KB"), ("a\0b", "UTF-8"), ("\udcff", "UTF-8")):
        assert cause in secret(hub, "--set", "api", stdin=value, code=1).stderr
    assert secret(hub, "--list").stdout == ""


def test_a_command_supplies_the_values_and_the_doctor_reads_them(hub, vault):
    vault("api", VALUE), vault("phone", "")
    hub.configure(secrets=["api", "gone"], notify__apprise=["phone"])
    assert secret(hub, "api").stdout == f"{VALUE}\n"
    assert [secret(hub, "--has", name, code=None).returncode for name in ("api", "phone", "gone")] == [
        0,
        1,
        3,
    ]
    assert "with that program" in secret(hub, "--set", "api", stdin="new", code=1).stderr
    checks = hub.doctor("-k", "secret_is_readable")
    assert [check["status"] for check in checks.values()] == ["passed", "failed", "failed"]
    assert "printed nothing" in checks["secret_is_readable[phone]"]["detail"]
    assert VALUE not in str(checks)


def test_a_failed_command_is_explained_without_its_output(hub, opened, home, monkeypatch):
    script(home / "noisy", f"echo {VALUE}; echo {VALUE} >&2; exit 4")
    script(home / "slow", f"echo {VALUE}; sleep 30")
    monkeypatch.setattr(secret_store, "_seconds", lambda: 1)
    for command, cause in {
        "~/noisy {name}": "exit code 4",
        "~/slow {name}": "no answer",
        "no-such-program {name}": "cannot run",
        "echo '{name}": "open quote",
        "echo same": "has no",
    }.items():
        hub.configure(keyring__command=command)
        with pytest.raises(secret_errors.CommandFailed, match=cause) as caught:
            secret_store.get(opened(), "api")
        assert VALUE not in str(caught.value)
    hub.configure(keyring__command="echo {name} $HOME; *")
    assert secret_store.get(opened(), "api") == "api $HOME; *"


def test_an_imported_hub_keeps_its_keychain_service_only_on_macos(monkeypatch):
    variables = {"HUB_NAME": "old", "HUB_SECRETS": "api"}
    monkeypatch.setattr(sys, "platform", "darwin")
    assert hub_conf.settings(variables)[0]["keyring.service"] == "old"
    assert hub_conf.settings({**variables, "HUB_KEYCHAIN_SERVICE": "own"})[0]["keyring.service"] == "own"
    monkeypatch.setattr(sys, "platform", "linux")
    changes, notes = hub_conf.settings(variables)
    assert ("keyring.service" in changes, "bin/secret --set" in notes[0]) == (False, True)
