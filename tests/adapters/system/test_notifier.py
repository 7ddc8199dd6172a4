import json
import sys
import time

import apprise
import pytest
from support.keyring import private_bus
from support.notifications import desktop_service, web_hook
from support.secrets import token
from support.shell import contents, script, write

from hub_checks.adapters.notify import notifier, outbox
from hub_checks.adapters.system.workers import apprise_sender
from hub_checks.model import alerts

KEY = "k" + token(2)[-20:].lower()
LOUD = "<!channel> @everyone <@123> <b>bold</b> **bold** [a](https://example.com/a_b) 3 < 4 a@example.com"


@pytest.fixture
def desktop(monkeypatch):
    with desktop_service(monkeypatch) as shown:
        yield shown


@pytest.fixture
def server():
    with web_hook() as started:
        yield started


@pytest.fixture
def phone(hub, vault, server):
    vault("phone", f"json://{server.address}/{KEY}")
    hub.configure(notify__apprise=["phone"], notify__desktop=False)
    return server


def messages(phone):
    return [each["message"].splitlines()[0] for each in phone.received]


def notices(opened):
    return [alert.text for alert in alerts.recorded(opened(), "notify") if alert.is_notice]


def test_on_the_desktop_text_stays_text_even_under_cron(opened, desktop, monkeypatch):
    monkeypatch.delenv("DBUS_SESSION_BUS_ADDRESS")
    monkeypatch.delenv("LANG")
    notifier.notify(opened(), "--help <i>\\n", "-u C:\\new\\0 <b>é & 日本</b>\n\0")
    notifier.notify(opened(), f"Key {token()}", f"{'x ' * 490}{token()} and more" + " y" * 500_000)
    assert desktop[0] == ("--help <i>\\n", "-u C:\\new\\0 &lt;b&gt;é &amp; 日本&lt;/b&gt;\n\\x00")
    assert (token()[:8] in str(desktop[1]), len(desktop[1][1])) == (False, notifier.MAX_TEXT)


def test_on_macos_the_text_is_an_argument_of_a_fixed_script(opened, on_path, monkeypatch):
    script(on_path / "osascript", f'printf "%s\\0" "$@" > {on_path}/arguments')
    monkeypatch.setattr(sys, "platform", "darwin")
    notifier.notify(opened(), "-e", '" & (do shell script "id") & "')
    words = (on_path / "arguments").read_text().split("\0")
    assert words[2:] == ["--", "-e", '" & (do shell script "id") & "', ""]


@pytest.mark.skipif(sys.platform == "darwin", reason="macOS always has a desktop")
def test_no_desktop_is_no_error(hub, monkeypatch):
    assert hub.run("notify", "Hello").stdout == "desktop: skipped: there is no desktop session\n"
    gone = {"DBUS_SESSION_BUS_ADDRESS": f"unix:path={hub.root.parent}/gone"}
    assert "desktop: skipped" in hub.run("notify", "Hello", env=gone).stdout
    with private_bus(monkeypatch):
        assert "desktop: skipped" in hub.run("notify", "Hello").stdout


def test_the_command_reports_each_channel_and_shows_no_url(hub, phone, vault, desktop):
    vault("typo", f"nonsense://{KEY}")
    hub.configure(notify__apprise=["phone", "typo", "gone"], notify__desktop=True)
    result = hub.run("notify", "--json", "--title", "Test", "--", "-1", "left", code=1)
    assert [row["status"] for row in json.loads(result.stdout)] == ["sent", "sent", "failed", "failed"]
    assert (desktop, messages(phone)) == ([("Test", "-1 left")], ["-1 left"])
    assert ("does not accept the URL" in result.stdout, KEY in result.stdout + result.stderr) == (True, False)


def test_quiet_is_quiet(hub, opened, phone, desktop, monkeypatch):
    hub.configure(notify__desktop=True)
    monkeypatch.setenv("MONITOR_QUIET", "1")
    notifier.notify(opened(), "Title", "Text")
    assert (desktop, phone.attempts, notices(opened)) == ([], 0, [])


def test_a_failed_delivery_is_raised_kept_and_sent_once(hub, opened, phone):
    phone.status = 503
    notifier.notify(opened(), "Title", "first")
    notifier.notify(opened(), "Title", f"second {token()}")
    assert phone.attempts == 1
    notifier.deliver_pending(opened())
    assert "have not reached phone (2 waiting): the service answered 503" in hub.context("--all")
    kept = b"".join([*contents(hub / ".git/hub").values(), *contents(hub / ".local/logs").values()])
    assert (KEY.encode() in kept, token().encode() in kept) == (False, False)
    phone.status = 200
    notifier.deliver_pending(opened())
    notifier.deliver_pending(opened())
    assert ([text.split()[0] for text in messages(phone)], notices(opened)) == (["first", "second"], [])
    assert "delayed since" in phone.received[0]["message"]


def test_what_waits_is_bounded_and_what_is_dropped_is_counted(opened, phone, monkeypatch):
    monkeypatch.setattr(outbox, "MOST_WAITING", 2)
    phone.status = 500
    for text in "abc":
        notifier.notify(opened(), "Title", text)
    assert "(2 waiting, 1 dropped)" in notices(opened)[0]
    monkeypatch.setattr(outbox, "MOST_SECONDS", 0)
    phone.status = 200
    notifier.deliver_pending(opened())
    assert (messages(phone), notices(opened)) == (["3 older notification(s) never reached you."], [])


def test_a_silent_service_meets_the_time_limit_and_a_removed_channel_is_forgotten(
    hub, opened, phone, monkeypatch
):
    monkeypatch.setattr(notifier, "SEND_SECONDS", 1)
    phone.status, started = None, time.monotonic()
    notifier.notify(opened(), "Title", "Text")
    assert (time.monotonic() - started < 5, "no answer in time" in notices(opened)[0]) == (True, True)
    hub.configure(notify__apprise=[])
    notifier.deliver_pending(opened())
    assert notices(opened) == []


def test_it_never_raises(hub, opened):
    write(hub / "hub.yml", "{")
    notifier.notify(opened(), "Title", "Text")
    assert "hub.yml" in (hub / ".local/logs/errors.log").read_text()


@pytest.mark.parametrize(
    ("url", "endpoint", "literal"),
    [
        ("slack://T00000000/B00000000/{key}", "webhook_url", "&lt;\u200b!channel&gt;"),
        ("discord://1234567890/{key}", "notify_url", r"\*\*bold\*\*"),
        ("discord://1234567890/{key}?format=markdown", "notify_url", r"\*\*bold\*\*"),
        ("tgram://123456789:{key}/1", "notify_url", "&lt;\u200bb&gt;"),
        ("mmost://{address}/{key}", None, r"\*\*bold\*\*"),
        ("json://{address}/{key}", None, "3 < 4 a@example.com"),
    ],
)
def test_chat_services_get_no_mention_and_no_markup(server, monkeypatch, url, endpoint, literal):
    url = url.format(key=KEY, address=server.address)
    if endpoint:
        monkeypatch.setattr(type(apprise.Apprise.instantiate(url)), endpoint, f"http://{server.address}/")
    assert apprise_sender.send(url, "@here <!here>", LOUD) == {}
    sent = json.dumps(server.received, ensure_ascii=False).replace("\\\\", "\\")
    assert literal in sent
    assert not [each for each in ("<!", "@everyone", "@here", "<@1", "<b>bold", "](") if each in sent]
